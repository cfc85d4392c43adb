import copy
import pickle
from dataclasses import is_dataclass

import numpy as np
import pytest

import kmcore
from kmcore import compare, models
from kmcore.inputs import load_table, read
from tests import cases


def containers(value):
    """Every array, list and dict within a result, including what it has cached."""
    if isinstance(value, np.ndarray | list | dict):
        yield value
    if is_dataclass(value):
        value = tuple(vars(value).values())
    if isinstance(value, tuple | list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from containers(item)


def results():
    late = kmcore.pool(cases.groups("late_entry").values())
    cohorts = kmcore.from_cohorts(cases.TV_SHOW)
    curve, forecast = kmcore.kaplan_meier(late), models.forecast(cohorts)
    text = b"months,churned,plan\n1,1,a\n2,1,b\n3,0,a\n4,1,b\n"
    lifetimes = read(load_table(text, "people.csv")).lifetimes
    return {
        "counts": kmcore.from_durations([1.5, 2], [1, 0]),
        "rescaled": late.in_units_of(7),
        "curve": curve,
        "points": curve.points([1, 2]),
        "gap": compare.gap_over_time(curve, curve, [1, 2]),
        "rates": compare.churn_rates(late, [0, 10, 20]),
        "projection": forecast.projection("weibull", [1, 20]),
        "forecast": forecast,
        "back-test": models.back_test(cohorts, 3),
        "leavers": models.expected_leavers(forecast.fit_of("weibull"), cohorts, periods=2),
        "rows": lifetimes.in_unit("year").rows,
        "column": lifetimes.columns["months"],
        "ranking": compare.rank_columns(lifetimes),
    }


def test_nothing_within_a_result_can_be_changed():
    for name, result in results().items():
        found = list(containers(result))
        assert found, name
        for held in found:
            with pytest.raises((ValueError, TypeError), match="read-only"):
                held[0] = 0
            if not isinstance(held, np.ndarray):
                with pytest.raises(TypeError, match="read-only"):
                    held.clear()


def test_the_callers_arrays_stay_their_own():
    time, zeros, ones = np.array([1.5, 2.5]), np.zeros(2), np.ones(2)
    counted = kmcore.from_durations(time, ones, zeros, ones)
    built = kmcore.Counts(time, zeros, ones, zeros)
    points = kmcore.kaplan_meier(counted).points(time)
    rates = compare.churn_rates(counted, time)
    time[:], zeros[:], ones[:] = 7, 7, 7
    for counts in (counted, built):
        assert (counts.time.tolist(), counts.at_risk.tolist()) == ([1.5, 2.5], [2, 1])
    assert points.time.tolist() == [*rates.start, *rates.end] == [1.5, 2.5]


def test_the_life_table_can_be_changed_without_touching_the_curve():
    curve = kmcore.kaplan_meier(kmcore.from_cohorts([[100, 80, 40]]))
    frame = curve.to_frame()
    frame.loc[0, ["time", "events", "survival"]] = 0
    assert (curve.time[0], curve.counts.events[0], curve.survival[0]) == (1, 20, 0.8)


def test_long_arrays_are_shared_and_not_copied():
    counts = kmcore.from_durations([1, 2, 3, 4], [1, 1, 1, 0])
    curve = kmcore.kaplan_meier(counts)
    for other in (kmcore.kaplan_meier(counts, 0.8), models.forecast(counts).curve):
        assert other.survival is curve.survival
        assert other.greenwood is curve.greenwood
    assert counts.as_whole_periods().events is counts.events


def test_results_can_be_copied_and_pickled():
    forecast = models.forecast(kmcore.from_cohorts([[800, 400, 200, 100]]))
    for twin in (copy.deepcopy(forecast), pickle.loads(pickle.dumps(forecast))):
        assert twin.ranked[0].fit.name == "exponential"
    own = forecast.fits.copy()
    del own["exponential"]
    assert "exponential" in forecast.fits
