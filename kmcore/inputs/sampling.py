"""Parts of a large table, on which guesses are tried."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from kmcore.arrays import Floats, Ints
from kmcore.inputs.table import Table
from kmcore.inputs.text import notation
from kmcore.inputs.text.cells import Cells, pick, spread, stand_for_nothing, trimmed


def sample_of(
    table: Table, rows: int, person: str | None = None, names: tuple[str, ...] = ()
) -> Table:
    """About so many rows from all over the table. With `person`, all the rows of some people.

    With `names`, only those columns are needed.
    """
    if len(table) <= rows:
        return table
    if names:
        table = replace(table, columns={name: table[name] for name in names})
    if not person:
        return _part(table, spread(len(table), rows))
    codes, names = table.identities(person)
    is_chosen = np.zeros(len(names), bool)
    is_chosen[spread(len(names), max(len(names) * rows // len(table), 20))] = True
    return _part(table, np.flatnonzero(is_chosen[codes]))


def first_rows(table: Table, rows: int) -> Table:
    return table if len(table) <= rows else _part(table, np.arange(rows))


def _part(table: Table, rows: Ints) -> Table:
    columns = {
        name: Cells(pa.chunked_array([pick(cells.texts, rows)]))
        for name, cells in table.columns.items()
    }
    return replace(table, columns=columns, row_numbers=table.row_numbers[rows])


def rough_days(table: Table, name: str) -> Floats:
    """A column's dates as day numbers, NaN for none or a stand-in. It never asks the order."""
    cells = table[name]
    day_first = notation.doubtful_date([cells]) and notation.likelier_day_first([cells], table)
    dates = cells.days.read(bool(day_first))
    is_real = (dates > np.datetime64("1901-01-01")) & (dates < np.datetime64("2099-01-01"))
    return np.where(is_real, dates.view(np.int64), np.nan)


def rough_numbers(cells: Cells) -> Floats:
    """A column's numbers, NaN for none. It never asks the decimal mark."""
    votes = cells.decimal_votes
    return cells.numbers("," if votes[","] > votes["."] else ".")


def may_repeat(cells: Cells) -> bool:
    """A quick look, which spares encoding millions of identifiers that are all different."""
    rows = np.union1d(np.arange(min(len(cells), 2000)), spread(len(cells), 20_000))
    seen = trimmed(pick(cells.texts, rows))
    seen = seen.filter(~stand_for_nothing(seen))
    return len(seen.unique()) < len(seen)
