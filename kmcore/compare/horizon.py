"""Round times, and whether enough people are still at risk to say anything at them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from kmcore.counts import TIE_TOLERANCE, Counts

HANDFUL = 5
"""Fewer people than this never carry a figure."""

_PLENTY = 30
_FEW_PERIODS = 7
_WITHIN_A_YEAR = {
    "day": ([1, 7, 14, 30, 60, 90, 180], 365),
    "week": ([1, 2, 4, 8, 13, 26], 52),
    "month": ([1, 3, 6], 12),
    "quarter": ([1, 2], 4),
}


def round_times(last_time: float, unit: str | None = None) -> list[float]:
    """Round times up to `last_time`, ascending. They are whole, unless even 1 is too late."""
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


def needed_at_risk(counts: Counts) -> float:
    """How many must be at risk for a figure: the square root of the group, from 5 to 30."""
    return min(max(math.sqrt(counts.people), HANDFUL), _PLENTY)


def enough_at_risk(counts: Counts, time: float) -> bool:
    """Whether the curve at `time` rests on more than a handful of people."""
    needed = needed_at_risk(counts)
    at_risk = float(counts.at_risk_at(time))
    ended_at_zero = time >= counts.last_time and counts.events[-1] == counts.at_risk[-1]
    if not counts.sizes_known:
        return bool(at_risk > 0 or ended_at_zero)
    return bool(at_risk >= needed or (ended_at_zero and _last_few_left(counts, needed)))


def default_horizon(groups: Mapping[Any, Counts], unit: str | None = None) -> float:
    """The latest round time with enough at risk in every group that is not too new for it."""
    parts = list(groups.values())
    last_time = max(part.last_time for part in parts)
    times = round_times(last_time, unit)
    if not all(part.has_whole_times for part in parts):
        times = sorted({*fine_times(last_time), *times})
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


def _last_few_left(counts: Counts, needed: float) -> bool:
    """A curve also drops to 0 when one straggler leaves after the rest were censored."""
    tail = np.s_[-2 * _PLENTY :]
    well_followed = np.flatnonzero(counts.at_risk[tail] >= needed)
    if not len(well_followed):
        return False
    since = np.s_[well_followed[-1] :]
    return bool(counts.events[tail][since].sum() >= 4 * counts.censored[tail][since].sum())


def _one_two_five(low: float, high: float) -> list[float]:
    powers = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 2)
    times = (float(f"{digit}e{power}") for power in powers for digit in (1, 2, 5))
    return [time for time in times if low <= time <= high * (1 + TIE_TOLERANCE)]
