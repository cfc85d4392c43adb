"""Where a cohort table's cells are: with periods across the top, or down the side."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from kmcore.arrays import Bools, Ints
from kmcore.display import listed
from kmcore.errors import DataError
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.roles import Guess
from kmcore.inputs.files import limits
from kmcore.inputs.report import BLANK_ROW
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import Cells
from kmcore.inputs.text.days import looks_like_date
from kmcore.inputs.text.numerals import looks_numeric
from kmcore.inputs.text.periods import calendar_steps, parse_period, period_headers

COHORT = "Cohort"
"""The name of the labels where the file gives them none."""
_WITH_UNIT = re.compile(r"[\d,.]+ [^\W\d]+$")


@dataclass(frozen=True, eq=False)
class Layout:
    """Cohort i's cell for `times[j]` is in the table at `rows[i, j]`, `names[columns[i, j]]`."""

    names: list[str]
    rows: Ints
    """-1 where the table has no such cell."""
    columns: Ints
    times: Ints
    unit: str | None
    label_name: str
    labels: list[str]
    traits: dict[str, list[str]] = field(default_factory=dict)
    """Other things known of each cohort, such as its group."""
    size_cells: tuple[Ints, list[str]] | None = None
    """Each cohort's row and column with its size."""

    def cells(self, table: Table) -> Cells:
        """Every cohort's cells, one cohort after the other."""
        chunks = [chunk for name in self.names for chunk in table[name].texts.chunks]
        texts = pa.chunked_array([*chunks, pa.array([""])])
        places = np.where(self.rows < 0, len(texts) - 1, self.columns * len(table) + self.rows)
        return Cells(texts.take(places.ravel()))

    def up_to(self, periods: int) -> "Layout":
        rows, columns = self.rows[:, :periods], self.columns[:, :periods]
        return replace(self, rows=rows, columns=columns, times=self.times[:periods])

    def place(self, table: Table, cohort: int, period: int) -> str:
        if (row := self.rows[cohort, period]) < 0:
            return f"period {self.times[period]} of '{self.labels[cohort]}'"
        return table.place(row, self.names[self.columns[cohort, period]])


def value_columns(table: Table) -> list[str]:
    """The columns of a table that has its periods across the top, or calendar dates there."""
    if periods := period_headers(table.names):
        return list(periods)
    dated = [name for name in table.names[1:] if looks_like_date(name)]
    return dated if len(dated) > 1 and _starts_later_each_row(table, dated) else []


def _starts_later_each_row(table: Table, dated: list[str]) -> bool:
    """With calendar months across the top, young cohorts lack the first cells, not the last."""
    first, last = table[dated[0]], table[dated[-1]]
    return bool(_is_nothing(first).sum() > _is_nothing(last).sum())


def _is_nothing(cells: Cells) -> Bools:
    nothing: Bools = cells.is_empty | (cells.numbers(".") == 0)
    return nothing


def side_periods(table: Table) -> str | None:
    """The column that lists each period once, from the start on."""
    for name in table.names[:2]:
        texts = [text for text in table[name].sample if not vocabulary.TOTAL.match(text)]
        periods = period_headers(texts)
        lists_each_once = len(periods) >= max(2, len(texts) - 1) and len(set(texts)) == len(texts)
        if lists_each_once and next(iter(periods.values())).number <= 1:
            named = (
                vocabulary.unit_in(name)
                or vocabulary.PERIOD.within(name)
                or vocabulary.TIME.match(name)
            )
            if named or name.startswith("Column ") or not texts[-1].isdigit():
                return name
    return None


def labels_at(table: Table, name: str, rows: Ints) -> list[str]:
    codes, labels = table[name].labelled
    return list(labels.take(codes[rows]).to_pylist())


def _is_total(cells: Cells) -> Bools:
    codes, labels = cells.labelled
    return np.array([vocabulary.TOTAL.match(text) for text in labels.to_pylist()], bool)[codes]


def set_aside_totals(context: ReadingContext, names: list[str]) -> None:
    """'All' marks a total only beside other values."""
    for name in names:
        if not (totals := _is_total(context.table[name]))[context.kept].all():
            context.set_aside(totals, "A total or average, not a cohort", name)


def label_guess(table: Table, others: list[str]) -> Guess:
    def score(name: str) -> tuple[bool, bool, bool, int]:
        cells = table[name]
        named = vocabulary.COHORT.within(name)
        return bool(cells.sample), named, cells.holds_dates, len(cells.kinds)

    def is_label(name: str) -> bool:
        if table[name].holds_dates or not table[name].holds_numbers:
            return not (vocabulary.PEOPLE.match(name) or vocabulary.plain(name) == "cohort size")
        counts = (
            vocabulary.SIZE.within(name)
            or vocabulary.PEOPLE.within(name)
            or vocabulary.TOTAL.match(name)
        )
        named = vocabulary.COHORT.within(name) or vocabulary.unit_in(name) or name == table.names[0]
        return bool(named) and not counts

    names = sorted(filter(is_label, others), key=score, reverse=True)
    return Guess("Which column names the cohorts?", next(iter(names), ""), without="None")


def size_guess(table: Table, others: list[str], beside: str | None = None) -> Guess:
    def score(name: str, cells: Cells) -> float:
        is_heading = len(name.split()) <= 3  # Not a note that stands beside the table.
        is_typed_next = not cells.sample and is_heading and _names_size(name)
        has_units = vocabulary.PEOPLE.within(name) and cells.mostly(
            lambda t: bool(_WITH_UNIT.match(t))
        )
        may_count = cells.holds_numbers or is_typed_next or has_units
        if name not in others or not may_count or cells.holds_dates:
            return 0
        if (
            vocabulary.MONEY.within(name)
            or vocabulary.SHARE.within(name)
            or vocabulary.LEAVING.within(name)
        ):
            return 0
        if vocabulary.SIZE.within(name):
            return 4
        if vocabulary.STILL_THERE.within(name):
            return 0
        return 2 + (name == beside) if vocabulary.PEOPLE.within(name) else name == beside

    question = "Does a column say how many started in each cohort?"
    return roles.best(table, score, question, without="No")


def is_trait(name: str, cells: Cells) -> bool:
    """Whether a column beside the numbers says something of the cohort, such as its group."""
    return bool(cells.sample) and (vocabulary.GROUP.match(name) or not cells.holds_numbers)


def label_name_of(name: str) -> str:
    return COHORT if not name or name.startswith(("Column ", "Unnamed")) else name


def wide(context: ReadingContext) -> Layout:
    table = context.table
    periods = period_headers(table.names)
    names = value_columns(table) or _unnamed_values(table)
    first = min(map(table.names.index, names))
    others = [name for name in table.names if name not in (*names, *table.overflow)]
    before = [n for n in others if table.names.index(n) < first or _names_size(n)]
    label = label_guess(table, [name for name in before if name != context.given.size])
    beside = table.names[first - 1] if first else None
    sizes = [name for name in before if name != (context.given.cohort or label.sure)]
    cohort, size = context.columns(cohort=label, size=size_guess(table, sizes, beside))
    refuse_overflow(table)
    traits = [name for name in others if name not in (cohort, size) and is_trait(name, table[name])]
    empty = np.all([table[name].is_empty for name in (*names, size) if name], axis=0)
    context.set_aside(np.all([cells.is_empty for cells in table.columns.values()], 0), BLANK_ROW)
    context.set_aside(empty, "The row has no numbers")
    _set_aside_second_header(context, names)
    last = max(map(table.names.index, names))
    if skipped := [f"'{n}'" for n in table.names[first:last] if n in others and n != size]:
        context.notes.append(f"Not read as periods: {listed(skipped)}.")
    set_aside_totals(context, [name for name in (cohort, *traits) if name])
    rows = np.flatnonzero(context.kept)
    limits.require_within(len(rows) * len(names), limits.MAX_COHORT_CELLS, "cohort cells")
    labels = labels_at(table, cohort, rows) if cohort else [""] * len(rows)
    at, columns = np.meshgrid(rows, np.arange(len(names)), indexing="ij")
    unit = next((period.unit for period in periods.values()), None)
    if not periods and looks_like_date(names[0]):
        unit = calendar_steps(context.dates(Cells.of(names))[0])[1]
        filled = ~np.array([_is_nothing(table[name])[rows] for name in names]).T
        columns = columns + filled.argmax(axis=1)[:, None]
        at, columns = np.where(columns < len(names), at, -1), columns % len(names)
    return Layout(
        names,
        at,
        columns,
        np.array([period.number for period in periods.values()] or range(len(names))),
        unit,
        label_name_of(cohort),
        [text or f"Row {table.row_numbers[row]}" for text, row in zip(labels, rows, strict=True)],
        {name: _filled_down(labels_at(table, name, rows)) for name in traits},
        (rows, [size] * len(rows)) if size else None,
    )


def _names_size(name: str) -> bool:
    """After the periods, a 'Total' adds them up."""
    return vocabulary.SIZE.within(name) or (
        vocabulary.PEOPLE.match(name) and not vocabulary.TOTAL.match(name)
    )


def _set_aside_second_header(context: ReadingContext, names: list[str]) -> None:
    """A pivot table may name its measure under every period."""
    table = context.table
    top = {text for name in names for text in table[name].at(np.arange(min(len(table), 1)))}
    if len(top) == 1 and not any(map(str.isdigit, top.pop())):
        context.set_aside(np.arange(len(table)) == 0, "A second header row")


def _filled_down(texts: list[str]) -> list[str]:
    """A pivot table names each group only on its first row."""
    named = [text for text in texts if text]
    if not texts or not texts[0] or len(named) != len(set(named)):
        return texts
    return list(pd.Series(texts).replace("", None).ffill())


def _unnamed_values(table: Table) -> list[str]:
    """Without periods in the header, the columns of numbers are periods 0, 1, 2, ..."""
    names = [n for n in table.names if table[n].holds_numbers and not table[n].holds_dates]
    if len(names) < 2:
        raise DataError(
            "No periods were found across the top. Name the columns like Month 0, Month 1, "
            "Month 2, or choose another kind of data."
        )
    return names


def refuse_overflow(table: Table) -> None:
    for name in table.overflow:
        if len(rows := np.flatnonzero(~table[name].is_empty)):
            raise DataError(
                f"Row {table.row_numbers[rows[0]]} has more cells than the header. Clear its cell "
                f"in '{name}', or give that column a period in the file."
            )


def periods_in(context: ReadingContext, name: str) -> tuple[Ints, str | None]:
    """Each row's period. A kept row that has none is a fault to correct."""
    cells = context.table[name]
    codes, labels = cells.labelled
    limits.require_within(len(labels), 100_000, "different periods")
    periods = [parse_period(text) for text in labels.to_pylist()]
    times = np.array([period.number if period else -1 for period in periods], int)[codes]
    if len(bad := np.flatnonzero((times < 0) & context.kept)):
        raise DataError(
            f"'{cells.at(bad[:1])[0]}' in {context.table.place(bad[0], name)} is not a period. "
            "Give a whole number, like 3 or Month 3."
        )
    return times, vocabulary.unit_in(name) or next((p.unit for p in periods if p and p.unit), None)


def transposed(context: ReadingContext) -> Layout:
    table = context.table
    guess = Guess("Which column lists the periods?", side_periods(table), table.names[:1])
    (period,) = context.columns(period=guess)
    refuse_overflow(table)
    names = _cohort_columns(context, period)
    context.set_aside(np.all([table[n].is_empty for n in names], axis=0), "The row has no numbers")
    codes, labels = table[period].labelled
    sizing = [
        not parse_period(text) and (vocabulary.SIZE.within(text) or vocabulary.PEOPLE.within(text))
        for text in labels[:100_000].to_pylist()
    ]
    first = np.flatnonzero(context.kept)[:1]
    size_row = first[[sizing[codes[row]] for row in first]]
    context.kept[size_row] = False
    set_aside_totals(context, [period])
    times, unit = periods_in(context, period)
    rows = np.flatnonzero(context.kept)
    context.kept[size_row] = True
    rows = rows[np.argsort(times[rows], kind="stable")]
    refuse_repeats(table, rows, times[rows], "period")
    limits.require_within(len(rows) * len(names), limits.MAX_COHORT_CELLS, "cohort cells")
    columns, at = np.meshgrid(np.arange(len(names)), rows, indexing="ij")
    sizes = (size_row.repeat(len(names)), names) if len(size_row) else None
    return Layout(names, at, columns, times[rows], unit, COHORT, names, size_cells=sizes)


def _cohort_columns(context: ReadingContext, period: str) -> list[str]:
    """Not totals, remarks, or the rates that are worked out from a column of people."""
    table = context.table
    others = [name for name in table.names if name != period and name not in table.overflow]
    names = [n for n in others if any(map(looks_numeric, table[n].sample)) or not table[n].sample]
    if not names:
        raise DataError(f"There are no numbers beside '{period}'. Give a column for each cohort.")
    names = [name for name in names if not vocabulary.TOTAL.match(name)] or names
    if any(map(vocabulary.PEOPLE.within, names)):
        rates = [
            n for n in names if vocabulary.SHARE.within(n) or vocabulary.plain(n) == "retention"
        ]
        names = [name for name in names if name not in rates] or names
    if left_out := [f"'{name}'" for name in others if name not in names]:
        context.notes.append(f"Not read as cohorts: {listed(left_out)}.")
    return names


def refuse_repeats(table: Table, rows: Ints, keys: Ints, what: str) -> None:
    order = np.argsort(keys, kind="stable")
    if len(same := np.flatnonzero(np.diff(keys[order]) == 0)):
        first, second = table.row_numbers[rows[order[same[0] : same[0] + 2]]]
        raise DataError(f"Rows {first} and {second} are for the same {what}. Keep one of them.")
