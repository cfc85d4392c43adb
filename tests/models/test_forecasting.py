import math
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from kmcore import DataError, fit, from_cohorts, from_durations, kaplan_meier, models
from kmcore.models.fitted_models import fit_models
from tests import cases
from tests.models.simulated import FADER_HARDIE, durations, true_curve


def test_gap_and_residuals_of_a_table_are_read_at_its_periods():
    counts = from_cohorts([[1000, 500, 400]])  # 600 left in 1,500 periods: 60% stay in each.
    model, curve = fit(counts, "exponential"), kaplan_meier(counts)
    assert models.largest_gap(model, curve) == pytest.approx((0.1, 1))
    cases.assert_close(models.residuals(model, curve), [[1, 2], [-0.1, 0.04]], 1e-12)


@pytest.mark.parametrize(
    ("row", "bad"),
    [([1000, 500, 400], True), ([20, 10, 8], False), ([10**7, 5 * 10**6, 26 * 10**5], False)],
)
def test_a_bad_fit_both_matters_and_is_beyond_noise(row, bad):
    counts = from_cohorts([row])
    assert models.fits_badly(fit(counts, "exponential"), kaplan_meier(counts)) is bad


def test_the_gap_on_many_times_is_that_of_a_full_search():
    counts = from_durations(*durations(np.random.default_rng(1), 50_000))
    model, curve = fit(counts, "exponential"), kaplan_meier(counts)
    sides = np.array([curve.survival, np.append(1, curve.survival[:-1])])
    full = np.abs(sides - model.survival(curve.time))[:, counts.at_risk >= 100].max()
    assert models.largest_gap(model, curve)[0] == pytest.approx(full, abs=5e-4)
    assert 200 < len(models.residuals(model, curve)[0]) <= 300


def test_when_all_enter_late_the_fit_is_compared_among_those_who_lasted():
    duration = 20 + np.random.default_rng(2).exponential(10, 5000)
    counts = from_durations(duration, np.ones(5000), np.full(5000, 20))
    assert models.largest_gap(fit(counts, "exponential"), kaplan_meier(counts))[0] < 0.02


@pytest.mark.parametrize("cut", [5, 20.5, 33, 1000])
def test_truncating_counts_is_censoring_rows(cut):
    rows = cases.rows("late_entry")
    hidden = models.truncated(from_durations(rows.duration, rows.event, rows.entry), cut)
    rows = rows[rows.entry < cut]
    event = rows.event * (rows.duration <= cut)
    expected = from_durations(rows.duration.clip(upper=cut), event, rows.entry)
    for column in "time", "entered", "events", "censored":
        np.testing.assert_array_equal(getattr(hidden, column), getattr(expected, column))


@pytest.mark.parametrize("segment", FADER_HARDIE)
def test_fader_and_hardie_from_year_7_to_year_12(segment):
    counts = from_cohorts([FADER_HARDIE[segment]])
    test = models.back_test(counts, models.default_cut(counts))
    assert (test.cut, test.time) == (7, 12)
    assert test.actual == pytest.approx(FADER_HARDIE[segment][12] / 1000)
    assert test.misses["exponential"] == pytest.approx(-0.12, abs=0.01)
    assert abs(test.misses["beta-geometric"]) < 0.02
    years = np.arange(8, 13)
    low, high = test.range(years)
    happened = np.array(FADER_HARDIE[segment][8:]) / 1000
    assert ((low < happened) & (happened < high)).all()

    early = models.forecast(from_cohorts([FADER_HARDIE[segment][:8]]))
    cases.assert_close(early.projection(early.recommended, years)[3:], (low, high), 1e-9)
    assert (early.ranked[-1].fit.name, early.ranked[-1].plausible) == ("exponential", False)


def test_the_best_single_model_can_still_miss():
    counts = from_cohorts([FADER_HARDIE["high_end"]])
    early = models.forecast(models.truncated(counts, 7))
    assert (early.ranked[0].fit.name, early.cuts) == ("weibull-cure", [3, 4, 5])
    assert models.back_test(counts, 7).misses["weibull-cure"] == pytest.approx(0.056, abs=0.001)


def test_a_projection_goes_on_from_the_curve():
    forecast = models.forecast(from_cohorts([[1000, 500, 400]]))
    projection = np.array(forecast.projection("exponential", [1, 2, 2 + 1e-9, 4]))
    assert projection[0] == pytest.approx([0.5, 0.4, 0.4, 0.4 * 0.6**2])
    assert projection[:3, 1] == pytest.approx(forecast.curve.at(2))
    assert projection[:, 2] == pytest.approx(projection[:, 1])
    assert forecast.cuts == []
    assert math.isnan(forecast.ranked[0].back_test_miss)
    with pytest.raises(DataError, match="needs at least 3 periods"):
        forecast.projection("weibull-cure", [3])


def test_the_band_of_the_right_model_covers_95_percent():
    rng, truth = np.random.default_rng(3), true_curve("weibull")(50)
    covered = []
    for _ in range(200):
        field = fit_models(from_durations(*durations(rng, 500)))
        projection = field.projection("weibull", 50)
        covered.append(projection.lower[0] <= truth <= projection.upper[0])
    assert np.mean(covered) == pytest.approx(0.95, abs=0.035)


def test_the_true_model_ranks_first_in_any_unit():
    duration, event = durations(np.random.default_rng(5), 20_000, shape=2, never_leave=0.4)
    for unit in 1, 86_400_000:
        forecast = models.forecast(from_durations(duration * unit, event))
        assert forecast.ranked[0].fit.name == "weibull-cure"
        assert list(forecast.failures) == ["beta-geometric"]


def test_unknown_sizes_keep_the_range_and_lose_the_band():
    counts = replace(from_cohorts([FADER_HARDIE["regular"]]), sizes_known=False)
    projection = models.forecast(counts).projection("lognormal", 20)
    assert np.isnan([projection.lower, projection.upper]).all()
    assert projection.low[0] < projection.value[0] < projection.high[0]


@pytest.mark.parametrize(
    ("row", "cut", "words"),
    [
        ([100, 80, 70], 2, "before 2"),
        ([100, 80, 70], math.nan, "before 2"),
        ([100, 80], 0, "too short"),
        ([100, 100, 70], 1, "Nobody has left yet.*later cut"),
    ],
)
def test_a_back_test_that_cannot_be_run_says_why(row, cut, words):
    with pytest.raises(DataError, match=words):
        models.back_test(from_cohorts([row]), cut)


def test_no_leavers_no_forecast():
    with pytest.raises(DataError, match="Nobody has left yet"):
        models.forecast(from_cohorts([[10, 10, 10]]))


def test_tiny_and_odd_groups_give_ordered_ranges_or_a_sentence():
    rng, checked = np.random.default_rng(6), 0
    for trial in range(60):
        duration, event = durations(rng, rng.integers(1, 12), shape=rng.choice([0.3, 1, 20]))
        counts = from_durations(duration if trial % 2 else duration.round(), event)
        with suppress(DataError):
            forecast = models.forecast(replace(counts, whole_periods=trial % 4 == 0))
            for name in forecast.recommended, *forecast.fits:
                value, lower, upper, low, high = forecast.projection(name, [0, 5, 50, 1e9])
                # A curve that has reached 0 has no interval.
                lower, upper = (
                    np.where(value > 0, limit, np.nan_to_num(limit)) for limit in (lower, upper)
                )
                lines = [np.zeros(4), low, lower, value, upper, high, np.ones(4)]
                assert (np.diff(lines, axis=0) >= -1e-12).all()
                checked += 1
    assert checked > 100
