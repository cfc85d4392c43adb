"""Is churn getting worse? Each cohort against the earlier ones, over the time that it has had."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from kmcore.arrays import Bools, Floats, Ints
from kmcore.cohorts.calendar import Calendar
from kmcore.cohorts.changes import (
    LEAST_VARIANCE,
    Change,
    change_at,
    latest_change,
    splits,
    ups_and_downs,
)
from kmcore.cohorts.excess import excess, expected_leavers, the_rest, unusual_rows
from kmcore.cohorts.exposure import Exposure, side_by_side
from kmcore.cohorts.periods import period_edges, period_label, period_of
from kmcore.counts import Counts, sum_by
from kmcore.estimate import Estimate
from kmcore.immutable import Immutable

MOST_COHORTS = 120
"""Earlier starters are taken together as the first cohort."""
FEWEST_FOR_ODD_ONES = 8
# The chances of a false alarm, which with the calendar's come to about one in twenty.
_SELDOM, _RARELY = 0.015, 0.002
_CLEAR_LEAD = 4
"""In chi-square, by which one explanation must beat another."""


@dataclass(frozen=True, eq=False)
class Trend(Immutable):
    cohorts: list[str]
    people: Floats
    exposure: Exposure
    """By cohort, without the incidents."""
    odd_cohorts: Bools
    """Those that stand out from earlier and later ones alike."""
    newest: Change | None
    """How the newest cohorts differ, if that is beyond chance."""
    cause: Literal["cohorts", "calendar", "either"] = "cohorts"
    """Whether a change goes with when people started, or came to everyone at once."""
    for_everyone: Change | None = None
    """A lasting change, among `periods`."""
    periods: tuple[str, ...] = ()
    incidents: dict[str, float] = field(default_factory=dict)
    """Periods that were unusual for earlier and later starters alike, with their extra leavers."""
    first_days: Ints | None = None
    """Of each cohort, where there are dates."""

    @property
    def change(self) -> Change | None:
        """The one of `newest` and `for_everyone` that explains more."""
        return self.for_everyone if self.cause == "calendar" else self.newest

    def split_at(self, first: int) -> Change:
        """The cohorts from this one on, against all the earlier ones."""
        return change_at(splits(self.exposure), first - 1, 0)

    def to_frame(self, level: float = 0.95) -> pd.DataFrame:
        """Each cohort's leavers, those expected at earlier cohorts' rates, and the rates' ratio."""
        earlier = Exposure(*(np.cumsum(table, axis=0) - table for table in self.exposure))
        found, expected = excess(self.exposure, earlier), expected_leavers(self.exposure, earlier)
        is_known = (found.variance >= LEAST_VARIANCE) & np.isfinite(found.ratio)
        ratios = [
            change_at(found, row, 0).estimate(level) if is_known[row] else Estimate(math.nan)
            for row in range(len(self.cohorts))
        ]
        frame = pd.DataFrame(ratios, columns=["ratio", "ratio_lower", "ratio_upper"])
        counts = {
            "cohort": self.cohorts,
            "people": self.people,
            "left": self.exposure.left.sum(axis=1),
            "expected": np.where(found.variance > 0, expected, np.nan),
        }
        return pd.concat([pd.DataFrame(counts), frame], axis=1)


def trend_of_counts(names: Sequence[str], cohorts: Sequence[Counts]) -> Trend:
    """From cohorts in order of their start, without dates."""
    times = np.unique(np.concatenate([counts.time[counts.events > 0] for counts in cohorts]))
    # Many distinct times are taken in runs, with the people at risk averaged over each.
    stride = 1 + len(times) // 1000
    grid, run = times[stride // 2 :: stride], times[::stride]
    at_risk = np.array([counts.at_risk_at(grid) for counts in cohorts])
    left = np.zeros_like(at_risk)
    for row, counts in zip(left, cohorts, strict=True):
        steps = counts.events > 0
        place = np.searchsorted(run, counts.time[steps], side="right") - 1
        row[:] = sum_by(place.clip(max=len(grid) - 1), counts.events[steps], len(grid))
    exposure = Exposure(np.maximum(at_risk, left), left)
    people = np.array([counts.people for counts in cohorts])
    return Trend(list(names), people, exposure, *_cohort_effects(exposure))


def trend_of_calendar(calendar: Calendar) -> Trend:
    """With dates, what struck everyone at one time is told from what came with new cohorts."""
    stays, tenures, days = calendar.stays, calendar.tenures, calendar.judged_edges
    names, edges = _cohorts(calendar)
    cohort = period_of(stays.start, edges).clip(0)
    periods = np.array([period_label(day, calendar.period) for day in days[:-1]])
    slot = cohort * len(periods) + period_of(stays.end, days).clip(0)
    shocks = sum_by(slot, stays.count * stays.left, len(names) * len(periods))
    shocks = shocks.reshape(len(names), -1) * math.sqrt(
        ups_and_downs(calendar.exposure.rows(~calendar.unusual).where_any_left())
    )
    exposure = tenures.by_cohort(stays, edges, (days[0], stays.as_of))
    odd, newest = _cohort_effects(exposure, shocks)
    incidents = calendar.unusual
    if incidents.any() and (newest or odd.any()):
        # Bad cohorts make their first periods look bad, but not when compared among themselves.
        suspects = odd | (np.arange(len(odd)) >= (newest.first if newest else len(odd)))
        theirs = tenures.by_period(stays.take(suspects[cohort]), days)
        apart = side_by_side([theirs, calendar.exposure.less(theirs)])
        incidents = incidents & calendar.unusual_in(apart)
    if incidents.any():
        runs = np.flatnonzero(np.diff(incidents, prepend=False, append=False)).reshape(-1, 2)
        for first, after in days[runs]:
            exposure = exposure.less(tenures.by_cohort(stays, edges, (first, after - 1)))
        odd, newest = _cohort_effects(exposure, shocks * ~incidents)
    by_period = (
        tenures.by_period(stays.take(~odd[cohort]), days) if odd.any() else calendar.exposure
    )
    for_everyone = latest_change(by_period.rows(~incidents).where_any_left(), _RARELY)
    extra = excess(calendar.exposure, the_rest(calendar.exposure, ~incidents)).extra
    return Trend(
        names,
        sum_by(cohort, stays.count, len(names)),
        exposure,
        odd,
        newest,
        _cause(newest, for_everyone),
        for_everyone,
        tuple(periods[~incidents].tolist()),
        dict(zip(periods[incidents].tolist(), extra[incidents].tolist(), strict=True)),
        edges[:-1],
    )


def _cohorts(calendar: Calendar) -> tuple[list[str], Ints]:
    """The periods in which someone started: their names, and edges that cover them."""
    start = calendar.stays.start
    edges = period_edges(int(start.min()), int(start.max()), calendar.period)
    firsts = edges[np.flatnonzero(np.bincount(period_of(start, edges)))]
    names = [period_label(day, calendar.period) for day in firsts[-MOST_COHORTS:]]
    if len(firsts) > MOST_COHORTS:
        names[0] += " or earlier"
    return names, np.append(firsts[-MOST_COHORTS:], edges[-1])


def _cause(
    newest: Change | None, for_everyone: Change | None
) -> Literal["cohorts", "calendar", "either"]:
    if for_everyone is None or (newest and newest.z * for_everyone.z < 0):
        return "cohorts"
    if newest is None:
        return "calendar"
    lead = newest.z**2 - for_everyone.z**2
    return "cohorts" if lead > _CLEAR_LEAD else "calendar" if lead < -_CLEAR_LEAD else "either"


def _cohort_effects(
    exposure: Exposure, shocks: Floats | None = None
) -> tuple[Bools, Change | None]:
    exposure = exposure.where_any_left()
    odd = np.zeros(len(exposure.left), bool)
    if len(odd) >= FEWEST_FOR_ODD_ONES:
        odd = unusual_rows(exposure, ~odd, _RARELY)
        # Those that are followed by few ordinary ones may be the start of a lasting change.
        odd &= np.cumsum(~odd[::-1])[::-1] >= 3
    ordinary = Exposure(*(table * ~odd[:, None] for table in exposure))
    return odd, latest_change(ordinary, _SELDOM, None if shocks is None else shocks * ~odd[:, None])
