"""Parts of a large table, on which guesses are tried."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from kmcore.arrays import Ints
from kmcore.inputs.table import Table
from kmcore.inputs.text.cells import Cells, pick, spread


def sample_of(table: Table, rows: int, person: str | None = None) -> Table:
    """About so many rows from all over the table. With `person`, all the rows of some people."""
    if len(table) <= rows:
        return table
    if not person:
        return _part(table, spread(len(table), rows))
    codes, names = table[person].identities
    is_chosen = np.zeros(len(names), bool)
    is_chosen[spread(len(names), max(len(names) * rows // len(table), 20))] = True
    return _part(table, np.flatnonzero(is_chosen[codes]))


def _part(table: Table, rows: Ints) -> Table:
    columns = {
        name: Cells(pa.chunked_array([pick(cells.texts, rows)]))
        for name, cells in table.columns.items()
    }
    return replace(table, columns=columns, row_numbers=table.row_numbers[rows])
