"""The Kaplan-Meier curve and what can be read from it."""

import math
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kmcore.arrays import Floats, Ints
from kmcore.counts import CACHE_ROWS, TIE_TOLERANCE, Counts
from kmcore.errors import DataError
from kmcore.estimate import UNKNOWN, Estimate, normal_interval, z_score

_FLAT_TOLERANCE = math.sqrt(np.finfo(float).eps)  # R's, for a curve that rests on a quantile.
_COARSE_STEPS = 2000
_COLUMNS = ("time", "at_risk", "events", "censored", "survival", "std_err", "lower", "upper")


class Points(NamedTuple):
    """The curve at chosen times."""

    time: Floats
    at_risk: Floats
    survival: Floats
    std_err: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True, eq=False)
class Curve:
    """One step for each of `counts.time`. Intervals are worked out where they are asked for."""

    counts: Counts
    survival: Floats
    greenwood: Floats
    """The variance of log(survival): infinite once everyone has left."""
    level: float
    note: str = ""
    """A caveat that belongs beside the curve, if there is one."""

    @property
    def time(self) -> Floats:
        return self.counts.time

    @property
    def known_until(self) -> float:
        """The last observation; or for ever, once everyone has left."""
        return math.inf if self.survival[-1] == 0 else self.counts.last_time

    def to_frame(self) -> pd.DataFrame:
        """A row for each time at which someone left or was censored."""
        counts = self.counts
        rows = (
            np.flatnonzero(counts.events + counts.censored) if counts.has_late_entry else np.s_[:]
        )
        at_risk, survival = counts.at_risk[rows], self.survival[rows]
        table = np.empty((8, len(survival)))  # One large block is mapped faster than eight.
        table[0], table[4] = counts.time[rows], survival
        self._uncertainty(survival, self.greenwood[rows], at_risk, out=table[5:])
        if counts.sizes_known:
            people = table[1:4].view(np.int64)
            people[0], people[1], people[2] = at_risk, counts.events[rows], counts.censored[rows]
        else:
            people = np.full_like(table[1:4], np.nan)
        columns = dict(zip(_COLUMNS, [table[0], *people, *table[4:]], strict=True))
        return pd.DataFrame(columns, copy=False)

    def points(self, times: ArrayLike) -> Points:
        """The curve at any times. It is unknown past the last observation."""
        time = np.atleast_1d(np.asarray(times, float))
        step = np.searchsorted(self.time, time * (1 + TIE_TOLERANCE), side="right") - 1
        survival = np.where(step < 0, 1.0, self.survival[step])
        survival[~(time * (1 - TIE_TOLERANCE) <= self.known_until)] = np.nan
        greenwood = np.where(step < 0, 0.0, self.greenwood[step])
        at_risk = self.counts.at_risk_at(time)
        return Points(time, at_risk, survival, *self._uncertainty(survival, greenwood, at_risk))

    def at(self, time: float) -> Estimate:
        """The share still there just after `time`."""
        point = self.points(time)
        return Estimate(float(point.survival[0]), float(point.lower[0]), float(point.upper[0]))

    def quantile(self, share: float) -> Estimate:
        """When `share` of the people had left; NaN where that was not reached."""
        if not 0 < share <= 1:
            raise DataError(f"The quantile is {share}. Give a share above 0 and up to 1, like 0.5.")
        steps = self._steps_around(1 - share)
        time, last = self.time[steps], self.counts.last_time
        return Estimate(*(_crossing(time, line, 1 - share, last) for line in self._lines(steps)))

    def restricted_mean(self, horizon: float) -> Estimate:
        """The average time stayed within the first `horizon`: the area under the curve."""
        area, std_err = self.area(horizon)
        return UNKNOWN if math.isnan(area) else normal_interval(area, std_err, self.level)

    def area(self, horizon: float) -> tuple[float, float]:
        """The restricted mean and its standard error."""
        if not 0 <= horizon < math.inf:
            raise DataError(f"The horizon is {horizon}. Give a time of 0 or more.")
        if horizon * (1 - TIE_TOLERANCE) > self.known_until:
            return math.nan, math.nan
        steps = int(np.searchsorted(self.time, horizon))
        if steps == 0:
            return horizon, 0.0 if self.counts.sizes_known else math.nan
        strips = self.survival[:steps] * np.diff(self.time[:steps], append=horizon)
        area_after = np.cumsum(strips[::-1])[::-1]
        added_variance = np.diff(self.greenwood[:steps], prepend=0.0)
        added_variance[np.isinf(added_variance)] = 0  # Everyone left: no area follows.
        variance = area_after**2 @ added_variance if self.counts.sizes_known else math.nan
        return float(self.time[0] + area_after[0]), math.sqrt(variance)

    def _lines(self, steps: Ints) -> Floats:
        """The curve and its interval's two edges, a row each, at steps where someone left."""
        survival = self.survival[steps]
        _, lower, upper = self._uncertainty(survival, self.greenwood[steps], np.ones(len(steps)))
        return np.array([survival, lower, upper])

    def _steps_around(self, height: float) -> Ints:
        """Steps where someone left: on a long curve, only near where a line passes `height`."""
        length = len(self.time)
        if (stride := length // _COARSE_STEPS) < 2:
            return np.flatnonzero(self.counts.events)
        coarse = np.append(np.arange(0, length - 1, stride), length - 1)
        limits = height + _FLAT_TOLERANCE * np.array([-1, 1])
        passes = np.diff(self._lines(coarse) <= limits[:, None, None]).any(axis=(0, 1))
        passes[[0, -2, -1]] = True  # With few leavers, or few at risk, an edge can go either way.
        fine = (coarse[:-1][passes, None] + np.arange(stride)).clip(max=length - 1)
        heights = np.unique(self.survival[np.append(coarse, fine)])[::-1]
        return length - np.searchsorted(self.survival[::-1], heights[heights < 1], side="right")

    def _uncertainty(
        self, survival: Floats, greenwood: Floats, at_risk: Floats, out: Floats | None = None
    ) -> Floats:
        """Standard error, lower and upper, a row each. Log-log; exact while nobody has left."""
        out = np.empty((3, len(survival))) if out is None else out
        if not self.counts.sizes_known:
            out.fill(np.nan)
            return out
        std_err, lower, upper = out
        z = z_score(self.level)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            for first in range(0, len(survival), CACHE_ROWS):
                rows = np.s_[first : first + CACHE_ROWS]
                log, spread = np.log(survival[rows]), np.sqrt(greenwood[rows])
                stretch = np.exp(z * spread / log)
                np.multiply(spread, survival[rows], out=std_err[rows])
                np.exp(log / stretch, out=lower[rows])
                np.exp(log * stretch, out=upper[rows])
            intact = np.flatnonzero(survival == 1)
            lower[intact] = ((1 - self.level) / 2) ** (1 / at_risk[intact])
        upper[intact] = 1
        return out


def kaplan_meier(counts: Counts, level: float = 0.95) -> Curve:
    """Multiply, step by step, the share who stayed among those who were there to take the step."""
    z_score(level)
    if counts not in _worked_out:
        note = _describe_gap(counts) if counts.has_late_entry else ""
        _worked_out[counts] = (*_running_product(counts), note)
    survival, greenwood, note = _worked_out[counts]
    return Curve(counts, survival, greenwood, level, note)


# For as long as the counts live, every level and every model shares one curve's long arrays.
_worked_out: WeakKeyDictionary[Counts, tuple[Floats, Floats, str]] = WeakKeyDictionary()


def _running_product(counts: Counts) -> tuple[Floats, Floats]:
    """The curve, and Greenwood's variance of its logarithm."""
    at_risk = counts.at_risk
    if counts.has_late_entry:
        at_risk = np.where(at_risk > 0, at_risk, 1)  # Times at which people only enter.
    stayed = at_risk - counts.events
    survival = stayed / at_risk
    stayed *= at_risk
    with np.errstate(divide="ignore"):
        greenwood = np.divide(counts.events, stayed, out=stayed)
    np.cumprod(survival, out=survival).flags.writeable = False
    np.cumsum(greenwood, out=greenwood).flags.writeable = False
    return survival, greenwood


def _describe_gap(counts: Counts) -> str:
    """Where nobody was at risk before late entrants came, say so, or refuse a curve stuck at 0."""
    at_risk, time = counts.at_risk, counts.time
    wiped_out = np.flatnonzero((at_risk == counts.events)[:-1] & (at_risk[:-1] > 0))
    if len(wiped_out):
        step = wiped_out[0]
        raise DataError(
            f"Everyone at risk ({at_risk[step]:g}) left at time {time[step]:g} and nobody was at "
            "risk until late entrants came, so the curve would stay at 0 whatever they did. "
            f"Leave out the rows that end by {time[step]:g}, or pool them with more people."
        )
    empty = np.flatnonzero(at_risk == 0)
    if not len(empty):
        return ""
    step = empty[-1]
    if step == 0:
        return (
            f"Nobody was at risk until time {time[0]:g}: the curve is of those who lasted so long."
        )
    return (
        f"Nobody was at risk between times {time[step - 1]:g} and {time[step]:g}, so whoever left "
        "then was not seen, and the curve may lie too high from there on."
    )


def _crossing(time: Floats, line: Floats, height: float, last_time: float) -> float:
    """When a line first gets down to `height`, as R's quantile.survfit reads it.

    Where it rests exactly there, that is the middle of the stretch. An interval's edge can rise
    again; R then takes the highest of the points that are low enough.
    """

    def highest_below(limit: float) -> int | None:
        low_enough = np.flatnonzero(line <= limit)
        return int(low_enough[line[low_enough].argmax()]) if len(low_enough) else None

    reached = highest_below(height + _FLAT_TOLERANCE)
    if reached is None:
        return math.nan
    if line[reached] < height - _FLAT_TOLERANCE:
        return float(time[reached])
    passed = highest_below(height - _FLAT_TOLERANCE)
    if passed is None and np.isnan(line[-1]):
        return math.nan
    return float(time[reached] + (last_time if passed is None else time[passed])) / 2
