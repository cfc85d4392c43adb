"""Efron's handling of people who leave at the same time, for every Cox model."""

from typing import NamedTuple

import numpy as np

from kmcore.arrays import Floats, Ints


class TieSums(NamedTuple):
    """Sums over the d leavers of each event time.

    The k-th of them meets the risk m that remains once a share f = k / d of them has gone.
    """

    inverse: Floats
    """1 / m"""
    gone: Floats
    """f / m"""
    square: Floats
    """1 / m²"""
    gone_square: Floats
    """f / m²"""
    both_gone_square: Floats
    """f² / m²"""


def tie_sums(at_risk: Floats, tied: Ints, tied_risk: Floats, tied_events: Floats) -> TieSums:
    """The sums at every event time. At the times `tied` several left, who carried `tied_risk`."""
    inverse = 1 / at_risk
    gone, gone_square, both_gone_square = np.zeros((3, len(inverse)))
    sums = TieSums(inverse, gone, inverse**2, gone_square, both_gone_square)
    exact = _tied_sums(at_risk[tied], tied_risk, tied_events)
    for column, values in zip(sums, exact, strict=True):
        column[tied] = values
    return sums


def _tied_sums(risk: Floats, events_risk: Floats, events: Floats) -> Floats:
    """The five tie sums, at a cost that does not depend on how many left."""
    # Gauss's two-point rule is exact for two leavers, and good to 1e-9 while they carry under
    # 1% of the risk, which is where the closed form loses its digits.
    spread = np.sqrt((events**2 - 1) / 12)
    share = ((events - 1) / 2 + np.array([-spread, spread])) / events
    inverse = 1 / (risk - share * events_risk)
    gone = share * inverse
    terms = (inverse, gone, inverse**2, gone * inverse, gone**2)
    sums: Floats = np.array([term[0] + term[1] for term in terms]) * (events / 2)
    heavy = np.flatnonzero((events > 2) & (events_risk > risk / 100))
    if len(heavy):
        sums[:, heavy] = _closed_form(risk[heavy], events_risk[heavy], events[heavy])
    return sums


def _closed_form(risk: Floats, events_risk: Floats, events: Floats) -> list[Floats]:
    from scipy.special import digamma, zeta  # Here, to keep start-up quick.

    each = events_risk / events
    top = np.maximum(risk / each, events)  # The k-th leaver meets m = each * (top - k).
    first = digamma(top + 1) - digamma(top - events + 1)
    second = zeta(2, top - events + 1) - zeta(2, top + 1)
    return [
        first / each,
        (top * first - events) / events_risk,
        second / each**2,
        (top * second - first) / (events_risk * each),
        (top**2 * second - 2 * top * first + events) / events_risk**2,
    ]
