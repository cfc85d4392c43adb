import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import kmcore
from tests import cases
from tests.cases import assert_close

Z = 1.959963984540054


def curve_of(*columns, **named):
    return kmcore.kaplan_meier(kmcore.from_durations(*columns, **named))


def assert_matches_r(curve, expected):
    frame = curve.to_frame()
    for column in ["time", "at_risk", "events", "censored", "survival", "std_err", "upper"]:
        assert_close(frame[column], expected[column], 1e-9)
    someone_left = frame.survival < 1
    assert_close(frame.lower[someone_left], np.array(expected["lower"])[someone_left], 1e-9)
    quartiles = np.array([curve.quantile(share) for share in (0.25, 0.5, 0.75)]).T
    assert_close(
        quartiles, [expected["quartiles"][key] for key in ("time", "lower", "upper")], 1e-9
    )
    if mean := expected.get("restricted_mean"):
        value, reach = mean["value"], Z * mean["std_err"]
        assert_close(
            curve.restricted_mean(mean["horizon"]), [value, value - reach, value + reach], 1e-9
        )


@pytest.mark.parametrize("name", cases.NAMES)
def test_curves_agree_with_r(name):
    groups = cases.groups(name)
    for label, expected in cases.answers(name)["curves"].items():
        assert_matches_r(kmcore.kaplan_meier(groups[label]), expected)


def test_tv_show():
    curve = kmcore.kaplan_meier(kmcore.from_cohorts(cases.TV_SHOW))
    percents = [round(100 * curve.at(day).value, 2) for day in range(7)]
    assert percents == [100, 82.5, 67.5, 55.23, 42.95, 35.80, 35.80]
    assert_matches_r(curve, cases.answers("tv_show")["curve"])


@pytest.mark.parametrize("february", [[100, 20], [100, 20, None], [100, 20, math.nan]])
def test_a_period_not_reached_censors(february):
    curve = kmcore.kaplan_meier(kmcore.from_cohorts([[100, 80, 70], february]))
    assert curve.to_frame().survival.tolist() == [0.5, 0.4375]


def test_at_risk():
    counts = kmcore.from_durations([1, 2, 2, 3, 4, 4], [1, 1, 0, 1, 1, 0])
    assert counts.at_risk_at(range(6)).tolist() == [6, 6, 5, 3, 2, 0]


def test_times_equal_but_for_rounding_are_one_and_the_censored_are_at_risk():
    frame = curve_of([0.3, 0.1 + 0.2, 1, 2], [0, 1, 0, 0]).to_frame()
    assert (len(frame), frame.survival[0]) == (3, 0.75)


def test_leaving_at_time_zero_counts():
    assert curve_of([0, 0, 1, 2, 3, 5], [1, 1, 1, 0, 1, 0]).at(0).value == pytest.approx(2 / 3)
    assert curve_of([0, 2], [1, 0], entry=[0, 0]).at(0).value == 0.5
    assert curve_of([-0.0, 0.5], [1, 0]).at(0).value == 0.5


def test_interval_before_anyone_left_is_exact_binomial():
    assert curve_of([4] * 5, [0] * 5).at(4) == pytest.approx((1, 0.478, 1), abs=5e-4)


def test_past_the_last_observation_is_unknown_unless_all_left():
    assert not curve_of([1, 2], [1, 0]).at(2.1).known
    assert not curve_of([1, 2], [1, 0]).restricted_mean(3).known
    assert curve_of([1, 2], [1, 1]).at(99).value == 0
    assert curve_of([1, 2], [1, 1]).restricted_mean(99).value == 1.5


def test_median_on_a_flat_half_is_its_middle():
    assert curve_of([2, 4, 10, 12], [1] * 4).quantile(0.5).value == 7


def test_a_curve_stuck_at_zero_before_late_entrants_is_refused():
    with pytest.raises(kmcore.DataError, match="nobody was at risk"):
        curve_of([2, 8, 9], [1, 1, 0], entry=[0, 5, 5])


def test_a_stretch_with_nobody_at_risk_is_named():
    assert "between times 2 and 5" in curve_of([2, 8, 9], [0, 1, 0], entry=[0, 5, 5]).note


def test_changing_the_frame_leaves_the_curve_alone():
    curve = curve_of([1, 2], [1, 0])
    frame = curve.to_frame()
    frame.loc[0, ["time", "survival"]] = 9
    assert curve.at(1).value == 0.5


people = st.lists(
    st.tuples(st.integers(0, 12), st.booleans(), st.integers(0, 6), st.integers(0, 4)),
    min_size=1,
    max_size=25,
)


@given(people, st.sampled_from([1, 0.37, 1e9]), st.booleans())
def test_agrees_with_a_naive_loop(drawn, unit, late_entry):
    rows = [(t * unit, left, e * unit * (late_entry and e < t), n) for t, left, e, n in drawn]
    rows.append((13 * unit, False, 0, 1))  # Keeps someone at risk throughout.
    everyone = [row[:3] for row in rows for _ in range(row[3])]
    expected, survival = [], 1.0
    for time in sorted({t for t, _, _ in everyone}):
        at_risk = sum((entry < time or entry == 0) and time <= t for t, _, entry in everyone)
        events = sum(left and t == time for t, left, _ in everyone)
        survival *= 1 - events / at_risk
        expected.append([time, at_risk, events, survival])
    for columns in (rows, everyone):
        frame = curve_of(*zip(*columns, strict=True)).to_frame()
        assert_close(frame[["time", "at_risk", "events", "survival"]], expected, 1e-12)


@given(people, st.sampled_from([1, 0.37]))
def test_pooled_groups_are_everyone(drawn, unit):
    duration, event, group, count = map(np.array, zip(*drawn, strict=True))
    assume(count.any())
    pooled = kmcore.pool(kmcore.by_group(group, duration * unit, event, count=count).values())
    together = curve_of(duration * unit, event, count=count).to_frame()
    assert kmcore.kaplan_meier(pooled).to_frame().equals(together)


@pytest.mark.parametrize("follow_up", [0.5, 0.693, 0.7, 3])
def test_quantiles_of_a_long_curve_are_those_of_reading_every_step(follow_up):
    random = np.random.default_rng(2)
    life, seen = random.exponential(1, 30_001), random.uniform(0, follow_up, 30_001)
    curve = curve_of(np.minimum(life, seen), life <= seen)
    steps = curve.to_frame().query("events > 0")
    for share in (0.00015, 0.25, 0.5, 0.9):
        reached = [steps[steps[line] <= 1 - share] for line in ("survival", "lower", "upper")]
        expected = [
            rows.time[rows[line].idxmax()] if len(rows) else math.nan
            for rows, line in zip(reached, ("survival", "lower", "upper"), strict=True)
        ]
        assert_close(curve.quantile(share), expected, 0)


def test_a_long_curve_that_rests_on_a_half():
    assert curve_of(np.arange(20_000) + 0.5, np.ones(20_000)).quantile(0.5).value == 10_000
