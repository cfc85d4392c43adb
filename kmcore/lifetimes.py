"""Lifetimes: what every input shape becomes. Filters and grouping work on this."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import pyarrow as pa

from kmcore.arrays import Dates, Floats, Ints
from kmcore.construct import Rows
from kmcore.counts import Counts

DAYS_IN = {"day": 1.0, "week": 7.0, "month": 365.25 / 12, "quarter": 365.25 / 4, "year": 365.25}


@dataclass(frozen=True, eq=False)
class Column:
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
class Lifetimes:
    rows: Rows
    columns: Mapping[str, Column] = field(default_factory=dict)
    """What people can be filtered and grouped by. A reader may encode each on first use."""
    cohort_column: str | None = None
    """The column that says when people started: a start date, or a cohort table's labels."""
    outcome_columns: tuple[str, ...] = ()
    """The columns that the rows were made from, such as the duration, the event or the end."""
    id_column: str | None = None
    suggested_group: str | None = None
    unit: str | None = None
    """What one unit of time is, in the singular, where the file tells."""
    from_dates: bool = False
    """Times are days between dates, so they can be shown in any unit of `DAYS_IN`."""
    whole_periods: bool = False
    sizes_known: bool = True
    upper_bound: bool = False
    periods: tuple[float, ...] = ()

    def __len__(self) -> int:
        return len(self.rows.duration)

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
        )
