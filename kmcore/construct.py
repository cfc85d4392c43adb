"""Counts from plain Python values, checked once so that later stages can trust them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kmcore.arrays import Bools, Floats, Ints, Times
from kmcore.checks import LARGEST_NUMBER as LARGEST_NUMBER
from kmcore.checks import (
    as_amounts,
    as_durations,
    as_events,
    as_floats,
    refuse,
    require_length,
    shown,
)
from kmcore.counting import count_rows, count_whole_times_by_code, place_amounts, rows_by_code
from kmcore.counts import TIE_TOLERANCE, Counts
from kmcore.errors import DataError
from kmcore.immutable import Immutable
from kmcore.labels import MISSING, natural_key


@dataclass(frozen=True, eq=False)
class Rows(Immutable):
    """Valid rows, ready to be counted."""

    duration: Times
    event: Bools
    entry: Floats | None
    count: Floats | None
    weight: Floats | None = None

    def take(self, rows: Ints) -> "Rows":
        return Rows(
            self.duration[rows],
            self.event[rows],
            None if self.entry is None else self.entry[rows],
            None if self.count is None else self.count[rows],
            None if self.weight is None else self.weight[rows],
        )

    def counts(self) -> Counts:
        columns = (self.duration, self.event, self.entry, self.count)
        counts = count_rows(*columns)
        if self.weight is None:
            return counts
        return replace(counts, amounts=place_amounts(counts.time, *columns, self.weight))

    def counts_by_code(self, codes: Ints, kinds: int) -> dict[int, Counts]:
        """Counts for each code that has someone in it. Rows with a negative code are left out."""
        is_plain = kinds > 1 and self.entry is None and self.count is None and self.weight is None
        if is_plain and (
            found := count_whole_times_by_code(self.duration, self.event, codes, kinds)
        ):
            return found
        all_together = kinds == 1 and not codes.any()
        parts = [self] if all_together else map(self.take, rows_by_code(codes, kinds))
        return {code: part.counts() for code, part in enumerate(parts) if part.has_anyone}

    @property
    def has_anyone(self) -> bool:
        return len(self.duration) > 0 and (self.count is None or bool(self.count.any()))


def from_durations(
    duration: ArrayLike,
    event: ArrayLike,
    entry: ArrayLike | None = None,
    count: ArrayLike | None = None,
    weight: ArrayLike | None = None,
) -> Counts:
    """Count people by how long each was followed, and whether they left then.

    Parameters
    ----------
    duration
        How long each person was followed, 0 or more.
    event
        True or 1 if the person left then, and false or 0 if they were still there (censored).
    entry
        The time after which each person was first seen. By default, everyone is seen from 0.
    count
        How many people each row stands for. By default, one.
    weight
        Each person's amount, such as their monthly fee. The curve is then the share of the amount.
        Numbers at risk, tests and fits stay on people.

    Returns
    -------
    The counts at each distinct time.

    Examples
    --------
    >>> counts = from_durations([3, 5, 5, 8], [1, 1, 0, 0])
    >>> counts.time.tolist(), counts.at_risk.tolist(), counts.events.tolist()
    ([3.0, 5.0, 8.0], [4.0, 3.0, 1.0], [1.0, 1.0, 0.0])
    """
    return checked_rows(duration, event, entry, count, weight).counts()


def by_group(
    group: ArrayLike,
    duration: ArrayLike,
    event: ArrayLike,
    entry: ArrayLike | None = None,
    count: ArrayLike | None = None,
    weight: ArrayLike | None = None,
) -> dict[Any, Counts]:
    """Count the people of each group apart.

    Parameters
    ----------
    group
        Each row's label. Rows without one form the group "(missing)".
    duration
        How long each person was followed, 0 or more.
    event
        True or 1 if the person left then, and false or 0 if they were still there (censored).
    entry
        The time after which each person was first seen. By default, everyone is seen from 0.
    count
        How many people each row stands for. By default, one.
    weight
        Each person's amount, such as their monthly fee. The curve is then the share of the amount.
        Numbers at risk, tests and fits stay on people.

    Returns
    -------
    Each label's counts, in natural order (2 before 10).

    Examples
    --------
    >>> groups = by_group(["plus", "basic", "plus"], [3, 5, 8], [1, 1, 0])
    >>> {label: counts.people for label, counts in groups.items()}
    {'basic': 1.0, 'plus': 2.0}
    """
    rows = checked_rows(duration, event, entry, count, weight)
    try:
        codes, distinct = pd.Series(group, copy=False).factorize()
    except (TypeError, ValueError):
        raise DataError("group must be one flat list of labels, one for each row.") from None
    require_length("group", len(codes), len(rows.duration))
    labels = distinct.tolist()
    if codes.min() < 0:
        labels += [] if MISSING in labels else [MISSING]
        codes = np.where(codes < 0, labels.index(MISSING), codes)
    counts = rows.counts_by_code(codes, len(labels))
    return {
        labels[code]: counts[code] for code in sorted(counts, key=lambda c: natural_key(labels[c]))
    }


def from_cohorts(cohorts: Iterable[ArrayLike]) -> Counts:
    """Pool the cohorts of a retention table.

    Parameters
    ----------
    cohorts
        For each cohort, how many were still there at period 0, 1, 2, ... A list may end in None or
        NaN for the periods that its cohort has not reached.

    Returns
    -------
    The counts of all cohorts together, in whole periods.

    Examples
    --------
    >>> counts = from_cohorts([[1000, 900, 800], [500, 400]])
    >>> counts.at_risk.tolist(), counts.events.tolist()
    ([1500.0, 900.0], [200.0, 100.0])
    """
    if isinstance(cohorts, pd.DataFrame):
        cohorts = cohorts.to_numpy()
    if not isinstance(cohorts, Iterable):
        raise DataError("Give a list of cohorts, like [[1000, 900, 800], [500, 400]].")
    checked = [_checked_cohort(number, row) for number, row in enumerate(cohorts, 1)]
    table = np.full((len(checked), max(map(len, checked), default=0)), np.nan)
    for cells, cohort in zip(table, checked, strict=True):
        cells[: len(cohort)] = cohort
    rows, _ = cohort_rows(table)
    if not rows.has_anyone:
        raise DataError("The cohorts are empty. Give at least one with people at period 0.")
    return replace(rows.counts(), whole_periods=True)


def cohort_rows(still_there: Floats) -> tuple[Rows, Ints]:
    """A valid table (a cohort a row, NaN once not reached) as rows, and each one's cohort."""
    lost = still_there[:, :-1] - still_there[:, 1:]
    event_cohort, period_before = np.nonzero(lost > 0)
    reached = ~np.isnan(still_there)
    is_newest = reached & ~np.pad(reached[:, 1:], ((0, 0), (0, 1)))[:, : reached.shape[1]]
    censored_cohort, newest = np.nonzero(is_newest & (still_there > 0))
    rows = Rows(
        np.concatenate([period_before + 1, newest]).astype(float),
        np.repeat([True, False], [len(period_before), len(newest)]),
        None,
        np.concatenate([lost[event_cohort, period_before], still_there[censored_cohort, newest]]),
    )
    return rows, np.concatenate([event_cohort, censored_cohort])


def enters_too_late(entry: Floats, duration: Times) -> Bools:
    """Rows that were never at risk. Entry 0 means seen from the start, so 0, 0 is fine."""
    return (entry > 0) & (entry >= duration * (1 - TIE_TOLERANCE))


def checked_rows(
    duration: ArrayLike,
    event: ArrayLike,
    entry: ArrayLike | None,
    count: ArrayLike | None,
    weight: ArrayLike | None = None,
) -> Rows:
    durations = as_durations(duration)
    rows = Rows(
        durations,
        as_events(event),
        None if entry is None else as_amounts("entry", entry),
        None if count is None else as_amounts("count", count),
        None if weight is None else as_amounts("weight", weight),
    )
    for name, values in vars(rows).items():
        if values is not None:
            require_length(name, len(values), len(durations))
    if (entries := rows.entry) is not None:
        refuse(
            enters_too_late(entries, durations),
            lambda row: (
                f"Row {row + 1} enters at {entries[row]:g}, which is not before its end at "
                f"{durations[row]:g}. Correct it or leave it out."
            ),
        )
    if (counts := rows.count) is not None:
        refuse(
            counts != np.floor(counts),
            lambda row: f"count in row {row + 1} is {counts[row]:g}. Give whole numbers of people.",
        )
    if not rows.has_anyone:
        raise DataError("There is nobody to count. Give at least one person.")
    return rows


def _checked_cohort(number: int, row: ArrayLike) -> Floats:
    cells = as_floats(f"Cohort {number}", row)
    cells = cells[: np.flatnonzero(~np.isnan(cells)).max(initial=-1) + 1]
    refuse(
        ~((cells >= 0) & (cells <= LARGEST_NUMBER) & (cells == np.floor(cells))),
        lambda period: (
            f"Cohort {number} has {shown(cells[period])} at period {period}. "
            "Give the whole number of people still there."
        ),
    )
    refuse(
        np.diff(cells) > 0,
        lambda period: (
            f"Cohort {number} rises from {cells[period]:g} to {cells[period + 1]:g} at "
            f"period {period + 1}. Count those who have not left yet, which can only fall."
        ),
    )
    return cells
