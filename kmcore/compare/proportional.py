"""Whether one hazard ratio describes two groups throughout, and whether their curves cross."""

import math
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Floats
from kmcore.compare.cox import finite_against, fit_log_ratios
from kmcore.compare.differences import gap_over_time
from kmcore.compare.efron import Stratum
from kmcore.compare.significance import ChiSquare
from kmcore.counts import Counts
from kmcore.curve import Curve, kaplan_meier
from kmcore.errors import DataError

_STRICT_LEVEL = 0.99
_SMALLEST_LEAD = 0.01
_SMALLEST_DRIFT = 1.5
_LOOKS = 100


class Proportionality(NamedTuple):
    """How the hazard ratio of two groups changes over time."""

    crossing_time: float
    """When the lead changes hands; NaN unless each curve is clearly ahead at some time."""
    p_value: float
    """Of the score test for a hazard ratio that drifts; NaN where there is none to test."""
    drift: float
    """The first group's hazard ratio late in the follow-up, as a multiple of that early on."""

    @property
    def crosses(self) -> bool:
        return not math.isnan(self.crossing_time)

    @property
    def plainly_violated(self) -> bool:
        return is_plain_drift(self.p_value, self.drift)


def is_plain_drift(p_value: float, drift: float) -> bool:
    return p_value < 1 - _STRICT_LEVEL and not 1 / _SMALLEST_DRIFT < drift < _SMALLEST_DRIFT


def proportionality(first: Counts, second: Counts) -> Proportionality:
    """Check whether one hazard ratio describes two groups throughout.

    Parameters
    ----------
    first
        One group's counts.
    second
        The counts of the group that it is compared with.

    Returns
    -------
    When the curves cross, if they do, and the size and p-value of the ratio's drift.

    Examples
    --------
    >>> from kmcore import from_cohorts
    >>> found = proportionality(from_cohorts([[100, 60, 55]]), from_cohorts([[100, 90, 20]]))
    >>> found.crosses, found.crossing_time
    (True, 2.0)
    """
    has_ratio = finite_against([{0: second, 1: first}], 0)
    p_value, drift = _drift_test(Stratum([second, first])) if has_ratio else (math.nan, math.nan)
    curves = (kaplan_meier(counts.of_people(), _STRICT_LEVEL) for counts in (first, second))
    return Proportionality(_crossing_time(*curves), p_value, drift)


def _drift_test(stratum: Stratum) -> tuple[float, float]:
    """Grambsch and Therneau's test, on the clock of the pooled curve, as R's cox.zph."""
    try:
        ratio = math.exp(fit_log_ratios([([0, 1], stratum)], 2)[0][0])
    except DataError:  # A ratio too extreme to estimate has no drift to test.
        return math.nan, math.nan
    sums = stratum.tie_sums(np.array([1, ratio]))
    own = stratum.net_exits * stratum.group
    at_risk, own_at_risk = stratum.at_risk(stratum.net_exits), stratum.at_risk(own)
    own_events = stratum.among_events(own)
    other_at_risk, other_events = at_risk - own_at_risk, stratum.events - own_events
    excess = own_events - ratio * (own_at_risk * sums.inverse - own_events * sums.gone)
    information = ratio * (
        own_at_risk * other_at_risk * sums.square
        - (own_at_risk * other_events + own_events * other_at_risk) * sums.gone_square
        + own_events * other_events * sums.both_gone_square
    )
    clock = 1 - np.append(1, np.cumprod(1 - stratum.events / at_risk)[:-1])
    if np.ptp(clock[information > 0]) == 0:
        return math.nan, math.nan
    clock -= np.average(clock, weights=information)
    score, variance = float(clock @ excess), float(clock**2 @ information)
    span = math.sqrt(12 * variance / information.sum())  # Of an even spread with this variance.
    log_drift = float(np.clip(score / variance * span, -100, 100))
    return ChiSquare(score**2 / variance, 1).p_value, math.exp(log_drift)


def _crossing_time(first: Curve, second: Curve) -> float:
    end = min(first.known_until, second.known_until)
    drops = np.concatenate([curve.time[curve.counts.events > 0] for curve in (first, second)])
    drops = np.sort(drops[drops <= end])
    if not len(drops):
        return math.nan
    looks = np.unique(drops[np.linspace(0, len(drops) - 1, _LOOKS).astype(int)])
    gap, lower, upper = gap_over_time(first, second, looks)
    ahead, behind = (lower > 0) & (gap > _SMALLEST_LEAD), (upper < 0) & (gap < -_SMALLEST_LEAD)
    if not (ahead.any() and behind.any()):
        return math.nan
    taken = max(ahead.argmax(), behind.argmax())
    sign = 1 if behind[taken] else -1
    held = np.flatnonzero((ahead | behind)[:taken])[-1]
    turn = held + _lead_lost(sign * gap[held : taken + 1])
    between = drops[(drops >= looks[turn - 1]) & (drops <= looks[turn])]
    return float(between[_lead_lost(sign * gap_over_time(first, second, between).value)])


def _lead_lost(lead: Floats) -> int:
    """Where a lead that starts above 0 and ends below turns, ignoring brief wobbles."""
    return int(np.cumsum(lead[:-1]).argmax()) + 1
