"""Calendar periods: their edges and their names."""

from typing import get_args

import numpy as np

from kmcore.arrays import Ints
from kmcore.errors import DataError
from kmcore.grouping import CalendarPeriod, period_starts

PERIODS: tuple[CalendarPeriod, ...] = get_args(CalendarPeriod)


def period_edges(first: int, last: int, period: CalendarPeriod) -> Ints:
    """The first days of the periods that cover these days, and of the one that follows them."""
    if period not in PERIODS:
        raise DataError(f"The period is '{period}'. Give one of: {', '.join(PERIODS)}.")
    starts = period_starts(np.arange(first, last + 367).astype("M8[D]"), period).astype(np.int64)
    edges = starts[np.append(True, np.diff(starts) > 0)]
    return np.asarray(edges[: np.searchsorted(edges, last, side="right") + 1])


def period_of(days: Ints, edges: Ints) -> Ints:
    """Each day's period, from 0. Days before the first period give -1."""
    by_day = np.append(-1, np.repeat(np.arange(len(edges) - 1), np.diff(edges)))
    return np.asarray(by_day.take(days - (edges[0] - 1), mode="clip"))


def period_label(first_day: int, period: CalendarPeriod) -> str:
    """ "2024-06-03" for a week, "2024-06", "2024 Q2" or "2024"."""
    day = str(np.datetime64(int(first_day), "D"))
    if period == "quarter":
        return f"{day[:-6]} Q{(int(day[-5:-3]) + 2) // 3}"
    return {"week": day, "month": day[:-3], "year": day[:-6]}[period]
