import math
from dataclasses import replace

import numpy as np
import pytest

from kmcore import DataError, fit, from_cohorts, from_durations
from kmcore.models import expected_leavers, forecast, lifetime_value, value_gap
from kmcore.models.fitted_models import fit_models
from tests.models.shapes import cohort
from tests.models.simulated import true_curve

HALVING = from_cohorts([[800, 400, 200]])


def value_of(counts, **terms):
    terms = {"revenue": 10, "periods_per_year": 1, "discount_rate": 0} | terms
    return lifetime_value(forecast(counts), "exponential", **terms)


def test_whoever_left_in_period_k_paid_k_times():
    result = value_of(HALVING, horizon=5)
    assert result.value.value == pytest.approx(10 * (1 + 1 / 2 + 1 / 4 + 1 / 8 + 1 / 16))
    assert result.value_parts.observed.value == pytest.approx(17.5)
    assert result.value_parts.projected.value == pytest.approx(1.875)
    assert result.lifetime.value == pytest.approx(1.9375)
    assert result.lifetime_parts.observed.value == pytest.approx(1.5)


def test_the_observed_interval_is_that_of_the_mean_payment():
    result = value_of(HALVING, horizon=3)  # 400 paid once, 200 twice and 200 three times.
    reach = 1.959964 * 10 * math.sqrt((3.75 - 1.75**2) / 800)
    assert result.value == pytest.approx((17.5, 17.5 - reach, 17.5 + reach))
    assert result.value_parts.projected == (0, 0, 0)
    assert value_gap(result, value_of(HALVING, horizon=3, revenue=20)) == pytest.approx(
        (-17.5, -17.5 - math.sqrt(5) * reach, -17.5 + math.sqrt(5) * reach)
    )


def test_discounting_is_yearly():
    result = value_of(HALVING, horizon=3, periods_per_year=2, discount_rate=0.21)
    assert result.value.value == pytest.approx(10 * (1 + 0.5 / 1.1 + 0.25 / 1.21))


def test_payments_within_a_tables_period_take_leaving_as_even():
    result = value_of(HALVING, horizon=2, period=0.5)
    assert result.value.value == pytest.approx(10 * (1 + 0.75 + 0.5 + 0.375))


def test_the_first_payment_always_counts_and_none_is_made_on_the_day_of_leaving():
    counts = from_durations([0, 30, 31, 100], [1, 1, 1, 0], count=[50] * 4)
    result = value_of(counts, horizon=90, period=30)
    assert result.value.value == pytest.approx(10 * (1 + 1 + 2 + 3) / 4)
    assert result.lifetime.value == pytest.approx((0 + 30 + 31 + 90) / 4)
    assert value_of(counts, horizon=1, period=30).value == (10, 10, 10)


def test_rounding_neither_adds_nor_drops_a_payment():
    counts = from_durations([0.9, 3], [1, 0], count=[50, 50])  # 3 * 0.3 is a hair under 0.9.
    assert value_of(counts, horizon=2.1, period=0.3).value.value == pytest.approx(10 * (3 + 7) / 2)


def test_projected_lifetime_is_the_area_under_the_model():
    counts = from_durations([5, 10], [1, 0], count=[50, 50])  # The rate is 50 / 750.
    parts = value_of(counts, horizon=1000).lifetime_parts
    assert (parts.observed.value, parts.projected.value) == pytest.approx((7.5, 0.5 * 15))
    slow = from_cohorts([[10_000, 9999]])
    assert value_of(slow, horizon=1e6, period=1000).lifetime.value == pytest.approx(10_000)


def test_nothing_is_projected_once_everyone_has_left():
    result = value_of(from_cohorts([[100, 50, 0]]), horizon=10)
    assert result.value.value == 15
    assert result.value_parts.projected == (0, 0, 0)


def test_unknown_sizes_give_values_without_intervals():
    result = value_of(replace(HALVING, sizes_known=False), horizon=5)
    assert result.value.value == pytest.approx(19.375)
    assert result.value_parts.low <= result.value.value <= result.value_parts.high
    assert not result.value.has_interval
    assert not value_gap(result, result).has_interval


def test_intervals_cover_the_true_value():
    rng, truth, months = np.random.default_rng(1), true_curve("weibull"), np.arange(36)
    lifetime, value = truth(months).sum(), 10 * truth(months) @ 1.1 ** (-months / 12)
    terms = {"revenue": 10, "periods_per_year": 12, "discount_rate": 0.1, "horizon": 36}
    results = [
        lifetime_value(fit_models(cohort(rng, truth, 500, 8)), "weibull", **terms)
        for _ in range(200)
    ]
    for expected, estimates in (
        (lifetime, [result.lifetime for result in results]),
        (value, [result.value for result in results]),
    ):
        covered = [estimate.lower <= expected <= estimate.upper for estimate in estimates]
        assert np.mean(covered) == pytest.approx(0.95, abs=0.035)


@pytest.mark.parametrize(
    ("terms", "words"),
    [
        ({"horizon": 1e12}, "more than 40,000 payments"),
        ({"period": 1e-320}, "more than 40,000 payments"),
        ({"horizon": math.inf}, "horizon is inf"),
        ({"period": 0}, "payment period is 0"),
        ({"revenue": math.nan}, "revenue is nan"),
        ({"discount_rate": -0.1}, "discount rate"),
    ],
)
def test_bad_terms_are_refused(terms, words):
    with pytest.raises(DataError, match=words):
        value_of(HALVING, **{"horizon": 5} | terms)


def test_leavers_go_on_from_their_present_ages():
    # Alpha = beta = 1: of those who lasted k periods, 1 in k + 2 leaves in the next.
    model = fit(from_cohorts([[1200, 600, 400, 300, 240]]), "beta-geometric")
    active = from_durations([0, 2, 1], [0, 0, 1], count=[60, 40, 500])
    leavers = expected_leavers(model, active, periods=2)
    assert leavers.active == 100
    assert [each.value for each in leavers.by_period] == pytest.approx([30 + 10, 10 + 6], rel=1e-5)
    assert leavers.total.value == pytest.approx(56, rel=1e-5)


def test_leavers_among_many_ages_match_a_sum_over_people():
    age = np.random.default_rng(2).uniform(0, 30, 5000)
    model = fit(from_cohorts([[1000, 700, 580, 500]]), "weibull")
    leavers = expected_leavers(model, from_durations(age, age < 0), period=0.5, periods=6)
    by_person = 1 - model.survival(age + 3) / model.survival(age)
    assert leavers.total.value == pytest.approx(by_person.sum())


def test_the_interval_covers_how_many_then_leave():
    rng, truth, covered = np.random.default_rng(3), true_curve("weibull"), []
    for _ in range(400):
        counts = cohort(rng, truth, 2000, 8)
        leavers = expected_leavers(fit(counts, "weibull"), counts, periods=6)
        happened = rng.binomial(int(leavers.active), 1 - truth(14) / truth(8))
        covered.append(leavers.total.lower <= happened <= leavers.total.upper)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.03)


def test_leavers_need_people_and_a_sane_number_of_periods():
    model = fit(HALVING, "exponential")
    assert expected_leavers(model, from_cohorts([[5, 0]]), periods=3).total == (0, 0, 0)
    with pytest.raises(DataError, match="from 1 to 1,000"):
        expected_leavers(model, HALVING, periods=10**9)
    with pytest.raises(DataError, match="shares, not people"):
        expected_leavers(model, replace(HALVING, sizes_known=False), periods=3)
