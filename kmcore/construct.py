"""Counts from plain Python values, checked once so that later stages can trust them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kmcore.arrays import Bools, Floats, Ints, Times
from kmcore.counts import TIE_TOLERANCE, Counts, count_rows, rows_by_code
from kmcore.errors import DataError
from kmcore.labels import MISSING, natural_key

LARGEST_NUMBER = 1e15
"""No time or count is larger. Beyond it floats stop counting one by one."""


@dataclass(frozen=True, eq=False)
class Rows:
    """Valid rows, ready to be counted."""

    duration: Times
    event: Bools
    entry: Floats | None
    count: Floats | None

    def take(self, rows: Ints) -> "Rows":
        return Rows(
            self.duration[rows],
            self.event[rows],
            None if self.entry is None else self.entry[rows],
            None if self.count is None else self.count[rows],
        )

    def counts(self) -> Counts:
        return count_rows(self.duration, self.event, self.entry, self.count)

    def counts_by_code(self, codes: Ints, kinds: int) -> dict[int, Counts]:
        """Counts for each code that has someone in it. Rows with a negative code are left out."""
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
) -> Counts:
    """Count people by how long each was followed, and whether they left (true or 1) then."""
    return _checked_rows(duration, event, entry, count).counts()


def by_group(
    group: ArrayLike,
    duration: ArrayLike,
    event: ArrayLike,
    entry: ArrayLike | None = None,
    count: ArrayLike | None = None,
) -> dict[Any, Counts]:
    """Counts for each label in `group`, in natural order. Missing labels form a group too."""
    rows = _checked_rows(duration, event, entry, count)
    try:
        codes, distinct = pd.Series(group, copy=False).factorize()
    except (TypeError, ValueError):
        raise DataError("group must be one flat list of labels, one for each row.") from None
    _require_length("group", len(codes), len(rows.duration))
    labels = distinct.tolist()
    if codes.min() < 0:
        labels += [] if MISSING in labels else [MISSING]
        codes = np.where(codes < 0, labels.index(MISSING), codes)
    counts = rows.counts_by_code(codes, len(labels))
    return {
        labels[code]: counts[code] for code in sorted(counts, key=lambda c: natural_key(labels[c]))
    }


def from_cohorts(cohorts: Iterable[ArrayLike]) -> Counts:
    """Pool cohorts, each a list of how many were still there at period 0, 1, 2, ...

    A list may end in None or NaN for the periods that its cohort has not reached.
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
    leaver_cohort, period_before = np.nonzero(lost > 0)
    reached = ~np.isnan(still_there)
    is_newest = reached & ~np.pad(reached[:, 1:], ((0, 0), (0, 1)))[:, : reached.shape[1]]
    stayer_cohort, newest = np.nonzero(is_newest & (still_there > 0))
    rows = Rows(
        np.concatenate([period_before + 1, newest]).astype(float),
        np.repeat([True, False], [len(period_before), len(newest)]),
        None,
        np.concatenate([lost[leaver_cohort, period_before], still_there[stayer_cohort, newest]]),
    )
    return rows, np.concatenate([leaver_cohort, stayer_cohort])


def enters_too_late(entry: Floats, duration: Times) -> Bools:
    """Rows that were never at risk. Entry 0 means seen from the start, so 0, 0 is fine."""
    return (entry > 0) & (entry >= duration * (1 - TIE_TOLERANCE))


def _checked_rows(
    duration: ArrayLike, event: ArrayLike, entry: ArrayLike | None, count: ArrayLike | None
) -> Rows:
    durations = _durations(duration)
    rows = Rows(
        durations,
        _events(event),
        None if entry is None else _amounts("entry", entry),
        None if count is None else _amounts("count", count),
    )
    for name, values in vars(rows).items():
        if values is not None:
            _require_length(name, len(values), len(durations))
    if (entries := rows.entry) is not None:
        _refuse(
            enters_too_late(entries, durations),
            lambda row: (
                f"Row {row + 1} enters at {entries[row]:g}, which is not before its end at "
                f"{durations[row]:g}. Correct it or leave it out."
            ),
        )
    if (counts := rows.count) is not None:
        _refuse(
            counts != np.floor(counts),
            lambda row: f"count in row {row + 1} is {counts[row]:g}. Give whole numbers of people.",
        )
    if not rows.has_anyone:
        raise DataError("There is nobody to count. Give at least one person.")
    return rows


def _checked_cohort(number: int, row: ArrayLike) -> Floats:
    cells = _floats(f"Cohort {number}", row)
    cells = cells[: np.flatnonzero(~np.isnan(cells)).max(initial=-1) + 1]
    _refuse(
        ~((cells >= 0) & (cells <= LARGEST_NUMBER) & (cells == np.floor(cells))),
        lambda period: (
            f"Cohort {number} has {_shown(cells[period])} at period {period}. "
            "Give the whole number of people still there."
        ),
    )
    _refuse(
        np.diff(cells) > 0,
        lambda period: (
            f"Cohort {number} rises from {cells[period]:g} to {cells[period + 1]:g} at "
            f"period {period + 1}. Count those who have not left yet, which can only fall."
        ),
    )
    return cells


def _events(event: ArrayLike) -> Bools:
    codes = _flat("event", event)
    if codes.dtype == bool:
        return codes
    if codes.dtype == np.int64 and _largest_bits(codes) <= 1:
        return codes.astype(bool)
    remedy = "Use 1 or true for left, and 0 or false for still there."
    if codes.dtype.kind not in "iuf":
        codes = _floats("event", codes, remedy)
    left: Bools = codes == 1
    _refuse(codes != left, lambda row: f"event in row {row + 1} is {_shown(codes[row])}. {remedy}")
    return left


def _durations(duration: ArrayLike) -> Times:
    """Valid integers stay as they are, since they are counted and need not become floats."""
    times = _flat("duration", duration)
    if times.dtype == np.int64 and _largest_bits(times) <= LARGEST_NUMBER:
        return times
    return _amounts("duration", times)


def _largest_bits(values: np.ndarray[Any, Any]) -> int:
    """One pass checks both ends of a range: read as unsigned, what is negative or NaN is huge."""
    return int(values.view(np.uint64).max(initial=0))


def _amounts(name: str, values: ArrayLike) -> Floats:
    amounts = _floats(name, values)
    if _largest_bits(amounts) > _largest_bits(np.array([LARGEST_NUMBER])):
        _refuse(
            ~((amounts >= 0) & (amounts <= LARGEST_NUMBER)),
            lambda row: (
                f"{name} in row {row + 1} is {_shown(amounts[row])}. "
                f"Give a number from 0 to {LARGEST_NUMBER:g}, or leave the row out."
            ),
        )
    return amounts


def _floats(name: str, values: ArrayLike, remedy: str = "Give plain numbers.") -> Floats:
    array = _flat(name, values)
    if array.dtype.kind in "biuf":
        return array.astype(float, copy=False)
    if array.dtype.kind not in "OUS":
        raise DataError(f"{name} holds values of type {array.dtype}. {remedy}")
    cells = pd.Series(array, dtype=object)
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
    _refuse(
        np.isnan(numbers) & cells.notna().to_numpy(),
        lambda row: f"{name} has '{array[row]}' in place {row + 1}. {remedy}",
    )
    return numbers


def _flat(name: str, values: ArrayLike) -> np.ndarray[Any, Any]:
    problem = DataError(f"{name} must be one flat list of values.")
    try:
        array = np.asarray(values)
    except ValueError:
        raise problem from None
    if array.ndim != 1:
        raise problem
    return array


def _require_length(name: str, length: int, rows: int) -> None:
    if length != rows:
        raise DataError(f"{name} has {length} values but duration has {rows}. Give one a row.")


def _refuse(bad: Bools, message: Callable[[int], str]) -> None:
    if bad.any():
        others = int(bad.sum()) - 1
        raise DataError(
            message(int(bad.argmax())) + (f" ({others:,} more like it.)" * (others > 0))
        )


def _shown(number: float) -> str:
    return "missing" if np.isnan(number) else f"{number:g}"
