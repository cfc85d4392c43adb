"""A start and an end that name periods and not days: 2015, 202403, Q1 2024, a year and a month."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from kmcore.arrays import Dates
from kmcore.inputs.detect import calendar
from kmcore.inputs.sampling import sample_of
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import Cells
from kmcore.inputs.text.vocabulary import END, START

_ROWS_COMPARED = 1000


def period_bounds(table: Table) -> dict[str, str | None]:
    """The starts and ends, if none is a date. A column of months has its column of years."""
    starts, ends = _named(table)
    if not (starts and ends) or any(table[name].holds_dates for name in (*starts, *ends)):
        return {}
    sample = sample_of(table, _ROWS_COMPARED)
    first, last = _periods_among(sample, starts), _periods_among(sample, ends)
    days = {name: calendar.period_dates(sample, name) for name in first | last}
    is_in_order = any(_precede(days[start], days[end]) for start in first for end in last)
    return first | last if is_in_order else {}


def with_bounds_as_dates(table: Table, bounds: Iterable[str]) -> Table:
    """Each period becomes its first day. Whatever else a cell holds stays as it is."""
    columns = dict(table.columns)
    for name in bounds:
        days, codes = np.unique(calendar.period_dates(table, name), return_inverse=True)
        texts = pa.array(days, from_pandas=True).cast(pa.string()).take(codes)
        columns[name] = Cells(pa.chunked_array([texts]).fill_null(table[name].texts.cast("string")))
    return replace(table, columns=columns)


def unread_bound(table: Table) -> tuple[str, str] | None:
    """Where headers name a start and an end, one whose cells are no dates, with such a cell."""
    starts, ends = _named(table)
    unread = (
        (name, table[name].sample[0])
        for name in (starts + ends if starts and ends else ())
        if not (table[name].holds_dates or table[name].holds_numbers)
        and table[name].mostly(lambda text: any(map(str.isdigit, text)))
    )
    return next(unread, None)


def _named(table: Table) -> tuple[list[str], list[str]]:
    starts = list(filter(START.within, table.names))
    return starts, [name for name in filter(END.within, table.names) if name not in starts]


def _periods_among(table: Table, names: list[str]) -> dict[str, str | None]:
    found = {
        name: year
        for name in names
        if (year := calendar.year_beside(table, name)) or _names_periods(table[name])
    }
    return {
        name: year
        for name, year in found.items()
        if name not in found.values() and not vocabulary.MONEY.within(name)
    }


def _names_periods(cells: Cells) -> bool:
    """An end may well be 'present' or 0 in most rows."""
    with_digits = [text for text in cells.sample if any(digit in text for digit in "123456789")]
    return Cells.of(with_digits).mostly(calendar.is_period)


def _precede(starts: Dates, ends: Dates) -> bool:
    return bool((starts <= ends).sum() >= 0.9 * (~np.isnat(ends)).sum() > 0)
