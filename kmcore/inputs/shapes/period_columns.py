"""A row for each person and a column for each period. They are there while they pay."""

from datetime import date

import numpy as np
import pyarrow as pa

from kmcore.arrays import Floats, Ints
from kmcore.construct import Rows
from kmcore.errors import DataError
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect.period_columns import person_of_amounts
from kmcore.inputs.detect.roles import Guess
from kmcore.inputs.detect.totals import set_aside_sum
from kmcore.inputs.shapes.cohorts.start_times import Start
from kmcore.inputs.shapes.presence import presence
from kmcore.inputs.shapes.snapshots import all_start_in_the_file
from kmcore.inputs.shapes.summary import people_in
from kmcore.inputs.table import unique_names
from kmcore.inputs.text.cells import Cells
from kmcore.inputs.text.periods import calendar_steps
from kmcore.lifetimes import Lifetimes
from kmcore.units import DAYS_IN


def read_period_columns(context: ReadingContext, calendar: dict[str, Start]) -> Lifetimes:
    table, names = context.table, list(calendar)
    guess = Guess("Which column tells whose row it is?", person_of_amounts(table, names))
    (customer,) = context.columns(customer=guess)
    context.screen_rows(customer)
    context.set_aside(table[customer].is_empty, f"'{customer}' is empty", customer)
    amounts = np.column_stack([_amounts(context, name) for name in names])
    set_aside_sum(context, amounts.sum(axis=1), customer)
    context.require_rows()
    amounts[~context.kept] = 0
    row, place = np.nonzero(amounts)
    if not len(row):
        raise DataError("Nobody has an amount in any period.")
    steps, unit = _steps(list(calendar.values()))
    owners = table.identities(customer)[0]
    owner, period = owners[row], (steps - steps[place.min()])[place]
    is_in_order = bool((np.diff(owners) > 0).all())
    cells = np.arange(len(row)) if is_in_order else np.lexsort((period, owner))
    is_gone = np.zeros(len(row), bool)
    found = presence(context, cells, owner, period, int(period.max()), is_gone, amounts[row, place])
    is_counted = np.zeros(int(owners.max()) + 1, bool)
    is_counted[owner[found.first_row]] = True
    context.set_aside(~is_counted[owners], "The person is never active", customer)
    used = (found.first > 0) | all_start_in_the_file(context, "", found)
    is_counted[owner[found.first_row[~used]]] = False
    context.set_aside(~is_counted[owners], "It is not known when the person started", customer)
    context.require_rows()
    people = Rows((found.end - found.first).astype(float)[used], found.left[used], None, None)
    span = f"'{names[place.min()]}' to '{names[place.max()]}'"
    context.summary = f"{people_in(people, customer)}, there while {span} are above 0"
    context.sentence = (
        f"A row for each '{customer}' and a column for each period, {span}: people stay from their "
        "first amount above 0 until a period without one."
    )
    *_, first_period = unique_names([*table.names, "First period"])
    firsts = found.first_row[used]
    columns = context.file_columns(
        row[firsts], copies={first_period: _first_periods(calendar, amounts)}
    )
    return Lifetimes(
        people,
        columns,
        cohort_column=first_period,
        outcome_columns=tuple(names),
        id_column=customer,
        suggested_group=columns.suggested_group(),
        unit=unit,
        whole_periods=True,
    )


def _amounts(context: ReadingContext, name: str) -> Floats:
    cells = context.table[name]
    amounts = np.where(cells.is_empty, 0, context.numbers(cells))
    context.reject(np.isnan(amounts), f"'{name}' is not a number", name)
    return np.nan_to_num(amounts)


def _steps(calendar: list[Start]) -> tuple[Ints, str | None]:
    """Each column's number, and their unit."""
    first = calendar[0]
    if first.has_year and first.grain != "week":
        return calendar_steps(_days(calendar))
    return np.arange(len(calendar)), first.grain if first.grain in DAYS_IN else None


def _days(calendar: list[Start]) -> np.ndarray:
    return np.array([date.fromordinal(start.at) for start in calendar], "M8[D]")


def _first_periods(calendar: dict[str, Start], amounts: Floats) -> Cells:
    """For every row, as a date if the headers tell the year."""
    starts = list(calendar.values())
    labels = _days(starts).astype(str).tolist() if starts[0].has_year else list(calendar)
    return Cells(pa.chunked_array([pa.array(labels).take((amounts > 0).argmax(axis=1))]))
