"""How far apart two curves are: in retention at a time, and in time stayed."""

import math

import numpy as np
from numpy.typing import ArrayLike

from kmcore.curve import Curve
from kmcore.errors import DataError
from kmcore.estimate import Band, Estimate, normal_interval
from kmcore.follow_up import HANDFUL
from kmcore.immutable import read_only


def gap_over_time(curve: Curve, reference_curve: Curve, times: ArrayLike) -> Band:
    """Retention less the reference's, with Newcombe's interval from each curve's own.

    Parameters
    ----------
    curve
        A group's Kaplan-Meier curve.
    reference_curve
        The curve to compare with, made at the same confidence level.
    times
        One time or several, in the counts' unit.

    Returns
    -------
    The difference and its interval at each time, as shares.

    Examples
    --------
    >>> from kmcore import from_cohorts, kaplan_meier
    >>> annual = kaplan_meier(from_cohorts([[100, 90, 80]]))
    >>> monthly = kaplan_meier(from_cohorts([[100, 70, 50]]))
    >>> gap_over_time(annual, monthly, [1, 2]).value.round(2).tolist()
    [0.2, 0.3]
    """
    _require_same_level(curve, reference_curve)
    own, other = retention_band(curve, times), retention_band(reference_curve, times)
    gap = own.value - other.value
    lower = gap - np.hypot(own.value - own.lower, other.upper - other.value)
    upper = gap + np.hypot(own.upper - own.value, other.value - other.lower)
    return read_only(Band(gap, lower, upper))


def retention_difference(curve: Curve, reference_curve: Curve, time: float) -> Estimate:
    """The share still there just after `time`, less the reference's.

    Parameters
    ----------
    curve
        A group's Kaplan-Meier curve.
    reference_curve
        The curve to compare with, made at the same confidence level.
    time
        A time, in the counts' unit.

    Returns
    -------
    The difference and its interval, as shares: 0.3 is 30 points.

    Examples
    --------
    >>> from kmcore import from_cohorts, kaplan_meier
    >>> annual = kaplan_meier(from_cohorts([[100, 90, 80]]))
    >>> monthly = kaplan_meier(from_cohorts([[100, 70, 50]]))
    >>> round(retention_difference(annual, monthly, 2).value, 2)
    0.3
    """
    return Estimate(*(float(line[0]) for line in gap_over_time(curve, reference_curve, time)))


def time_gained(curve: Curve, reference_curve: Curve, horizon: float) -> Estimate:
    """How much longer than the reference people stay, on average, within the first `horizon`.

    Parameters
    ----------
    curve
        A group's Kaplan-Meier curve.
    reference_curve
        The curve to compare with, made at the same confidence level.
    horizon
        The time at which counting stops.

    Returns
    -------
    The difference of the restricted means. It has no interval if a group is tiny or its mean has no
    spread.

    Examples
    --------
    >>> from kmcore import from_cohorts, kaplan_meier
    >>> annual = kaplan_meier(from_cohorts([[100, 90, 80]]))
    >>> monthly = kaplan_meier(from_cohorts([[100, 70, 50]]))
    >>> round(time_gained(annual, monthly, 2).value, 2)
    0.2
    """
    _require_same_level(curve, reference_curve)
    (area, std_err), (other_area, other_std_err) = (
        curve.area(horizon),
        reference_curve.area(horizon),
    )
    gain = float(area - other_area)
    fewest = min(curve.counts.people, reference_curve.counts.people)
    # A curve without spread, as when nobody has left, would pass for one known exactly.
    if not (std_err > 0 and other_std_err > 0) or fewest < HANDFUL:
        return Estimate(gain)
    _, lower, upper = normal_interval(gain, math.hypot(std_err, other_std_err), curve.level)
    return Estimate(gain, max(lower, -horizon), min(upper, horizon))


def retention_band(curve: Curve, times: ArrayLike) -> Band:
    """The curve's own interval, with one also where it has reached 0."""
    points = curve.points(times)
    at_zero = points.survival == 0
    if not at_zero.any():
        return Band(points.survival, points.lower, points.upper)
    # The bound before the last step, times the exact one for "none of these stayed".
    before = curve.at(curve.time[-2]).upper if len(curve.time) > 1 else 1
    upper = before * (1 - ((1 - curve.level) / 2) ** (1 / curve.points(curve.time[-1]).at_risk))
    lower = np.minimum(0, upper)  # Unknown where the upper bound is.
    return Band(
        points.survival,
        np.where(at_zero, lower, points.lower),
        np.where(at_zero, upper, points.upper),
    )


def _require_same_level(first: Curve, second: Curve) -> None:
    if first.level != second.level:
        raise DataError(
            f"The curves have confidence levels {first.level} and {second.level}. "
            "Make both at the same level."
        )
