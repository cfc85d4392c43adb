"""A second table is added, kept, saved, exported, replaced and removed."""

import runpy

import pytest

from kmcore.inputs import Choices, Edits, amount_of
from kmdash.analysis import saved
from kmdash.analysis.keeping.store import Store
from kmdash.analysis.settings import Analysis, SecondTable, Source
from kmdash.export_command import main as export
from kmdash.exports.snippet import data_files, snippet
from kmdash.findings.provenance import provenance, reading_line
from kmdash.refresh.matching import Refresh
from kmdash.refresh.settings_alone import settings_alone
from kmdash.results.joining import with_second
from kmdash.results.memo import Memo
from kmdash.results.study import Study
from kmdash.ui.state import Session
from tests.dashboard.test_sources import opened
from tests.inputs.reading import people
from tests.inputs.test_files import workbook
from tests.inputs.test_joining import BY_HAND, CANCELLED, CUSTOMERS, LOG

EDITED = [(8, True), *BY_HAND[1:]]


def file(name, text):
    return Source(name, text.encode())


def book(**sheets):
    rows = {
        name: {f"A{n}": line.split(",") for n, line in enumerate(text.splitlines(), 1)}
        for name, text in sheets.items()
    }
    return Source("book.xlsx", workbook(**rows))


def added(first, second):
    return with_second(Study(Analysis.of(first)), second, Memo())


@pytest.fixture(params=["two files", "two files of one name", "two sheets"])
def analysis(request):
    if request.param == "two sheets":
        both = added(
            book(People=CUSTOMERS, Left=CANCELLED), SecondTable(None, Choices(sheet="Left"))
        )
    else:
        name = "left.csv" if request.param == "two files" else "people.csv"
        both = added(file("people.csv", CUSTOMERS), SecondTable(file(name, CANCELLED)))
    return both.set("second.edits", Edits({2: {"cancelled on": "2024-01-09"}}))


@pytest.fixture
def session(tmp_path):
    session = Session(store=Store(tmp_path / "browsers" / "one"))
    session.analysis = Analysis.of(file("people.csv", CUSTOMERS))
    return session


def test_saved_and_opened_whole(analysis):
    assert people(Study(saved.load(saved.dump(analysis))).reading) == EDITED


def test_kept_and_reopened_whole_and_deleted_whole(analysis, tmp_path):
    store = Store(tmp_path / "browsers" / "one")
    session = Session(store=store)
    session.analysis = analysis
    session.keeper.wait()
    (id,) = store.ids()
    assert people(Study(store.read(id)[0]).reading) == EDITED
    assert " + " in store.summary(id).name
    store.delete(id)
    assert not list(store.folder.glob("*.data"))


def test_the_script_joins_the_tables(analysis, tmp_path, monkeypatch):
    for name, source in data_files(analysis.data).items():
        (tmp_path / name).write_bytes(source.data)
    (tmp_path / "reproduce.py").write_text(snippet(Study(analysis)), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    rows = runpy.run_path("reproduce.py")["lifetimes"].rows
    assert sorted(zip(rows.duration, rows.event, strict=True)) == EDITED


def test_exports_name_both_tables_and_the_match():
    study = Study(added(file("people.csv", CUSTOMERS), SecondTable(file("left.csv", CANCELLED))))
    assert reading_line(study).startswith("people.csv + left.csv: 4 customers")
    assert "2 of the 4 people" in provenance(study)["Matching"]


def test_a_refresh_keeps_a_second_file_and_reads_a_sheet_anew(analysis):
    is_sheet = analysis.data.second.source is None
    new = book(People=CUSTOMERS, Left=CANCELLED) if is_sheet else file("new.csv", CUSTOMERS)
    match = Refresh(Study(analysis), new).match()
    assert people(match.study.reading) == (BY_HAND if is_sheet else EDITED)
    assert any("still the earlier" in note for note in match.notes) != is_sheet


def test_saved_without_data_holds_neither_table_and_takes_both_again(tmp_path):
    both = added(file("people.csv", CUSTOMERS), SecondTable(file("left.csv", CANCELLED)))
    study = Study(both.set("second.edits", Edits({2: {"cancelled on": "2024-01-09"}})))
    content = saved.dump(settings_alone(study))
    assert b"2024-01" not in content
    for name, data in {
        "s.kmdash": content,
        "a.csv": CUSTOMERS.encode(),
        "b.csv": CANCELLED.encode(),
    }.items():
        (tmp_path / name).write_bytes(data)
    flags = [tmp_path / "s.kmdash", "--data", tmp_path / "a.csv", "--out", tmp_path / "o.kmdash"]
    assert export(list(map(str, flags))) == 1
    assert export(list(map(str, [*flags, "--second", tmp_path / "b.csv"]))) == 0
    assert people(Study(saved.load((tmp_path / "o.kmdash").read_bytes())).reading) == BY_HAND


def test_saved_without_data_asks_for_both_tables(session):
    both = added(file("people.csv", CUSTOMERS), SecondTable(file("left.csv", CANCELLED)))
    app = opened(session, "curves")
    content = saved.dump(settings_alone(Study(both)))
    app.sidebar.file_uploader[0].set_value(("s.kmdash", content, "text/csv")).run()
    for name, text in (("b.csv", CANCELLED), ("a.csv", CUSTOMERS)):
        app.main.file_uploader[0].set_value((name, text.encode(), "text/csv")).run()
    assert people(Study(session.analysis).reading) == BY_HAND


def test_a_persons_amount_is_not_a_payment_in_their_log():
    paying = "".join(
        f"{line},{fee}\n"
        for line, fee in zip(CUSTOMERS.splitlines(), ["amount", 1, 2, 3, 4], strict=True)
    )
    both = added(file("people.csv", paying), SecondTable(file("log.csv", LOG)))
    amount = amount_of(Study(both.set("choices.inactive_after", 10)).as_read, "amount")
    assert (amount.weights.tolist(), amount.payments) == ([1, 2, 3, 4], None)


def test_a_sheet_that_a_new_file_lacks_is_told():
    both = added(book(People=CUSTOMERS, Left=CANCELLED), SecondTable(None, Choices(sheet="Left")))
    for new in (file("new.csv", CUSTOMERS), book(People=CUSTOMERS)):
        assert "no sheet" in Study(both.set("source", new)).reading.problem


def test_traits_keep_the_answers_that_were_given():
    first = Analysis.of(file("trial.csv", "id,time,status\na,5,2\nb,8,1\n"))
    study = Study(first.set("choices.left", ("2",)))
    both = with_second(study, SecondTable(file("arms.csv", "id,arm\na,x\nb,y\n")), Memo())
    assert people(Study(both).reading) == [(5, True), (8, False)]


def test_a_log_that_was_read_alone_then_counts_from_sign_up():
    alone = Study(Analysis.of(file("log.csv", LOG)).set("choices.inactive_after", 10))
    study = alone.having("choices", alone.reading.pinned())
    both = with_second(study, SecondTable(file("people.csv", CUSTOMERS)), Memo())
    assert people(Study(both).reading) == [(0, True), (0, True), (7, True), (28, False)]


def test_offered_where_the_file_says_nothing_of_leaving_then_replaced_and_removed(session):
    app = opened(session, "curves")
    assert "who left" in app.error[0].value
    app.main.file_uploader[0].set_value(("left.csv", CANCELLED.encode(), "text/csv")).run()
    assert people(Study(session.analysis).reading) == BY_HAND

    session.analysis = session.analysis.set("naming.title", "Mine")
    app = opened(session, "data")
    app.main.file_uploader[0].set_value(("empty.csv", b"id,left on\n", "text/csv")).run()
    assert "unchanged" in app.error[0].value
    newer = CANCELLED.replace("01-06", "01-09").encode()
    app.main.file_uploader[0].set_value(("newer.csv", newer, "text/csv")).run()
    assert people(Study(session.analysis).reading) == EDITED

    next(b for b in app.button if b.label == "Remove the second table").click().run()
    assert not app.exception
    assert (session.analysis.data.second, session.analysis.data.naming.title) == (None, "Mine")
