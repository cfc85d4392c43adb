"""What a reading gives, in small, and whether two readings give the same."""

import numpy as np

from kmcore.curve import Curve, kaplan_meier
from kmcore.inputs.choices import Outcome
from kmcore.lifetimes import Lifetimes
from kmcore.units import DAYS_IN

_MOST_POINTS = 60
_SAME_SHARE = 0.02
_SAME_PEOPLE = 0.05
_MANY_MORE_LEFT = 0.3


def outcome_of(lifetimes: Lifetimes, scale: float) -> Outcome:
    """`scale` is how many rows of the file each row that was read stands for."""
    curve = kaplan_meier(lifetimes.counts())
    times = np.union1d([0.0], curve.time)
    if len(times) > _MOST_POINTS:
        times = np.linspace(0, times[-1], _MOST_POINTS)
    return Outcome(
        round(curve.counts.people * scale),
        round(curve.counts.left * scale),
        times,
        curve.points(times).survival,
        lifetimes.unit,
        approximate=scale != 1,
        sizes_known=lifetimes.sizes_known,
    )


def agree(first: Lifetimes, second: Lifetimes) -> bool:
    """About as many people, and curves within two points wherever both rest on enough of them."""
    if first.unit in DAYS_IN and second.unit in DAYS_IN:
        second = second.in_unit(str(first.unit))
    one, other = kaplan_meier(first.counts()), kaplan_meier(second.counts())
    if abs(one.counts.people - other.counts.people) > _SAME_PEOPLE * one.counts.people:
        return False
    if abs(one.counts.left - other.counts.left) > _MANY_MORE_LEFT * one.counts.people:
        return False  # One curve stops before the other falls.
    times = np.linspace(0, min(_well_known_until(one), _well_known_until(other)), 200)
    gaps = np.abs(one.points(times).survival - other.points(times).survival)
    # Where many leave at once, a step that comes a day later is still the same step.
    return bool(np.quantile(np.nan_to_num(gaps), 0.95) <= _SAME_SHARE)


def _well_known_until(curve: Curve) -> float:
    at_risk = curve.counts.at_risk
    return float(curve.time[at_risk >= 0.05 * at_risk.max()][-1])
