"""The Kaplan-Meier curve and what can be read from it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kmcore.arrays import Floats, Ints, pieces
from kmcore.counts import TIE_TOLERANCE, Counts
from kmcore.errors import DataError
from kmcore.estimate import UNKNOWN, Estimate, normal_interval, z_score
from kmcore.immutable import read_only
from kmcore.quantiles import FLAT_TOLERANCE, crossing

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
    """The variance of log(survival): infinite once everyone has left, NaN for shares."""
    level: float
    note: str = ""
    """A caveat that belongs beside the curve, if there is one."""

    @property
    def time(self) -> Floats:
        return self.counts.time

    @property
    def known_until(self) -> float:
        """The last observation; or for ever, once everyone has left."""
        if self.survival[-1] == 0:
            return math.inf
        amounts = self.counts.amounts
        return float(self.time[amounts.exit.max()]) if amounts else self.counts.last_time

    def to_frame(self) -> pd.DataFrame:
        """The life table, with a row for each time at which someone left or was censored.

        Returns
        -------
        A new frame with the columns time, at_risk, events, censored, survival, std_err, lower and
        upper. With weights, amount_at_risk and amount_lost follow.

        Examples
        --------
        >>> from kmcore import from_cohorts
        >>> curve = kaplan_meier(from_cohorts([[100, 80, 40]]))
        >>> curve.to_frame()[["time", "at_risk", "events", "survival"]]
           time  at_risk  events  survival
        0   1.0      100      20       0.8
        1   2.0       80      40       0.4
        """
        counts = self.counts
        rows = (
            np.flatnonzero(counts.events + counts.censored) if counts.has_late_entry else np.s_[:]
        )
        at_risk, survival = counts.if_sized(counts.at_risk[rows]), self.survival[rows]
        table = np.empty((8, len(survival)))  # One large block is mapped faster than eight.
        table[0], table[4] = counts.time[rows], survival
        self._uncertainty(
            survival, self.greenwood[rows], self.effective_at_risk(table[0], at_risk), out=table[5:]
        )
        if counts.sizes_known:
            people = table[1:4].view(np.int64)
            people[0], people[1], people[2] = at_risk, counts.events[rows], counts.censored[rows]
        else:
            people = np.full_like(table[1:4], np.nan)
        columns = dict(zip(_COLUMNS, [table[0], *people, *table[4:]], strict=True))
        if amounts := counts.amounts:
            columns["amount_at_risk"] = amounts.at_risk[rows].copy()
            columns["amount_lost"] = amounts.lost[rows].copy()
        return pd.DataFrame(columns, copy=False)

    def points(self, times: ArrayLike) -> Points:
        """Read the curve at any times.

        Parameters
        ----------
        times
            One time or several, in the counts' unit.

        Returns
        -------
        An array for each field of `Points`. Past the last observation the share is NaN, unless
        everyone has left.

        Examples
        --------
        >>> from kmcore import from_cohorts
        >>> curve = kaplan_meier(from_cohorts([[100, 80, 40]]))
        >>> curve.points([0, 1.5, 3]).survival.tolist()
        [1.0, 0.8, nan]
        """
        time = np.array(times, float, ndmin=1)
        step = np.searchsorted(self.time, time * (1 + TIE_TOLERANCE), side="right") - 1
        survival = np.where(step < 0, 1.0, self.survival[step])
        survival[~(time * (1 - TIE_TOLERANCE) <= self.known_until)] = np.nan
        greenwood = self.counts.if_sized(np.where(step < 0, 0.0, self.greenwood[step]))
        at_risk = self.counts.if_sized(self.counts.at_risk_at(time))
        uncertainty = read_only(
            self._uncertainty(survival, greenwood, self.effective_at_risk(time, at_risk))
        )
        return Points(read_only(time), read_only(at_risk), read_only(survival), *uncertainty)

    def at(self, time: float) -> Estimate:
        """The share still there just after `time`.

        Parameters
        ----------
        time
            A time, in the counts' unit.

        Returns
        -------
        The share and its interval, or NaN past `known_until`.

        Examples
        --------
        >>> from kmcore import from_cohorts
        >>> curve = kaplan_meier(from_cohorts([[100, 80, 40]]))
        >>> [round(share, 3) for share in curve.at(1)]
        [0.8, 0.707, 0.866]
        """
        point = self.points(time)
        return Estimate(float(point.survival[0]), float(point.lower[0]), float(point.upper[0]))

    def quantile(self, share: float) -> Estimate:
        """The time by which a given share of the people had left.

        Parameters
        ----------
        share
            Above 0 and up to 1. The median is 0.5.

        Returns
        -------
        The time and its interval. Each is NaN where it was not reached.

        Examples
        --------
        >>> from kmcore import from_cohorts
        >>> curve = kaplan_meier(from_cohorts([[100, 80, 40]]))
        >>> curve.quantile(0.5).value, curve.quantile(0.75).value
        (2.0, nan)
        """
        if not 0 < share <= 1:
            raise DataError(f"The quantile is {share}. Give a share above 0 and up to 1, like 0.5.")
        steps = self._steps_around(1 - share)
        time, last = self.time[steps], self.counts.last_time
        return Estimate(*(crossing(time, line, 1 - share, last) for line in self._lines(steps)))

    def restricted_mean(self, horizon: float) -> Estimate:
        """The average time stayed within the first `horizon`: the area under the curve.

        Parameters
        ----------
        horizon
            The time at which counting stops.

        Returns
        -------
        The time and its interval, or NaN if the horizon is past `known_until`.

        Examples
        --------
        >>> from kmcore import from_cohorts
        >>> curve = kaplan_meier(from_cohorts([[100, 80, 40]]))
        >>> curve.restricted_mean(2).value
        1.8
        """
        area, std_err = self.area(horizon)
        return UNKNOWN if math.isnan(area) else normal_interval(area, std_err, self.level)

    def area(self, horizon: float) -> tuple[float, float]:
        """The restricted mean and its standard error."""
        if not 0 <= horizon < math.inf:
            raise DataError(f"The horizon is {horizon}. Give a time of 0 or more.")
        if horizon * (1 - TIE_TOLERANCE) > self.known_until:
            return math.nan, math.nan
        steps = int(np.searchsorted(self.time, horizon))
        strips = self.survival[:steps] * np.diff(self.time[:steps], append=horizon)
        area, std_err = self.total(strips, self.greenwood[:steps])
        if amounts := self.counts.amounts:
            std_err = math.sqrt(amounts.variance_of_sum(strips))
        return float(min(self.time[0], horizon) + area), std_err

    def total(self, terms: Floats, greenwood: Floats) -> tuple[float, float]:
        """The sum of weighted heights of the curve, in order of time, and its standard error.

        `greenwood` is the curve's at each term. The chance in a step moves all the terms after it.
        """
        from_here_on = np.cumsum(terms[::-1])[::-1]
        added_variance = np.diff(greenwood, prepend=0.0)
        added_variance[np.isinf(added_variance)] = 0  # Everyone left: nothing follows.
        variance = self.counts.if_sized(from_here_on**2 @ added_variance)
        return float(from_here_on[:1].sum()), math.sqrt(variance)

    def effective_at_risk(self, time: Floats, at_risk: Floats) -> Floats:
        """People at risk. Those of unequal amounts tell less than their number."""
        if (amounts := self.counts.amounts) is None:
            return at_risk
        step = np.searchsorted(self.time, time * (1 - TIE_TOLERANCE))
        return np.minimum(at_risk, amounts.effective_people.take(step, mode="clip"))

    def _lines(self, steps: Ints) -> Floats:
        """The curve and its interval's two edges, a row each, at steps where someone left."""
        survival = self.survival[steps]
        _, lower, upper = self._uncertainty(survival, self.greenwood[steps], np.ones(len(steps)))
        return np.array([survival, lower, upper])

    def _steps_around(self, height: float) -> Ints:
        """Steps where someone left: on a long curve, only near where a line passes `height`."""
        length = len(self.time)
        if (stride := length // _COARSE_STEPS) < 2:
            amounts = self.counts.amounts
            return np.flatnonzero(amounts.lost if amounts else self.counts.events)
        coarse = np.append(np.arange(0, length - 1, stride), length - 1)
        limits = height + FLAT_TOLERANCE * np.array([-1, 1])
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
        std_err, lower, upper = out
        z = z_score(self.level)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            for rows in pieces(len(survival)):
                log, spread = np.log(survival[rows]), np.sqrt(greenwood[rows])
                stretch = np.exp(z * spread / log)
                np.multiply(spread, survival[rows], out=std_err[rows])
                np.exp(log / stretch, out=lower[rows])
                np.exp(log * stretch, out=upper[rows])
            intact = np.flatnonzero(survival == 1)
            lower[intact] = ((1 - self.level) / 2) ** (1 / at_risk[intact])
        upper[intact] = np.where(np.isnan(lower[intact]), np.nan, 1)
        return out


def kaplan_meier(counts: Counts, level: float = 0.95) -> Curve:
    """Estimate the share still there over time.

    At each time, the share who stayed among those at risk is multiplied into the curve. With
    weights it is the share of their amount, and the intervals use the robust variance.

    Parameters
    ----------
    counts
        The people of one group.
    level
        The confidence level of the intervals, between 0 and 1.

    Returns
    -------
    The curve. With late entry, it is a `DataError` if the curve reaches 0 before others enter.

    Examples
    --------
    >>> from kmcore import from_durations
    >>> kaplan_meier(from_durations([1, 2, 3, 4], [1, 0, 1, 0])).survival.tolist()
    [0.75, 0.75, 0.375, 0.375]
    """
    z_score(level)
    survival, greenwood, note = counts.product_limit
    if amounts := counts.amounts:
        survival, greenwood = amounts.survival, amounts.variance
    return Curve(counts, survival, counts.if_sized(greenwood), level, note)
