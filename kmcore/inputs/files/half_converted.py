"""A spreadsheet that expects the other order turns 03/04/2024 round, and leaves 25/04/2024 as text.

That is undone when the file is loaded, so that dates which are typed later stay as they are.
"""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmcore.arrays import Bools
from kmcore.display import counted
from kmcore.inputs.table import Table
from kmcore.inputs.text.cells import Cells
from kmcore.inputs.text.days import Days

_CONVERTED = r"^\d{4}-\d\d-\d\d"
_AS_TEXT = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d\d")
_LOW_DAY = 12 / 30.44
"""The share of days that could be taken for a month."""
_BEYOND_CHANCE = 0.002


def with_dates_as_typed(table: Table) -> Table:
    columns, rows = dict(table.columns), 0
    for name, cells in table.columns.items():
        is_mixed = any(re.match(_CONVERTED, text) for text in cells.sample[:50])
        if is_mixed and any(map(_AS_TEXT.match, cells.sample)):
            days = cells.days
            if (is_swapped := _swapped(days)[days.codes]).any():
                typed = pc.replace_substring_regex(days.texts, r"-(\d\d)-(\d\d)$", r"-\2-\1")
                texts = pc.if_else(is_swapped, typed.take(days.codes), cells.texts.cast(typed.type))
                columns[name], rows = Cells(texts.cast(pa.string())), rows + int(is_swapped.sum())
    if not rows:
        return table
    caution = (
        f"A spreadsheet seems to have swapped day and month in {counted(rows, 'date')}, wherever "
        "both are 12 or less. They are swapped back."
    )
    return replace(table, columns=columns, cautions=(*table.cautions, caution))


def _swapped(days: Days) -> Bools:
    """The converted dates, if all have a day up to 12 and none of the others does."""
    fits_one = np.isnat(days.month_first) != np.isnat(days.day_first)
    fits_both = ~np.isnat(days.month_first) & ~np.isnat(days.day_first)
    is_converted = np.asarray(pc.match_substring_regex(days.texts, _CONVERTED)) & fits_both
    converted = days.month_first[is_converted]
    day_of_month = (converted - converted.astype("M8[M]")).astype(int) + 1
    is_split = (
        fits_one.any()
        and not (fits_both & (days.month_first != days.day_first)).any()
        and len(set(day_of_month)) > 1
        and day_of_month.max() <= 12
    )
    chance = _LOW_DAY ** len(converted) * (1 - _LOW_DAY) ** fits_one.sum()
    return np.asarray(is_converted & (is_split and chance < _BEYOND_CHANCE))
