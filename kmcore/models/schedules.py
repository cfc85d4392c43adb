"""Sums over the survival curve, as weighted times: the payments made, and the time stayed."""

import math

import numpy as np

from kmcore.counts import TIE_TOLERANCE
from kmcore.errors import DataError
from kmcore.models.likelihood import Weighted

MAX_PAYMENTS = 40_000
_SUMMED_PERIODS = 2000
_PANELS = 40
_POINTS, _WEIGHTS = np.polynomial.legendre.leggauss(8)


def later_payments(period: float, horizon: float, discount: float, whole_periods: bool) -> Weighted:
    """Each payment after the first and before the horizon, weighted by its present value.

    `discount` is what a payment is worth one period earlier.
    """
    payments = horizon / period * (1 - 1e3 * TIE_TOLERANCE)
    if payments > MAX_PAYMENTS:
        raise DataError(
            f"The horizon holds more than {MAX_PAYMENTS:,} payments. "
            "Shorten it, or give the revenue for a longer period."
        )
    number = np.arange(1.0, math.ceil(payments), dtype=np.float64)
    time, worth = number * period, discount**number
    if not whole_periods:
        return Weighted(time, worth)
    # A table does not tell when within a period people left, so take them to leave evenly.
    into = time % 1
    time = np.concatenate([np.floor(time), np.ceil(time)])
    return Weighted(time, np.concatenate([worth * (1 - into), worth * into]))


def stay(start: float, end: float, whole_periods: bool) -> Weighted:
    """The area under a smooth curve; over whole periods, under its steps."""
    if end <= start:
        return Weighted(np.empty(0), np.empty(0))
    if not whole_periods:
        return _quadrature(start, end)
    summed_to = min(end, start + _SUMMED_PERIODS)
    time = np.arange(start, summed_to, dtype=float)
    rest = stay(summed_to - 0.5, end - 0.5, whole_periods=False)  # A step is as high as its start.
    return Weighted(np.append(time, rest.time), np.append(np.minimum(end - time, 1), rest.weight))


def _quadrature(start: float, end: float) -> Weighted:
    """Gauss-Legendre, on panels that widen with distance from the start."""
    edges = start + (end - start) * np.append(0, np.geomspace(1e-6, 1, _PANELS))
    half_widths = np.diff(edges)[:, None] / 2
    time = edges[:-1, None] + half_widths * (_POINTS + 1)
    return Weighted(time.ravel(), (half_widths * _WEIGHTS).ravel())
