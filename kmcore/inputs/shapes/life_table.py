"""Life tables: at each time, how many were at risk and how many of them left."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.construct import Rows
from kmcore.errors import DataError
from kmcore.inputs.choices import SPECS
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.leaver_counts import count_ways
from kmcore.inputs.detect.life_table import (
    counts_stayers,
    counts_those_remaining,
    life_table_columns,
)
from kmcore.inputs.detect.totals import (
    TOTAL,
    set_aside_copies,
    set_aside_sum,
    set_aside_summing_groups,
)
from kmcore.inputs.detect.ways_of_leaving import Ways, chosen_ways, quoted
from kmcore.inputs.shapes.cohorts.layout import NO_NUMBERS
from kmcore.inputs.shapes.cohorts.side_columns import rough_numbers
from kmcore.inputs.shapes.summary import people_in
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.intervals import holds_intervals, interval_ends
from kmcore.lifetimes import Lifetimes

_REACHED, _ALL_WITH_TIME, _STAYERS_WITH_TIME = "reached", "all-with-time", "stayers-with-time"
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
    if given := chosen_ways(context, Ways(), None, numeric):
        del guesses["leavers"]
    columns_of = dict(zip(guesses, context.columns(**guesses), strict=True))
    time, at_risk = columns_of["duration"], columns_of["at_risk"]
    leavers = given[0] if given else columns_of["leavers"]
    context.screen_rows(time)
    is_void = np.all([table[name].is_empty for name in (time, leavers, at_risk)], axis=0)
    context.set_aside(is_void, NO_NUMBERS)
    times = _times(context, time)
    there = context.amounts(at_risk, whole=True)
    left = _leavers(context, given or (leavers,))
    set_aside_sum(context, there, at_risk)
    set_aside_copies(context)
    set_aside_summing_groups(context, [times], there, (time, leavers, at_risk))
    context.require_rows()

    def tabulated(left: Floats, meaning: str = _REACHED) -> _Tabulated:
        """The groups are those within which the numbers add up."""
        groupings = _groupings(context, time)
        tables = [_tabulated(context, by, times, there, left, meaning) for by in groupings]
        return min(tables, key=lambda one: int(one.faults.sum()))

    ways = given
    if not given:
        others = [name for name in numeric if name not in (time, at_risk, leavers)]
        likely = _rival_meaning(at_risk) if tabulated(left).faults.any() else _REACHED
        under_likely = partial(tabulated, meaning=context.given.at_risk_means or likely)
        split = _split_leavers(context, [leavers, *others], under_likely)
        if ways := chosen_ways(context, split, context.given.leavers, [leavers, *others]):
            del context.options["leavers"], context.pins["leavers"]
            left = _leavers(context, ways)
    counted_in = quoted(ways or (leavers,), "and")
    _refuse_holes(context, time)
    meaning = _meaning(context, time, at_risk, partial(tabulated, left))
    groups, rows, censored, faults, _ = tabulated(left, meaning)
    if faults.any():
        raise DataError(
            f"Row {table.row_numbers[rows[faults.argmax()]]} does not add up. Each '{time}' needs "
            f"one row, and '{at_risk}' must {'fall by' if meaning == _REACHED else 'be'} at least "
            f"{counted_in}. If people join late, give a row for each person with their time of "
            "entry."
        )
    times, left = times[rows], left[rows]
    counts = np.concatenate([left, censored])
    used = np.flatnonzero(counts)
    people = Rows(np.tile(times, 2), np.arange(len(counts)) < len(rows), None, counts).take(used)
    if not people.has_anyone:
        raise DataError(f"Column '{at_risk}' is 0 in every row. Give at least one person.")
    context.sentence = (
        f"A life table: at each '{time}', {counted_in} of '{at_risk}' left. Whoever else is "
        "missing at the next time was followed up to this one."
    )
    context.summary = (
        f"{people_in(people)}, from a life table of {counted_in} out of '{at_risk}' by '{time}'"
    )
    if meaning != _REACHED:
        word = "out of" if meaning == _ALL_WITH_TIME else "beside"
        counted = f"{counted_in} who left {word} '{at_risk}'"
        context.sentence = f"Each row counts the people who have stayed for '{time}': {counted}."
        context.summary = f"{people_in(people)}, counted by '{time}': {counted}"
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


def _meaning(
    context: ReadingContext, time: str, name: str, tabulated: Callable[[str], "_Tabulated"]
) -> str:
    """'Customers' at 3 months may be all who got so far, or those whose time stayed is 3 months."""
    reached = tabulated(_REACHED)
    adds_up = not reached.faults.any()
    is_exact = adds_up and not reached.censored[reached.goes_on].any()
    rival = _rival_meaning(name)
    if is_exact or rival == _REACHED or tabulated(rival).faults.any():
        return context.choose("at_risk_means", _REACHED)
    if "cens" in name.lower():
        return context.choose("at_risk_means", rival)
    text = f"Whom does '{name}' count at each '{time}'?"
    answers = [pair for pair in SPECS["at_risk_means"].values if pair[1] in (_REACHED, rival)]
    if adds_up:
        context.choose("at_risk_means", _REACHED)
        return str(context.doubt("at_risk_means", text, answers, _REACHED, None))
    if (meaning := context.choose("at_risk_means", None)) is None:
        is_time_stayed = vocabulary.DURATION.within(time)  # A 'month' may be the calendar's.
        context.ask("at_risk_means", text, answers, rival if is_time_stayed else None)
    return meaning


def _rival_meaning(name: str) -> str:
    if vocabulary.AT_RISK.within(name):
        return _REACHED
    return _STAYERS_WITH_TIME if counts_stayers(name) else _ALL_WITH_TIME


def _times(context: ReadingContext, name: str) -> Floats:
    """Whoever left within an interval is gone by its end."""
    if not holds_intervals(context.table[name]):
        return context.amounts(name)
    ends = interval_ends(context.table[name])
    context.reject(np.isnan(ends), f"'{name}' is not an interval", name)
    context.set_aside(np.isinf(ends), "The interval has no end, so nobody knows when they left")
    return ends


def _leavers(context: ReadingContext, names: tuple[str, ...]) -> Floats:
    if len(context.table) and all(context.table[name].is_empty.all() for name in names):
        raise DataError(f"Column '{names[0]}' is empty. Give how many left at each time, or 0.")
    total = np.zeros(len(context.table))
    for name in names:
        cells = context.table[name]
        left = np.where(cells.is_empty, 0, context.numbers(cells, whole=True))
        context.reject(
            ~(left >= 0) | (left != np.floor(left)), f"'{name}' is not a whole number", name
        )
        total += left
    return total


def _split_leavers(
    context: ReadingContext, names: list[str], tabulated: Callable[[Floats], "_Tabulated"]
) -> Ways:
    """`names` are the column of leavers, and then the other columns of numbers."""
    table, counts = context.table, {}
    for name in names:
        values = np.where(
            context.kept,
            np.nan_to_num(rough_numbers(table, [name], np.arange(len(table)))[:, 0]),
            0,
        )
        if name == names[0] or not ((values % 1).any() or vocabulary.SHARE.within(name)):
            counts[name] = values

    def unexplained(left: Floats) -> Floats:
        found = tabulated(left)
        return found.censored[found.goes_on | (found.censored < 0)]

    return count_ways(counts, unexplained) if len(counts) > 1 else Ways()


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
    goes_on: Bools
    """Whether the row's group has a later row."""


def _tabulated(
    context: ReadingContext,
    groups: list[str],
    times: Floats,
    there: Floats,
    left: Floats,
    meaning: str,
) -> _Tabulated:
    rows = np.flatnonzero(context.kept)
    codes = [context.table[name].labelled[0] for name in groups]
    rows = rows[np.lexsort([values[rows] for values in (times, *codes)])]
    goes_on = np.ones(len(rows) - 1, bool)
    for values in codes:
        goes_on &= np.diff(values[rows]) == 0
    there, left = there[rows], left[rows]
    if meaning == _STAYERS_WITH_TIME or (
        meaning == _REACHED and counts_those_remaining(left, there, goes_on)
    ):
        there = there + left
    censored = there - left
    if meaning == _REACHED:
        censored -= np.append(np.where(goes_on, there[1:], 0), 0)
    is_repeat = np.append(False, goes_on & (np.diff(times[rows]) == 0))
    return _Tabulated(groups, rows, censored, is_repeat | (censored < 0), np.append(goes_on, False))
