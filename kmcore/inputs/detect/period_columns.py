"""Whether a table has a row for each person, with what they paid in a column for each period."""

import numpy as np

from kmcore.inputs.detect import roles
from kmcore.inputs.shapes.cohorts import calendar_columns
from kmcore.inputs.shapes.cohorts.side_columns import rough_numbers
from kmcore.inputs.shapes.cohorts.start_times import Start, names_times
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import spread
from kmcore.inputs.text.periods import period_headers

_ROWS_COMPARED = 200
_FEWEST_PERIODS = 3
_FEWEST_PEOPLE = 5


def calendar_of_people(table: Table) -> dict[str, Start]:
    """The calendar's columns from first to last, or none if the rows are not people."""
    if len(table.names) <= _FEWEST_PERIODS or not table.has_header:
        return {}
    numbered = period_headers(table.names)
    columns = calendar_columns.find(table, numbered)
    if not (columns or numbered):
        columns = calendar_columns.timed(table.names, {})
    if numbered and all(table[name].kinds <= {"0", "1"} for name in numbered):
        return {}  # Being inactive in the first period is no later start.
    return columns if person_of_amounts(table, list(columns)) else {}


def person_of_amounts(table: Table, periods: list[str]) -> str | None:
    """The column that names the rows, if they are people. A cohort dwindles; a fee stops."""
    if len(periods) < _FEWEST_PERIODS or len(table) < _FEWEST_PEOPLE:
        return None
    others = [name for name in table.names if name not in periods]
    named = roles.person(table, tuple(periods)).sure
    person = named or next((name for name in others if not table[name].holds_numbers), None)
    if person is None or vocabulary.COHORT.within(person) or table[person].holds_dates:
        return None
    if not table[person].holds_numbers and names_times(table[person]):
        return None
    amounts = np.nan_to_num(rough_numbers(table, periods, spread(len(table), _ROWS_COMPARED)))
    before, after = amounts[:, :-1], amounts[:, 1:]
    steps = (after - before)[(before > 0) & (after > 0)]
    falls, rises = int((steps < 0).sum()), int((steps > 0).sum())
    if falls > max(2 * rises, len(steps) / 10):
        return None
    stops = int(((before > 0) & (after <= 0) & after.any(axis=0)).sum())
    has_times = any(table[n].holds_dates or vocabulary.COHORT.within(n) for n in others)
    are_people = stops >= 1 if named else stops >= _FEWEST_PEOPLE and not has_times
    return person if are_people or (named and len(table) > 2 * len(periods)) else None
