"""Kaplan and Meier's product-limit estimate, and Greenwood's variance of it."""

from typing import NamedTuple

import numpy as np

from kmcore.arrays import Floats, pieces
from kmcore.errors import DataError
from kmcore.immutable import read_only


class ProductLimit(NamedTuple):
    """The part of a curve that does not depend on the confidence level."""

    survival: Floats
    greenwood: Floats
    """The variance of log(survival), taking the counts to be people."""
    note: str


def product_limit(time: Floats, at_risk: Floats, events: Floats, late_entry: bool) -> ProductLimit:
    """With d events among n at risk, multiply (n - d) / n and add up d / (n (n - d))."""
    note = ""
    if late_entry:
        note = _describe_gap(time, at_risk, events)
        at_risk = np.where(at_risk > 0, at_risk, 1)  # Times at which people only enter.
    survival, greenwood = np.empty(len(time)), np.empty(len(time))
    with np.errstate(divide="ignore"):
        for rows in pieces(len(time)):
            n, d = at_risk[rows], events[rows]
            stayed = n - d
            survival[rows] = stayed / n
            greenwood[rows] = d / (n * stayed)
    np.cumprod(survival, out=survival)
    np.cumsum(greenwood, out=greenwood)
    return ProductLimit(read_only(survival), read_only(greenwood), note)


def _describe_gap(time: Floats, at_risk: Floats, events: Floats) -> str:
    """Where nobody was at risk before late entrants came, say so, or refuse a curve stuck at 0."""
    all_left = np.flatnonzero((at_risk == events)[:-1] & (at_risk[:-1] > 0))
    if len(all_left):
        step = all_left[0]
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
