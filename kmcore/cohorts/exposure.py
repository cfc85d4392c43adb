"""Who was at risk and who left at each tenure, by calendar period or by cohort.

Tenure runs on two clocks. One ticks every day. The other ticks on the days on which subscriptions
come up for renewal, if people tend to leave on those. Each leaver counts on one of the two.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.cohorts.periods import period_of
from kmcore.cohorts.stays import Stays
from kmcore.counts import sum_by

_SINGLE_DAYS = 800
"""Longer tenures are taken 30 days at a time."""
_SAMPLE = 20_000


class Exposure(NamedTuple):
    """A row for each period or cohort, and a column for each tenure."""

    at_risk: Floats
    left: Floats

    def rows(self, chosen: Bools | slice) -> "Exposure":
        return Exposure(self.at_risk[chosen], self.left[chosen])

    def less(self, part: "Exposure") -> "Exposure":
        return Exposure((self.at_risk - part.at_risk).clip(0), (self.left - part.left).clip(0))

    def where_any_left(self) -> "Exposure":
        used = self.left.any(axis=0)
        return Exposure(self.at_risk[:, used], self.left[:, used])


def side_by_side(parts: Iterable[Exposure]) -> Exposure:
    """The same rows, with each part's tenures kept apart."""
    at_risk, left = zip(*parts, strict=True)
    return Exposure(np.hstack(at_risk), np.hstack(left))


class Clock:
    """How many ticks someone has had by the end of a day."""

    def __init__(self, stays: Stays, kind: str, days_early: int = 0) -> None:
        self.kind, self._days_early = kind, days_early
        self._first, self._last = int(stays.start.min()) - 1, stays.as_of
        days = np.arange(self._first, self._last + 3).astype("M8[D]")
        months = days.astype("M8[M]")
        self._month = months.astype(np.int64)
        self._date = (days - months).astype(np.int8)
        self._latest_date = np.where(np.diff(self._month) > 0, np.int8(31), self._date[:-1])

    def ticks(self, start: Ints, day: Ints) -> Ints:
        """0 before the start, so that leaving on the first day is leaving at the first tick."""
        if self.kind == "day":
            return np.maximum(day - start + 1, 0)
        since, until = start - self._first, day - self._first + self._days_early
        ticks = self._month[until] - self._month[since]
        if self.kind == "anniversary":
            ticks -= self._latest_date[until] < self._date[since]
        return np.where(day < start, 0, ticks)

    def ticks_on(self, start: Ints, day: Ints) -> Bools:
        return self.ticks(start, day) > self.ticks(start, day - 1)

    @property
    def slots(self) -> int:
        ticks = self._last - self._first if self.kind == "day" else np.ptp(self._month)
        return int(ticks) + 2


class Tenures:
    """The clocks that suit some people, on which they or any part of them can be counted."""

    def __init__(self, stays: Stays) -> None:
        self._days = Clock(stays, "day")
        leavers = np.flatnonzero(stays.left)
        sample = stays.take(leavers[:: 1 + len(leavers) // _SAMPLE])
        rivals = [
            Clock(stays, kind, early) for kind in ("anniversary", "month") for early in (0, 1)
        ]
        best = max(rivals, key=lambda clock: self._bunching(sample, clock))
        is_better = self._bunching(sample, best) > 1.02 * self._bunching(sample, None)
        self._renewals = best if is_better else None

    def by_period(self, stays: Stays, edges: Ints) -> Exposure:
        """Time before the first edge is passed over."""
        stays = stays.take(stays.end >= edges[0])
        periods, first_day = len(edges) - 1, np.maximum(stays.seen_from, edges[0])
        first, last = period_of(first_day, edges), period_of(stays.end, edges)
        earliest = stays.start.min(initial=edges[0])
        is_start = np.bincount(stays.start - earliest) > 0
        starts, place = np.flatnonzero(is_start), (np.cumsum(is_start) - 1)[stays.start - earliest]
        # Those who pass from one period to the next are alike if they started on the same day.
        passing = _table(first, place, stays.count, periods, len(starts))
        passing -= _table(last, place, stays.count, periods, len(starts))
        passing = np.cumsum(passing, axis=0)[:-1]
        period, start = np.nonzero(passing > 0)
        parts = []
        for clock, left in self._clocks(stays):
            part = _counted(clock, stays, left, first_day, first, last, periods)
            slot = clock.ticks(starts[start] + earliest, edges[period + 1] - 1)
            handed_on = _table(period, slot, passing[period, start], periods, clock.slots)
            handed_on = np.cumsum(handed_on, axis=1)
            at_risk = part.at_risk - handed_on + np.roll(handed_on, 1, axis=0)
            parts.append(_coarser(Exposure(at_risk.clip(0), part.left), clock))
        return side_by_side(parts)

    def by_cohort(self, stays: Stays, edges: Ints, during: tuple[int, int]) -> Exposure:
        """Whoever started before the first edge joins the first cohort. `during` is two days."""
        stays = stays.take((stays.seen_from <= during[1]) & (stays.end >= during[0]))
        first_day, end = np.maximum(stays.seen_from, during[0]), stays.end.clip(max=during[1])
        stays = replace(stays, end=end, left=stays.left & (stays.end == end))
        cohort = period_of(stays.start, edges).clip(0)
        return side_by_side(
            _coarser(_counted(clock, stays, left, first_day, cohort, cohort, len(edges) - 1), clock)
            for clock, left in self._clocks(stays)
        )

    def _clocks(self, stays: Stays) -> list[tuple[Clock, Bools]]:
        """Each with the leavers who count on it."""
        if self._renewals is None:
            return [(self._days, stays.left)]
        at_renewal = self._renewals.ticks_on(stays.start, stays.end)
        return [(self._days, stays.left & ~at_renewal), (self._renewals, stays.left & at_renewal)]

    def _bunching(self, leavers: Stays, renewals: Clock | None) -> float:
        """How often two leavers leave at the same tick."""
        slot = self._days.ticks(leavers.start, leavers.end)
        if renewals:
            other = self._days.slots + renewals.ticks(leavers.start, leavers.end)
            slot = np.where(renewals.ticks_on(leavers.start, leavers.end), other, slot)
        return float((np.bincount(slot, leavers.count) ** 2).sum())


def _counted(
    clock: Clock, stays: Stays, left: Bools, first_day: Ints, first: Ints, last: Ints, rows: int
) -> Exposure:
    """People are added to the row `first` from their first tick, and taken from `last` after."""
    before, final = clock.ticks(stays.start, first_day - 1), clock.ticks(stays.start, stays.end)
    change = _table(first, before, stays.count, rows, clock.slots)
    change -= _table(last, final, stays.count, rows, clock.slots)
    leavers = _table(last, (final - 1).clip(0), stays.count * left, rows, clock.slots)
    return Exposure(np.cumsum(change, axis=1), leavers)


def _table(row: Ints, column: Ints, count: Floats, rows: int, columns: int) -> Floats:
    return sum_by(row * columns + column, count, rows * columns).reshape(rows, columns)


def _coarser(exposure: Exposure, clock: Clock) -> Exposure:
    if clock.kind != "day" or clock.slots <= _SINGLE_DAYS:
        return exposure
    firsts = np.append(np.arange(_SINGLE_DAYS), np.arange(_SINGLE_DAYS, clock.slots, 30))
    return Exposure(*(np.add.reduceat(table, firsts, axis=1) for table in exposure))
