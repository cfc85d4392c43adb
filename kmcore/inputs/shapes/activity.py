"""Activity logs: someone has left on the first active day that a long enough silence follows."""

from dataclasses import replace

import numpy as np

from kmcore.arrays import Ints
from kmcore.cohorts.activity import Silences, Visits
from kmcore.display import counted
from kmcore.errors import DataError
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect.as_of import choose_as_of, last_day
from kmcore.inputs.detect.recurrence import person_of_log
from kmcore.inputs.detect.timestamp_column import timestamp_guess
from kmcore.inputs.shapes.event_log import leaving_column, stays_until_event
from kmcore.inputs.shapes.presence import changes
from kmcore.inputs.shapes.renewals import note_returns
from kmcore.inputs.shapes.summary import people_in
from kmcore.inputs.table import unique_names
from kmcore.lifetimes import Lifetimes, LogRows

_ROUND_DAYS = (7, 14, 30, 45, 60, 90, 120, 180, 365)
_SURELY_STRAY = 40
_LONGEST_SILENCE = 36_500


def read_activity(context: ReadingContext) -> Lifetimes:
    table, given = context.table, context.given
    who = person_of_log(table, (context.spelled(given.timestamp),))
    when = timestamp_guess(table, context.spelled(given.customer) or who.sure)
    customer, timestamp = context.columns(customer=who, timestamp=when)
    context.screen_rows(customer)
    (dates,) = context.dates(table[timestamp])
    context.require_dates(timestamp, dates)
    context.set_aside(table[customer].is_empty, f"'{customer}' is empty", customer)
    context.require_rows()
    all_users, all_days = table.identities(customer)[0], dates.view(np.int64).astype(np.int32)
    del dates
    days = all_days if context.kept.all() else all_days[context.kept]
    as_of = choose_as_of(context, last_day(days, sure_from=_SURELY_STRAY), days)
    del days
    context.set_aside(all_days > as_of, "After the as-of date", timestamp)
    context.require_rows()
    *_, first_active = unique_names([*table.names, "First activity"])
    until = f"as of {np.datetime64(as_of, 'D')}"
    until_return = context.choose("log_event", "silence") == "return"
    visits, log = None, None
    if event := "" if until_return else leaving_column(context, customer, timestamp):
        people, first_rows, rule = stays_until_event(context, event, all_users, all_days, as_of)
        gone = f"{rule} on '{timestamp}'"
    else:
        visits, person = _visits(context, all_users, all_days, as_of)
        if until_return:
            people = visits.until_return()
            rule = "people are followed from their first active day to their second"
            gone = f"until a second '{timestamp}'"
        else:
            (judged, people, _), silence = _stays_until_silence(context, customer, visits, person)
            visits = replace(visits, counted=judged)
            days_of = counted(silence, "day")
            rule = (
                f"people leave on the first active day that is followed by {days_of} without "
                f"activity, which is known up to {np.datetime64(as_of - silence, 'D')}"
            )
            gone = f"gone after {days_of} without a '{timestamp}'"
        first_rows = _first_rows(context, visits, person, all_days)
        log = LogRows(context.file_columns(slice(None)), context.kept.copy(), person, all_days)
    context.sentence = f"An activity log of '{customer}' by '{timestamp}', {until}: {rule}."
    context.summary = f"{people_in(people, customer)}, {gone}, {until}"
    columns = context.file_columns(first_rows, (timestamp, first_active), {first_active: timestamp})
    return Lifetimes(
        people,
        columns,
        cohort_column=first_active,
        outcome_columns=tuple(filter(None, (timestamp, event))),
        id_column=customer,
        suggested_group=columns.suggested_group(),
        unit="day",
        started=all_days[first_rows],
        as_of=as_of,
        visits=visits,
        log=log,
        ends_in_return=until_return,
    )


def _stays_until_silence(
    context: ReadingContext, customer: str, visits: Visits, person: Ints
) -> tuple[Silences, int]:
    """Also the days of silence. `person` is each row's place among the visitors."""
    as_of = visits.as_of
    suggested = _suggestion(visits.gap[~visits.is_last], as_of - int(visits.start.min()))
    _, silence = cut_off(context, as_of, suggested)
    found = visits.until_silent(silence)
    context.set_aside(~found.judged[person], "The person is too new to judge", customer)
    if not found.judged.any():
        raise DataError(
            f"Nobody started {silence} days or more before {np.datetime64(as_of, 'D')}, so "
            "nobody can be judged yet. Choose fewer days."
        )
    _note(context, int((~found.judged).sum()), int(found.rows.event.sum()), found.came_back)
    return found, silence


def _visits(context: ReadingContext, users: Ints, days: Ints, as_of: int) -> tuple[Visits, Ints]:
    """Also each row's place among the visitors."""
    user, day = _active_days(users[context.kept], days[context.kept])
    is_first = changes(user)
    place = np.zeros(int(users.max()) + 1, np.int32)
    place[user[is_first]] = np.arange(is_first.sum())
    return Visits(day, is_first, as_of), place[users]


def _first_rows(context: ReadingContext, visits: Visits, person: Ints, days: Ints) -> Ints:
    on_first_day = np.flatnonzero((days == visits.start[person]) & context.kept)
    return on_first_day[np.unique(person[on_first_day], return_index=True)[1]]


def cut_off(context: ReadingContext, as_of: int, suggested: int) -> tuple[int, int]:
    """The last day on which leaving can be known, and the silence that it takes."""
    days: int | None = context.choose("inactive_after", None)
    if days is None:
        text = "After how many days without activity has someone left?"
        context.ask("inactive_after", text, suggested=suggested)
    if not 1 <= days <= _LONGEST_SILENCE:
        raise DataError(f"Inactive after {days} days cannot be. Give 1 to {_LONGEST_SILENCE:,}.")
    return as_of - days, days


def _active_days(users: Ints, days: Ints) -> tuple[Ints, Ints]:
    """Each pair of user and day once, by user and then by day."""
    first = days.min()
    keys = (users.astype(np.int64) << 23) + (days - first)
    keys.sort()
    keys = keys[np.append(True, keys[1:] != keys[:-1])]
    return (keys >> 23).astype(np.int32), (keys & (2**23 - 1)).astype(np.int32) + first


def _suggestion(gaps: Ints, span: int) -> int:
    """A round number of days within which 19 of 20 returns came, and that leaves data to judge."""
    usual = np.quantile(gaps, 0.95) if len(gaps) else 30
    possible = [days for days in _ROUND_DAYS if days <= span / 2] or [max(1, span // 2)]
    return next((days for days in possible if days >= usual), possible[-1])


def _note(context: ReadingContext, too_new: int, leavers: int, came_back: int) -> None:
    if too_new:
        context.notes.append(f"{counted(too_new, 'person is', 'people are')} too new to judge.")
    note_returns(context, came_back, leavers, "they still count as having left")
