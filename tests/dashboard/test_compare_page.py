"""The Compare page speaks of the gap that the curves show."""

import numpy as np
import pandas as pd

from kmcore.grouping import Split
from kmdash.findings.topics import TOPICS
from kmdash.results.comparison import compare
from kmdash.results.frames import comparison_frame, log_rank_frame
from kmdash.results.ranking import ranking
from tests.dashboard.simulated import groups_study
from tests.dashboard.studies import counted, study_of, told
from tests.dashboard.test_largest_gap import at_twelve, collapse


def small_bad_team(**settings):
    teams = [(f"t{n}", 100, 20) for n in range(20)]
    return at_twelve(*teams, ("bad", 50, 35), **settings)


def test_a_bad_team_outside_the_largest_is_compared():
    study = small_bad_team()
    finding = told("comparison", study)
    assert "30% of “bad” and 80% of “t0”" in finding.verdict
    assert [note for note in finding.notes if note.startswith("Showing")] == [
        "Showing the 12 largest of 21 groups, and bad."
    ]
    assert comparison_frame(study).set_index("group").holm["bad"] < 1e-6
    assert "bad" in {*log_rank_frame(study).group, *log_rank_frame(study).against}


def test_every_topic_takes_that_team_as_the_reference():
    study = small_bad_team(comparing__reference="bad", forecasting__revenue=10.0)
    assert compare(study).reference.name == "bad"
    for key in ("comparison", "gap", "pairs", "value"):
        assert told(key, study).verdict


def test_a_collapsing_young_group_sets_the_horizon():
    assert compare(collapse()).horizon <= 3
    assert "“g7”" in told("comparison", collapse()).verdict
    assert compare(collapse(comparing__horizon=12.0)).horizon == 12


def test_a_young_group_like_the_rest_seldom_moves_the_horizon():
    random = np.random.default_rng(3)
    studies = (groups_study(random, [300] * 8, 0.04, np.arange(24, 0, -3)) for _ in range(60))
    assert sum(compare(study).horizon != study.usual_horizon for study in studies) <= 3


def test_a_reference_in_the_middle_does_not_hide_a_real_gap():
    study = at_twelve(("high", 200, 64), ("middle", 210, 84), ("low", 200, 96))
    assert "A clear gap lies elsewhere. At 12 months, 68% of “high” and 52% of “low”" in (
        told("comparison", study).verdict
    )


def test_one_person_who_left_is_not_too_new_and_the_reference_keeps_its_share():
    text = counted(("a", 6, 1, 20), ("a", 12, 0, 180), ("b", 1, 1, 1))
    finding = told("comparison", study_of(text))
    assert finding.verdict.startswith("At 12 months, only “a” has enough people")
    assert finding.table.rows[0][1].startswith("90.0%")
    assert finding.table.rows[1][1] == "too few at risk"


def test_the_adjusted_sentence_runs_the_same_way_as_its_figures():
    # Observed, 20% of a and 50% of b leave. In each region, 10 points more of a do.
    rows = ["plan,region,months,churned,count"]
    for cell, people, left in (
        ("a,n", 900, 135),
        ("a,s", 100, 65),
        ("b,n", 100, 5),
        ("b,s", 900, 495),
    ):
        rows += [f"{cell},3,1,{left}", f"{cell},12,0,{people - left}"]
    study = study_of("\n".join(rows), splits=(Split("plan"),), comparing__adjust_by=("region",))
    finding = told("comparison", study)
    assert finding.verdict.startswith("This gap reverses")
    assert "“b” are 30 points behind “a”; adjusted, " in finding.verdict
    assert finding.verdict.endswith(" ahead.")
    assert finding.key_figures[1].value.startswith("−30")


def shrinking_cohorts(**settings):
    rows = ["start_date,end_date"]
    for age, start in enumerate(pd.date_range("2023-01-01", periods=8, freq="QS")):
        ends = [f"{start + pd.Timedelta(days=n + 1):%F}" if n % 2 else "" for n in range(60 - age)]
        rows += [f"{start:%F},{end}" for end in ends]
    return study_of("\n".join(rows), **settings)


def test_the_title_names_cohorts_as_the_curves_do():
    study = shrinking_cohorts(splits=(Split("start_date", period="quarter"),))
    assert TOPICS["comparison"].title(study) == "Who stays longer, by start quarter"


def test_the_card_of_a_date_draws_the_newest_cohort():
    study = shrinking_cohorts()
    assert "2024-10-01" in ranking(study).ranked[0].curves
    assert told("ranking", study).verdict.startswith("The only column to try, start_date, splits")


def test_a_gap_in_time_has_the_same_figures_everywhere():
    # By month 12, "a" stay 0.8 × 12 + 0.2 × 6 = 10.8 months, and "b" 10.2.
    rows = [("a", 6, 1, 200), ("a", 12, 0, 800), ("b", 6, 1, 300), ("b", 12, 0, 700)]
    study = study_of(counted(*rows), comparing__horizon=12, comparing__reference="a")
    finding = told("comparison", study)
    assert "10.20 months on average and “a” 10.80: 0.60 months fewer" in finding.other_verdict
    assert finding.key_figures[2].value == "−0.60 months"
    assert finding.table.rows[1][3].startswith("−0.60 (")
