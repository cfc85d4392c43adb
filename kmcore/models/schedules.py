"""Sums over the survival curve, as weighted times: the payments made, and the time stayed."""

import math

import numpy as np

from kmcore.counts import TIE_TOLERANCE, Counts
from kmcore.errors import DataError
from kmcore.models.likelihood import Weighted

MAX_PAYMENTS = 40_000
_SUMMED_PERIODS = 2000
_PANELS = 40
_POINTS, _WEIGHTS = np.polynomial.legendre.leggauss(8)


def later_payments(period: float, horizon: float, discount: float, counts: Counts) -> Weighted:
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
    if not counts.whole_periods:
        return Weighted(time, worth)
    # A table does not tell when within a period people left, so take them to leave evenly.
    periods = np.round(time / counts.period_length, 9)
    into = periods % 1
    time = np.concatenate([np.floor(periods), np.ceil(periods)]) * counts.period_length
    return Weighted(time, np.concatenate([worth * (1 - into), worth * into]))


def stay(start: float, end: float, counts: Counts) -> Weighted:
    """The area under a smooth curve; over whole periods, under its steps."""
    if not counts.whole_periods:
        return _quadrature(start, end)
    length = counts.period_length
    first, last = round(start / length, 9), round(end / length, 9)
    summed_to = min(last, first + _SUMMED_PERIODS)
    periods = np.arange(first, summed_to, dtype=float)
    rest = _quadrature(summed_to - 0.5, last - 0.5)  # A step is as high as its start.
    widths = np.append(np.minimum(last - periods, 1), rest.weight)
    return Weighted(np.append(periods, rest.time) * length, widths * length)


def _quadrature(start: float, end: float) -> Weighted:
    """Gauss-Legendre, on panels that widen with distance from the start."""
    if end <= start:
        return Weighted(np.empty(0), np.empty(0))
    edges = start + (end - start) * np.append(0, np.geomspace(1e-6, 1, _PANELS))
    half_widths = np.diff(edges)[:, None] / 2
    time = edges[:-1, None] + half_widths * (_POINTS + 1)
    return Weighted(time.ravel(), (half_widths * _WEIGHTS).ravel())
