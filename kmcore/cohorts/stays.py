"""Stays: people on the calendar, from one day to another."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from kmcore.arrays import Bools, Floats, Ints
from kmcore.immutable import Immutable
from kmcore.lifetimes import Lifetimes
from kmcore.units import DAYS_IN, MONTHS_IN


@dataclass(frozen=True, eq=False)
class Stays(Immutable):
    """Days count from 1970."""

    start: Ints
    seen_from: Ints
    """The first day on which leaving would have been seen. It is `start` unless they enter late."""
    end: Ints
    """The day on which they left, or else were last seen."""
    left: Bools
    count: Floats
    as_of: int
    grain: str = "day"
    """The unit in which the dates are known."""
    omits_last_period: bool = False
    """Whether the file's last period is left out, because some were not yet due to pay in it."""

    def take(self, rows: Ints | Bools) -> "Stays":
        if rows.dtype == bool and rows.all():
            return self
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        start, seen_from, end = self.start[rows], self.seen_from[rows], self.end[rows]
        left, count = self.left[rows], self.count[rows]
        return replace(self, start=start, seen_from=seen_from, end=end, left=left, count=count)

    def weighted(self, weight: Floats) -> "Stays":
        return replace(self, count=self.count * weight)

    def merged(self) -> "Stays":
        """Like rows as one, where a slot for each pair of days takes less room than the rows."""
        first = int(self.start.min())
        span = int(self.end.max()) - first + 1
        if (
            span**2 > 4 * len(self.start)
            or (self.seen_from != self.start).any()
            or not self.count.any()
        ):
            return self
        slot = ((self.start - first) * span + (self.end - first)) * 2 + self.left
        count = np.bincount(slot, self.count).astype(float, copy=False)
        slot = np.flatnonzero(count > 0)
        start, end = np.divmod(slot >> 1, span)
        start += first
        left, count = slot & 1 > 0, count[slot]
        return replace(self, start=start, seen_from=start, end=end + first, left=left, count=count)


def stays_of(lifetimes: Lifetimes) -> Stays | None:
    """The people of a file as it was read, if it tells when they came and went."""
    rows = lifetimes.rows
    count = np.ones(len(lifetimes)) if rows.count is None else rows.count
    if lifetimes.started is None:
        return _from_periods(lifetimes, count)
    start = lifetimes.started.astype(np.int64, copy=False)
    end = start + rows.duration.astype(np.int64)
    seen_from = start
    if rows.entry is not None:
        seen_from = np.minimum(start + rows.entry.astype(np.int64) + (rows.entry > 0), end)
    # In a log, leaving is known only up to some time before the last date.
    as_of = int(end.max()) if not rows.event.all() else max(int(end.max()), lifetimes.as_of or 0)
    return Stays(start, seen_from, end, rows.event, count, as_of)


def _from_periods(lifetimes: Lifetimes, count: Floats) -> Stays | None:
    """Whole periods after a dated start, if those who stay are all followed to the same period."""
    rows, unit, name = lifetimes.rows, lifetimes.unit or "", lifetimes.cohort_column
    is_regular = lifetimes.whole_periods and lifetimes.sizes_known and not lifetimes.periods
    if name is None or not is_regular or unit not in ("day", "week", *MONTHS_IN):
        return None
    column = lifetimes.columns[name]
    if column.dates is None or np.isnat(column.dates).any() or rows.event.all():
        return None
    clock, length = ("M8[M]", MONTHS_IN[unit]) if unit in MONTHS_IN else ("M8[D]", DAYS_IN[unit])
    entry = 0 if rows.entry is None else rows.entry
    start = column.dates.astype(clock).astype(np.int64)[column.codes] - entry * length
    end = start + rows.duration * length
    left, first_seen, last = rows.event, start + entry * length, end.max() - length
    # Bills on anniversaries, exported within a period: only the one before is known for everyone.
    is_cut = rows.count is None and bool(end[~left].min() == last)
    if is_cut:
        left, count = left & (end <= last), count * (first_seen <= last)
        start, first_seen, end = (np.minimum(times, last) for times in (start, first_seen, end))
    if count[~left & (end > end.max() - length)].sum() < 0.8 * count[~left].sum():
        return None

    def days(times: ArrayLike) -> Ints:
        return np.asarray(times).astype(np.int64).astype(clock).astype("M8[D]").astype(np.int64)

    as_of = int(days(end.max(keepdims=True) + length)[0]) - 1
    seen_from = np.minimum(days(first_seen) + (entry > 0), days(end))
    last_seen = np.where(left, days(end), np.minimum(days(end + length) - 1, as_of))
    return Stays(days(start), seen_from, last_seen, left, count, as_of, unit, is_cut)
