"""How many people must still be at risk before the curve is relied on.

There are two thresholds, because the curve is put to two uses. A figure is shown with its interval,
so 30 people are plenty, and a tiny group may go without figures. A model is judged against the
curve and projected from its end, so the error there enters every forecast: a large group can afford
to ask for 100, while a small one needs all its follow-up, and even a tiny one needs such an end.
"""

import math

import numpy as np

from kmcore.counts import Counts

HANDFUL = 5
"""Fewer people than this never carry a figure."""

_PLENTY = 30
_SMALL_ERROR = 0.0025


def needed_at_risk(counts: Counts) -> float:
    """How many must be at risk for a figure to be shown.

    Parameters
    ----------
    counts
        The people of one group.

    Returns
    -------
    The square root of the group's size, kept from 5 to 30.

    Examples
    --------
    >>> from kmcore import from_cohorts
    >>> needed_at_risk(from_cohorts([[100, 50]]))
    10.0
    """
    return min(max(math.sqrt(counts.people), HANDFUL), _PLENTY)


def needed_for_models(counts: Counts) -> float:
    """A fiftieth of the most who were ever at risk, from 10 to 100; half of a tiny group."""
    most = float(counts.at_risk.max())
    return _anyone_if_shares(counts, min(max(most / 50, 10), 100, most / 2))


def enough_at_risk(counts: Counts, time: float) -> bool:
    """Whether the curve at `time` rests on enough people for a figure to be shown.

    Parameters
    ----------
    counts
        The people of one group.
    time
        A time, in the counts' unit.

    Returns
    -------
    True if `needed_at_risk` people are at risk, or if the curve has reached 0 and most of its last
    people were seen to leave.

    Examples
    --------
    >>> from kmcore import from_cohorts
    >>> counts = from_cohorts([[100, 50, 4, 3]])
    >>> enough_at_risk(counts, 2), enough_at_risk(counts, 3)
    (True, False)
    """
    needed = _anyone_if_shares(counts, needed_at_risk(counts))
    if counts.at_risk_at(time) >= needed:
        return True
    ended_at_zero = time >= counts.last_time and counts.events[-1] == counts.at_risk[-1]
    return bool(ended_at_zero and _last_few_left(counts, needed))


def observed_until(counts: Counts) -> float:
    """The time up to which models are judged by the curve, and from which they take over.

    Parameters
    ----------
    counts
        The people of one group.

    Returns
    -------
    The last time with `needed_for_models` people at risk. A curve that is known to a quarter of a
    point, as near 0, goes on while it has the fewer people that a figure needs.

    Examples
    --------
    >>> from kmcore import from_cohorts
    >>> observed_until(from_cohorts([[1000, 500, 15, 10]]))  # 20 are needed.
    2.0
    """
    has_enough = counts.at_risk >= needed_for_models(counts)
    last = len(has_enough) - 1 - int(has_enough[::-1].argmax())
    tail, curve = np.s_[last + 1 :], counts.product_limit
    with np.errstate(invalid="ignore"):
        is_precise = curve.survival[tail] * np.sqrt(curve.greenwood[tail]) <= _SMALL_ERROR
    goes_on = is_precise & (counts.at_risk[tail] >= _PLENTY)
    return float(counts.time[last + np.logical_and.accumulate(goes_on).sum()])


def _anyone_if_shares(counts: Counts, needed: float) -> float:
    """Shares do not tell how many are at risk, so any amount above 0 is enough."""
    return needed if counts.sizes_known else math.ulp(0)


def _last_few_left(counts: Counts, needed: float) -> bool:
    """A curve also drops to 0 when one straggler leaves after the rest were censored."""
    tail = np.s_[-2 * _PLENTY :]
    well_followed = np.flatnonzero(counts.at_risk[tail] >= needed)
    if not len(well_followed):
        return False
    since = np.s_[well_followed[-1] :]
    return bool(counts.events[tail][since].sum() >= 4 * counts.censored[tail][since].sum())
