"""Round times, and the one at which groups are compared by default."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from kmcore.counts import TIE_TOLERANCE, Counts
from kmcore.follow_up import enough_at_risk

_FEW_PERIODS = 7
_WITHIN_A_YEAR = {
    "day": ([1, 7, 14, 30, 60, 90, 180], 365),
    "week": ([1, 2, 4, 8, 13, 26], 52),
    "month": ([1, 3, 6], 12),
    "quarter": ([1, 2], 4),
}


def round_times(last_time: float, unit: str | None = None) -> list[float]:
    """The times that a person would name, up to `last_time`.

    Parameters
    ----------
    last_time
        The end of the follow-up.
    unit
        The unit of time, such as "day" or "month", if it is known.

    Returns
    -------
    Ascending times. They are whole, unless the follow-up is shorter than 1.

    Examples
    --------
    >>> round_times(30, "month")
    [1.0, 3.0, 6.0, 12.0, 24.0]
    """
    if last_time < 1:
        return fine_times(last_time)
    if last_time < _FEW_PERIODS:
        return [float(time) for time in range(1, math.floor(last_time) + 1)]
    if unit in _WITHIN_A_YEAR:
        early, year = _WITHIN_A_YEAR[unit]
        years = [1, 2, 3, 4, *_one_two_five(5, last_time)]
        times = [*early, *(year * number for number in years)]
        return [float(time) for time in times if time <= last_time * (1 + TIE_TOLERANCE)]
    return _one_two_five(1, last_time)


def fine_times(last_time: float) -> list[float]:
    """Round times below 1, for clocks on which one unit is long."""
    return _one_two_five(min(last_time, 1) / 100, min(last_time, 0.5)) if last_time > 0 else []


def default_horizon(groups: Mapping[Any, Counts], unit: str | None = None) -> float:
    """The latest round time with enough at risk in every group that is not too new for it.

    Parameters
    ----------
    groups
        Each group's counts, by label.
    unit
        The unit of time, such as "day" or "month", if it is known.

    Returns
    -------
    A time at which to compare the groups.

    Examples
    --------
    >>> from kmcore import by_group
    >>> groups = by_group(["a", "b"], [30, 40], [0, 0], count=[100, 100])
    >>> default_horizon(groups, "month")
    24.0
    """
    parts = list(groups.values())
    last_time = max(part.last_time for part in parts)
    times = round_times(last_time, unit)
    if not all(part.has_whole_times for part in parts):
        times = sorted({*fine_times(last_time), *times})
    times = parts[0].on_period_edges(times)
    if not times:
        return last_time
    enough = np.array([[enough_at_risk(part, time) for time in times] for part in parts])
    followed = np.array([part.at_risk_at(times) > 0 for part in parts])
    enough &= (enough & followed).any(axis=0)  # A curve that rests at 0 is no reason to go on.
    if not enough.any():  # Tiny groups: settle for anyone at risk.
        enough = followed
    reach = (enough * times).max(axis=1)
    established = reach >= reach.max() / 2
    if established.sum() == 1:  # Give up more time, to have something to compare with.
        established = reach >= max(reach.max() / 5, np.sort(reach)[-2:][0])
    usable = enough[established].sum(axis=0)
    return times[int(np.flatnonzero(usable == usable.max())[-1])]


def _one_two_five(low: float, high: float) -> list[float]:
    powers = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 2)
    times = (float(f"{digit}e{power}") for power in powers for digit in (1, 2, 5))
    return [time for time in times if low <= time <= high * (1 + TIE_TOLERANCE)]
