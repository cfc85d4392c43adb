"""Tell which shape a table has, and which others it might have."""

import numpy as np

from kmcore.arrays import Floats
from kmcore.inputs.choices import NO_CHOICES, Choices
from kmcore.inputs.detect import calendar, roles
from kmcore.inputs.detect.cohort_table import cohort_layout_of
from kmcore.inputs.detect.date_values import share
from kmcore.inputs.detect.duration_column import duration_guess
from kmcore.inputs.detect.duration_values import (
    counts_to_a_later_day,
    grows_with,
    may_have_duration,
)
from kmcore.inputs.detect.end_column import end_guess
from kmcore.inputs.detect.event_column import event_guess
from kmcore.inputs.detect.life_table import life_table_columns
from kmcore.inputs.detect.missing_leavers import late_first_end
from kmcore.inputs.detect.period_bounds import period_bounds, unread_bound
from kmcore.inputs.detect.period_columns import calendar_of_people
from kmcore.inputs.detect.recurrence import (
    may_name_people,
    recurrence_of,
    unnamed_people,
)
from kmcore.inputs.detect.recurring_shapes import (
    is_log_of_events,
    is_no_end,
    log_or_list,
    of_recurring,
    of_unnamed,
)
from kmcore.inputs.detect.roles import LIKELY, NAMED, PLAIN, POSSIBLE, QUALIFIED, RELATED, SURE
from kmcore.inputs.detect.shape_guess import NOT_WHEN, ShapeGuess
from kmcore.inputs.detect.start_column import start_guess
from kmcore.inputs.detect.time_points import time_points
from kmcore.inputs.sampling import may_repeat, rough_days, rough_numbers, sample_of
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.open_times import marks_stayers
from kmcore.inputs.text.periods import period_series

_ROWS_COMPARED = 1000
_LONG_RUN = 12
_MOST_EVENTS_EACH = 4


def recognise(table: Table) -> str | None:
    """None where the table is not clearly of any shape."""
    return shape_guess(table).sure


def shape_guess(table: Table, given: Choices = NO_CHOICES) -> ShapeGuess:
    """Where a table fits two shapes, a choice that only one of them has decides."""
    # A long run of 'Day 1', 'Day 2', ... holds neither, and looking at each would be slow.
    run = tuple(n for names in period_series(table.names) if len(names) > _LONG_RUN for n in names)
    duration = duration_guess(table, run)
    event = event_guess(table, (duration.sure, *run))
    if life_table_columns(table):
        return ShapeGuess("life-table")
    has_durations = duration.score >= SURE and event.score > SURE
    if not (has_durations or given.layout or given.scale) and calendar_of_people(table):
        return ShapeGuess("snapshots")
    layout = None if has_durations and duration.score == PLAIN else cohort_layout_of(table)
    if layout == "wide" and not roles.person(table).sure:
        return ShapeGuess("cohorts")
    start = start_guess(table)
    end = end_guess(table, start.sure or next(iter(start.candidates), None))
    has_stays = bool(start.sure) and end.score == PLAIN and _has_stayers(table, str(end.sure))
    if layout and not (has_stays or (has_durations and layout != "wide")):
        if layout == "long" and duration.score >= POSSIBLE and _has_flag(table, event):
            return ShapeGuess(None, ("durations", "cohorts"))
        return ShapeGuess("cohorts")
    if has_durations and given.longest_row is not None:
        return ShapeGuess("durations")
    dated = [
        n for n, cells in table.columns.items() if cells.sample and roles.may_be_dates(n, cells)
    ]
    has_dates = bool(start.sure) and end.score >= SURE
    named = roles.person(table)
    recurring = recurrence_of(table, given.customer or named.sure)
    if recurring and recurring.is_common:
        if is_log_of_events(recurring, start, end):
            return ShapeGuess("activity")
        if is_no_end(recurring, start.sure, end):
            end = roles.Guess(end.question)
        if found := of_recurring(recurring, start.sure, end.sure, given):
            return found
    elif named.score <= SURE and (dated or _has_periods(table)):
        traits = [n for n in table.names if table[n].holds_numbers and not roles.is_identifier(n)]
        for unnamed in unnamed_people(table, tuple(traits) if has_durations else ()):
            is_fine = unnamed.rows < _MOST_EVENTS_EACH * unnamed.people
            if unnamed.is_common and is_fine and is_log_of_events(unnamed, start, end):
                return ShapeGuess("activity")
            if unnamed.is_common and (found := of_unnamed(unnamed, start.sure, end, given)):
                return found
            if has_dates and not unnamed.changes(unnamed.days(str(start.sure))):
                break  # Each has one start, so these are the people, and other columns group them.
    if _runs_between_periods(table, duration.sure if has_durations else None, event, given):
        return ShapeGuess("dates")
    if has_durations and has_dates:
        return _durations_or_dates(table, duration, str(start.sure), str(end.sure), given)
    if has_durations:
        return ShapeGuess("durations")
    if has_dates:
        return ShapeGuess("dates")
    is_bare_log = not table.has_header and len(dated) == 1 < len(table.names)
    if is_bare_log or (dated and recurring and recurring.is_common):
        has_end = len(dated) > 1 and end.candidates and _has_blanks(table, end.candidates[0])
        if not (has_end and recurring):
            return log_or_list(recurring, event)
        if (
            start.sure
            and recurring.continues(start.sure, end.candidates[0]) > 0.8
            and not recurring.are_bookings(start.sure, end.candidates[0])
        ):
            return ShapeGuess("dates")
        return ShapeGuess(None, ("activity", "dates"))
    if not len(table) and named.sure and any(map(vocabulary.DATE.within, table.names)):
        return ShapeGuess("activity")
    if not len(table) and named.sure and any(map(calendar.is_period_header, table.names)):
        return ShapeGuess("snapshots")
    if len(dated) > 1 and end.candidates:
        return ShapeGuess("dates")
    is_likely = duration.score >= POSSIBLE and event.score >= LIKELY and not dated
    is_likely |= bool(duration.sure and marks_stayers(table[duration.sure]))
    if duration.score >= NAMED or is_likely or (event.sure and not dated and time_points(table)):
        return ShapeGuess("durations")
    if start.score >= SURE and event.sure and not may_have_duration(table, duration, start, event):
        duration = roles.Guess(duration.question)
    has_birth = any(map(vocabulary.BIRTH.within, dated))
    if start.score == PLAIN and has_birth and max(event.score, duration.score) < RELATED:
        return ShapeGuess(None)  # A list of people, in which nothing hints at leaving.
    guess = _any_that_fits(table, duration.score, event.score, dated)
    if guess.sure == "activity":
        return log_or_list(recurring, event)
    if unread := unread_bound(table):
        return guess._replace(
            problem="'{}' holds '{:.40}', which is not a date that can be read without doubt. "
            "Write dates like 2024-01-31, or months like 2024-01.".format(*unread)
        )
    if event.score < (QUALIFIED if dated else PLAIN):
        return guess
    return guess._replace(problem=NOT_WHEN.format(event.sure))


def _runs_between_periods(
    table: Table, duration: str | None, event: roles.Guess, given: Choices
) -> bool:
    """A time stayed goes first. Beside a status, years that are all filled in are subtracted."""
    if given.duration or not (bounds := period_bounds(table)):
        return False
    points = time_points(table) if event.sure else None
    if points and not any(bounds.values()) and np.nanmax(rough_numbers(table[points[0]])) < 10_000:
        return False
    return duration in (None, *bounds, *bounds.values())


def _durations_or_dates(
    table: Table, duration: roles.Guess, start: str, end: str, given: Choices
) -> ShapeGuess:
    """A real duration grows with the time between the dates, for those still there too."""
    name = str(duration.sure)
    if given.duration or given.start or given.end:
        return ShapeGuess("durations" if given.duration else "dates")
    sample = sample_of(table, _ROWS_COMPARED)
    stated = rough_numbers(sample[name])
    began, ended = rough_days(sample, start), rough_days(sample, end)
    is_open = np.isnan(ended) & ~np.isnan(began)
    is_unfilled = is_open.any() and (~(stated[is_open] > 0)).mean() > 0.8
    if is_unfilled or grows_with(stated[is_open], -began[is_open]) is False:
        return ShapeGuess("dates")
    if duration.score <= QUALIFIED:
        return ShapeGuess("dates")
    if grows_with(stated, ended - began) is False:
        text = f"'{name}' is not the time from '{start}' to '{end}'. Which is the time stayed?"
        return ShapeGuess(None, ("dates", "durations"), None, text)
    if counts_to_a_later_day(stated, began, ended):
        text = f"For those still there, '{name}' runs past the file's last date. Which is right?"
        return ShapeGuess(None, ("dates", "durations"), "dates", text)
    return ShapeGuess("dates" if _may_omit_leavers(began, ended) else "durations")


def _may_omit_leavers(began: Floats, ended: Floats) -> bool:
    """Only the dates can then say from when on each person could have been seen to leave."""
    began, ended = began[~np.isnan(began)], ended[~np.isnan(began)]
    stayed = np.fmin(ended, np.nanmax(np.append(began, ended), initial=0)) - began
    return late_first_end(began, stayed, ended >= began) is not None


def _has_flag(table: Table, event: roles.Guess) -> bool:
    """Counted durations have a column of 0 and 1 that a table of cohorts lacks."""
    names = [name for name in event.candidates if table[name].kinds == {"0", "1"}]
    return len(table) > 12 and not all(map(calendar.is_period_header, names))


def _has_periods(table: Table) -> bool:
    return any(calendar.names_periods(table, name) for name in table.names)


def _has_stayers(table: Table, end: str) -> bool:
    """Counting gathers all who are still there into a few rows."""
    is_counted = any(map(vocabulary.COUNT.match, table.names)) and table[end].holds_dates
    return _has_blanks(table, end) or (is_counted and bool(np.isnan(rough_days(table, end)).any()))


def _has_blanks(table: Table, name: str) -> bool:
    return share(np.isnan(rough_days(sample_of(table, _ROWS_COMPARED), name))) > 0.02


def _any_that_fits(table: Table, duration: float, event: float, dated: list[str]) -> ShapeGuess:
    """Headers say nothing, so every shape that the kinds of values allow."""
    numeric = [
        name
        for name, cells in table.columns.items()
        if roles.may_be_numbers(cells)
        and not (vocabulary.MONEY.within(name) or roles.is_identifier(name))
    ]
    people = [
        name
        for name, cells in table.columns.items()
        if may_name_people(table, name) and len(cells.kinds) ** 2 > len(cells.sample) / 2
    ]
    is_unique = (named := roles.person(table).sure) and not may_repeat(table[named])
    recurs = not is_unique and any(may_repeat(table[name]) for name in people)
    fits = {
        "durations": duration >= POSSIBLE
        and (event >= RELATED or duration >= RELATED or (event >= POSSIBLE and not named)),
        "activity": bool(dated) and recurs,
        "snapshots": recurs and (_has_periods(table) or any(_is_calendar(table, n) for n in dated)),
        "cohorts": not named and len(numeric) >= max(2, len(table.names) - 3),
    }
    shapes = tuple(shape for shape, is_possible in fits.items() if is_possible)
    is_settled = shapes in (("durations",), ("activity",))
    return ShapeGuess(shapes[0] if is_settled else None, shapes)


def _is_calendar(table: Table, name: str) -> bool:
    days = rough_days(sample_of(table, _ROWS_COMPARED), name)
    known = days[~np.isnan(days)].astype(int)
    grid = calendar.regular_calendar(known) if len(known) else None
    return grid is not None and grid.days != 1
