"""Lifetimes: what every input shape becomes. Filters and grouping work on this."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from kmcore.arrays import Bools, Dates, Floats, Ints, Times
from kmcore.construct import Rows
from kmcore.counts import Counts
from kmcore.errors import DataError
from kmcore.immutable import Immutable
from kmcore.units import DAYS_IN, MONTHS_IN, months_after

if TYPE_CHECKING:
    from kmcore.cohorts.activity import Visits
    from kmcore.cohorts.revenue import Ledger


@dataclass(frozen=True, eq=False)
class Column(Immutable):
    """A column of the file, encoded: row i holds `labels[codes[i]]`."""

    codes: Ints
    labels: pa.Array
    """Distinct texts. The empty text is a missing value."""
    numbers: Floats | None = None
    """For a column of numbers, each label's value, NaN if it has none."""
    dates: Dates | None = None
    """For a column of dates, each label's day, NaT if it has none."""
    ordered: bool = False
    """The labels stand in an order that means something, such as cohorts from old to new."""


@dataclass(frozen=True, eq=False)
class LogRows(Immutable):
    """Every row of an activity log, of which the lifetimes have only each person's first."""

    columns: Mapping[str, Column]
    kept: Bools
    person: Ints
    """Each row's place among the visitors."""
    day: Ints


@dataclass(frozen=True, eq=False)
class Lifetimes(Immutable):
    rows: Rows
    columns: Mapping[str, Column] = field(default_factory=dict)
    """What people can be filtered and grouped by. A reader may encode each on first use."""
    cohort_column: str | None = None
    """The column that says when people started: a start date, or a cohort table's labels."""
    outcome_columns: tuple[str, ...] = ()
    """The columns that the rows were made from, such as the duration, the event or the end."""
    id_column: str | None = None
    status_column: str | None = None
    """The column that says whether each row left, where one does."""
    suggested_group: str | None = None
    unit: str | None = None
    """What one unit of time is, in the singular, where the file tells."""
    started: Ints | None = None
    """Where times run between dates, each row's first day, in days since 1970."""
    as_of: int | None = None
    """The last day that the data covers, where it has dates."""
    whole_periods: bool = False
    sizes_known: bool = True
    upper_bound: bool = False
    periods: tuple[float, ...] = ()
    period_length: float = 1.0
    visits: "Visits | None" = None
    """For a log, every day on which each person was active."""
    log: LogRows | None = None
    ledger: "Ledger | None" = None
    """Where the file has one, the amount of each person in each period."""
    ends_in_return: bool = False
    """The event is coming back a second time, so that it is good news."""

    def __len__(self) -> int:
        return len(self.rows.duration)

    @property
    def from_dates(self) -> bool:
        return self.started is not None

    def weighted(self, weight: Floats) -> "Lifetimes":
        """The same people with an amount each, so that their curves are shares of it."""
        return replace(self, rows=replace(self.rows, weight=weight))

    def in_unit(self, unit: str) -> "Lifetimes":
        """The same people, with their times in another unit.

        Parameters
        ----------
        unit
            "hour", "day", "week", "month", "quarter" or "year". Days between dates become calendar
            months; other times are converted by the units' average lengths, and whole periods
            stay whole periods.

        Returns
        -------
        New lifetimes. It is a `DataError` if the present unit is not one of those.

        Examples
        --------
        >>> from kmcore.inputs import load_table, read
        >>> text = b"start,end\\n2024-01-31,2024-02-29\\n2024-02-29,\\n"
        >>> read(load_table(text, "a.csv")).lifetimes.in_unit("month").rows.duration.tolist()
        [1.0, 0.0]
        """
        if unit == self.unit:
            return self
        if unit not in DAYS_IN or self.unit not in DAYS_IN:
            known = f"are in {self.unit}s" if self.unit else "have no known unit"
            raise DataError(f"The file's times {known}, so they cannot be given in {unit}s.")
        length = DAYS_IN[unit] / DAYS_IN[self.unit]

        def converted(times: Times) -> Floats:
            if self.started is not None and self.unit == "day" and unit in MONTHS_IN:
                return months_after(self.started, times) / MONTHS_IN[unit]
            return times / length

        entry = None if self.rows.entry is None else converted(self.rows.entry)
        rows = replace(self.rows, duration=converted(self.rows.duration), entry=entry)
        periods = tuple(period / length for period in self.periods)
        period_length = self.period_length / length if self.whole_periods else 1.0
        return replace(self, rows=rows, unit=unit, periods=periods, period_length=period_length)

    @property
    def has_whole_times(self) -> bool:
        times = [self.rows.duration, *([] if self.rows.entry is None else [self.rows.entry])]
        return all(not (each[:64] % 1).any() and (each == np.rint(each)).all() for each in times)

    def counts(self) -> Counts:
        """Everyone in one group."""
        return self._described(self.rows.counts())

    def counts_by_code(self, codes: Ints, kinds: int) -> dict[int, Counts]:
        """Counts for each code that has someone in it. Rows with a negative code are left out."""
        parts = self.rows.counts_by_code(codes, kinds)
        return {code: self._described(counts) for code, counts in parts.items()}

    def _described(self, counts: Counts) -> Counts:
        return replace(
            counts,
            whole_periods=self.whole_periods,
            sizes_known=self.sizes_known,
            upper_bound=self.upper_bound,
            periods=self.periods,
            period_length=self.period_length,
        )
