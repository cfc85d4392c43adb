"""Counts: how many entered, left and were censored at each distinct time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from propcache.api import cached_property

from kmcore.arrays import Bools, Floats, Ints, Times
from kmcore.errors import DataError

TIE_TOLERANCE = 1e-12
"""Times closer than this share of their size differ by rounding only, and are one time."""

CACHE_ROWS = 32_768
"""Long arrays are worked through in pieces that fit the processor's cache."""


@dataclass(frozen=True, eq=False)
class Counts:
    """All that any estimate reads. `time` ascends; `entered` are at risk just after it."""

    time: Floats
    entered: Floats
    events: Floats
    censored: Floats
    whole_periods: bool = False
    """Leaving at time k means leaving somewhere in (k - 1, k]."""
    sizes_known: bool = True
    """False for shares of cohorts of unknown size, which allow no interval or test."""
    upper_bound: bool = False
    """True where rising rows were capped, so that the real curve may lie lower."""
    periods: tuple[float, ...] = ()
    """Where a table skips periods (0, 1, 7, 30), those it has: leaving at 7 means in (1, 7]."""

    @cached_property
    def people(self) -> float:
        return self.left + float(self.censored.sum())

    @cached_property
    def left(self) -> float:
        return float(self.events.sum())

    @cached_property
    def has_late_entry(self) -> bool:
        # Without late entry, `entered` is a single zero that takes no memory, nor time to search.
        return self.entered.strides != (0,) and bool(self.entered.any())

    @cached_property
    def has_whole_times(self) -> bool:
        # The first few settle it for fractional times, which can be as many as the rows.
        return not ((self.time[:64] % 1).any() or (self.time % 1).any())

    @property
    def last_time(self) -> float:
        return float(self.time[-1])

    @cached_property
    def at_risk(self) -> Floats:
        """How many could have left at each time."""
        leaving = self.events + self.censored
        if self.has_late_entry:
            leaving -= self.entered
        # Summed from the end, so that a last step that takes everyone is exactly 100%.
        are_whole = self.sizes_known and leaving.sum() < 2**53  # Integers add up much faster.
        totals = leaving.astype(np.int64) if are_whole else leaving
        np.cumsum(totals[::-1], out=totals[::-1])
        leaving[:] = totals
        return leaving

    def at_risk_at(self, times: ArrayLike) -> Floats:
        """How many could have left at any times; 0 past the last observation."""
        step = np.searchsorted(self.time, np.asarray(times, float) * (1 - TIE_TOLERANCE))
        return np.where(step < len(self.time), self.at_risk.take(step, mode="clip"), 0.0)

    def in_units_of(self, length: float) -> "Counts":
        """The same counts on a clock whose one unit is `length` of the present ones."""
        if length == 1:
            return self
        return replace(self, time=self.time / length, whole_periods=False, periods=())

    def as_whole_periods(self) -> "Counts":
        """Declare that whoever left at k did so somewhere in (k - 1, k]."""
        if not self.has_whole_times:
            raise DataError("Some times have a fraction, so they are not whole periods.")
        return replace(self, whole_periods=True)


def count_rows(duration: Times, event: Bools, entry: Floats | None, count: Floats | None) -> Counts:
    """Count rows that are known to be valid, at least one of them with someone in it."""
    time, events, censored = _tally(duration, event, count)
    counts = Counts(time, np.broadcast_to(0.0, time.shape), events, censored)
    if entry is None:
        return counts
    late = entry > 0 if count is None else (entry > 0) & (count > 0)
    if not late.any():
        return counts
    time, entered, nobody = _tally(
        entry[late], np.ones(late.sum(), bool), None if count is None else count[late]
    )
    return pool([counts, Counts(time, entered, nobody, nobody)])


def pool(groups: Iterable[Counts]) -> Counts:
    """Everyone together."""
    parts = list(groups)
    if len(parts) == 1:
        return parts[0]
    time, steps = shared_times([part.time for part in parts])
    step = np.concatenate(steps)

    def total(columns: list[Floats]) -> Floats:
        return sum_by(step, np.concatenate(columns), len(time))

    return Counts(
        time,
        total([part.entered for part in parts]),
        total([part.events for part in parts]),
        total([part.censored for part in parts]),
        whole_periods=all(part.whole_periods for part in parts),
        sizes_known=all(part.sizes_known for part in parts),
        upper_bound=any(part.upper_bound for part in parts),
        periods=parts[0].periods,
    )


def shared_times(runs: Sequence[Floats]) -> tuple[Floats, list[Ints]]:
    """The distinct times of several ascending runs, and where each run's times lie among them."""
    joined = np.concatenate(runs)
    order = np.argsort(joined, kind="stable")  # Merges runs that are already sorted.
    ascending = joined[order]
    is_new = starts_new_time(ascending)
    step = np.empty(len(joined), np.intp)
    step[order] = np.cumsum(is_new) - 1
    return ascending[is_new], np.split(step, np.cumsum([len(run) for run in runs[:-1]], dtype=int))


def _tally(time: Times, flag: Bools, weight: Floats | None) -> tuple[Floats, Floats, Floats]:
    """Distinct times, with the weight of the flagged rows and of the others at each."""
    if (sums := _whole_number_sums(time, flag, weight)) is not None:
        others, flagged = sums.reshape(-1, 2).T
        used = np.flatnonzero(others + flagged)
        return used.astype(float), flagged[used], others[used]
    return _sorted_tally(np.asarray(time, float), flag, weight)


def _sorted_tally(
    time: Floats, flag: Bools, weight: Floats | None
) -> tuple[Floats, Floats, Floats]:
    if weight is None:
        # Non-negative floats sort as their bits do. The sign bit's place is free to carry the
        # flag along, and a plain sort is several times faster than an argsort.
        key = time.view(np.uint64) << np.uint64(1)
        key |= flag
        key.sort()
        flagged = np.bitwise_and(key, 1, out=np.empty(len(key)), casting="unsafe")
        key >>= np.uint64(1)
        time, others = key.view(float), 1 - flagged
    else:
        order = np.flatnonzero(weight)
        order = order[np.argsort(time[order])]
        time, weight = time[order], weight[order]
        flagged = weight * flag[order]
        others = weight - flagged
    is_new = starts_new_time(time)
    if is_new.all():
        return time, flagged, others
    repeats = np.flatnonzero(~is_new)
    step_of_repeat = repeats - np.arange(1, len(repeats) + 1)

    def merged(column: Floats) -> Floats:
        firsts = column[is_new]
        np.add.at(firsts, step_of_repeat, column[repeats])
        return firsts

    return time[is_new], merged(flagged), merged(others)


def _whole_number_sums(time: Times, flag: Bools, weight: Floats | None) -> Floats | None:
    """The weight in slot 2 * time + flag, if times are whole and a slot for each beats sorting."""
    if (time[:64] % 1).any() or (last := time.max()) > 2 * len(time) + 10_000:
        return None
    sums = np.zeros(2 * int(last) + 2)
    for first in range(0, len(time), CACHE_ROWS):
        rows = np.s_[first : first + CACHE_ROWS]
        whole = time[rows].astype(np.intp, copy=False)
        if time.dtype == float and (whole != time[rows]).any():
            return None
        slot = whole + whole
        slot += flag[rows]
        np.add.at(sums, slot, 1.0 if weight is None else weight[rows])
    return sums


def sum_by(slot: Ints, weight: Floats | None, slots: int) -> Floats:
    return np.bincount(slot, weight, slots).astype(float, copy=False)


def starts_new_time(ascending: Floats) -> Bools:
    is_new = np.ones(len(ascending), bool)
    np.less(ascending[:-1], ascending[1:] * (1 - TIE_TOLERANCE), out=is_new[1:])
    return is_new


def rows_by_code(codes: Ints, kinds: int) -> list[Ints]:
    """For each code from 0 to kinds - 1, the rows that carry it. Negative codes are left out."""
    small = codes.astype(
        np.min_scalar_type(-kinds - 1), copy=False
    )  # Small integers sort by radix.
    order = np.argsort(small, kind="stable")
    edges = np.searchsorted(small[order], np.arange(kinds, dtype=small.dtype))
    return list(np.split(order, edges)[1:])
