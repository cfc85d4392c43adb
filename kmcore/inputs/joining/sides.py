"""The two tables while they are joined, and what every kind of join needs of them."""

from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmcore.arrays import Bools, Dates, Ints
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.files import limits
from kmcore.inputs.joining.identifiers import NOBODY, Matches
from kmcore.inputs.report import RowReport, SetAside
from kmcore.inputs.table import Table, unique_names
from kmcore.inputs.text import notation
from kmcore.inputs.text.cells import Cells

ALL_DAYS, _FIRST_DAY = 2**22, -800_000
_FEW = 0.02
"""A share of people that moves no curve by more than two points."""


@dataclass(eq=False)
class Side:
    table: Table
    name: str
    key: str = ""
    """The column of identifiers."""
    unmatched: list[SetAside] = field(default_factory=list)

    @property
    def extras(self) -> list[str]:
        """The columns beside the identifier."""
        return [name for name in self.table.names if name not in (self.key, *self.table.overflow)]

    @property
    def is_overlong(self) -> Bools:
        """The rows with more cells than the header, which may have slipped into other columns."""
        found = np.zeros(len(self.table), bool)
        for name in self.table.overflow:
            found |= ~self.table[name].is_empty
        return found

    @property
    def day_first(self) -> bool | None:
        """The order of day and month, where the table's own dates settle it."""
        dated = [cells for cells in self.table.columns.values() if cells.holds_dates]
        return notation.day_first(dated, self.table) if dated else None

    def list_rows(self, rows: Bools, reason: str, column: str | None = None) -> int:
        """Note rows that found no partner, and give their number. A row keeps its first reason."""
        rows = rows.copy()
        for part in self.unmatched:
            rows[part.rows] = False
        if len(positions := np.flatnonzero(rows)):
            self.unmatched.append(SetAside(reason, column, positions))
        return len(positions)

    def report(self) -> RowReport:
        return RowReport(self.table, tuple(self.unmatched))


@dataclass(eq=False)
class Pair:
    """`main` lists the people, and `other` adds to it."""

    context: ReadingContext
    main: Side
    other: Side
    matches: Matches
    added: dict[str, str] = field(init=False)
    """The other table's columns, with their names in the joined table."""

    def __post_init__(self) -> None:
        extras = self.other.extras
        names = unique_names([*self.main.table.names, *extras])[len(self.main.table.names) :]
        self.added = dict(zip(extras, names, strict=True))

    @property
    def offset(self) -> int:
        """What is added to the other table's row numbers: a round number beyond the main's."""
        return int(10 ** len(str(self.main.table.row_numbers[-1])))

    def unused_name(self, name: str) -> str:
        return unique_names([*self.main.table.names, *self.added.values(), name])[-1]

    def tell(self, text: str, affected: int, among: int) -> None:
        """A note, which stays beside every chart if it concerns more than a few."""
        if affected > _FEW * among:
            self.context.caution(text)
        elif affected:
            self.context.notes.append(text)

    def are_few(self, people: int) -> bool:
        return people <= _FEW * self.matches.people

    def dates(self, side: Side, name: str) -> Dates:
        """Each table may write dates in its own order."""
        cells = side.table[name]
        notation.refuse_short_year_first(cells)
        if (example := notation.doubtful_date([cells])) is None:
            return cells.days.read(False)
        day_first = notation.day_first([cells], side.table)
        if day_first is None:
            day_first = self.context.choose("day_first", None)
        if day_first is None:
            text, as_month_first, as_day_first = example
            partner = self.other if side is self.main else self.main
            self.context.ask(
                "day_first",
                f"Which date is {text}, in '{side.name}'?",
                [(as_day_first, True), (as_month_first, False)],
                partner.day_first,
            )
        return cells.days.read_forgivingly(day_first)[0]

    def added_cells(self, name: str) -> Cells:
        """A column of the other table. Dates are rewritten if the main table's could mislead."""
        cells = self.other.table[name]
        if not (cells.holds_dates and notation.doubtful_date([cells])):
            return cells
        own = notation.day_first([cells], self.other.table)
        if own is None or own == self.main.day_first:
            return cells
        return as_cells(self.dates(self.other, name), cells)

    def widened(self, columns: dict[str, Cells]) -> Table:
        return replace(self.main.table, columns={**self.main.table.columns, **columns})


def taken(cells: Cells, rows: Ints) -> Cells:
    """The cells at any positions, and a blank for NOBODY."""
    texts = cells.texts.combine_chunks()
    lengths = np.append(np.asarray(pc.binary_length(texts)), 0)
    limits.require_unpacked(int(lengths[rows].sum(dtype=np.int64)), limits.MAX_UNPACKED_BYTES)
    return Cells(pa.chunked_array([texts.take(pa.array(rows, mask=rows == NOBODY)).fill_null("")]))


def as_cells(dates: Dates, written: Cells) -> Cells:
    """Dates like 2024-12-31. What is no date stays as it was written."""
    texts = pc.cast(pa.array(dates, from_pandas=True), pa.string())
    return Cells(pa.chunked_array([pc.coalesce(texts, written.texts.combine_chunks())]))


def blanks(rows: int) -> Cells:
    return Cells(pa.chunked_array([pa.repeat("", rows)]))


def stacked(upper: Cells, lower: Cells) -> Cells:
    return Cells(pa.chunked_array([*upper.texts.chunks, *lower.texts.chunks], pa.string()))


def yes_or_no(flags: Bools) -> Cells:
    return Cells(pa.chunked_array([pc.if_else(flags, "yes", "no")]))


def on_one_calendar(person: Ints, dates: Dates) -> Ints:
    """Each person gets a stretch of one long calendar, so that one search serves them all."""
    days = np.where(np.isnat(dates), 0, dates.view(np.int64) - _FIRST_DAY)
    return np.asarray(person.astype(np.int64) * ALL_DAYS + days)


def row_of_each(person: Ints, rows: Ints, people: int) -> Ints:
    """Each person's first among `rows`, or NOBODY. It has a last place for NOBODY as a person."""
    found = np.full(people + 1, NOBODY, np.int32)
    whose, first = np.unique(person[rows], return_index=True)
    found[whose] = rows[first]
    found[NOBODY] = NOBODY
    return found


def is_among(person: Ints, others: Ints, people: int) -> Bools:
    """Which rows are of someone who is also in `others`."""
    found = np.zeros(people + 1, bool)
    found[others] = True
    found[NOBODY] = False
    return found[person]


def count_people(person: Ints) -> int:
    return int(np.count_nonzero(np.bincount(person[person != NOBODY])))
