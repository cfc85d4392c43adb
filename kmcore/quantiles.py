"""Read a time off a step line, by R's rules."""

import math

import numpy as np

from kmcore.arrays import Floats

FLAT_TOLERANCE = math.sqrt(np.finfo(float).eps)  # R's, for a curve that rests on a quantile.


def crossing(time: Floats, line: Floats, height: float, last_time: float) -> float:
    """When a line first gets down to `height`, as R's quantile.survfit reads it.

    Where it rests exactly there, that is the middle of the stretch. An interval's edge can rise
    again; R then takes the highest of the points that are low enough.
    """

    def highest_below(limit: float) -> int | None:
        low_enough = np.flatnonzero(line <= limit)
        return int(low_enough[line[low_enough].argmax()]) if len(low_enough) else None

    reached = highest_below(height + FLAT_TOLERANCE)
    if reached is None:
        return math.nan
    if line[reached] < height - FLAT_TOLERANCE:
        return float(time[reached])
    passed = highest_below(height - FLAT_TOLERANCE)
    if passed is None and np.isnan(line[-1]):
        return math.nan
    return float(time[reached] + (last_time if passed is None else time[passed])) / 2
