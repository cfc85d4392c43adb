"""Next month's file gives the right numbers, or a question. Nothing lapses silently."""

import io
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from kmcore import DataError
from kmcore.grouping import Filter, Split
from kmcore.inputs import Choices, Edits
from kmdash.analysis import pinning, saved
from kmdash.analysis.samples import SAMPLES, sample
from kmdash.analysis.settings import Analysis, SecondTable, Source
from kmdash.exports.contents import contents
from kmdash.findings.provenance import caveats
from kmdash.refresh.changes import changes
from kmdash.refresh.matching import Refresh
from kmdash.refresh.settings_alone import settings_alone
from kmdash.refresh.values import plain_spelling
from kmdash.results.study import Study
from tests.dashboard.studies import study_of
from tests.meeting.examples import APRIL, HEADER, MARCH, export, month, pinned, refresh

BY_CONTRACT = (Split("Contract"),)


@pytest.fixture(params=["with its data", "saved without its data"])
def earlier(request):
    """An analysis must carry over in the same way whether or not its data is there."""

    def make(study):
        if request.param == "with its data":
            return study
        return Study(saved.load(saved.dump(settings_alone(study))))

    return make


def settled(asked):
    match = asked.match()
    assert match.question is None
    return match.study, " ".join(changes(asked.earlier, match).notes)


def shares(study, time=3):
    return {line.name: pytest.approx(line.curve.at(time).value) for line in study.lines}


def test_every_pin_gets_the_new_numbers_and_the_change_is_told():
    march = pinned(
        study_of(MARCH, display__milestones=(3.0,)),
        ("curves", {"splits": BY_CONTRACT}),
        ("curves", {"splits": (), "filters": (Filter("Contract", ("Yearly",)),)}),
    )
    found = changes(march, refresh(march, APRIL).match())
    assert found.notes == []
    both, yearly = (table.rows for table in found.tables)
    assert [text.partition(":")[0] for text in both[0][1:]] == [
        "At 3 months, 80% of “Yearly” and 60% of “Month-to-month” people are still active",
        "At 3 months, 90% of “Yearly” and 50% of “Month-to-month” people are still active",
    ]
    figures = {name: [cell.partition(" (")[0] for cell in cells] for name, *cells in yearly}
    assert figures["Still active at 3 months"] == ["80.0%", "90.0%"]
    assert figures["Left"] == ["20", "10"]


@pytest.mark.parametrize("topic", ["curves", "comparison"])
def test_a_pin_is_read_at_the_same_time_when_the_data_grows_longer(earlier, topic):
    march = pinned(study_of(MARCH), (topic, {"splits": BY_CONTRACT}))
    assert contents(march).slides[0].claim.startswith("At 12 months, 80%")
    study, _ = settled(refresh(earlier(march), APRIL.replace("12,Active", "40,Active")))
    assert contents(study).slides[0].claim.startswith("At 12 months, 90%")


def test_a_typed_title_is_flagged(earlier):
    analysis = pinned(study_of(MARCH), ("curves", {"splits": BY_CONTRACT})).analysis
    march = Study(pinning.changed(analysis, analysis.pins[0].id, title="80% stay"))
    assert "Check pin 1" in settled(refresh(earlier(march), APRIL))[1]


def test_an_export_of_the_active_alone_is_asked_about():
    asked = refresh(study_of(MARCH), month(0, 2))
    assert "had 60 who left, of 200. This one has 2, of 200" in asked.match().question.text
    assert "retention comes out too high" in settled(replace(asked, fewer_leavers=True))[1]


def test_a_new_status_is_asked_about(earlier):
    march = earlier(study_of(MARCH, splits=(), choices__left=("Cancelled",)))
    rows = (20, "3,CANCELLED,Yearly,East"), (10, "3,Expired,Yearly,East")
    asked = refresh(march, export(*rows, (70, "12,Active,Yearly,East")))
    question = asked.match().question
    assert "“Expired”" in question.text
    assert set(question.suggested) == {"CANCELLED", "Expired"}
    assert shares(settled(asked.choosing("left", question.suggested))[0]) == {"Everyone": 0.7}


@pytest.mark.parametrize("respelled", [1, 50, 100])
def test_a_filter_follows_its_value_into_another_spelling(earlier, respelled):
    march = earlier(study_of(MARCH, filters=(Filter("Contract", ("Month-to-month",)),)))
    study, notes = settled(
        refresh(march, APRIL.replace("Month-to-month", "month to month", respelled))
    )
    assert study.everyone.counts.people == 100
    assert "written “month to month”" in notes


def test_a_filter_on_a_value_that_is_gone_is_asked_about(earlier):
    march = earlier(study_of(MARCH, filters=(Filter("region", ("East", "West")),)))
    asked = refresh(march, APRIL.replace("West", "Pacific"))
    question = asked.match().question
    assert (question.name, question.candidates) == ("West", ["Pacific"])
    assert settled(asked.renaming("West", "Pacific"))[0].everyone.counts.people == 200
    study, notes = settled(asked.renaming("West", ""))
    assert (study.everyone.counts.people, "“West”, which nobody has" in notes) == (100, True)


def test_a_new_value_that_a_filter_leaves_out_is_named():
    march = study_of(MARCH, filters=(Filter("region", ("East",)),))
    _, notes = settled(refresh(march, APRIL.replace("East", "Atlantic", 30)))
    assert "leaves out what is new there: “Atlantic”" in notes


@pytest.mark.parametrize(
    ("one", "other"), [("A+", "A-"), ("-1", "1"), ("1.5", "15"), ("1-2", "12")]
)
def test_different_values_are_no_spellings_of_each_other(one, other):
    assert plain_spelling(one) != plain_spelling(other)


def test_respelled_columns_keep_their_groups_names_and_filters(earlier):
    march = study_of(
        MARCH,
        splits=BY_CONTRACT,
        filters=(Filter("region", ("East",)),),
        naming__groups={"Contract: Yearly": "Annual"},
        comparing__reference="Month-to-month",
    )
    text = APRIL.replace(HEADER, "Months,STATUS,contract,Region").replace("-to-", " to ")
    study, notes = settled(refresh(earlier(march), text))
    assert shares(study) == {"Month to month": 0.5, "Annual": 0.9}
    assert (study.everyone.counts.people, study.view.comparing.reference) == (100, "Month to month")
    assert "“Contract” is now “contract”" in notes


def test_a_column_that_is_gone_is_asked_about(earlier):
    march = earlier(pinned(study_of(MARCH, splits=()), ("curves", {"splits": BY_CONTRACT})))
    asked = refresh(march, APRIL.replace("Contract", "Plan"))
    assert "Plan" in asked.match().question.candidates
    study, _ = settled(asked.renaming("Contract", "Plan"))
    assert shares(study.showing(study.analysis.pins[0])) == {"Month-to-month": 0.5, "Yearly": 0.9}


@pytest.mark.parametrize(
    "settings",
    [{"splits": (Split("region"),)}, {"splits": (), "filters": (Filter("region", ("East",)),)}],
)
def test_a_pin_does_not_go_on_without_its_column_and_returns_with_it(earlier, settings):
    march = pinned(study_of(MARCH, **settings), ("curves", {}))
    without = "\n".join(line.rpartition(",")[0] for line in APRIL.split("\n"))
    april, notes = settled(refresh(earlier(march), without).renaming("region", ""))
    assert "Pin 1: This cannot be shown for this data. It needs region" in notes
    assert april.everyone.counts.people == 200
    may, _ = settled(refresh(april, APRIL))
    assert {line.counts.people for line in contents(may).slides[0].study.lines} == {100}


def test_a_grouping_that_the_data_lacks_is_said_beside_the_chart():
    (caveat,) = caveats(study_of(MARCH, splits=(Split("Plan"),)))
    assert caveat == "Not grouped by Plan, which this data lacks"


def test_named_bands_keep_their_edges_and_names(earlier):
    def seats(last):
        return export(*((1, f"3,{n % 2},{n}") for n in range(last)), header="months,churned,seats")

    names = {"seats: Under 10": "Small", "seats: 10 or more": "Large"}
    march = study_of(seats(20), splits=(Split("seats", quantiles=2),), naming__groups=names)
    study, _ = settled(refresh(earlier(march), seats(30)))
    assert {line.name: line.counts.people for line in study.lines} == {"Small": 10, "Large": 20}


SHARES = "Cohort,Month 0,Month 1,Month 2\n2024-01,100%,80%,70%\n2024-02,100%,60%,\n"


def test_a_new_cohort_is_asked_for_its_size_and_the_others_keep_theirs(earlier):
    sizes = (("2024-01", 100), ("2024-02", 300))
    march = earlier(study_of(SHARES, choices__sizes=sizes, splits=()))
    asked = refresh(march, SHARES.replace("60%,", "60%,50%") + "2024-03,100%,90%,\n")
    assert "How many started in 2024-03?" in asked.match().question.text
    study, _ = settled(asked.choosing("sizes", (*sizes, ("2024-03", 100))))
    assert shares(study, 1) == {"Everyone": (80 + 180 + 90) / 500}


def test_a_new_group_takes_a_new_colour_and_shifts_none(earlier):
    march = study_of(MARCH, splits=BY_CONTRACT)
    study, notes = settled(refresh(earlier(march), APRIL.replace("Yearly", "Biennial", 40)))
    assert "New among the groups by Contract: “Biennial”" in notes
    now = {line.name: line.colour for line in study.lines}
    assert {line.name: line.colour for line in march.lines}.items() < now.items()
    assert len(set(now.values())) == 3


def test_a_new_cohort_goes_on_along_the_scale_until_that_ends():
    def cohorts(count):
        rows = (f"2024-{n + 1:02},{100 + n},{80 - n}" for n in range(count))
        return "\n".join(["Cohort,Month 0,Month 1", *rows])

    march = study_of(cohorts(4))
    study, notes = settled(refresh(march, cohorts(5)))
    colours = [line.colour for line in study.lines]
    assert (colours[:4], len(set(colours))) == ([line.colour for line in march.lines], 5)
    assert "colour" not in notes
    assert "spread over their colour scale again" in settled(refresh(march, cohorts(10)))[1]


def test_a_renamed_sheet_is_found(earlier):
    def book(text, sheet):
        file = io.BytesIO()
        with pd.ExcelWriter(file) as writer:
            pd.DataFrame({"Notes": ["Synthetic"]}).to_excel(writer, sheet_name="Read me")
            pd.read_csv(io.StringIO(text)).to_excel(writer, sheet_name=sheet, index=False)
        return file.getvalue()

    march = Study(Analysis.of(Source("a.xlsx", book(MARCH, "March"))))
    march = march.having("choices.sheet", "March").having("splits", BY_CONTRACT)
    study, notes = settled(refresh(earlier(march), book(APRIL, "April"), "b.xlsx"))
    assert shares(study) == {"Month-to-month": 0.5, "Yearly": 0.9}
    assert "no sheet “March”, so “April” is read" in notes


@pytest.mark.parametrize(
    ("text", "why"),
    [("item,price\npen,2\n", "another kind of file"), (HEADER, "no rows"), ("", "is empty")],
)
def test_a_wrong_file_is_refused(earlier, text, why):
    with pytest.raises(DataError, match=why):
        refresh(earlier(study_of(MARCH)), text).match()


def test_dropped_edits_and_an_older_file_are_told():
    def dates(last):
        return f"start date,end date\n2024-01-01,2024-02-01\n2024-01-05,\n{last},\n"

    march = study_of(dates("2024-03-01"), edits=Edits({2: {"end date": "2024-02-02"}}))
    _, notes = settled(refresh(march, dates("2024-02-10")))
    assert "edits were to the old file's rows" in notes
    assert "ends on 2024-02-10, before the old did (2024-03-01)" in notes


def test_settings_are_saved_without_a_row_or_a_typed_cell():
    text = "id,months,churned\n" + "".join(f"secret{n},{n},{n % 2}\n" for n in range(1, 30))
    study = pinned(study_of(text, edits=Edits({2: {"id": "typed"}})), ("curves", {}))
    file = saved.dump(settings_alone(study))
    assert b"secret" not in file
    assert b"typed" not in file
    assert saved.is_saved(Source("renamed.json", file))
    assert [pin.id for pin in saved.load(file).pins] == [study.analysis.pins[0].id]


def test_a_second_table_of_the_new_month_alone_is_asked_about():
    def gone(people):
        rows = (f"c{n},{np.datetime64('2024-02-01') + n}" for n in people)
        return Source("gone.csv", "\n".join(["id,cancel date", *rows]).encode())

    rows = (f"c{n},{np.datetime64('2024-01-01') + n},a" for n in range(100))
    text, edits = "\n".join(["id,start date,plan", *rows]), Edits({2: {"plan": "b"}})
    march = study_of(text, second=SecondTable(gone(range(40))), edits=edits)
    again = partial(Refresh, march, march.data.source, {"recorded_since": ""})
    assert "had 40 who left" in again(second=gone(range(40, 45))).match().question.text
    study, notes = settled(again(second=gone(range(45))))
    assert (study.everyone.counts.left, study.data.edits, "edits" in notes) == (45, edits, False)


@pytest.mark.parametrize("name", SAMPLES)
def test_the_same_file_again_changes_no_curve(earlier, name):
    study = pinned(Study(sample(name)), ("curves", {}))
    again, _ = settled(refresh(earlier(study), study.data.source.data))
    for before, now in zip(study.lines, again.lines, strict=True):
        pd.testing.assert_frame_equal(before.curve.to_frame(), now.curve.to_frame())


def test_answers_of_yes_or_no_and_dates_carry_over():
    text = "id,start,end\na,03/04/2024,05/04/2024\na,05/04/2024,09/04/2024\nb,10/04/2024,\n"
    answers = {"day_first": True, "renewals": True, "recorded_since": "2024-04-01"}
    march = study_of(text, choices=Choices(**answers))
    study, _ = settled(refresh(march, text + "c,11/04/2024,\n"))
    assert (study.everyone.counts.people, study.as_read.rows.duration.max()) == (3, 6)


def test_a_new_file_whose_last_month_is_unfinished_is_asked_about():
    def billed(*people):
        rows = (f"c{n},2024-{m:02}" for m, count in enumerate(people, 1) for n in range(count))
        return "\n".join(["customer,month", *rows])

    study = study_of(billed(100, 95, 90, 85), choices__first_period_new=True)
    assert refresh(study, billed(100, 95, 90, 85, 80)).match().question is None
    early = refresh(study, billed(100, 95, 90, 85, 30))
    assert early.match().question.field == "drop_last_period"
    match = early.choosing("drop_last_period", True).match()
    assert (match.question, match.study.everyone.counts.left) == (None, 15)
