import math
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import kmcore
from kmcore import DataError, fit, from_cohorts, from_durations
from kmcore.models import MODELS
from tests import cases
from tests.models.shapes import cohort
from tests.models.simulated import FADER_HARDIE, SURVIVAL, TRUTHS, durations, true_curve

CONTINUOUS = [name for name in MODELS if name != "beta-geometric"]


def pooled(case):
    return kmcore.pool(cases.groups(case).values())


@pytest.mark.parametrize("name", ["exponential", "weibull", "lognormal", "loglogistic"])
@pytest.mark.parametrize("case", ["aml", "lung", "veteran", "late_entry", "tv_show"])
def test_agrees_with_r(case, name):
    if case == "tv_show":
        counts, expected = from_cohorts(cases.TV_SHOW), cases.answers(case)["fits"][name]
    else:
        counts, expected = pooled(case), cases.answers(case)["pooled_fits"][name]
    model = fit(counts, name)
    assert model.log_likelihood == pytest.approx(expected["log_likelihood"], abs=1e-6)
    assert model.aic == pytest.approx(expected["aic"], abs=1e-6)
    cases.assert_close(model.survival(expected["time"]), expected["survival"], 1e-6)


def test_weibull_parameters_median_and_band_agree_with_survreg():
    model = fit(pooled("lung"), "weibull")
    assert model.parameters == pytest.approx({"shape": 1.31684017, "scale": 417.758665})
    assert model.median() == pytest.approx(316.263695)
    lower, upper = model.band([0, 100, 365, 1000], 0.95)
    cases.assert_close(lower, [1, 0.81772875, 0.37637440, 0.020762628], 1e-6)
    cases.assert_close(upper, [1, 0.89129486, 0.48814152, 0.076444510], 1e-6)
    assert model.meaning == "churn speeds up with age"


def test_cohort_tables_use_the_interval_likelihood():
    counts = from_cohorts(cases.TV_SHOW)
    exact = replace(counts, whole_periods=False)
    for declared, rate in (counts, 0.18678), (exact, 0.17037), (exact.as_whole_periods(), 0.18678):
        assert fit(declared, "exponential").parameters["rate"] == pytest.approx(rate, abs=1e-5)


def test_leavers_at_time_zero_are_a_first_drop():
    model = fit(from_durations([0, 0, 1, 2, 3, 5], [1, 1, 1, 0, 1, 0]), "exponential")
    assert model.log_likelihood == pytest.approx(-5.41, abs=0.005)
    assert model.survival(0) == pytest.approx(2 / 3)
    assert model.survival([-1, 11]) == pytest.approx([1, 2 / 3 * math.exp(-2)])
    assert model.median() == pytest.approx(5.5 * math.log(4 / 3))
    stretch = math.exp(1.959964 * math.sqrt(2 / (6 * 4)) / math.log(1.5))
    assert model.band(0) == pytest.approx(((2 / 3) ** stretch, (2 / 3) ** (1 / stretch)))


@pytest.mark.parametrize("name", MODELS)
def test_the_model_describes_those_who_outlast_time_zero(name):
    rest = from_cohorts([FADER_HARDIE["regular"]])
    duration = np.r_[0, 0, rest.time, 12]
    count = np.r_[250, 0, rest.events, 173]
    everyone = from_durations(duration, np.r_[1, 0, np.ones(12), 0], count=count)
    model, alone = fit(everyone.as_whole_periods(), name), fit(rest, name)
    assert model.log_likelihood == pytest.approx(alone.log_likelihood)
    assert model.survival([0, 5]) == pytest.approx(0.8 * alone.survival([0, 5]))


@pytest.mark.parametrize(
    ("segment", "alpha", "beta", "year_12"),
    [("high_end", 0.668, 3.806, 0.378), ("regular", 0.704, 1.182, 0.170)],
)
def test_published_beta_geometric(segment, alpha, beta, year_12):
    model = fit(from_cohorts([FADER_HARDIE[segment][:8]]), "beta-geometric")
    assert model.parameters == pytest.approx({"alpha": alpha, "beta": beta}, abs=5e-4)
    assert model.survival(12) == pytest.approx(year_12, abs=5e-4)


@pytest.mark.parametrize("name", CONTINUOUS)
@pytest.mark.parametrize("unit", [1e-6, 86_400_000])
def test_the_time_unit_does_not_matter(name, unit):
    duration, event = durations(np.random.default_rng(1), 2000, shape=1.5, never_leave=0.3)
    plain, scaled = (fit(from_durations(duration * by, event), name) for by in (1, unit))
    times = np.array([1, 10, 100])
    cases.assert_close(scaled.survival(times * unit), plain.survival(times), 1e-7)
    cases.assert_close(scaled.band(times * unit), plain.band(times), 1e-5)
    shift = event.sum() * math.log(unit)
    assert scaled.log_likelihood + shift == pytest.approx(plain.log_likelihood, abs=1e-5)


def test_milliseconds_as_whole_periods_fit_as_exact_times_do():
    duration, event = durations(np.random.default_rng(2), 1000)
    counts = from_durations(np.ceil(duration * 86_400_000), event)
    exact, periods = fit(counts, "weibull"), fit(counts.as_whole_periods(), "weibull")
    assert periods.parameters == pytest.approx(exact.parameters, rel=1e-4)


def naive_log_likelihood(name, parameters, duration, event, entry, whole):
    """Row by row, with the density as a slope of the survival function."""

    def survival(time):
        return SURVIVAL[name](time, **parameters)

    if whole:
        leaving = survival(duration[event] - 1) - survival(duration[event])
    else:
        step = duration[event] * 1e-4
        leaving = (survival(duration[event] - step) - survival(duration[event] + step)) / (2 * step)
    return (
        np.log(leaving).sum()
        + np.log(survival(duration[~event])).sum()
        - np.log(survival(entry)).sum()
    )


@pytest.mark.parametrize(
    ("name", "whole"), [(name, False) for name in CONTINUOUS] + [(name, True) for name in MODELS]
)
def test_condensed_times_give_the_peak_of_the_row_by_row_likelihood(name, whole):
    rng = np.random.default_rng(3)
    duration, event = durations(rng, 20_000, shape=1.1, never_leave=0.4)
    entry = rng.uniform(0, 500, 20_000) * (rng.random(20_000) < 0.3)
    duration *= 100
    if whole:
        duration, entry = np.ceil(duration), np.floor(entry)
    rows = [column[entry < duration] for column in (duration, event, entry)]
    model = fit(replace(from_durations(*rows), whole_periods=whole), name)
    best = naive_log_likelihood(name, model.parameters, *rows, whole)
    assert model.log_likelihood == pytest.approx(best, abs=1e-4)
    for key, value in model.parameters.items():
        for nudge in 0.999, 1.001:
            nearby = model.parameters | {key: value * nudge}
            assert naive_log_likelihood(name, nearby, *rows, whole) < best


@pytest.mark.parametrize("name", MODELS)
def test_recovers_parameters_and_covers_the_truth(name):
    rng, truth = np.random.default_rng(4), true_curve(name)
    fits = [fit(cohort(rng, truth, 1500, 15), name) for _ in range(300)]
    for key, value in TRUTHS[name].items():
        assert np.mean([model.parameters[key] for model in fits]) == pytest.approx(value, rel=0.02)
    times = [2, 15, 30]
    lower, upper = np.array([model.band(times) for model in fits]).swapaxes(0, 1)
    covered = ((lower <= truth(times)) & (truth(times) <= upper)).mean(axis=0)
    assert covered == pytest.approx(0.95, abs=0.035)


def test_a_plateau_is_put_in_words_and_may_have_no_median():
    model = fit(from_cohorts([[10_000, 8000, 7000, 6500, 6250, 6125]]), "weibull-cure")
    expected = {"shape": 1, "scale": 1 / math.log(2), "never_leave": 0.6}  # The rest halves.
    assert model.parameters == pytest.approx(expected, rel=1e-5)
    assert model.meaning == "about 60% never leave"
    assert math.isnan(model.median())


def test_unknown_sizes_have_no_band():
    model = fit(replace(from_cohorts(cases.TV_SHOW), sizes_known=False), "weibull")
    assert np.isnan(model.band([0, 3])).all()


@pytest.mark.parametrize(
    ("counts", "names", "words"),
    [
        (from_durations([3, 5], [0, 0]), CONTINUOUS, "Nobody has left yet"),
        (from_durations([0, 0, 4], [1, 1, 0]), CONTINUOUS, "Nobody has left after time 0"),
        (from_durations([0, 4, 6], [1, 1, 0], [0, 1, 1]), ["exponential"], "left at time 0"),
        (from_durations([3, 5, 7, 10], [0, 0, 0, 1]), CONTINUOUS[1:], "no best fit"),
        (from_durations([4], [1]), CONTINUOUS[1:], "same time"),
        (from_durations([5, 5, 5], [1, 1, 0]), CONTINUOUS[1:], "same time"),
        (from_durations([5, 5, 9], [1, 1, 0]), ["weibull-cure"], "same time"),
        (from_durations([1, 2], [1, 1]), ["beta-geometric"], "only for whole periods"),
        (from_cohorts([[10, 0]]), MODELS, "first period"),
        (from_cohorts([[10, 5]]), list(MODELS)[1:], "needs at least"),
        (from_cohorts([[10, 10, 10, 3, 0]]), CONTINUOUS[1:], "same time"),
        (from_cohorts([[10, 5, 5, 5]]), list(MODELS)[1:], "no best fit"),
        (from_cohorts([[100, 95, 80, 50, 10]]), ["beta-geometric"], "churn that slows"),
        (from_cohorts([[800, 400, 200, 100, 50]]), list(MODELS)[4:], "no best fit"),
        (from_cohorts([[10, 5]]), ["gompertz"], "no model 'gompertz'"),
    ],
)
def test_no_fit_gets_a_sentence(counts, names, words):
    for name in names:
        with pytest.raises(DataError, match=words):
            fit(counts, name)


def test_one_leaver_is_enough_for_an_exponential():
    model = fit(from_durations([3, 5, 7, 10], [0, 0, 0, 1]), "exponential")
    assert model.parameters == pytest.approx({"rate": 1 / 25})
    assert model.median() == pytest.approx(25 * math.log(2))


def test_an_exponential_fit_does_not_load_scipy():
    script = (
        "import sys, kmcore\n"
        "kmcore.fit(kmcore.from_cohorts([[9, 5, 3]]), 'exponential').band([1])\n"
        "sys.exit('scipy.optimize' in sys.modules or 'scipy.stats' in sys.modules)"
    )
    assert subprocess.call([sys.executable, "-c", script], cwd=Path(__file__).parents[2]) == 0
