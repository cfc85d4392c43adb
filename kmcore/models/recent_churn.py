"""The churn rate towards the end of the follow-up, and its trend with age."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Floats
from kmcore.counts import TIE_TOLERANCE, Counts

_BINS = 24
_USUAL_SLOPE = 3.0
"""The spread of a weak prior, without which two or three leavers could give any slope."""
_STEEPEST = 50.0
_HIDDEN_STD_ERRS = 1.65
_SLOPE_GROWTH = 1.0
"""These two are about the least that hold a simulated bathtub that has barely turned."""


class Window(NamedTuple):
    """A stretch of the follow-up in bins. Ages are shares of the follow-up, with 0 at its end."""

    middle: Floats
    leavers: Floats
    exposure: Floats


class Trend(NamedTuple):
    """Churn that changes by a steady factor with age, as in Gompertz's model."""

    rate: float
    """At the end of the follow-up, and for each length of it."""
    slope: float = 0.0
    """Of the log of the rate."""
    std_err: float = np.inf
    """Of the slope."""
    centre: float = 0.0
    """The age at which the rate is best known, whatever the slope."""

    def hazard(self, distance: Floats) -> Floats:
        """The churn that adds up over so many lengths of the follow-up."""
        if abs(self.slope) < 1e-9:
            return self.rate * distance
        return self.rate * np.expm1(np.minimum(self.slope * distance, 200)) / self.slope

    def steepest_hazard(self, distance: Floats) -> Floats:
        """`hazard`, if few leavers hide a steeper slope, and if the slope is growing as well.

        The extra slope lasts for one length of the follow-up. The trend then goes on from there.
        """
        hidden = _HIDDEN_STD_ERRS * self.std_err if math.isfinite(self.std_err) else 0.0
        extra, near = math.hypot(hidden, _SLOPE_GROWTH), np.minimum(distance, 1)
        steeper = Trend(self.rate * math.exp(-extra * self.centre), self.slope + extra)
        afterwards = Trend(steeper.rate * math.exp(steeper.slope), self.slope)
        return steeper.hazard(near) + afterwards.hazard(distance - near)


def last_part(counts: Counts, end: float, share: float) -> Window:
    """The last `share` of the time up to `end`, widened to whole periods."""
    edges = np.linspace((1 - share) * end, end, _BINS + 1)
    grain = 0.0
    if counts.periods:
        periods, grain = np.union1d(0.0, counts.periods), np.inf
        edges = periods[np.searchsorted(periods, edges * (1 + TIE_TOLERANCE), side="right") - 1]
    elif counts.whole_periods or counts.has_whole_times:
        grain = counts.period_length
        edges = np.floor(edges / grain * (1 + TIE_TOLERANCE)) * grain
    edges = np.unique(edges)
    first = int(np.searchsorted(counts.time, edges[0]))  # Earlier steps can be millions.
    time = np.append(counts.time[first - 1] if first else 0.0, counts.time[first:])
    stayed = np.diff(time) * counts.at_risk[first:]
    if grain:
        stayed -= np.minimum(grain, np.diff(time)) * _time_lost(counts)[first:]
    exposure = np.diff(np.interp(edges, time, np.append(0, np.cumsum(stayed, out=stayed))))
    steps = np.searchsorted(counts.time, edges * (1 + TIE_TOLERANCE), side="right")
    leavers = np.array([counts.events[start:stop].sum() for start, stop in pairwise(steps)])
    return Window((edges[:-1] + edges[1:]) / (2 * end) - 1, leavers, exposure / end)


def steady(window: Window) -> Trend:
    return Trend(float(window.leavers.sum() / window.exposure.sum()))


def sloping(window: Window) -> Trend:
    """A Poisson regression of the log of the rate on age."""
    from scipy.optimize import brentq  # Here, because scipy is slow to load.

    age, leavers, exposure = window
    total = leavers.sum()

    def expected(slope: float) -> Floats:
        weights = exposure * np.exp(slope * age)
        return np.asarray(total * weights / weights.sum())

    def score(slope: float) -> float:
        return float((leavers - expected(slope)) @ age - slope / _USUAL_SLOPE**2)

    if not total or score(-_STEEPEST) * score(_STEEPEST) > 0:  # A sheer cliff has no trend.
        return steady(window)
    slope = brentq(score, -_STEEPEST, _STEEPEST)
    centre = float(expected(slope) @ age / total)
    spread = expected(slope) @ np.square(age - centre)
    rate = total / (exposure @ np.exp(slope * age))
    return Trend(float(rate), slope, float((spread + _USUAL_SLOPE**-2) ** -0.5), centre)


def _time_lost(counts: Counts) -> Floats:
    """How much of their last period each step's leavers missed, had they left at a steady rate."""
    at_risk, events = counts.at_risk, counts.events
    with np.errstate(all="ignore"):
        lost = at_risk + events / np.log1p(-events / at_risk)
    return np.where((events > 0) & (events < at_risk), lost, events / 2)
