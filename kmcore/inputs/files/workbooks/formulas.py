"""Formulas with no stored value are let through only where the curve can do without them."""

from dataclasses import astuple, replace

import numpy as np
import pyarrow.compute as pc

from kmcore.errors import DataError
from kmcore.inputs.files.workbooks.book import RECALCULATE, UNCALCULATED
from kmcore.inputs.reading import read
from kmcore.inputs.table import Table
from kmcore.inputs.text.cells import Cells


def with_formulas_checked(table: Table) -> Table:
    rows = {
        name: np.flatnonzero(pc.equal(cells.texts, UNCALCULATED))
        for name, cells in table.columns.items()
    }
    names = [name for name in table.names if len(rows[name]) or name.startswith(UNCALCULATED)]
    if not names:
        return table
    place = table.place(rows[names[0]][0], names[0]) if len(rows[names[0]]) else "the header"
    text = f"The workbook has formulas with no stored values, first in {place}. {RECALCULATE}"
    if _are_needed(table, names):
        raise DataError(text)
    return replace(table, cautions=(*table.cautions, text))


def _are_needed(table: Table, names: list[str]) -> bool:
    """Whether the reader fails without these columns, or would take one if it had values."""
    table = replace(table, question=None)
    reading = read(table)
    is_log = reading.choices.shape == "activity" and reading.problem is None
    if reading.lifetimes is None and not is_log:
        return True
    for result in ("", "2", "2020-02-02"):
        filled = {
            name: Cells(pc.replace_substring(table[name].texts, UNCALCULATED, result))
            for name in names
        }
        chosen = astuple(read(replace(table, columns=table.columns | filled)).choices)
        if any(name in chosen for name in names):
            return True
    return False
