import io
import json
import random
import zipfile
from pathlib import Path

import pytest

from kmcore import DataError
from kmcore.grouping import Filter, Split
from kmcore.inputs import Choices, Edits
from kmdash.analysis import saved
from kmdash.analysis.keeping.store import Slot, Store
from kmdash.analysis.samples import SAMPLES, sample
from kmdash.analysis.settings import (
    Analysis,
    Comparing,
    Data,
    Display,
    Forecasting,
    Naming,
    Pin,
    Source,
    View,
)
from kmdash.paths import SITE
from kmdash.refresh.matching import Refresh
from kmdash.refresh.settings_alone import settings_alone
from kmdash.results.memo import Memo
from kmdash.results.study import Study
from tests.dashboard.studies import study_of
from tests.dashboard.test_app import checked, opened
from tests.exports.examples import customers
from tests.inputs.test_files import workbook
from tests.inputs.test_several_tables import NORTH, SOUTH, book
from tests.inputs.test_workbooks import xlsx

VERSION_1_FILE = Path(__file__).with_name("version_1.kmdash")
DATA = Data(
    Source("synthetic customers.csv", customers().encode(), "Synthetic data."),
    Choices(delimiter=",", shape="durations", duration="months", event="churned", left=("1",)),
    Edits(
        cells={
            2: {"churned": "0"},
            203: {"months": "3", "churned": "1", "plan": "Plus", "region": "N", "note": "東京"},
        },
        added=(203,),
        deleted=(102,),
        columns=("note",),
    ),
    whole_periods=True,
    naming=Naming(
        "Plus keeps them",
        "members",
        "still paying",
        "cancelled",
        "month",
        {"plan: Basic": "=1+1"},
        {"plan: Plus": "#112233"},
        ("plan: Plus", "plan: Basic"),
    ),
    file_unit="month",
    unit_suits_dates=False,
)
VIEW = View(
    filters=(Filter("region", ("E", "W", "N")), Filter("months", low=1.0, high=12.0)),
    splits=(Split("plan"),),
    display=Display(
        ("bands", "fits"),
        True,
        0.9,
        0.5,
        5.0,
        (1.0, 3.0),
        "weibull",
        ("Basic", "Plus"),
        True,
        ((1.0, "Trial ends"),),
    ),
    comparing=Comparing("Plus", 3.0, ("region",), ("customer id",), "2024-01-01"),
    forecasting=Forecasting("Plus", "exponential", 12.0, 3.0, 9.5, None, 2.0, 6.0, 0.05, 4),
)
VERSION_1 = Analysis(DATA, VIEW)


def same(first, second):
    """A source's token is new each time it is opened."""
    one, other = first.data.source, second.data.source
    return first.set("source.token", other.token) == second and one.data == other.data


def rewritten(change, analysis=VERSION_1):
    with zipfile.ZipFile(io.BytesIO(saved.dump(analysis))) as archive:
        content = json.loads(archive.read("analysis.json"))
    change(content)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("analysis.json", json.dumps(content))
        archive.writestr("data", analysis.data.source.data)
    return file.getvalue()


def with_setting(path, value, analysis=VERSION_1):
    def change(content):
        *parts, name = path.split(".")
        data, view = content["analysis"]["data"], content["analysis"]["view"]
        owner = data if path.partition(".")[0] in data else view
        (owner[parts[0]] if parts else owner)[name] = value

    return rewritten(change, analysis)


def test_a_version_1_file_opens_whole():
    analysis = saved.load(VERSION_1_FILE.read_bytes())
    assert same(analysis, VERSION_1)
    plus, basic = Study(analysis).lines
    assert (plus.name, plus.colour, basic.name) == ("Plus", "#112233", "=1+1")
    assert basic.curve.at(3).value == pytest.approx(61 / 100 * 25 / 50)
    assert plus.curve.at(3).value == pytest.approx(91 / 100 * 72 / 91)


@pytest.mark.parametrize("analysis", [VERSION_1, *map(sample, SAMPLES)])
def test_round_trip(analysis):
    file = saved.dump(analysis)
    assert same(saved.load(file), analysis)
    assert saved.is_saved(Source("renamed.zip", file))


def test_several_views_are_saved_and_share_the_data_without_evicting_each_other():
    pin = Pin("rates", View("compare", "rates", splits=(Split("region"),)), "When", "Look")
    analysis = Analysis(DATA, VIEW, (pin,))
    assert same(saved.load(saved.dump(analysis)), analysis)
    study = Study(analysis)
    by_plan, by_region = study.groups, study.showing(pin).groups
    assert [group.label for group in by_region] == ["E", "N", "W"]
    assert by_plan.lifetimes is by_region.lifetimes
    assert Study(analysis, study.shared).groups is by_plan
    assert study.having("display.level", 0.8).showing(pin).words.level == 0.95


def test_two_pins_with_one_id_are_damage():
    with pytest.raises(DataError, match="damaged"):
        saved.load(
            rewritten(
                lambda content: content["analysis"].update(
                    pins=2 * [{"topic": "curves", "view": {}, "id": "a"}]
                )
            )
        )


def version_1(text, **settings):
    content = {
        "format": "kmdash analysis",
        "version": 1,
        "analysis": {"source": {"name": "a.csv"}, **settings},
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("analysis.json", json.dumps(content))
        archive.writestr("data", text)
    return Study(saved.load(file.getvalue()))


DATES = "start,end\n2023-01-31,2023-02-28\n2023-01-31,2024-01-31\n2023-01-31,\n"


@pytest.mark.parametrize(
    ("text", "naming", "unit", "times"),
    [
        (DATES, {}, "day", [28, 365]),
        (DATES, {"unit": "month"}, "month", [1, 12]),
        ("days,churned\n30,1\n90,0\n", {"unit": "month"}, "month", [30, 90]),
        ("months,churned\n3,1\n9,0\n", {"unit": "visit"}, "visit", [3, 9]),
        ("months,churned\n3,1\n9,0\n", {}, "month", [3, 9]),
        ("time,event\n3,1\n9,0\n", {}, None, [3, 9]),
    ],
)
def test_a_version_1_file_keeps_its_unit_and_its_exact_times(text, naming, unit, times):
    study = version_1(text, naming=naming)
    assert (study.words.unit, study.everyone.counts.time.tolist()) == (unit, times)
    assert not study.everyone.counts.whole_periods


def test_a_version_1_file_stays_on_its_sheet():
    shares = {"A1": ["Cohort", "M0", "M1", "M2"], "A2": ["Jan", 1, 0.8, 0.5], "A3": ["Feb", 1, 0.6]}
    counts = {
        "A1": ["Cohort", "M0", "M1", "M2"],
        "A2": ["Jan", 500, 400, 250],
        "A3": ["Feb", 200, 120],
    }
    study = version_1(workbook(Shares=shares, Counts=counts), edits={"cells": {"3": {"M1": "0.4"}}})
    assert study.everyone.curve.at(1).value == pytest.approx(0.6)


def test_a_version_1_file_finds_the_columns_that_a_merged_header_now_names():
    rows = [
        ["plan", "Outcome", None],
        [None, "months", "churned"],
        ["a", 1, 1],
        ["a", 2, 0],
        ["b", 3, 0],
    ]
    study = version_1(
        xlsx(rows, ["A1:A2", "B1:C1"]),
        splits=[{"column": "Column 1"}],
        edits={"cells": {"4": {"Column 1": "b"}}},
        naming={"groups": {"Column 1: b": "Best"}},
    )
    assert [(line.name, line.counts.people) for line in study.lines] == [("a", 1), ("Best", 2)]


def test_a_version_1_file_takes_the_answer_that_was_not_asked_for_and_says_so():
    stays = ("2024-01-01,2024-06-01", "2024-02-01,2024-03-01")
    rows = [f"c{n},{stay}" for n in range(4) for stay in stays]
    text = "\n".join(["customer,start,end", *rows, "z,2024-01-01,"])
    assert Study(Analysis.of(Source("a.csv", text.encode()))).reading.question.field == "renewals"
    study = version_1(text)
    assert study.everyone.curve.at(40).value == pytest.approx(5 / 9)
    assert "'Join renewals', and goes on with: no" in study.reading.cautions[-1]
    assert Study(saved.load(saved.dump(study.analysis))).reading.notes == study.reading.notes
    changed = study.having("choices.renewals", True)
    assert changed.everyone.counts.people == 5
    assert "goes on with" not in "".join(changed.reading.notes)


def test_a_version_1_file_that_was_saved_on_a_question_opens_on_it():
    study = version_1("start,end\n01/02/2024,03/04/2024\n02/02/2024,\n")
    assert study.reading.question.field == "day_first"


def test_a_version_1_file_stays_in_the_shape_that_its_choices_were_made_for():
    rows = [f"u{n},2024-0{month}-01,active" for n in range(9) for month in range(1, 3 + n % 4)]
    study = version_1("\n".join(["user,month,status", *rows]), choices={"inactive_after": 45})
    assert (study.reading.choices.shape, study.words.unit) == ("activity", "day")


def test_a_version_1_workbook_opens_with_its_formulas_blank_and_its_edits_in_place():
    rows = [["months", "churned"], [1, 1], ["=A2+1", 1], [3, 0], ["=A4+1", "=B4"]]
    edits = {"added": [5], "cells": {"3": {"months": "2"}, "5": {"months": "4", "churned": "0"}}}
    study = version_1(xlsx(rows), edits=edits)
    assert study.everyone.curve.points([1, 2, 4]).survival == pytest.approx([0.75, 0.5, 0.5])
    assert study.reading.cautions[0].startswith("3 formulas have no stored value")
    assert settings_alone(study).data.choices.overrule is None


@pytest.mark.parametrize(
    ("text", "share", "caution"),
    [
        ("MRR,M0,M1,M2\nJan,500,400,250\nFeb,300,200,\n", 0.75, "net revenue retention"),
        ("months,churned\n1,1\n2,1\n0,0\n0,0\n0,0\n", 0.5, "would rest on leavers alone"),
    ],
)
def test_a_version_1_file_keeps_a_curve_that_is_now_objected_to(text, share, caution):
    assert caution in Study(Analysis.of(Source("a.csv", text.encode()))).reading.problem
    study = version_1(text)
    assert study.everyone.curve.at(1).value == pytest.approx(share)
    assert caution in study.reading.cautions[0]


def test_says_that_it_contains_the_data():
    with zipfile.ZipFile(io.BytesIO(saved.dump(VERSION_1))) as archive:
        assert "contains the data" in json.loads(archive.read("analysis.json"))["notice"]


def test_dates_in_the_future_fix_the_as_of_date():
    past = "start date,end date\n2024-01-01,2024-03-01\n2024-02-01,\n"
    assert study_of(past).settled.data.choices.as_of is None
    assert study_of(past + "2024-02-01,2090-01-01\n").settled.data.choices.as_of == "2024-03-01"


def test_a_newer_file_says_so():
    with pytest.raises(DataError, match="newer release"):
        saved.load(rewritten(lambda content: content.update(version=3, analysis=None)))


def test_damage_is_refused_or_changes_nothing():
    file, chance, refused = VERSION_1_FILE.read_bytes(), random.Random(1), 0
    for turn in range(2000):
        place = chance.randrange(len(file))
        rest = bytes([chance.randrange(256)]) + file[place + 1 :] if turn % 5 else b""
        try:
            assert same(saved.load(file[:place] + rest), VERSION_1)
        except DataError:
            refused += 1
    assert refused > 1500


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("splits", [{"column": "months", "quantiles": 10**9}]),
        ("splits", [{"column": "months", "quantiles": -1}]),
        ("splits", [{"column": "months", "edges": ["inf"]}]),
        ("splits", [{"column": "months", "edges": [1e300]}]),
        ("edits.added", [10**30]),
        ("edits.columns", [str(n) for n in range(3000)]),
        ("display.milestones", list(range(10_000))),
        ("display.level", 1),
        ("display.model", "magic"),
        ("naming.colours", {"Plus": "red;background:url(x)"}),
        ("naming.title", "\ud800"),
        ("choices.as_of", "soon"),
        ("choices.inactive_after", 10**30),
        ("source", None),
    ],
)
def test_impossible_settings_are_refused(path, value):
    with pytest.raises(DataError, match="damaged"):
        saved.load(with_setting(path, value))


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("edits", {"cells": {"999999": {"plan": "x"}, "2": {"nowhere": "x"}}, "deleted": [999999]}),
        ("edits.added", [2, 2, 3]),
        ("splits", [{"column": "nowhere"}, {"column": "plan", "period": "week"}]),
        ("filters", [{"column": "start date", "low": -1e300, "high": 1e300}]),
        ("filters", [{"column": "nowhere", "values": []}]),
        ("display.horizon", 1e15),
    ],
)
def test_absurd_settings_crash_no_page(path, value):
    analysis = saved.load(with_setting(path, value, sample("Start and end dates (synthetic)")))
    app = opened(analysis)
    for page in ("data", "share"):
        assert checked(app.switch_page(SITE / "pages" / f"{page}.py").run()).get("html")


def test_new_data_keeps_the_settings_and_drops_the_edits():
    source = Source(
        "next.csv", b"months,churned,plan,region\n1,1,Basic,E\n2,0,Basic,E\n2,1,Basic,S\n"
    )
    (line,) = Refresh(Study(VERSION_1), source, {"customer": ""}).match().study.lines
    assert (line.name, line.counts.people, line.curve.at(2).value) == ("=1+1", 2, 0.5)


@pytest.mark.parametrize(
    ("content", "people"),
    [
        (b"months,churned,policies\n6,1,30\n6,0,20\n12,1,25\n24,0,75\n", 4),
        (b"months,churned,,months,churned\n3,1,,1,1\n5,0,,2,0\n", 2),
        (book(North=NORTH, South=SOUTH), 3),
    ],
    ids=["count", "side by side", "sheets"],
)
def test_an_analysis_saved_before_a_question_was_asked_keeps_its_curve(content, people, tmp_path):
    analysis = Analysis.of(Source("people", content))
    assert Study(saved.load(saved.dump(analysis)), Memo()).reading.lifetimes is None
    settings, earlier = saved.to_json(analysis), io.BytesIO()
    del settings["reader"]
    with zipfile.ZipFile(earlier, "w") as archive:
        archive.writestr("analysis.json", json.dumps(settings))
        archive.writestr("data", content)
    store = Store(tmp_path)
    store.write(Slot("a"), analysis)
    (kept,) = tmp_path.glob("a.*.json")
    kept.write_text(json.dumps(settings | {"name": "", "revision": "1"}))
    for opened_again in (saved.load(earlier.getvalue()), store.read("a")[0]):
        reading = Study(opened_again, Memo()).reading
        assert reading.lifetimes.counts().people == people
        assert reading.cautions
