import math
from dataclasses import replace

import numpy as np
import pytest

import kmcore
from kmcore import compare
from tests import cases
from tests.cases import assert_close
from tests.compare.examples import curve_of, followed


def test_retention_difference_combines_the_intervals_that_r_gives_each_curve():
    ends = {}
    for label, curve in cases.answers("lung")["curves"].items():
        step = np.searchsorted(curve["time"], 365, side="right") - 1
        ends[label] = [curve[line][step] for line in ("survival", "lower", "upper")]
    (a, a_low, a_high), (b, b_low, b_high) = ends["female"], ends["male"]
    below, above = math.hypot(a - a_low, b_high - b), math.hypot(a_high - a, b - b_low)
    curves = [kmcore.kaplan_meier(counts) for counts in cases.groups("lung").values()]
    expected = [a - b, a - b - below, a - b + above]
    assert_close(compare.retention_difference(*curves, 365), expected, 1e-9)
    assert_close(
        np.array(compare.gap_over_time(*curves, [365, 2000])).T, [expected, [None] * 3], 1e-9
    )


def test_nobody_against_everybody_is_not_certain():
    stayed, left = curve_of([9] * 5, [0] * 5), curve_of([2] * 5, [1] * 5)
    reach = 1 - 0.025 ** (1 / 5)
    assert_close(compare.retention_difference(stayed, left, 5), [1, 1 - reach * 2**0.5, 1], 1e-12)
    assert_close(compare.retention_difference(stayed, stayed, 5), [0, -reach, reach], 1e-12)
    assert_close(compare.time_gained(stayed, left, 5), [3, None, None], 1e-12)


def test_a_straggler_who_takes_the_curve_to_zero_proves_little():
    straggler = curve_of([1] * 200 + [5], [0] * 200 + [1])
    gap = compare.retention_difference(straggler, curve_of([9] * 200, [0] * 200), 6)
    assert_close(gap[:2], [-1, -1], 1e-12)
    assert gap.upper > -0.03


def test_time_gained_by_a_group_of_one_has_no_interval():
    other = curve_of([1, 2, 3, 4, 5, 6], [1] * 6)
    assert_close(compare.time_gained(curve_of([4], [1]), other, 6), [0.5, None, None], 1e-12)
    assert not compare.time_gained(curve_of([4], [0]), other, 6).known


def test_unknown_sizes_give_values_without_intervals():
    first, second = (
        kmcore.kaplan_meier(replace(kmcore.from_cohorts([row]), sizes_known=False))
        for row in ([100, 80, 60], [100, 50, 0])
    )
    assert_close(compare.retention_difference(first, second, 2), [0.6, None, None], 1e-12)
    assert_close(compare.time_gained(first, second, 2), [0.3, None, None], 1e-12)
    rates = compare.churn_rates(second.counts, [0, 1, 2])
    assert_close(rates[2:], [[None] * 2, [0.5, 1], [None] * 2, [None] * 2], 1e-12)


def test_churn_rates():
    counts = kmcore.from_durations([0, 0, 1, 2, 2, 3, 5, 5, 7, 7], [1, 1, 0, 1, 0, 1, 0, 0, 0, 0])
    rates = compare.churn_rates(counts, [0, 2, 4, 6, 8, 10])
    assert rates.at_risk.tolist() == [10, 5, 4, 2, 0]
    assert_close(rates.rate, [1 - 0.8 * 6 / 7, 0.2, 0, None, None], 1e-12)
    stretch = math.exp(1.959963984540054 * math.sqrt(1 / 20) / math.log(0.8))
    assert_close(rates.lower[1:3], [1 - 0.8**stretch, 0], 1e-12)
    assert_close(rates.upper[1:3], [1 - 0.8 ** (1 / stretch), 1 - 0.025 ** (1 / 2)], 1e-12)
    with pytest.raises(kmcore.DataError, match="rising"):
        compare.churn_rates(counts, [2, 1])


def test_churn_rates_with_late_entry_multiply_to_the_curve_from_r():
    curve = cases.answers("late_entry")["curves"]["plus"]
    rates = compare.churn_rates(cases.groups("late_entry")["plus"], [0, 10, 20, 30, 40])
    steps = np.searchsorted(curve["time"], rates.end, side="right") - 1
    assert_close(np.cumprod(1 - rates.rate), np.array(curve["survival"])[steps], 1e-9)


def test_crossing_curves_are_found_where_they_cross():
    random = np.random.default_rng(2)
    first, second = (followed(random, 10 * random.weibull(shape, 5000)) for shape in (0.7, 2))
    for check in compare.proportionality(first, second), compare.proportionality(second, first):
        assert check.crosses
        assert check.plainly_violated
        assert check.crossing_time == pytest.approx(10, abs=0.5)


def test_a_trivial_drift_in_many_rows_is_significant_but_not_plain():
    months = np.arange(25)
    first, second = (
        kmcore.from_cohorts([np.round(1e6 * np.exp(-((months / scale) ** shape)))])
        for scale, shape in [(10, 1), (14, 1.03)]
    )
    check = compare.proportionality(first, second)
    assert check.p_value < 1e-6
    assert not check.plainly_violated
    assert not check.crosses


@pytest.mark.parametrize("event", [[0, 0], [1, 0]])
def test_proportionality_with_nothing_to_test(event):
    counts = kmcore.from_durations([1, 2], event)
    check = compare.proportionality(counts, counts)
    assert math.isnan(check.p_value)
    assert not check.crosses
    assert not check.plainly_violated


def test_churn_rates_are_unknown_while_nobody_is_at_risk():
    counts = kmcore.from_durations([1, 2, 9, 10], [1, 0, 1, 0], entry=[0, 0, 6, 6])
    rates = compare.churn_rates(counts, [0, 2, 4, 6, 9])
    assert_close(rates.rate, [0.5, None, None, 0.5], 1e-12)
    assert_close(compare.churn_rates(counts, [0, 4]).rate, [None], 1e-12)
