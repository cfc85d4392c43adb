"""Life tables: at each time, how many were at risk and how many of them left."""

import numpy as np
import pandas as pd

from kmcore.arrays import Ints
from kmcore.construct import Rows
from kmcore.errors import DataError
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.life_table import counts_those_remaining, life_table_columns
from kmcore.inputs.detect.totals import set_aside_sum, set_aside_summing_groups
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
    context.set_aside(table.frame().duplicated().to_numpy(), "The row is a copy of another")
    set_aside_summing_groups(context, [times], there, (time, leavers, at_risk))
    context.require_rows()
    rows, goes_on = _by_group_and_time(context, time, times)
    times, there, left = times[rows], there[rows], left[rows]
    if counts_those_remaining(left, there, goes_on):
        there = there + left
        context.notes.append(f"'{at_risk}' counts those who remain after each time's leavers.")
    censored = there - left - np.append(np.where(goes_on, there[1:], 0), 0)
    if (censored < 0).any():
        place = int((censored < 0).argmax())
        fault = (
            "more leave than are at risk"
            if left[place] > there[place]
            else "the next time has more at risk than remain"
        )
        raise DataError(
            f"In row {table.row_numbers[rows[place]]}, {fault}. Correct it; or, if people join "
            "late, give a row for each person with their time of entry."
        )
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
        suggested_group=next(iter(_labels(context, time)), None) if not goes_on.all() else None,
        unit=vocabulary.unit_in(time),
        whole_periods=is_whole,
        periods=tuple(steps.tolist()) if is_whole and (np.diff(steps) > 1).any() else (),
    )


def _labels(context: ReadingContext, time: str) -> list[str]:
    """The columns that may name groups."""
    return [
        name
        for name, cells in context.table.columns.items()
        if name != time
        and (vocabulary.GROUP.match(name) or not cells.holds_numbers)
        and 1 < len(cells.labelled[1]) <= len(cells) / 2
    ]


def _by_group_and_time(
    context: ReadingContext, time: str, times: np.ndarray
) -> tuple[Ints, np.ndarray]:
    """The rows in order, and whether each but the last has a next one in its group."""
    rows = np.flatnonzero(context.kept)
    keys = pd.DataFrame({time: times[rows]})
    if keys.duplicated().any() or (np.diff(times[rows]) < 0).any():
        for name in _labels(context, time):
            keys[name] = context.table[name].labelled[0][rows]
    if (is_repeat := keys.duplicated().to_numpy()).any():
        raise DataError(
            f"Row {context.table.row_numbers[rows[is_repeat.argmax()]]} has the same '{time}' as "
            "an earlier one. Delete it, or add a column that names the groups."
        )
    keys = keys.sort_values([*keys.columns[1:], time])
    groups = keys.drop(columns=time).to_numpy()
    return rows[keys.index], (groups[1:] == groups[:-1]).all(axis=1)
