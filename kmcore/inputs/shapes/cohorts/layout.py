"""Where a cohort table's cells are, whichever way its periods run."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from kmcore.arrays import Bools, Ints
from kmcore.display import listed
from kmcore.errors import DataError
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.files import limits
from kmcore.inputs.shapes.cohorts.start_times import Start
from kmcore.inputs.table import Table, unique_names
from kmcore.inputs.text.cells import NO_VALUE, Cells
from kmcore.inputs.text.periods import parse_period

NO_NUMBERS = "The row has no numbers"
_MOST_FAULTS = 1000
A_SUMMARY = "A total or average, not a cohort"


@dataclass(frozen=True, eq=False)
class Layout:
    """Cohort i's cell for `times[j]` is in the table at `rows[i, j]`, `names[columns[i, j]]`."""

    names: list[str]
    rows: Ints
    """-1 where the table has no such cell."""
    columns: Ints
    times: Ints
    unit: str | None
    named_by: str
    """The column with the labels, if there is one."""
    labels: list[str]
    traits: dict[str, list[str]] = field(default_factory=dict)
    """Other things known of each cohort, such as its group."""
    size_cells: tuple[Ints, list[str]] | None = None
    """Each cohort's row and column with its size."""
    calendar: list[Start] | None = None
    """What each period is, while they are still those of the calendar and not since the start."""

    @property
    def has_named_labels(self) -> bool:
        return bool(self.named_by) and not self.named_by.startswith(("Column ", "Unnamed"))

    @property
    def label_name(self) -> str:
        return self.named_by if self.has_named_labels else "Cohort"

    @property
    def identities(self) -> list[tuple[str, ...]]:
        return list(zip(*self.traits.values(), self.labels, strict=True))

    def cells(self, table: Table) -> Cells:
        """Every cohort's cells, one cohort after the other."""
        chunks = [chunk for name in self.names for chunk in table[name].texts.chunks]
        texts = pa.chunked_array([*chunks, pa.array([""])])
        places = np.where(self.rows < 0, len(texts) - 1, self.columns * len(table) + self.rows)
        return Cells(texts.take(places.ravel()))

    def up_to(self, periods: int) -> "Layout":
        rows, columns = self.rows[:, :periods], self.columns[:, :periods]
        return replace(self, rows=rows, columns=columns, times=self.times[:periods])

    def take(self, cohorts: Ints) -> "Layout":
        def taken(texts: list[str]) -> list[str]:
            return [texts[cohort] for cohort in cohorts]

        sizes = self.size_cells
        return replace(
            self,
            rows=self.rows[cohorts],
            columns=self.columns[cohorts],
            labels=taken(self.labels),
            traits={name: taken(texts) for name, texts in self.traits.items()},
            size_cells=(sizes[0][cohorts], taken(sizes[1])) if sizes else None,
        )

    def with_every_label(self, table: Table) -> "Layout":
        """Cohorts without a label are called after their row."""
        rows = self.rows.max(axis=1)
        if self.size_cells:
            rows = np.where(rows < 0, self.size_cells[0], rows)
        numbers = table.row_numbers[rows]
        labels = [text or f"Row {n}" for text, n in zip(self.labels, numbers, strict=True)]
        return replace(self, labels=labels)

    def cohort_names(self) -> list[str]:
        """Labels, with the group where several cohorts share one."""
        if len(set(self.labels)) == len(self.labels):
            return unique_names(self.labels)
        return unique_names(" · ".join(parts) for parts in self.identities)

    def faults(self, context: ReadingContext, bad: Bools, reason: str) -> list[str]:
        """Note the cells at fault, up to a screenful and more, and give their places."""
        places = []
        for cohort, period in np.argwhere(bad.reshape(self.rows.shape))[:_MOST_FAULTS]:
            if (row := self.rows[cohort, period]) < 0:
                places.append(f"period {self.times[period]} of '{self.labels[cohort]}'")
            else:
                places.append(context.fault(row, self.names[self.columns[cohort, period]], reason))
        return places


def set_aside_cohorts(context: ReadingContext, layout: Layout, cohorts: Bools, reason: str) -> None:
    """Report their rows or, where cohorts are columns, their names."""
    if not cohorts.any():
        return
    if context.pins["layout"] == "transposed":
        names = [f"'{label}'" for label in np.array(layout.labels)[cohorts]]
        context.notes.append(f"Not read as cohorts: {listed(names)}.")
        return
    rows = layout.rows[cohorts].ravel()
    if layout.size_cells:
        rows = np.append(rows, layout.size_cells[0][cohorts])
    is_theirs = np.zeros(len(context.table), bool)
    is_theirs[rows[rows >= 0]] = True
    context.set_aside(is_theirs, reason, layout.named_by or None)


def set_aside_repeated_rows(context: ReadingContext, names: list[str]) -> None:
    """Rows that agree with an earlier one in all these columns, of which the first is a label."""
    table, key = context.table, np.zeros(len(context.table), np.int64)
    for name in names:
        key = pd.factorize(key * len(table) + table[name].encoded[0])[0]
        if key.max(initial=-1) + 1 == len(table):
            return
    is_again = pd.Series(key).duplicated().to_numpy() & ~table[names[0]].is_empty
    context.set_aside(is_again, "The row repeats an earlier one", names[0])


def labels_at(table: Table, name: str, rows: Ints) -> list[str]:
    codes, labels = table[name].labelled
    return list(labels.take(codes[rows]).to_pylist())


def is_blank(label: str) -> bool:
    """As a query's subtotal leaves its label. NA may be a name."""
    return label.lower() in NO_VALUE - {"na", "none"}


def refuse_overflow(table: Table) -> None:
    for name in table.overflow:
        if len(rows := np.flatnonzero(~table[name].is_empty)):
            raise DataError(
                f"Row {table.row_numbers[rows[0]]} has more cells than the header. Clear its cell "
                f"in '{name}', or give that column a period in the file."
            )


def refuse_repeats(table: Table, rows: Ints, keys: Ints, what: str) -> None:
    order = np.argsort(keys, kind="stable")
    if len(same := np.flatnonzero(np.diff(keys[order]) == 0)):
        first, second = table.row_numbers[rows[order[same[0] : same[0] + 2]]]
        raise DataError(f"Rows {first} and {second} are for the same {what}. Keep one of them.")


def period_numbers(cells: Cells) -> tuple[Ints, str | None]:
    """Each row's period, -1 where it has none, and their unit."""
    codes, labels = cells.labelled
    limits.require_within(len(labels), 100_000, "different periods")
    periods = [parse_period(text) for text in labels.to_pylist()]
    times = np.array([period.number if period else -1 for period in periods], int)[codes]
    return times, next((period.unit for period in periods if period and period.unit), None)


def refuse_other_than_periods(context: ReadingContext, name: str, bad: Ints) -> None:
    if len(bad):
        place = context.fault(bad[0], name, "This is not a period.")
        raise DataError(
            f"'{context.table[name].at(bad[:1])[0]}' in {place} is not a period. "
            "Give a whole number, like 3 or Month 3."
        )
