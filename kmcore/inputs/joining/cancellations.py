"""A list of those who left. Whoever has no row in it is still there."""

from dataclasses import replace
from functools import reduce

import numpy as np

from kmcore.arrays import Bools, Dates, Ints
from kmcore.display import counted
from kmcore.errors import DataError
from kmcore.inputs.choices import Choices
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.as_of import last_day
from kmcore.inputs.detect.end_column import END_RULES, end_guess
from kmcore.inputs.detect.statuses import evident_statuses, says_no_end
from kmcore.inputs.joining.identifiers import NOBODY
from kmcore.inputs.joining.kinds import Profile
from kmcore.inputs.joining.sides import (
    ALL_DAYS,
    Pair,
    count_people,
    is_among,
    on_one_calendar,
    row_of_each,
    taken,
    yes_or_no,
)
from kmcore.inputs.table import Table
from kmcore.inputs.text.cells import Cells

_RECENT_DAYS_WITH_DATES = 20
_SURELY_DUE = 10


def with_cancellations(pair: Pair, main: Profile, other: Profile) -> Table:
    given = pair.context.given
    start = pair.main.table.spelled(given.start)
    if start not in pair.main.table.columns:
        start = main.start.sure or next(iter(main.start.candidates), "")
    ends = _end_columns(pair, other)
    wants_durations = main.has_duration and (not main.has_start or given.shape == "durations")
    if start and ends and not wants_durations:
        return _with_end_dates(pair, main, _have_left(pair, other), start, ends)
    return _with_status(pair, main, other)


def _end_columns(pair: Pair, other: Profile) -> list[str]:
    """The dates that could be the day of leaving, the likeliest first."""
    ranked = roles.ranks(pair.other.table, END_RULES, (pair.other.key,))
    names = [name for name in ranked if name in other.dated]
    names = names or [name for name in other.dated if "creat" in name.lower()]
    chosen = [name for name in other.dated if pair.added[name] == pair.context.given.end]
    return chosen or names


def _have_left(pair: Pair, other: Profile) -> Bools:
    """The rows that matched, less those that say that the person stayed after all."""
    has_left = pair.matches.of_other != NOBODY
    if other.status:
        stayed = has_left & evident_statuses(pair.other.table, other.status)[1]
        if rows := pair.other.list_rows(stayed, f"'{other.status}' says stayed", other.status):
            pair.context.notes.append(
                f"{counted(rows, 'row')} of '{pair.other.name}' are no leaving, going by "
                f"'{other.status}'."
            )
        has_left &= ~stayed
    return np.asarray(has_left)


def _with_status(pair: Pair, main: Profile, other: Profile) -> Table:
    is_timed = main.has_duration or pair.context.given.duration or pair.context.given.shape
    if not is_timed and (main.start.candidates or other.dated):
        raise DataError(
            f"'{pair.other.name}' says who left, but not how long they had stayed. That takes the "
            f"day of leaving there and the day of starting in '{pair.main.name}', or else the time "
            f"that each person stayed in '{pair.main.name}'."
        )
    of_main, of_other, people, _ = pair.matches
    has_left = _have_left(pair, other)
    rows, left = row_of_each(of_other, np.flatnonzero(has_left), people), pair.unused_name("Left")
    columns = {left: yes_or_no(rows[of_main] != NOBODY), **_columns(pair, rows[of_main])}
    return replace(pair.widened(columns), implied=Choices(shape="durations", event=left))


def _with_end_dates(
    pair: Pair, main: Profile, has_left: Bools, start: str, ends: list[str]
) -> Table:
    of_main, of_other, people, _ = pair.matches
    started, ended = pair.dates(pair.main, start), pair.dates(pair.other, ends[0])
    ended[pair.other.is_overlong] = np.datetime64("NaT")
    is_dated, cells = has_left & ~np.isnat(ended), pair.other.table[ends[0]]
    chosen = _cancellation_of_each(pair, started, ended, np.flatnonzero(is_dated))
    lacks_date = has_left & ~is_dated & ~(says_no_end(cells) & ~cells.lacks_date)
    undated = row_of_each(of_other, np.flatnonzero(lacks_date), people)[of_main]
    is_undated = (undated != NOBODY) & ~is_among(of_main, of_other[is_dated], people)
    table = pair.widened(_columns(pair, np.where(is_undated, undated, chosen)))
    end = pair.added[ends[0]]
    if len(ends) > 1:
        names = [start, *(pair.added[name] for name in ends)]
        guess = end_guess(replace(table, columns={name: table[name] for name in names}), start)
        end = "" if guess.rivals else guess.sure or ""  # The reader then tries each, and asks.
    if end != pair.added[ends[0]]:  # Another column may have the date.
        ended = reduce(np.fmax, (pair.dates(pair.other, name) for name in ends))
        is_undated &= np.all([table[pair.added[name]].lacks_date for name in ends], axis=0)
    _note_undated(pair, is_undated, ends[0])
    own_ends = [name for name in main.ends[:1] if main.shows_stayers]
    implied = Choices(
        shape="dates",
        end=end if end and not own_ends else None,
        left_by=(*own_ends, end) if end and own_ends else None,
        as_of=_last_day_covered(pair, started, ended[is_dated]),
        customer=pair.main.key if main.is_log else None,
        renewals=True if main.is_log else None,
    )
    reason = f"Has left, but '{pair.other.name}' gives no date"
    unusable = ((reason, table.row_numbers[is_undated]),) if is_undated.any() else ()
    return replace(table, implied=implied, unusable=unusable)


def _columns(pair: Pair, rows: Ints) -> dict[str, Cells]:
    return {new: taken(pair.added_cells(name), rows) for name, new in pair.added.items()}


def _cancellation_of_each(pair: Pair, started: Dates, ended: Dates, rows: Ints) -> Ints:
    """For each row of the main table, the row that ends it: one of that stay, and not before."""
    of_main, of_other = pair.matches.of_main, pair.matches.of_other
    ends, firsts = np.unique(on_one_calendar(of_other[rows], ended[rows]), return_index=True)
    # A last place that is nobody's stands for "none".
    ends, rows = np.append(ends, 2**62), np.append(rows[firsts], NOBODY)
    starts = on_one_calendar(of_main, started)
    first = np.searchsorted(ends, starts)
    is_own = ends[first] // ALL_DAYS == of_main
    in_order = np.append(np.sort(starts), [2**62, 2**62])
    next_start = in_order[np.searchsorted(in_order[:-1], ends[first], side="right")]
    until = np.minimum(next_start, (of_main.astype(np.int64) + 1) * ALL_DAYS)
    last = np.searchsorted(ends, until) - 1
    is_last = _takes_last(pair, count_people(of_main[is_own & (last > first)]))
    chosen = np.where(is_own, rows[last if is_last else first], NOBODY)
    # The reader asks about, or sets aside, an end that is before all of a person's starts.
    is_early = (ends[first - 1] // ALL_DAYS == of_main) & ~is_own
    is_early &= ~is_among(of_main, of_main[is_own], pair.matches.people)
    return np.where(is_early, rows[first - 1], chosen)


def _takes_last(pair: Pair, people: int) -> bool:
    if not people:
        return False
    context = pair.context
    text = f"{counted(people, 'person', 'people')} left on several days in '{pair.other.name}'"
    answers = [("The first", "first"), ("The last", "last")]
    rule = context.choose("repeated", "first" if pair.are_few(people) else None, answers)
    if rule is None:
        answers = [("The first: they left then", "first"), ("The last: they stayed on", "last")]
        context.ask("repeated", f"{text}. Which day counts?", answers)
    if rule == "neither":
        raise DataError(f"{text}. Choose the first or the last.")
    pair.tell(f"{text}; the {rule} counts.", people, pair.matches.people)
    return rule == "last"


def _note_undated(pair: Pair, is_undated: Bools, end: str) -> None:
    if people := count_people(pair.matches.of_main[is_undated]):
        pair.context.caution(
            f"{counted(people, 'person is', 'people are')} left out, as '{pair.other.name}' lists "
            f"them with no date in '{end}'; retention is too high by that."
        )


def _last_day_covered(pair: Pair, started: Dates, ended: Dates) -> str | None:
    """Set where the cancellations are the older export, after which nobody would seem to leave."""
    starts, ends = started[~np.isnat(started)].view(np.int64), ended.view(np.int64)
    if not (len(starts) and len(ends)):
        return None
    last_start, last_end = last_day(starts).ordinary, last_day(ends).ordinary
    days, counts = np.unique(ends[ends <= last_end], return_counts=True)
    days, counts = days[-_RECENT_DAYS_WITH_DATES:], counts[-_RECENT_DAYS_WITH_DATES:]
    if len(days) < 3 or (quiet := last_start - last_end) <= 2 * np.diff(days).max():
        return None
    if quiet * counts[1:].sum() / (days[-1] - days[0]) < _SURELY_DUE:
        return None
    day = str(np.datetime64(last_end, "D"))
    if not pair.context.given.as_of:
        pair.context.caution(
            f"The data is taken to end on {day}, as '{pair.other.name}' stops then. "
            f"'{pair.main.name}' runs {counted(quiet, 'day')} longer."
        )
    elif pair.context.given.as_of > day:
        pair.context.caution(
            f"'{pair.other.name}' stops on {day}, so retention is too high if anyone left later."
        )
    return day
