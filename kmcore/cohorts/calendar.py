"""What happened when: who joined and left in each calendar period, and which were unusual."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from propcache.api import cached_property

from kmcore.arrays import Bools, Floats, Ints
from kmcore.checks import as_amounts, as_days, refuse
from kmcore.cohorts.excess import excess, expected_leavers, the_rest, unusual_rows
from kmcore.cohorts.exposure import Exposure, Tenures
from kmcore.cohorts.periods import period_edges, period_label, period_of
from kmcore.cohorts.stays import Stays
from kmcore.counts import sum_by
from kmcore.errors import DataError
from kmcore.grouping import CalendarPeriod
from kmcore.units import DAYS_IN

MOST_JUDGED = 260
"""Only the latest periods get expected leavers."""
LONGEST_SPAN = 150 * 366
_FALSE_ALARMS = 0.025


class Calendar:
    """Some people's stays, cut into calendar periods."""

    def __init__(self, stays: Stays, period: CalendarPeriod) -> None:
        if stays.as_of - stays.start.min() > LONGEST_SPAN:
            raise DataError("The dates span over 150 years. Correct the earliest, or the latest.")
        self.stays, self.period = stays.merged(), period
        self.edges = period_edges(int(stays.seen_from.min()), stays.as_of, period)
        self.tenures = Tenures(self.stays)
        # An export may list people from long before it recorded any leaving.
        first_leaver = self.stays.end.min(where=self.stays.left, initial=stays.as_of)
        first = int(np.searchsorted(self.edges, first_leaver, side="right")) - 1
        self.first_judged = max(first, len(self.edges) - 1 - MOST_JUDGED)
        self.judged_edges = self.edges[self.first_judged :]

    @cached_property
    def exposure(self) -> Exposure:
        """Of the judged periods."""
        return self.tenures.by_period(self.stays, self.judged_edges)

    @cached_property
    def unusual(self) -> Bools:
        """Of the judged periods."""
        return self.unusual_in(self.exposure)

    @cached_property
    def can_judge(self) -> bool:
        """Whether enough periods share tenures. They do not if everyone started on one day."""
        exposure = self.exposure.where_any_left()
        found = excess(exposure, the_rest(exposure, np.ones(len(exposure.left), bool)))
        return bool((found.variance >= 1).sum() >= 3)

    def unusual_in(self, exposure: Exposure) -> Bools:
        judged = np.ones(len(exposure.left), bool)
        # Few leavers in an unfinished period may only mean that they are not recorded yet.
        if self.stays.as_of < self.edges[-1] - 1:
            judged[-1] = excess(exposure, the_rest(exposure, judged)).extra[-1] > 0
        return unusual_rows(exposure, judged, _FALSE_ALARMS)

    def to_frame(self, weighted: Stays | None = None) -> pd.DataFrame:
        """The table of `by_calendar`: of people, or of the same stays weighted by amounts."""
        stays = weighted.merged() if weighted else self.stays
        exposure = self.tenures.by_period(stays, self.judged_edges) if weighted else self.exposure
        expected = expected_leavers(exposure, the_rest(exposure, ~self.unusual))
        frame = self._movements(stays)
        frame["expected"] = np.append(np.full(self.first_judged, np.nan), expected)
        if self.first_judged and not frame["left"].iloc[: self.first_judged].any():
            frame["expected"] = frame["expected"].fillna(0)
        frame["unusual"] = np.append(np.zeros(self.first_judged, bool), self.unusual)
        if not weighted:
            heads = frame.columns.intersection(_HEAD_COUNTS)
            frame[heads] = frame[heads].round().astype(np.int64)
        return frame

    def _movements(self, stays: Stays) -> pd.DataFrame:
        edges, periods = self.edges, len(self.edges) - 1
        first, last = period_of(stays.seen_from, edges), period_of(stays.end, edges)
        is_new = stays.start >= edges[first]

        def total(period: Ints, who: Bools) -> Floats:
            return sum_by(period, stays.count * who, periods)

        joined, found = total(first, is_new), total(first, ~is_new)
        left, unseen = total(last, stays.left), total(last, ~stays.left & (stays.end < stays.as_of))
        closing = np.cumsum(joined + found - left - unseen).round(6) + 0.0
        opening = np.append(0, closing[:-1]) + found
        from_opening = total(last, stays.left & ~(is_new & (first == last)))
        rate = np.divide(from_opening, opening, np.full(periods, np.nan), where=opening > 0)
        unfinished = edges[1:] - 1 > stays.as_of
        unfinished[0] |= found[0] > 0 and stays.seen_from.min() > edges[0] + 1
        yearly = 1 - (1 - rate.clip(0, 1)) ** (DAYS_IN["year"] / DAYS_IN[self.period])
        columns = {
            "period": [period_label(day, self.period) for day in edges[:-1]],
            "opening": opening,
            "joined": joined,
            "left": left,
            **({"last_seen": unseen} if unseen.any() else {}),
            "closing": closing,
            "left_from_opening": from_opening,
            "churn_rate": rate,
            "annual_rate": np.where(unfinished, np.nan, yearly),
            "unfinished": unfinished,
        }
        return pd.DataFrame(columns)


_HEAD_COUNTS = ["opening", "joined", "left", "last_seen", "closing", "left_from_opening"]


def by_calendar(
    start: ArrayLike,
    end: ArrayLike,
    as_of: object,
    period: CalendarPeriod = "month",
    weight: ArrayLike | None = None,
) -> pd.DataFrame:
    """Count who joined and who left in each calendar period, and find the unusual periods.

    Parameters
    ----------
    start
        Each person's first day: dates, or texts like "2024-06-30".
    end
        The day on which each left. Whoever has none, or one after `as_of`, is still active.
    as_of
        The last day that the data covers. Whoever starts after it has not joined yet.
    period
        "week", which starts on a Monday, "month", "quarter" or "year".
    weight
        Each person's amount, to add up in place of people. `unusual` stays on people.

    Returns
    -------
    A new frame with a row for each period. `opening` started before its first day and had not
    ended before it, and `closing` is opening + `joined` - `left`. `churn_rate` is
    `left_from_opening` over opening, and `annual_rate` compounds it over a year. `expected` is
    what the period's mix of tenures would lose at the other periods' rates. `unusual` marks
    periods too far from that for chance, and `unfinished` one that runs past `as_of`.

    Examples
    --------
    >>> start = ["2024-01-10", "2024-01-20", "2024-02-05"]
    >>> table = by_calendar(start, ["2024-02-10", None, "2024-02-20"], "2024-02-29")
    >>> table[["period", "opening", "joined", "left", "closing", "churn_rate"]]
        period  opening  joined  left  closing  churn_rate
    0  2024-01        0       2     0        2         NaN
    1  2024-02        2       1     2        1         0.5
    """
    starts, ends, (until,) = as_days("start", start), as_days("end", end), as_days("as_of", [as_of])
    weights = None if weight is None else as_amounts("weight", weight)
    for name, values in (("end", ends), ("weight", weights)):
        if values is not None and len(values) != len(starts):
            raise DataError(f"{name} has {len(values)} values but start has {len(starts)}.")
    if np.isnat(until):
        raise DataError("as_of is missing. Give the last day that the data covers.")
    refuse(np.isnat(starts), _in_row("has no start"))
    refuse(ends < starts, _in_row("ends before it starts"))
    if not (joined := starts <= until).any():
        raise DataError(f"Nobody had started by {until}. Give a later as_of.")
    left = ends <= until
    first, last = starts.astype(np.int64), np.where(left, ends, until).astype(np.int64)
    stays = Stays(first, first, last, left, np.ones(len(first)), int(until.astype(np.int64)))
    weighted = None if weights is None else stays.weighted(weights).take(joined)
    return Calendar(stays.take(joined), period).to_frame(weighted)


def _in_row(fault: str) -> Callable[[int], str]:
    return lambda row: f"Row {row + 1} {fault}. Correct it or leave it out."
