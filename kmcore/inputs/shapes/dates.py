"""Start and end dates: one row a subscription, with renewals joined into one stay."""

from dataclasses import replace

import numpy as np

from kmcore.arrays import Bools, Dates, Floats, Ints
from kmcore.construct import Rows, enters_too_late
from kmcore.display import counted
from kmcore.errors import DataError
from kmcore.inputs.choices import SPECS
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.statuses import evident_statuses, says_no_end, who_left
from kmcore.inputs.shapes.activity import cut_off
from kmcore.inputs.shapes.durations import count_guess
from kmcore.inputs.shapes.renewals import OPEN, Stays, join_renewals
from kmcore.inputs.text import vocabulary
from kmcore.lifetimes import Lifetimes

_NEVER = np.datetime64("2099-01-01")
_ZERO_DATES = np.array(["0001-01-01", "1753-01-01", "1899-12-30", "1900-01-01", "1970-01-01"], "M8")


def read_dates(context: ReadingContext) -> Lifetimes:
    table, given = context.table, context.given
    first = roles.start(table, (given.end,))
    last = roles.end(table, (given.start or first.sure,))
    taken = (given.start or first.sure, given.end or last.sure)
    person = roles.person(table, taken, without="No: each row stands alone")
    person = replace(person, sure=person.sure or next(iter(person.candidates), ""))
    start, end, customer, count = context.columns(
        start=first, end=last, customer=person, count=count_guess(table, taken, person.sure)
    )
    context.screen_rows(start)
    started, ended = context.dates(table[start], table[end])
    context.require_dates(start, started)
    ended = _real_ends(context, end, started, ended)
    counts = context.amounts(count, whole=True) if count else None
    context.require_rows()
    latest = context.latest_date(started, ended)
    as_of = context.as_of(latest)
    begin: Ints = started.view(np.int64).astype(np.int32)
    finish: Ints = np.where(np.isnat(ended), OPEN, ended.view(np.int64)).astype(np.int32)
    del started, ended
    left, finish, cutoff, rule = _endings(
        context, (start, end, customer, count), finish, latest, as_of
    )
    context.require_rows()
    rows = np.flatnonzero(context.kept).astype(np.int32)
    stays = Stays(rows, begin[rows], finish[rows], left[rows], np.arange(len(rows), dtype=np.int32))
    joined = ""
    if customer and not count:
        stays, joined = join_renewals(context, customer, stays)
    context.set_aside(begin > as_of, "Starts after the as-of date", start)
    _set_aside(context, rows, stays, stays.start > cutoff, "Too new to judge")
    duration = (np.minimum(stays.end, cutoff) - stays.start).astype(float)
    event = stays.left & (stays.end <= cutoff)
    entry, since = _late_entry(context, rows, stays, duration, event)
    context.require_rows()
    kept = np.flatnonzero(context.kept[stays.first_row])
    first_rows = stays.first_row[kept]
    people = Rows(duration, event, entry, None if counts is None else counts[stays.first_row])
    if not (people := people.take(kept)).has_anyone:
        raise DataError(f"Column '{count}' is 0 in every row. Give at least one person.")
    context.sentence = (
        f"Each row runs from '{start}' to '{end}', as of {np.datetime64(as_of, 'D')}: "
        f"{rule}{joined}{since}."
    )
    who = counted(len(kept), "person", "people")
    context.summary = f"{who}, from '{start}' to '{end}', as of {np.datetime64(as_of, 'D')}"
    columns = context.file_columns(first_rows, dates=(start, end))
    return Lifetimes(
        people,
        columns,
        cohort_column=start,
        outcome_columns=tuple(filter(None, (end, count, _status_column(context)))),
        id_column=customer or None,
        suggested_group=columns.suggested_group(),
        unit="day",
        started=stays.start[kept],
        as_of=as_of,
    )


def _status_column(context: ReadingContext) -> str | None:
    """Whether it was used or not, it tells the outcome."""
    return context.options["event"].value or roles.event(context.table).sure


def _real_ends(context: ReadingContext, name: str, started: Dates, ended: Dates) -> Dates:
    """NaT for whatever stands in for "no end yet". Rows with an impossible end are set aside."""
    if (unread := np.isnat(ended)).any():
        context.reject(unread & ~says_no_end(context.table[name]), f"'{name}' is not a date", name)
    if (too_early := ended < started).any():
        ended = np.where(too_early & np.isin(ended, _ZERO_DATES), np.datetime64("NaT"), ended)
        context.reject(ended < started, f"'{name}' is before the start", name)
    return np.where(ended >= _NEVER, np.datetime64("NaT"), ended)


def _endings(
    context: ReadingContext, taken: tuple[str, ...], finish: Ints, latest: int, as_of: int
) -> tuple[Bools, Ints, int, str]:
    """Who left, each row's last day, the day up to which that is known, and the rule in words."""
    end, has_end = taken[1], finish != OPEN
    is_last_seen = vocabulary.LAST_SEEN.within(end) and not vocabulary.END.within(end)
    is_last_seen &= not vocabulary.WORK.within(end)
    needs_more = is_last_seen or bool(has_end[context.kept].all())
    status = roles.event(context.table, taken)
    is_needed = bool(status.sure) and (
        needs_more or _disagrees(context, status.sure, finish, latest)
    )
    default = status.sure if is_needed and context.given.ends is None else ""
    (event,) = context.columns(event=replace(status, sure=default, without="None"))
    if event:
        left, rule = who_left(context, event)
        context.reject(left & ~has_end, f"'{event}' says left, but '{end}' has no date", event)
        if is_last_seen and not vocabulary.FOLLOW_UP.within(end):
            finish = np.where(left, finish, OPEN)  # The status vouches for them since that visit.
        return left, finish, as_of, rule
    if not needs_more and context.given.ends is None:
        context.pins["ends"] = "left"
        return has_end, finish, as_of, "whoever has no end by then is still there"
    meaning: str | None = context.choose("ends", None)
    if meaning is None:
        text = f"{'Nearly every' if not has_end.all() else 'Every'} row has a date in '{end}'"
        suggested = "last-seen" if is_last_seen else "latest-active"
        text += ", so it does not show who is still there. What does that date mean?"
        context.ask("ends", text, SPECS["ends"].values, suggested)
    if meaning == "last-seen":
        context.reject(~has_end, f"'{end}' is empty", end)
        cutoff, days = cut_off(context, as_of, suggested=30)
        return has_end, finish, cutoff, f"whoever was then not seen for {days} days has left"
    if meaning == "left":
        return has_end, finish, as_of, "whoever has an end by then has left"
    rule = f"whoever ends on {np.datetime64(latest, 'D')} or later is still there"
    return finish < latest, finish, as_of, rule


def _disagrees(context: ReadingContext, status: str | None, finish: Ints, latest: int) -> bool:
    """Whether the status says left where there is no end, or often active where one is past."""
    left, stayed = evident_statuses(context.table, status or "")
    past = (finish < latest) & context.kept
    undated = left & (finish == OPEN) & context.kept
    return bool(undated.any() or (stayed & past).sum() > 0.02 * past.sum())


def _set_aside(
    context: ReadingContext, rows: Ints, stays: Stays, which: Bools, reason: str
) -> None:
    if which.any():
        theirs = np.zeros(len(context.table), bool)
        theirs[rows] = which[stays.of_row]
        context.set_aside(theirs, reason)


def _late_entry(
    context: ReadingContext, rows: Ints, stays: Stays, duration: Floats, event: Bools
) -> tuple[Floats | None, str]:
    since = context.date_choice("recorded_since", None)
    if since is None:
        _ask_about_missing_leavers(context, stays, duration, event)
        return None, ""
    # Leaving on the day itself is recorded, so people are at risk from the day before.
    entry = np.maximum(since - 1 - stays.start, 0).astype(float)
    if (event & (duration == 0)).any():
        entry[stays.start == since - 1] = 0.5  # Their first day was not recorded.
    unseen = enters_too_late(entry, duration) | (stays.start + duration < since)
    _set_aside(context, rows, stays, unseen, "Ended before cancellations were recorded")
    return entry, f"; cancellations are recorded since {np.datetime64(since, 'D')}"


def _ask_about_missing_leavers(
    context: ReadingContext, stays: Stays, duration: Floats, event: Bools
) -> None:
    """Many started long before the first end, though later starters often left sooner than that."""
    if event.sum() < 20:
        return
    first_end = int(stays.end[event].min())
    typical = np.median(duration[event])
    early = int((stays.start < first_end - max(typical, 90)).sum())
    days_before = int(np.maximum(first_end - stays.start, 0).sum())
    days_since = duration.sum() - days_before
    is_no_chance = days_before * int(event.sum()) >= 10 * days_since > 0  # Ten or more were due.
    if early >= 20 and is_no_chance and context.given.recorded_since is None:
        day = str(np.datetime64(first_end, "D"))
        text = (
            f"{counted(early, 'person', 'people')} started long before {day}, yet nobody left "
            "before that day. Does the file omit those who had left by then?"
        )
        answers = [(f"Yes, recorded since {day}", day), ("No, nobody is missing", "")]
        context.ask("recorded_since", text, answers, day)
