"""With 600 runs, a true 5% shows as 2.5% to 7.5% in all but one seed in 200."""

import math

import numpy as np
import pytest

import kmcore
from kmcore import compare
from tests.compare.examples import followed

RUNS = 600


def test_false_alarms():
    random, alarms = np.random.default_rng(0), []
    for _ in range(RUNS):
        groups = {size: followed(random, random.exponential(10, size)) for size in (80, 120, 160)}
        check = compare.proportionality(groups[80], groups[160])
        smallest = min(pair.adjusted_p for pair in compare.pairwise_log_rank(groups))
        p_values = np.array([kmcore.log_rank(groups).p_value, smallest, check.p_value])
        alarms.append([*(p_values < 0.05), check.crosses, check.plainly_violated])
    shares = np.mean(alarms, axis=0)
    assert shares[:3] == pytest.approx([0.05] * 3, abs=0.025)
    assert shares[3:].max() < 0.025


def test_coverage():
    random, covered = np.random.default_rng(0), []
    gain = 20 * (1 - math.exp(-0.5)) - 10 * (1 - math.exp(-1))
    truths = [0.5, math.exp(-0.5) - math.exp(-1), gain, 1 - math.exp(-0.5)]
    for _ in range(RUNS):
        groups = {mean: followed(random, random.exponential(mean, 120)) for mean in (20, 10)}
        curves = [kmcore.kaplan_meier(counts) for counts in groups.values()]
        estimates = [
            kmcore.hazard_ratios(groups, 10)[20],
            compare.retention_difference(*curves, 10),
            compare.time_gained(*curves, 10),
            np.ravel(compare.churn_rates(groups[10], [5, 10])[3:]),
        ]
        covered.append([e[1] <= truth <= e[2] for e, truth in zip(estimates, truths, strict=True)])
    assert np.mean(covered, axis=0) == pytest.approx([0.95] * 4, abs=0.025)


def test_retention_intervals_of_tiny_groups_stay_honest():
    random, gaps = np.random.default_rng(0), []
    for _ in range(RUNS):
        lives = (random.exponential(mean, 6) for mean in (100, 4))
        curves = [kmcore.kaplan_meier(followed(random, life, 200)) for life in lives]
        gaps.append(compare.retention_difference(*curves, 10))
    _, lower, upper = np.array([gap for gap in gaps if gap.known]).T
    truth = math.exp(-0.1) - math.exp(-2.5)
    assert ((lower >= -1) & (lower < upper) & (upper <= 1)).all()
    assert np.mean((lower <= truth) & (truth <= upper)) > 0.925
