"""Life tables: at each time, how many were at risk and how many of them left."""

from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.construct import Rows
from kmcore.errors import DataError
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.life_table import counts_those_remaining, life_table_columns
from kmcore.inputs.detect.totals import (
    TOTAL,
    set_aside_copies,
    set_aside_sum,
    set_aside_summing_groups,
)
from kmcore.inputs.shapes.summary import people_in
from kmcore.inputs.text import vocabulary
from kmcore.lifetimes import Lifetimes

_QUESTIONS = {
    "duration": "Which column holds the times?",
    "leavers": "Which column says how many left at each time?",
    "at_risk": "Which column says how many were at risk at each time?",
}


def read_life_table(context: ReadingContext) -> Lifetimes:
    table = context.table
    found = life_table_columns(table) or (None, None, None)
    numeric = tuple(name for name, cells in table.columns.items() if roles.may_be_numbers(cells))
    guesses = {
        role: roles.Guess(question, name, numeric)
        for (role, question), name in zip(_QUESTIONS.items(), found, strict=True)
    }
    time, leavers, at_risk = context.columns(**guesses)
    context.screen_rows(time)
    times = context.amounts(time)
    there = context.amounts(at_risk, whole=True)
    left = np.where(table[leavers].is_empty, 0, context.numbers(table[leavers], whole=True))
    context.reject(
        ~(left >= 0) | (left != np.floor(left)), f"'{leavers}' is not a whole number", leavers
    )
    set_aside_sum(context, there, at_risk)
    set_aside_copies(context)
    set_aside_summing_groups(context, [times], there, (time, leavers, at_risk))
    context.require_rows()
    _refuse_holes(context, time)
    tables = [_tabulated(context, names, times, there, left) for names in _groupings(context, time)]
    # The groups are those within which the numbers add up.
    groups, rows, censored, faults = min(tables, key=lambda one: int(one.faults.sum()))
    if faults.any():
        raise DataError(
            f"Row {table.row_numbers[rows[faults.argmax()]]} does not add up. Each '{time}' needs "
            f"one row, and '{at_risk}' must fall by at least '{leavers}'. If people join late, "
            "give a row for each person with their time of entry."
        )
    times, left = times[rows], left[rows]
    counts = np.concatenate([left, censored])
    used = np.flatnonzero(counts)
    people = Rows(np.tile(times, 2), np.arange(len(counts)) < len(rows), None, counts).take(used)
    if not people.has_anyone:
        raise DataError(f"Column '{at_risk}' is 0 in every row. Give at least one person.")
    context.sentence = (
        f"A life table: at each '{time}', '{leavers}' of '{at_risk}' left. Whoever else is missing "
        "at the next time was followed up to this one."
    )
    context.summary = (
        f"{people_in(people)}, from a life table of '{leavers}' out of '{at_risk}' by '{time}'"
    )
    columns = context.file_columns(np.tile(rows, 2)[used])
    steps = np.unique(np.append(times, 0))
    # Uneven times are those at which something happened, and not periods.
    is_whole = not (times % 1).any() and len(set(np.diff(steps))) <= 1
    return Lifetimes(
        people,
        columns,
        outcome_columns=tuple(name for name in numeric if not vocabulary.GROUP.match(name)),
        suggested_group=next(iter(groups), None),
        unit=vocabulary.unit_in(time),
        whole_periods=is_whole,
        periods=tuple(steps.tolist()) if is_whole and (np.diff(steps) > 1).any() else (),
    )


def _refuse_holes(context: ReadingContext, time: str) -> None:
    """Without one of its rows, the table would count that row's leavers as censored."""
    for reason, column, rows in context.aside:
        is_labelled_total = all(map(vocabulary.TOTAL.within, context.table[time].at(rows)))
        is_footer = column == time and rows[0] > np.flatnonzero(context.kept)[-1]
        if column and reason != TOTAL and not (is_footer or is_labelled_total):
            raise DataError(f"In row {context.table.row_numbers[rows[0]]}, {reason}. Correct it.")


def _groupings(context: ReadingContext, time: str) -> list[list[str]]:
    """No groups, groups by one column of labels, or by all of them."""
    labels = [
        name
        for name, cells in context.table.columns.items()
        if name != time
        and (vocabulary.GROUP.match(name) or not cells.holds_numbers)
        and 1 < len(cells.labelled[1]) < len(cells)
    ]
    return [[], *([name] for name in labels), labels]


class _Tabulated(NamedTuple):
    groups: list[str]
    rows: Ints
    """In order of group and time."""
    censored: Floats
    faults: Bools


def _tabulated(
    context: ReadingContext, groups: list[str], times: Floats, there: Floats, left: Floats
) -> _Tabulated:
    rows = np.flatnonzero(context.kept)
    codes = [context.table[name].labelled[0] for name in groups]
    rows = rows[np.lexsort([values[rows] for values in (times, *codes)])]
    goes_on = np.ones(len(rows) - 1, bool)
    for values in codes:
        goes_on &= np.diff(values[rows]) == 0
    there, left = there[rows], left[rows]
    if counts_those_remaining(left, there, goes_on):
        there = there + left
    censored = there - left - np.append(np.where(goes_on, there[1:], 0), 0)
    is_repeat = np.append(False, goes_on & (np.diff(times[rows]) == 0))
    return _Tabulated(groups, rows, censored, is_repeat | (censored < 0))
