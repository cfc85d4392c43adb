"""Sums over the rows that were at risk, for estimates that need people and not only counts."""

import numpy as np

from kmcore.arrays import Bools, Floats, Ints, Times
from kmcore.compare.risk_sets import sum_from_end
from kmcore.construct import Rows
from kmcore.counting import count_rows
from kmcore.counts import TIE_TOLERANCE, sum_by


class RiskSets:
    """Who was at risk, and who left, at each time at which anyone left."""

    def __init__(self, rows: Rows) -> None:
        counts = count_rows(rows.duration, rows.event, None, rows.count)
        self.rows, self.last_time = rows, counts.last_time
        self.time, self.events = counts.time[counts.events > 0], counts.events[counts.events > 0]
        self.tied = np.flatnonzero(self.events != 1)
        # One index gives both how many event times a row saw, and whether it left at the last.
        self._exit = 2 * self._times_until(rows.duration) + rows.event
        self._entry = None
        if rows.entry is not None:
            self._entry = np.where(rows.entry > 0, self._times_until(rows.entry), 0)

    def for_people(self, values: Floats) -> Floats:
        """Each row's value, times the number of people that it stands for."""
        return values if self.rows.count is None else values * self.rows.count

    def reached_by(self, time: float) -> Bools:
        return self.time * (1 - TIE_TOLERANCE) <= time

    def sums(self, amounts: Floats) -> tuple[Floats, Floats]:
        """At each event time, the sum over the rows at risk, and that over those that left."""
        slots = len(self.time) + 1
        censored, left = sum_by(self._exit, amounts, 2 * slots).reshape(-1, 2).T
        net_exits = censored + left
        if self._entry is not None:
            net_exits -= sum_by(self._entry, amounts, slots)
        return sum_from_end(net_exits)[1:], left[1:]

    def gathered(self, each_time: Floats, on_leaving: Floats) -> Floats:
        """For each row, `each_time` summed while it was at risk, plus `on_leaving` if it left."""
        running = np.append(0, np.cumsum(each_time))
        by_exit = np.repeat(running, 2)
        by_exit[3::2] += on_leaving
        total: Floats = by_exit.take(self._exit)
        if self._entry is not None:
            total -= running.take(self._entry)
        return total

    def on_leaving(self, values: Floats) -> Floats:
        """For each row that left, the value of its time. For the others, 0."""
        return self.gathered(np.zeros(len(values)), values)

    def _times_until(self, times: Times) -> Ints:
        edges, last = self.time * (1 - TIE_TOLERANCE), times.max()
        if last < len(times) and ((whole := times.astype(np.intp, copy=False)) == times).all():
            return np.searchsorted(edges, np.arange(last + 1), side="right").take(whole)
        order, seen = np.argsort(times), np.empty(len(times), np.intp)
        seen[order] = np.searchsorted(edges, times[order], side="right")  # Far quicker in order.
        return seen
