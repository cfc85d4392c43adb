"""The churn rate in each period: when do people leave?"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kmcore.arrays import Floats
from kmcore.compare.differences import retention_band
from kmcore.compare.horizon import fine_times, round_times
from kmcore.counts import TIE_TOLERANCE, Counts
from kmcore.curve import kaplan_meier
from kmcore.errors import DataError
from kmcore.immutable import read_only

_MAX_PERIODS = 24


class ChurnRates(NamedTuple):
    """One value a period. The rate is NaN where nobody was followed from its start to its end."""

    start: Floats
    end: Floats
    at_risk: Floats
    rate: Floats
    lower: Floats
    upper: Floats


def rate_edges(last_time: float, whole_numbers: bool, unit: str | None = None) -> list[float]:
    """Divide the follow-up into at most 24 periods of one round length.

    Parameters
    ----------
    last_time
        The end of the follow-up.
    whole_numbers
        Whether all times are whole, so that no period may be shorter than 1.
    unit
        The unit of time, such as "day" or "month", if it is known.

    Returns
    -------
    The periods' edges for `churn_rates`, from 0 until `last_time` is covered.

    Examples
    --------
    >>> rate_edges(3, whole_numbers=True)
    [0.0, 1.0, 2.0, 3.0]
    """
    lengths = ([] if whole_numbers else fine_times(last_time)) + round_times(
        max(last_time, 1), unit
    )
    length = next(length for length in lengths if length * _MAX_PERIODS >= last_time)
    periods = max(math.ceil(last_time / length * (1 - TIE_TOLERANCE)), 1)
    return [float(f"{period * length:.15g}") for period in range(periods + 1)]


def churn_rates(counts: Counts, edges: ArrayLike, level: float = 0.95) -> ChurnRates:
    """Of those there just after each edge, the share who had left by the next.

    A period that starts at 0 includes those who left at 0.

    Parameters
    ----------
    counts
        The people of one group.
    edges
        At least two ascending times, from 0 or more.
    level
        The confidence level of the intervals, between 0 and 1.

    Returns
    -------
    For each period its start, end, number at risk, rate and interval.

    Examples
    --------
    >>> from kmcore import from_cohorts
    >>> churn_rates(from_cohorts([[100, 80, 40]]), [0, 1, 2]).rate.round(2).tolist()
    [0.2, 0.5]
    """
    times = np.array(edges, float)
    if times.ndim != 1 or len(times) < 2 or times[0] < 0 or not (np.diff(times) > 0).all():
        raise DataError("Give at least two period edges, rising from 0 or more, like [0, 30, 60].")
    steps = np.searchsorted(counts.time, times * (1 + TIE_TOLERANCE), side="right")
    steps[times == 0] = 0
    at_risk = np.where(steps < len(counts.time), counts.at_risk.take(steps, mode="clip"), 0.0)[:-1]
    stayed = np.full((3, len(at_risk)), np.nan)
    for period, (first, following) in enumerate(pairwise(steps)):
        if at_risk[period] > 0:
            curve = kaplan_meier(_within(counts, first, following), level)
            stayed[:, [period]] = retention_band(curve, times[period + 1])
    rate, upper, lower = 1 - stayed
    return read_only(
        ChurnRates(times[:-1], times[1:], counts.if_sized(at_risk), rate, lower, upper)
    )


def _within(counts: Counts, first: int, following: int) -> Counts:
    """The steps from `first` on, with everyone who gets to step `following` censored there."""
    anyone_goes_on = following < len(counts.time) and bool(counts.at_risk[following] > 0)
    steps = np.s_[first : following + anyone_goes_on]
    entered, events, censored = (
        column[steps].copy() for column in (counts.entered, counts.events, counts.censored)
    )
    if anyone_goes_on:
        entered[-1], events[-1], censored[-1] = 0, 0, counts.at_risk[following]
    return counts.with_steps(counts.time[steps], entered, events, censored)
