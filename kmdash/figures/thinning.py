"""Which of a curve's steps to draw. Every point drawn is exact; only some are passed over."""

from typing import NamedTuple

import numpy as np

from kmcore import Counts, Curve
from kmcore.arrays import Floats
from kmdash.results.groups import firm_until
from kmdash.results.study import MOST_CENSORED

LEVELS = 800
"""No step passed over lies further from the line than this share of its whole fall: under half
a pixel on a plot up to 400 pixels high."""
TIME_SLOTS = 100


class DrawnSteps(NamedTuple):
    times: Floats
    """From the window's start to its end or the last observation."""
    censored: Floats
    """Times at which someone was censored."""
    faint_from: float
    """From here on few are at risk."""
    thinned: bool


def steps_to_draw(curve: Curve, start: float, end: float, levels: int = LEVELS) -> DrawnSteps:
    """The times to draw for a window. Narrower windows show finer steps."""
    counts = curve.counts
    end = max(start, min(end, counts.last_time))
    first, last = np.searchsorted(counts.time, [start, end], side="right")
    time, survival = counts.time[first:last], curve.survival[first:last]
    thinned = len(time) > levels + TIME_SLOTS
    if thinned:
        heights = np.linspace(survival[-1], survival[0], levels)
        first_at_or_below = len(time) - np.searchsorted(survival[::-1], heights, side="right")
        # Even steps in time keep the band and the hover alive where the curve is flat.
        evenly = np.searchsorted(time, np.linspace(time[0], time[-1], TIME_SLOTS))
        time = time[np.concatenate([first_at_or_below, evenly]).clip(max=len(time) - 1)]
    elif counts.is_in_periods and end - start < TIME_SLOTS:
        # Periods in which nobody left can be hovered over too.
        periods = np.array(counts.periods or np.arange(np.ceil(start), end), float)
        time = np.append(time, periods[(periods > start) & (periods < end)])

    times = np.unique(np.concatenate([[start, end], time]))
    steps = np.s_[np.searchsorted(counts.time, start) : last]
    censored = counts.time[steps][counts.censored[steps] > 0]
    if len(censored) > MOST_CENSORED:
        evenly = np.searchsorted(censored, np.linspace(start, end, MOST_CENSORED))
        censored = censored[np.unique(evenly.clip(max=len(censored) - 1))]
    return DrawnSteps(times, censored, firm_until(counts), thinned)


def times_to_draw(counts: Counts, until: float, most: int = 200) -> Floats:
    """From 0 to `until`: every time at which anyone left or, if they are too many, a fine grid."""
    drops = counts.time[(counts.events > 0) & (counts.time < until)]
    return np.unique([0, *drops, until]) if len(drops) <= most else np.linspace(0, until, most)
