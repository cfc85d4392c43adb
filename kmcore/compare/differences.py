"""How far apart two curves are: in retention at a time, and in time stayed."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kmcore.arrays import Floats
from kmcore.compare.horizon import HANDFUL
from kmcore.curve import Curve
from kmcore.errors import DataError
from kmcore.estimate import Estimate, normal_interval


class Band(NamedTuple):
    """Values with pointwise intervals. What is not known is NaN."""

    value: Floats
    lower: Floats
    upper: Floats


def gap_over_time(curve: Curve, reference_curve: Curve, times: ArrayLike) -> Band:
    """Retention less the reference's, with Newcombe's interval from each curve's own."""
    _require_same_level(curve, reference_curve)
    own, other = retention_band(curve, times), retention_band(reference_curve, times)
    gap = own.value - other.value
    return Band(
        gap,
        gap - np.hypot(own.value - own.lower, other.upper - other.value),
        gap + np.hypot(own.upper - own.value, other.value - other.lower),
    )


def retention_difference(curve: Curve, reference_curve: Curve, time: float) -> Estimate:
    """The share still there just after `time`, less the reference's."""
    return Estimate(*(float(line[0]) for line in gap_over_time(curve, reference_curve, time)))


def time_gained(curve: Curve, reference_curve: Curve, horizon: float) -> Estimate:
    """How much longer than the reference people stay, on average, within the first `horizon`."""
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
    if at_zero.any() and curve.counts.sizes_known:
        # The bound before the last step, times the exact one for "none of these stayed".
        before = curve.at(curve.time[-2]).upper if len(curve.time) > 1 else 1
        stayed = 1 - ((1 - curve.level) / 2) ** (1 / curve.counts.at_risk[-1])
        points.lower[at_zero], points.upper[at_zero] = 0, before * stayed
    return Band(points.survival, points.lower, points.upper)


def _require_same_level(first: Curve, second: Curve) -> None:
    if first.level != second.level:
        raise DataError(
            f"The curves have confidence levels {first.level} and {second.level}. "
            "Make both at the same level."
        )
