"""From an activity log: who went silent, who came back, and who was active in each period."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from propcache.api import cached_property

from kmcore.arrays import Bools, Ints
from kmcore.cohorts.periods import period_edges, period_label, period_of
from kmcore.cohorts.triangle import Triangle
from kmcore.construct import Rows
from kmcore.grouping import CalendarPeriod
from kmcore.immutable import Immutable
from kmcore.units import DAYS_IN, MONTHS_IN, months_after

MOST_PERIODS = 2000


class Silences(NamedTuple):
    """What one length of silence makes of a log."""

    judged: Bools
    """For each person, whether they started early enough."""
    rows: Rows
    """Of those judged, in days."""
    came_back: int
    """How many of those who left were active again later."""


@dataclass(frozen=True, eq=False)
class Visits(Immutable):
    """Each active day of each person once, by person and then by day. Days count from 1970."""

    day: Ints
    is_first: Bools
    as_of: int
    counted: Bools | None = None
    """For each person, whether they are among the lifetimes. By default, all are."""

    @cached_property
    def start(self) -> Ints:
        return self.day[self.is_first]

    @cached_property
    def person(self) -> Ints:
        return np.cumsum(self.is_first, dtype=np.int32) - 1

    @cached_property
    def is_last(self) -> Bools:
        return np.roll(self.is_first, -1)

    @cached_property
    def gap(self) -> Ints:
        """The days to the next visit. It means nothing at a person's last."""
        return np.diff(self.day, append=self.day[-1:])

    def of(self, rows: Bools) -> "Visits":
        """The visits of some of the lifetimes' rows."""
        people = np.ones(len(self.start), bool) if self.counted is None else self.counted.copy()
        people[people] = rows
        kept = people[self.person]
        return Visits(self.day[kept], self.is_first[kept], self.as_of)

    def until_silent(self, days: int) -> Silences:
        """People leave on their first active day that so many days without activity follow."""
        lapses = np.flatnonzero(self.is_last | (self.gap > days))
        lapses = lapses[np.append(True, self.is_last[lapses[:-1]])]
        cutoff, end = self.as_of - days, self.day[lapses]
        judged, left = self.start <= cutoff, end <= cutoff
        duration = (np.minimum(end, cutoff) - self.start).astype(float)
        rows = Rows(duration[judged], left[judged], None, None)
        return Silences(judged, rows, int((left & ~self.is_last[lapses]).sum()))

    def until_return(self) -> Rows:
        """The days to each person's second active day, or else to the as-of date."""
        returned = ~self.is_last[self.is_first]
        duration = np.where(returned, self.gap[self.is_first], self.as_of - self.start)
        return Rows(duration.astype(float), returned, None, None)

    def share_active(self, unit: str) -> pd.DataFrame:
        """For each period since the start: who has been through all of it, and who was active.

        Period 0 begins with a person's own first day.
        """
        person, period, finished = self._active_periods(unit)
        periods = min(int(finished.max()), MOST_PERIODS)
        people = np.cumsum(np.bincount(finished)[::-1])[::-1][1 : periods + 1]
        active = np.bincount(period[period < finished[person]], minlength=periods)[:periods]
        return pd.DataFrame(
            {
                "period": np.arange(periods),
                "people": people,
                "active": active,
                "share": active / people,
            }
        )

    def triangle(self, unit: str, cohorts: CalendarPeriod, periods: int) -> Triangle:
        """The share of each cohort active in each period that all of it has been through."""
        person, period, finished = self._active_periods(unit)
        edges = period_edges(int(self.start.min()), int(self.start.max()), cohorts)
        cohort, rows = period_of(self.start, edges), len(edges) - 1
        reached = np.full(rows, periods)
        np.minimum.at(reached, cohort, finished)
        periods = max(int(reached[cohort].max()), 1)
        slot = (cohort[person] * periods + period)[period < periods]
        active = np.bincount(slot, minlength=rows * periods).reshape(rows, periods)
        sizes, times = np.bincount(cohort).astype(float), np.arange(periods, dtype=float)
        used = sizes > 0
        shares = np.where(
            times < reached[used, None].clip(1), active[used] / sizes[used, None], np.nan
        )
        names = [period_label(day, cohorts) for day in edges[:-1][used]]
        return Triangle(names, sizes[used], times, shares, sizes[used])

    def _active_periods(self, unit: str) -> tuple[Ints, Ints, Ints]:
        """Each pair of person and period once, and how many periods each person has finished."""
        start = self.start[self.person]
        period = whole_periods(start, self.day - start, unit)
        is_new = self.is_first | (period != np.roll(period, 1))
        finished = whole_periods(self.start, self.as_of + 1 - self.start, unit)
        return self.person[is_new], period[is_new], finished


def whole_periods(start: Ints, days: Ints, unit: str) -> Ints:
    if unit in MONTHS_IN:
        return months_after(start, days.astype(np.int64)).astype(np.int64) // MONTHS_IN[unit]
    return (days // DAYS_IN[unit]).astype(np.int64)
