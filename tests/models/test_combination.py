from dataclasses import replace

import numpy as np
import pytest

from kmcore import from_cohorts, from_durations, models
from kmcore.display import about_percent, percent
from kmcore.models.recent_churn import Trend, last_part, sloping, steady
from tests.models.shapes import SHAPES, cohort
from tests.models.simulated import FADER_HARDIE, durations

HALVING = from_cohorts([[800, 400, 200, 100]])


def combined(counts, times):
    found = models.forecast(counts)
    return found.projection(found.recommended, times)


def test_the_documented_calls_give_the_combined_forecast():
    found = models.forecast(HALVING)
    name = found.recommended
    value, lower, upper, low, high = found.projection(name, [2, 5])
    assert value == pytest.approx([1 / 4, 1 / 32], abs=0.005)
    assert (lower.tolist(), upper.tolist()) == (low.tolist(), high.tolist())
    assert (low[0], high[0]) == pytest.approx(found.curve.at(2)[1:])
    terms = {"periods_per_year": 1, "discount_rate": 0, "horizon": 6}
    worth = models.lifetime_value(found, name, revenue=32, **terms)
    assert worth.value.value == pytest.approx(32 + 16 + 8 + 4 + 2 + 1, rel=0.01)
    assert worth.value[1:] == (worth.value_parts.low, worth.value_parts.high)
    leavers = models.expected_leavers(found.fit_of(name), HALVING, periods=2)
    assert [each.value for each in leavers.by_period] == pytest.approx([50, 25], rel=0.05)
    assert found.fit_of(name).survival(1) == 0.5
    assert models.back_test(HALVING, 2).misses[name] == pytest.approx(0, abs=0.01)


def test_the_recent_rate_is_that_of_the_last_quarter():
    table = from_cohorts([[1000, 500, 400, 300, 270]])
    assert steady(last_part(table, 4, 0.25)).rate / 4 == pytest.approx(-np.log(0.9))
    exact = from_durations([1.5, 7.5, 8.0], [1, 1, 0], count=[50, 10, 90])
    assert steady(last_part(exact, 8, 0.25)).rate / 8 == pytest.approx(10 / (100 * 1.5 + 90 * 0.5))
    skipping = replace(
        from_durations([1, 7, 7], [1, 1, 0], count=[512, 504, 8]).as_whole_periods(),
        periods=(0, 1, 7),
    )
    assert steady(last_part(skipping, 7, 0.25)).rate / 7 == pytest.approx(np.log(2))


def test_the_trend_recovers_gompertz():
    counts = cohort(np.random.default_rng(0), lambda t: np.exp(-np.expm1(0.1 * t) / 10), 10**8, 12)
    trend = sloping(last_part(counts, 12, 0.5))
    assert (trend.slope / 12, trend.rate / 12) == pytest.approx((0.1, 0.01 * np.exp(1.2)), rel=0.01)


@pytest.mark.parametrize("shape", list(SHAPES)[6:8])
def test_the_range_holds_a_rise_that_a_small_group_hides(shape):
    rng, bathtub = np.random.default_rng(11), SHAPES[shape]
    found = [combined(cohort(rng, bathtub, 300, 12), 24) for _ in range(100)]
    # 85 is what 9 in 10 can come to by chance.
    assert sum(each.low[0] <= bathtub(24) <= each.high[0] for each in found) >= 85


def test_the_steepest_trend_has_its_extra_slope_for_one_follow_up():
    # Churn is e^x up to 1, and stays at e from there.
    found = Trend(1.0, slope=0.0, std_err=0.0).steepest_hazard(np.array([1.0, 3.0]))
    assert found == pytest.approx([np.e - 1, 3 * np.e - 1])


def test_the_unit_of_time_changes_nothing():
    duration, event = durations(np.random.default_rng(1), 2000)
    one, other = (combined(from_durations(duration * n, event), 60 * n) for n in (1, 86_400.5))
    np.testing.assert_allclose(one, other, rtol=1e-5)


def test_the_range_widens_with_distance_and_nobody_comes_back():
    value, *_, low, high = combined(from_cohorts([FADER_HARDIE["high_end"]]), np.arange(12, 500))
    assert (np.diff(((high - low) / value)[:25]) > 0).all()
    assert (np.diff([low, value, high]) <= 1e-9).all()


@pytest.mark.parametrize("people", [3000, 100_000])
@pytest.mark.parametrize("shape", list(SHAPES)[:7])
def test_the_range_holds_whatever_has_begun_within_the_data(shape, people):
    rng, survival = np.random.default_rng(4), SHAPES[shape]
    found = [combined(cohort(rng, survival, people, 12), 24) for _ in range(10)]
    assert np.mean([each.low[0] <= survival(24) <= each.high[0] for each in found]) >= 0.9


@pytest.mark.parametrize("shape", list(SHAPES)[:7])
def test_the_range_holds_the_value_and_the_leavers(shape):
    rng, survival, held = np.random.default_rng(5), SHAPES[shape], []
    terms = {"revenue": 1, "periods_per_year": 12, "discount_rate": 0, "horizon": 24}
    for _ in range(10):
        counts = cohort(rng, survival, 2000, 12)
        found = models.forecast(counts)
        worth = models.lifetime_value(found, found.recommended, **terms).value
        leavers = models.expected_leavers(found.combined, counts, periods=6)
        left = rng.binomial(int(leavers.active), 1 - survival(18) / survival(12))
        held.append(
            [
                worth.lower <= survival(np.arange(24.0)).sum() <= worth.upper,
                leavers.total.lower <= left <= leavers.total.upper,
            ]
        )
    assert (np.mean(held, axis=0) >= 0.9).all()


def test_leavers_within_the_data_meet_the_renewal_that_is_ahead_of_them():
    rows = {(12, 1): 300, (20, 1): 10, (24, 0): 690, (10, 0): 200}
    counts = from_durations(*zip(*rows, strict=True), count=list(rows.values()))
    young = from_durations([10], [0], count=[200])
    leavers = models.expected_leavers(models.forecast(counts).combined, young, periods=3)
    assert [each.value for each in leavers.by_period] == pytest.approx([0, 60, 0])


def test_leavers_among_many_ages_are_near_the_sum_over_people():
    duration, event = durations(np.random.default_rng(2), 30_000)
    counts, age = from_durations(duration, event), duration[~event]
    forecast = models.forecast(counts).combined
    by_person = 1 - forecast.survival(age + 3) / forecast.survival(age)
    found = models.expected_leavers(forecast, counts, periods=3).total
    assert found.value == pytest.approx(by_person.sum(), rel=1e-3)


def test_a_curve_that_has_gone_flat_still_has_a_range():
    projection = combined(from_cohorts([[200, 100, 80, 80, 80, 80, 80, 80, 80]]), [8, 24])
    assert projection.value[1] == pytest.approx(0.4, abs=0.02)
    assert projection.low[1] < projection.low[0] - 0.02


def test_shares_read_naturally():
    assert [about_percent(0.123), about_percent(1e-9)] == ["about 12%", "under 0.01%"]
    assert [percent(-0.0), percent(-1e-17, 1)] == ["0%", "0.0%"]
