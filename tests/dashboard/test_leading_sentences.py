"""What leads a page, for an experiment and for staff with a layoff. All data is synthetic."""

import re

import numpy as np
import pandas as pd
import pytest

from kmcore import Estimate
from kmcore.grouping import Split
from kmdash.findings.losses import _one_sided
from kmdash.results import shared_out
from kmdash.results.comparison import compare
from kmdash.results.losses import Replay
from kmdash.results.next_to_leave import next_to_leave
from kmdash.results.study import Study
from tests.dashboard.studies import counted, study_of, told


def experiment(control, leaving):
    """At month 6, 300 of the 1,000 in the control leave, and `leaving` of the 2,000 others."""
    rows = [(control, 6, 1, 300), (control, 12, 0, 700)]
    return study_of(counted(*rows, ("new", 6, 1, leaving), ("new", 12, 0, 2000 - leaving)))


@pytest.mark.parametrize(
    "name", ["control", "Baseline", "A (control)", "Control group", "hold-out"]
)
def test_the_control_is_the_reference_though_it_is_smaller(name):
    assert compare(experiment(name, 600)).reference.label == name


def test_a_department_of_quality_control_is_no_control():
    assert compare(experiment("Quality control", 600)).reference.label == "new"


def test_the_sentence_and_the_figure_give_a_gap_the_same_way_round():
    clear, unclear = (told("comparison", experiment("control", n)) for n in (800, 620))
    assert "60% of “new” and 70% of “control”" in clear.verdict
    assert "10 points fewer (95% interval 6 to 14)" in clear.verdict
    assert clear.key_figures[1].value == "−10.0 points"
    ends = re.search(r"from ([\d.]+) points fewer to ([\d.]+) more", unclear.verdict).groups()
    assert float(ends[0]) > float(ends[1])
    assert unclear.key_figures[1].value == "−1.00 points"


def test_the_figure_beside_the_curves_is_at_the_time_of_the_sentence():
    rows = [("a", 1, 1, 400), ("a", 24, 0, 600), ("b", 15, 1, 400), ("b", 24, 0, 600)]
    finding = told("curves", study_of(counted(*rows)))
    at = re.match(r"At (\d+) months?", finding.verdict)
    assert int(at[1]) < 15
    assert finding.key_figures[2].label.endswith(at[0].lower())
    assert finding.key_figures[2].value == "80.0%"


def staff(layoff=0.0, **settings):
    random = np.random.default_rng(3)
    start = np.datetime64("2020-01-01") + random.integers(1400, size=3000)
    end = start + np.ceil(random.exponential(1800, 3000)).astype(int)
    day = np.datetime64("2022-03-15")
    end[(start < day) & (end > day) & (random.random(3000) < layoff)] = day
    columns = {
        "Employee ID": [f"E{n}" for n in range(3000)],
        "Name": [f"Person {n}" for n in range(3000)],
        "Manager Name": random.choice(["Ann", "Bo"], 3000),
        "Hire Date": start,
        "Termination Date": np.where(end < np.datetime64("2024-01-01"), end, np.datetime64("NaT")),
    }
    return study_of(pd.DataFrame(columns).to_csv(index=False), **settings)


def test_worth_leads_with_the_gap_or_with_everyone():
    settings = {"splits": (Split("Manager Name"),)}
    priced = told("value", staff(forecasting__revenue=10.0, **settings)).verdict
    assert all(part in priced for part in ("“Ann”", "“Bo”", "no clear gap"))
    assert "“" not in told("value", staff(**settings)).verdict


def test_the_forecast_says_that_it_counts_a_layoff():
    assert told("leavers", staff(0.15)).notes[0].startswith("The forecast counts March 2022")
    assert not any("forecast counts" in note for note in told("leavers", staff()).notes)


def test_replays_that_all_miss_on_one_side_are_told():
    def ending(*happened):
        return _one_sided([Replay(0, 1, 900, Estimate(50, 30, 70), n) for n in happened])

    assert ending(40, 45, 35) == "; all 3 ran high, with 150 forecast in all against 120"
    assert "all 3 ran low" in ending(60, 51, 55)
    assert ending(40, 55, 35) == ending(40, 50, 35) == ending(40, 45) == ""


def test_who_is_next_leads_with_the_chance_and_lists_names():
    study = staff()
    listed = next_to_leave(study)
    assert (listed["Name"].str[7:] == listed["identifier"].str[1:]).all()
    assert "Manager Name" not in listed
    # A mean stay of 1,800 days loses 1 - exp(-91 / 1800), or 5%, in three months.
    answer = (
        rf"The top {round(len(listed) / 10)} .* of [56]% .* against 5% for all {len(listed):,} "
    )
    assert re.match(answer, told("next", study).verdict)


def test_a_rerun_does_not_share_the_leavers_out_again(monkeypatch):
    study = staff(splits=(Split("Manager Name"),), forecasting__revenue=10.0)
    first = told("leavers", study)
    monkeypatch.delattr(shared_out, "group_losses")
    assert told("leavers", Study(study.analysis, study.shared, study.progress)).table == first.table
