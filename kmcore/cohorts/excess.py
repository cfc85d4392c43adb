"""Whether some people left more than others of the same tenure, and whether that is chance."""

from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Floats
from kmcore.cohorts.exposure import Exposure

_LEAST_EXCESS = 5
"""Fewer leavers than this, or than a tenth of those expected, are no news."""
_MOST_WEIGHT = 5
_MOST_HIDDEN = 6


class Excess(NamedTuple):
    """The log-rank comparison of each row of one exposure with another."""

    extra: Floats
    """Leavers beyond those expected at the rates of both together."""
    variance: Floats
    ratio: Floats
    """Of the rates of leaving (Mantel and Haenszel)."""
    log_ratio_variance: Floats

    @property
    def z(self) -> Floats:
        """In standard errors. A small count has a long upper tail, so there it is Poisson's."""
        mean, extra = np.maximum(self.variance, 1e-9), self.extra
        above = extra.clip(0)
        deviance = 2 * ((mean + above) * np.log1p(above / mean) - above)
        z = np.where(extra > 0, np.sqrt(deviance.clip(0)), extra / np.sqrt(mean))
        return np.where(self.variance > 1e-6, z, 0)

    def chance(self, row: int, variation: float, freedom: float) -> float:
        """The two-sided p-value, where true log rates vary by an estimated `variation`."""
        from scipy.special import stdtr  # Here, to keep start-up quick.

        z, variance = abs(self.z[row]), self.variance[row]
        estimated = 1 - 1 / (1 + variation * variance)
        if self.extra[row] > 0 and estimated:  # Rates vary by factors, so that part is in logs.
            in_logs = np.sqrt(variance) * np.log1p(self.extra[row] / variance)
            z += estimated * (in_logs - z)
        # Satterthwaite: only the estimated part of the variance is uncertain.
        degrees = max(freedom, 1) / max(estimated, 1e-3) ** 2
        return float(2 * stdtr(degrees, -z * np.sqrt(1 - estimated)))


def excess(own: Exposure, others: Exposure) -> Excess:
    at_risk, left = own.at_risk + others.at_risk, own.left + others.left
    share = _divided(own.at_risk, at_risk)
    above, below = (own.left * (1 - share)).sum(axis=-1), (others.left * share).sum(axis=-1)
    spread = left * share * (1 - share)
    for_ties = _divided(at_risk - left, at_risk - 1).clip(0, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio, log_variance = above / below, spread.sum(axis=-1) / (above * below)
    return Excess(above - below, (spread * for_ties).sum(axis=-1), ratio, log_variance)


def expected_leavers(own: Exposure, others: Exposure) -> Floats:
    """What each row would lose at the others' rates.

    Where the others hardly reach a tenure they cannot say, and the row's own rate fills in.
    """
    basis = np.maximum(others.at_risk, own.at_risk / _MOST_WEIGHT)
    known = _divided(others.at_risk, basis)
    expected = _divided(own.at_risk, basis) * others.left + (1 - known) * own.left
    return np.asarray(expected.sum(axis=-1))


def the_rest(exposure: Exposure, ordinary: Bools) -> Exposure:
    """For each row, the ordinary rows other than itself."""
    return Exposure(
        *((table[ordinary].sum(axis=0) - table * ordinary[:, None]).clip(0) for table in exposure)
    )


def unusual_rows(exposure: Exposure, judged: Bools, false_alarms: float) -> Bools:
    """Which of the judged rows differ from the rest by more than chance and ordinary variation.

    The most extreme row is set aside, then the most extreme of the rest, and so on. All are unusual
    up to the last that stood out, so that two incidents do not hide each other (Rosner's method).
    `false_alarms` is the chance of finding any where there is none.
    """
    exposure = exposure.where_any_left()
    ordinary, unusual = judged.copy(), np.zeros(len(judged), bool)
    found = excess(exposure, the_rest(exposure, ordinary))
    tried = int((judged & (found.variance > 0)).sum())
    for turn in range(tried // 3):
        if turn - unusual.sum() >= min(_MOST_HIDDEN, 1 + tried // 6):
            break
        variation, _ = _variation(found, ordinary)
        size = np.abs(found.z) / np.sqrt(1 + variation * found.variance)
        matters = ordinary & (np.abs(found.extra) >= np.maximum(_LEAST_EXCESS, found.variance / 10))
        if not matters.any():
            break
        row, before = int(np.where(matters, size, -1).argmax()), found
        ordinary[row] = False
        found = excess(exposure, the_rest(exposure, ordinary))
        if before.chance(row, *_variation(found, ordinary)) < false_alarms / tried / (1 + turn):
            unusual = judged & ~ordinary
    # A row that was set aside only because an incident weighed on its rivals is ordinary.
    found = excess(exposure, the_rest(exposure, judged & ~unusual))
    variation, freedom = _variation(found, judged & ~unusual)
    for row in np.flatnonzero(unusual).tolist():
        unusual[row] = found.chance(row, variation, freedom) < false_alarms / tried
    return unusual


def _variation(found: Excess, rows: Bools) -> tuple[float, float]:
    """The variance of these rows' true log rates, by moments, and its degrees of freedom."""
    rows = rows & (found.variance > 0)
    variance = found.variance[rows]
    if not rows.any():
        return 0.0, 1.0
    # An estimate near 0 would pass for certain, so half of its standard error is added.
    beyond_chance = (found.z[rows] ** 2 - 1).sum() + np.sqrt(rows.sum() / 2)
    variation = max(float(beyond_chance / variance.sum()), 0)
    return variation, float(variance.sum() ** 2 / (variance**2).sum() - 1)


def _divided(top: Floats, bottom: Floats) -> Floats:
    return np.divide(top, bottom, np.zeros(np.broadcast(top, bottom).shape), where=bottom > 1e-9)
