"""Aalen and Johansen's estimate of the share who had left for each reason."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from propcache.api import cached_property

from kmcore.arrays import Bools, Floats, Ints
from kmcore.at_risk import RiskSets
from kmcore.checks import as_durations, require_length
from kmcore.construct import Rows, checked_rows
from kmcore.counts import TIE_TOLERANCE
from kmcore.curve import kaplan_meier
from kmcore.errors import DataError
from kmcore.estimate import UNKNOWN, Estimate, z_score
from kmcore.immutable import read_only
from kmcore.labels import natural_key


@dataclass(frozen=True, eq=False)
class Incidence:
    """The share who had left for one reason, over time."""

    level: float
    known_until: float
    _sets: RiskSets
    _reasons: Ints
    _code: int

    def shares(self, times: ArrayLike) -> Floats:
        """The share just after each time, without intervals. It is NaN past `known_until`."""
        times = np.atleast_1d(np.asarray(times, float))
        steps = np.searchsorted(self._sets.time * (1 - TIE_TOLERANCE), times, side="right")
        is_known = times * (1 - TIE_TOLERANCE) <= self.known_until
        return read_only(np.where(is_known, self._steps[steps], np.nan))

    def at(self, time: float, level: float | None = None) -> Estimate:
        """The share who had left for this reason by a time.

        Parameters
        ----------
        time
            A time, in the unit of the durations.
        level
            The confidence level, if not that of the estimate.

        Returns
        -------
        The share and its log-log interval. A share of 0 or 1 has no interval.

        Examples
        --------
        >>> price = cumulative_incidence([1, 2, 3, 4], ["price", "moved", "price", ""])["price"]
        >>> [round(part, 2) for part in price.at(3)]
        [0.5, 0.06, 0.84]
        """
        if not time * (1 - TIE_TOLERANCE) <= self.known_until:
            return UNKNOWN
        share, influence = self._influence(time)
        if not 0 < share < 1 - 1e-12:
            return Estimate(share)
        reach = z_score(level or self.level) * self._std_err(influence) / (share * -math.log(share))
        widening = math.exp(min(reach, 700))
        return Estimate(share, share**widening, share ** (1 / widening))

    def lead_over(self, other: "Incidence", time: float, level: float) -> Estimate:
        """This share less that of another reason among the same people."""
        (own, own_moves), (others, other_moves) = self._influence(time), other._influence(time)
        margin = z_score(level) * self._std_err(own_moves - other_moves)
        return Estimate(own - others, own - others - margin, own - others + margin)

    @cached_property
    def _steps(self) -> Floats:
        _, _, reason_rate, there_before = _rates(self._sets, self._reasons == self._code)
        return np.append(0, np.cumsum(there_before * reason_rate))

    def _influence(self, time: float) -> tuple[float, Floats]:
        return share_and_influence(self._sets, self._reasons == self._code, time)

    def _std_err(self, influence: Floats) -> float:
        return math.sqrt(self._sets.for_people(influence) @ influence)


def cumulative_incidence(
    duration: ArrayLike,
    reason: ArrayLike,
    entry: ArrayLike | None = None,
    count: ArrayLike | None = None,
    level: float = 0.95,
) -> dict[Any, Incidence]:
    """The share who had left for each reason. With those still there, the shares sum to 1.

    Parameters
    ----------
    duration
        How long each person was followed, 0 or more.
    reason
        Why each person left then. It is "", or missing, for those who were still there.
    entry
        The time after which each person was first seen. By default, everyone is seen from 0.
    count
        How many people each row stands for. By default, one.
    level
        The confidence level of the intervals, between 0 and 1.

    Returns
    -------
    Each reason's incidence, in natural order.

    Examples
    --------
    >>> shares = cumulative_incidence([1, 2, 3, 4], ["price", "", "moved", ""])
    >>> {reason: share.at(3).value for reason, share in shares.items()}
    {'moved': 0.375, 'price': 0.25}
    """
    try:
        codes, distinct = pd.Series(reason, copy=False).factorize()
    except (TypeError, ValueError):
        raise DataError("reason must be one flat list of labels, one for each row.") from None
    require_length("reason", len(codes), len(as_durations(duration)))
    labels = distinct.tolist()
    if "" in labels:
        codes = np.where(codes == labels.index(""), -1, codes)
    shares = incidences(checked_rows(duration, codes >= 0, entry, count), codes, labels, level)
    return {label: shares[label] for label in sorted(shares, key=natural_key) if label != ""}


def incidences(
    rows: Rows, reasons: Ints, labels: Sequence[Any], level: float
) -> dict[Any, Incidence]:
    """Each row that left did so for the reason `labels[reasons[row]]`. The others have -1."""
    known_until, sets = kaplan_meier(rows.counts(), level).known_until, RiskSets(rows)
    return {
        label: Incidence(level, known_until, sets, reasons, code)
        for code, label in enumerate(labels)
    }


def share_and_influence(sets: RiskSets, for_reason: Bools, time: float) -> tuple[float, Floats]:
    """The share by `time`, and how much one more person like each row would move it.

    The squares of those moves sum to the infinitesimal jackknife's variance, which R gives.
    """
    at_risk, rate, reason_rate, there_before = _rates(sets, for_reason)
    weight = there_before * sets.reached_by(time)
    so_far = np.cumsum(weight * reason_rate)
    share = float(so_far[-1]) if len(so_far) else 0.0
    # Leaving for the reason adds to the share. Leaving for any takes from what comes later.
    adds = weight / at_risk
    takes = (share - so_far) / np.where(rate < 1, 1 - rate, 1) / at_risk
    own = for_reason * sets.on_leaving(adds)
    return share, own + sets.gathered(takes * rate - adds * reason_rate, -takes)


def _rates(sets: RiskSets, for_reason: Bools) -> tuple[Floats, Floats, Floats, Floats]:
    """At each event time: those at risk, the shares who left and left for it, and S just before."""
    at_risk, left = sets.sums(sets.for_people(np.ones(len(for_reason))))
    left_for_reason = sets.sums(sets.for_people(for_reason.astype(float)))[1]
    rate = left / at_risk
    return at_risk, rate, left_for_reason / at_risk, np.append(1, np.cumprod(1 - rate))[:-1]
