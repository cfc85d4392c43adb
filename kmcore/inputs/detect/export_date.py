"""A column that has one date on every row may say when the file was made."""

import numpy as np

from kmcore.arrays import Floats, Ints
from kmcore.inputs.detect.as_of import LastDay, last_day
from kmcore.inputs.detect.date_values import DateValues
from kmcore.inputs.table import Table
from kmcore.inputs.text.vocabulary import Vocabulary

_EXPORT = Vocabulary("report(ed|ing)? export* extract* snapshot as_(of|at) run generated stichtag")


def with_export_date(table: Table, found: LastDay, begin: Ints, people: Floats | None) -> LastDay:
    """Nobody starts after the export, but ends may be scheduled beyond it."""
    dated = [name for name, cells in table.columns.items() if cells.holds_dates]
    values, today = DateValues(table), int(np.datetime64("today").astype(int)) + 1
    for name in sorted(dated, key=lambda name: not _EXPORT.within(name)):
        if len(table[name].kinds) > 1 or not values.is_constant(name):
            continue
        day = int(np.nanmax(values[name]))
        if day > today or day <= begin.min() or np.average(begin > day, weights=people) > 0.05:
            continue
        if _EXPORT.within(name):
            return LastDay(max(found.latest, day), day)
        if last_day(begin, people=(people,)).ordinary <= day < found.ordinary:
            return LastDay(found.latest, day, is_sure=False)
    return found
