import runpy

import pandas as pd
import pytest

from kmcore.grouping import Filter, Split
from kmcore.inputs import Choices, Edits
from kmdash.exports.snippet import data_file_name, snippet
from kmdash.results.frames import comparison_frame
from kmdash.results.significance import SignificanceTests
from tests.dashboard.studies import study_of
from tests.exports.examples import EVERY_KIND, HOSTILE, customers, study_named


@pytest.fixture
def run(tmp_path, monkeypatch):
    def run_snippet(study):
        source = study.data.source
        (tmp_path / data_file_name(source)).write_bytes(source.data)
        (tmp_path / "reproduce.py").write_text(snippet(study), encoding="utf-8")
        monkeypatch.chdir(tmp_path)
        return runpy.run_path("reproduce.py")

    return run_snippet


@pytest.mark.parametrize("name", EVERY_KIND)
def test_gives_the_dashboards_curves(name, run):
    study = study_named(name)
    curves = run(study)["curves"]
    assert list(curves) == [line.label for line in study.lines]
    for line in study.lines:
        pd.testing.assert_frame_equal(curves[line.label].to_frame(), line.curve.to_frame())


def test_honours_choices_edits_filters_and_level(run):
    study = study_of(
        "t,gone,plan,fee\n1,a,x,5\n2,a,x,5\n3,b,x,5\n4,a,x,99\n9,a,x,5\n",
        choices=Choices(shape="durations", duration="t", event="gone", left=("a",)),
        edits=Edits({3: {"gone": "b"}, 7: {"t": "2", "gone": "a", "fee": "5"}}, (7,), (6,)),
        filters=(Filter("fee", high=10.0),),
        splits=(),
        display__level=0.8,
    )
    (curve,) = run(study)["curves"].values()
    assert curve.to_frame()["survival"].tolist() == pytest.approx([3 / 4, 1 / 2, 1 / 2])
    assert curve.level == 0.8


def test_honours_the_unit_and_whole_periods(run):
    dates = "start date,end date\n2024-01-01,2024-01-15\n2024-01-01,2024-01-29\n2024-01-08,\n"
    (curve,) = run(study_of(dates, naming__unit="week"))["curves"].values()
    assert curve.to_frame()["time"].tolist() == [2, 3, 4]
    groups = run(study_of(customers(), whole_periods=True))["groups"]
    assert all(counts.whole_periods for counts in groups.values())


@pytest.mark.parametrize("adjust_by", [(), ("region",)])
def test_gives_the_dashboards_tests(adjust_by, run):
    study = study_of(
        customers(),
        splits=(Split("plan"),),
        comparing__reference="Plus",
        comparing__adjust_by=adjust_by,
    )
    results, tests = run(study), SignificanceTests(study)
    assert results["test"].statistic == pytest.approx(tests.overall.statistic)
    assert results["ratios"]["Basic"] == pytest.approx(tests.hazard_ratios(study.lines[1])["Basic"])
    if adjust_by:
        frame, gap = comparison_frame(study), results["gaps"]["Basic"]
        assert frame.filter(like="adjusted_difference").iloc[0].tolist() == list(gap.adjusted)


@pytest.mark.parametrize("name", [*HOSTILE, "'''\"\"\"\\", "a\nraise SystemExit", "coding: utf-16"])
def test_text_is_never_code(name, run, capsys):
    run(
        study_of(
            customers(),
            splits=(Split("plan"),),
            naming__groups={"plan: Basic": name},
            naming__unit=name,
            filters=(Filter("region", ("E", "W", name)),),
        )
    )
    assert f"{name} median" in capsys.readouterr().out
