"""Activity logs: someone has left on the first active day that a long enough silence follows."""

import numpy as np

from kmcore.arrays import Ints
from kmcore.construct import Rows
from kmcore.display import counted
from kmcore.errors import DataError
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect.as_of import choose_as_of, last_day
from kmcore.inputs.detect.recurrence import person_of_log
from kmcore.inputs.detect.timestamp_column import timestamp_guess
from kmcore.inputs.shapes.event_log import leaving_column, stays_until_event
from kmcore.inputs.shapes.renewals import note_returns
from kmcore.inputs.shapes.summary import people_in
from kmcore.inputs.table import unique_names
from kmcore.lifetimes import Lifetimes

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
    all_users, all_days = table[customer].identities[0], dates.view(np.int64).astype(np.int32)
    del dates
    days = all_days if context.kept.all() else all_days[context.kept]
    as_of = choose_as_of(context, last_day(days, sure_from=_SURELY_STRAY), days)
    del days
    context.set_aside(all_days > as_of, "After the as-of date", timestamp)
    context.require_rows()
    *_, first_active = unique_names([*table.names, "First activity"])
    until = f"as of {np.datetime64(as_of, 'D')}"
    if event := leaving_column(context, customer, timestamp):
        people, first_rows, rule = stays_until_event(context, event, all_users, all_days, as_of)
        gone = f"{rule} on '{timestamp}'"
    else:
        people, first_rows, silence = _stays_until_silence(
            context, customer, all_users, all_days, as_of
        )
        rule = (
            f"people leave on the first active day that is followed by {counted(silence, 'day')} "
            f"without activity, which is known up to {np.datetime64(as_of - silence, 'D')}"
        )
        gone = f"gone after {counted(silence, 'day')} without a '{timestamp}'"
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
    )


def _stays_until_silence(
    context: ReadingContext, customer: str, all_users: Ints, all_days: Ints, as_of: int
) -> tuple[Rows, Ints, int]:
    """Also each person's first row, and the days of silence."""
    user, day = _active_days(all_users[context.kept], all_days[context.kept])
    is_last = np.append(user[1:] != user[:-1], True)
    is_first = np.roll(is_last, 1)
    gap = np.diff(day, append=day[-1:])
    cutoff, silence = cut_off(context, as_of, _suggestion(gap[~is_last], as_of - int(day.min())))
    lapses = np.flatnonzero(is_last | (gap > silence))
    first_lapse = lapses[np.append(True, np.diff(user[lapses]) != 0)]
    start, end = day[is_first], day[first_lapse]
    judged = start <= cutoff
    start_of = np.zeros(int(all_users.max()) + 1, np.int32)
    start_of[user[is_first]] = start
    started = start_of[all_users]
    context.set_aside(started > cutoff, "The person is too new to judge", customer)
    if not judged.any():
        raise DataError(
            f"Nobody started {silence} days or more before {np.datetime64(as_of, 'D')}, so "
            "nobody can be judged yet. Choose fewer days."
        )
    left = end <= cutoff
    _note(context, int((~judged).sum()), int(left.sum()), int((left & ~is_last[first_lapse]).sum()))
    on_first_day = np.flatnonzero((all_days == started) & context.kept)
    first_rows = on_first_day[np.unique(all_users[on_first_day], return_index=True)[1]]
    duration = (np.minimum(end, cutoff) - start).astype(float)
    return Rows(duration[judged], left[judged], None, None), first_rows, silence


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
