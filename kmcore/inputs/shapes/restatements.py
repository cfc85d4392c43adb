"""Rows that state a person's start and end again and again, as monthly extracts do."""

from typing import NamedTuple

import numpy as np

from kmcore.arrays import Dates, Ints
from kmcore.display import counted
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect import calendar, roles
from kmcore.inputs.detect.recurrence import Recurrence, may_name_people, recurrence_of
from kmcore.inputs.shapes.renewals import OPEN, rows_of_regulars


class Restated(NamedTuple):
    finish: Ints
    """On every row, the end as its stay was last stated."""
    last_row: Ints | None = None
    """For every row, the position of that last statement."""
    period: str = ""
    recorded: Ints | None = None
    """The days on which the rows were stated."""
    since: str | None = None
    """The day before which leavers are missing from the file."""


def as_last_stated(
    context: ReadingContext, customer: str, start: str, end: str, begin: Ints, finish: Ints
) -> Restated:
    """Make the rows with one person and one start alike, so that they are joined as copies."""
    people = recurrence_of(context.table, customer)
    if people is None or context.given.renewals is False:
        return Restated(finish)
    period, is_restated = "", people.is_common and people.changes(people.days(start)) < 0.5
    found = people.period_column((start, end)) if is_restated else None
    if found or context.given.period:
        question = "Which column says which period each row is about?"
        guess = roles.Guess(question, found.name if found else "", without="None")
        (period,) = context.columns(period=guess)
    if not (period or (is_restated and not _are_different_things(people, start, end))):
        return Restated(finish)
    recorded = finish
    if period:
        dates = period_dates(context, period)
        context.require_dates(period, dates)
        context.require_rows()
        recorded = dates.view(np.int64).astype(np.int32)
    rows = np.flatnonzero(context.kept)
    owner = context.table.identities(customer)[0]
    # Without a date on the rows, an end that is given is newer than one that is not.
    newness = recorded if period else np.where(finish == OPEN, -OPEN, finish)
    shared = rows[rows_of_regulars(context, customer, rows)[0]]
    shared = shared[np.lexsort((newness[shared], begin[shared], owner[shared]))]
    goes_on = (np.diff(owner[shared]) == 0) & (np.diff(begin[shared]) == 0)
    last_row = np.arange(len(finish))
    if len(shared):
        last_row[shared] = shared[np.append(~goes_on, True)][np.append(0, np.cumsum(~goes_on))]
    context.caution(f"{counted(int(goes_on.sum()), 'row')} repeat a person, who is counted once.")
    if not period:
        return Restated(finish[last_row], last_row)
    grid = calendar.regular_calendar(recorded[rows])
    if grid and found and found.unbroken > 0.9:
        finish = _ended_by_absence(context, end, grid, recorded, finish, last_row)
    if grid is None:
        gaps = np.diff(recorded[shared])[goes_on]
        grid = calendar.calendar_of(int(recorded[rows].min()), np.median(gaps) if len(gaps) else 1)
    finish = finish[last_row]
    return Restated(
        finish, last_row, period, recorded[rows], _since(grid, begin[rows], finish[rows])
    )


def period_dates(context: ReadingContext, name: str) -> Dates:
    cells = context.table[name]
    if calendar.names_periods(context.table, name):
        return calendar.period_dates(context.table, name)
    return context.dates(cells)[0]


def _are_different_things(people: Recurrence, start: str, end: str) -> bool:
    """Whether some label, like a product, tells apart the rows that began together."""
    table, is_known = people.sample, people.is_known
    return any(
        may_name_people(table, name)
        and (roles.is_identifier(name) or not cells.holds_numbers)
        and people.changes(cells.encoded[0][is_known]) > 0.8
        for name, cells in table.columns.items()
        if name not in (people.person, start, end)
    )


def _ended_by_absence(
    context: ReadingContext,
    end: str,
    grid: calendar.Calendar,
    recorded: Ints,
    finish: Ints,
    last_row: Ints,
) -> Ints:
    """Whoever drops out of the extracts without an end left by the first that lacks them."""
    rows = np.flatnonzero(context.kept & (last_row == np.arange(len(finish))))
    step = grid.number_of(np.maximum(recorded[rows], grid.origin))
    last = step[np.bincount(step)[step] >= min(3, len(rows) / 20)].max()
    is_gone = (finish[rows] == OPEN) & (step < last)
    if is_gone.any():
        finish = finish.copy()
        finish[rows[is_gone]] = grid.label_of(step[is_gone] + 1)
        context.caution(
            f"{counted(int(is_gone.sum()), 'person', 'people')} without '{end}' "
            "left when their rows stop."
        )
    return finish


def _since(grid: calendar.Calendar, begin: Ints, finish: Ints) -> str | None:
    ends = finish[finish != OPEN]
    has_all_history = np.count_nonzero(ends < grid.first_day) > len(ends) / 50
    # A period's extract may or may not hold those who left within that period.
    since = grid.first_day if (ends <= grid.origin).any() else grid.origin
    if has_all_history or not (begin < since).any():
        return ""
    return str(np.datetime64(since, "D"))
