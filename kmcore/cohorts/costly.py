"""Periods that were ordinary in people, but lost more money than chance would explain."""

import numpy as np
import pandas as pd

from kmcore.arrays import Bools, Floats, Ints
from kmcore.cohorts.stays import Stays

_FALSE_ALARMS = 0.03


def costly_periods(table: pd.DataFrame, edges: Ints, stays: Stays, amounts: Floats) -> Bools:
    """`table` is the calendar in money of these stays, which count people, between these edges."""
    least = table["expected"].clip(lower=table["left"].mean())
    costly = np.array(~table["unusual"] & (table["left"] - table["expected"] > least))
    for row in np.flatnonzero(costly):
        there = (stays.seen_from < edges[row + 1]) & (stays.end >= edges[row])
        left = (stays.left & (stays.end < edges[row + 1]))[there]
        chance = _chance_of_losing(amounts[there], stays.count[there], left)
        costly[row] = chance * len(table) < _FALSE_ALARMS
    return costly


def _chance_of_losing(amounts: Floats, counts: Floats, left: Bools) -> float:
    """Chernoff's bound on the chance of so large a loss, if all were equally likely to leave."""
    rate = counts[left].sum() / counts.sum()
    if not 0 < rate < 1:
        return 1.0
    amounts = amounts / amounts.max()
    lost = amounts[left] @ counts[left]
    logs = (
        counts @ np.logaddexp(np.log1p(-rate), np.log(rate) + tilt * amounts) - tilt * lost
        for tilt in np.geomspace(0.1, 300, 30)
    )
    return float(np.exp(min(0, *logs)))
