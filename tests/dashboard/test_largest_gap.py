"""The sentence over the curves and the ranking of groups, on data with known truth."""

import numpy as np
import pytest

from kmcore.grouping import Split
from kmdash.results.largest_gap import GapSearch
from kmdash.results.league import league, league_frame
from kmdash.results.shares import lead_in_errors
from tests.dashboard.simulated import groups_study
from tests.dashboard.studies import counted, study_of, told, traces

TEAMS = np.geomspace(3, 200, 21).astype(int)
BY_GROUP = {"splits": (Split("group"),)}


def at_twelve(*groups, **settings):
    """From (name, people, how many left at month 6). The others are seen until month 12."""
    rows = [
        row
        for name, people, left in groups
        for row in ((name, 6, 1, left), (name, 12, 0, people - left))
    ]
    return study_of(counted(*rows), **BY_GROUP, **settings)


def collapse(**settings):
    """Eight cohorts, of which the youngest loses a quarter a month and not one in 25."""
    rates, followed = [0.04] * 7 + [0.3], np.arange(24, 0, -3)
    return groups_study(np.random.default_rng(1), [500] * 8, rates, followed, **settings)


@pytest.mark.parametrize(
    ("sizes", "rate", "followed", "whole"),
    [
        ([400] * 2, 0.04, 36, False),
        ([400] * 6, 0.04, 36, True),
        ([150] * 12, 0.1, np.arange(12, 0, -1), False),
        (TEAMS, 0.02, 36, False),
        ([2000] + [8] * 20, 0.002, 36, True),
    ],
    ids=["two", "six", "cohorts", "teams", "tiny groups that seldom leave"],
)
def test_where_nothing_is_there_few_files_get_a_claim(sizes, rate, followed, whole):
    random, named, ranked_apart = np.random.default_rng(4), 0, 0
    for _ in range(60):
        study = groups_study(random, sizes, rate, followed, whole)
        named += bool(GapSearch(study).named)
        found = league(study)
        ranked_apart += bool(found.standing("above") + found.standing("below"))
    assert max(named, ranked_apart) <= 5  # 5% of 60, and one standard error.


def test_a_plainly_bad_team_is_named_and_ranked_last():
    random, rates = np.random.default_rng(2), np.where(np.arange(21) == 14, 0.08, 0.02)
    for _ in range(15):
        study = groups_study(random, TEAMS, rates)
        assert "“g14”" in told("curves", study).verdict
        assert "“g14” is clearly below the rest" in told("league", study).verdict
        assert [entry for entry in league(study).entries if entry.rank][-1].line.name == "g14"


def test_a_young_group_that_collapses_is_named_at_a_time_it_has_reached():
    verdict = told("curves", collapse()).verdict
    assert verdict.startswith("At 2 months")
    assert "of “g7” people are still active" in verdict


def test_the_sentence_follows_the_milestones_and_says_who_is_too_new_for_them():
    assert told("curves", collapse(display__milestones=(1.5, 12.0))).verdict.startswith("At 1.5 m")
    finding = told("curves", collapse(display__milestones=(5.0,)))
    assert finding.verdict.startswith("At 5 months")
    assert "Too new to be compared at 5 months: g7." in finding.notes


@pytest.mark.parametrize(("start", "end"), [(0, 1.5), (4, 9), (13, 17), (6.2, 6.4)])
@pytest.mark.parametrize("rates", [[0.04], [0.04] * 2, [0.04] * 3, [0.01, 0.04, 0.1]])
def test_the_sentence_is_of_a_time_in_view(start, end, rates):
    view = {"display__start": start, "display__horizon": end, "display__milestones": (24.0,)}
    study = groups_study(np.random.default_rng(3), [900] * len(rates), rates, **view)
    assert start <= float(told("curves", study).verdict.split()[1]) <= end


def test_the_largest_gap_need_not_involve_the_largest_group():
    study = at_twelve(("big", 5000, 1500), ("good", 1400, 126), ("bad", 1400, 504))
    # The standard error is sqrt(.91 * .09 / 1400 + .64 * .36 / 1400) = 1.49 points.
    assert told("curves", study).verdict == (
        "At 12 months, 91% of “good” and 64% of “bad” people are still active: "
        "27 points more (95% interval 24 to 30)."
    )


@pytest.mark.parametrize("people", [1, 4])
def test_a_handful_never_differs(people):
    others = [(f"g{n}", 1000, 10) for n in range(6)]
    study = at_twelve(*others, ("few", people, people))
    assert "no gap between two groups" in told("curves", study).verdict
    assert league(study).entries[-1][1:3] == ("too few to tell", None)
    assert "few”" not in told("curves", at_twelve(others[0], ("few", people, people))).verdict


def test_a_named_group_is_drawn_though_it_is_not_among_the_largest():
    study = at_twelve(*((f"g{n}", 200 + n, 40) for n in range(20)), ("small", 50, 40))
    finding = told("curves", study)
    assert "“small”" in finding.verdict
    assert "Showing the 12 largest of 21 groups, and small." in finding.notes
    widths = {
        name: trace["line"]["width"]
        for name, trace in traces(finding.chart).items()
        if name in ("small", "g10", "g19")
    }
    assert widths["small"] == widths["g19"] > widths["g10"]


def test_a_group_apart_from_the_rest_is_named_though_no_pair_is_apart():
    # 60% against 80% is 3.6 standard errors from 1,900 people, but 2.7 from 100.
    study = at_twelve(*((f"g{n}", 100, 20) for n in range(19)), ("odd", 80, 32))
    assert told("curves", study).verdict == (
        "At 12 months, 60% of “odd” people are still active, against 79% overall: "
        "clearly below the rest."
    )


def test_a_lucky_small_group_does_not_top_the_ranking():
    usual = [(f"g{n}", 100, 30) for n in range(8)]
    frame = league_frame(at_twelve(*usual, ("lucky", 6, 0), ("good", 300, 45))).set_index("group")
    assert list(frame.index[:2]) == ["good", "lucky"]
    assert list(frame.against_the_rest[:2]) == ["above", "within chance"]
    # The exact interval for six of six begins at 0.025 ** (1 / 6).
    assert list(frame.loc["lucky", ["survival", "lower"]]) == pytest.approx([1, 0.5407], abs=1e-4)


def test_small_groups_top_the_ranking_no_more_than_their_turn():
    random, sizes = np.random.default_rng(6), [10] * 10 + [150] * 10
    tops = [
        league(groups_study(random, sizes, 0.02 * random.lognormal(0, 0.2, 20))).entries[0]
        for _ in range(30)
    ]
    assert sum(top.line.counts.people == 10 for top in tops) <= 6  # By raw share, most would be.


def test_a_thousand_groups_are_all_in_the_table_and_both_ends_are_on_a_slide():
    rates = np.where(np.arange(1000) == 500, 0.4, 0.02)
    study = groups_study(np.random.default_rng(7), [40] * 1000, rates)
    finding = told("league", study)
    assert (len(league_frame(study)), len(finding.table.rows)) == (1000, 20)
    assert finding.table.rows[-1][0] == "g500"
    assert finding.verdict.endswith(", “g500” is clearly below the rest.")


def test_the_lead_is_the_root_of_the_corrected_likelihood_ratio():
    # 30 of 40 against 20 of 40 becomes 29.5 and 20.5, where 25 are expected of each:
    # 2 (29.5 ln 1.18 + 10.5 ln 0.7 + 20.5 ln 0.82 + 19.5 ln 1.3) = 4.371.
    high, low, size = np.array([0.75]), np.array([0.5]), np.array([40.0])
    assert lead_in_errors(high, size, low, size) ** 2 == pytest.approx(4.371, abs=1e-3)
    assert lead_in_errors(low, size, high, size) == 0
