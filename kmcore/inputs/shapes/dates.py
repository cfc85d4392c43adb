"""Start and end dates: one row a subscription, with renewals joined into one stay."""

from functools import reduce

import numpy as np

from kmcore.arrays import Bools, Dates, Floats, Ints
from kmcore.construct import Rows, enters_too_late
from kmcore.display import counted
from kmcore.errors import DataError
from kmcore.inputs.choices import Question
from kmcore.inputs.context import ReadingContext, Unsure
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.as_of import people_at
from kmcore.inputs.detect.date_values import is_last_seen
from kmcore.inputs.detect.end_column import end_guess
from kmcore.inputs.detect.event_column import event_guess
from kmcore.inputs.detect.missing_leavers import late_first_end
from kmcore.inputs.detect.optional_columns import count_guess
from kmcore.inputs.detect.period_bounds import period_bounds, with_bounds_as_dates
from kmcore.inputs.detect.recurrence import person_of_stays
from kmcore.inputs.detect.start_column import start_guess
from kmcore.inputs.detect.ways_of_leaving import chosen_ways, end_ways, names_flags, quoted
from kmcore.inputs.shapes.end_dates import doubt_order_of_days, real_ends, without_undone_ends
from kmcore.inputs.shapes.endings import Endings, endings
from kmcore.inputs.shapes.renewals import OPEN, Stays, join_renewals, rows_of_regulars
from kmcore.inputs.shapes.restatements import as_last_stated
from kmcore.inputs.shapes.summary import people_in
from kmcore.lifetimes import Lifetimes


def read_dates(context: ReadingContext) -> Lifetimes:
    if bounds := period_bounds(context.table):
        context.table = with_bounds_as_dates(context.table, bounds)
        names = quoted([name for pair in bounds.items() for name in pair if name], "and")
        context.notes.append(f"{names} name periods. Each counts as its first day.")
    table = context.table
    start, ends, customer, count = _columns(context)
    status = event_guess(table, (start, *ends, customer, count))
    context.screen_rows(start)
    started, *dates = context.dates(table[start], *(table[name] for name in ends))
    if context.given.start:
        _set_aside_leads(context, start, started, dates)
    context.require_dates(start, started)
    doubt_order_of_days(context, start, ends[0], dates[0] < started)
    event_column = context.given.event or status.sure
    ended = reduce(
        np.fmin,
        (
            real_ends(context, start, name, event_column, started, days)
            for name, days in zip(ends, dates, strict=True)
        ),
    )
    ended = without_undone_ends(context, (start, *ends), ended)
    end = quoted(ends)[1:-1] if len(ends) > 1 else ends[0]  # Messages put it in quotes.
    counts = context.counts(count) if count else None
    context.require_rows()
    begin: Ints = started.view(np.int64).astype(np.int32)
    finish: Ints = np.where(np.isnat(ended), OPEN, ended.view(np.int64)).astype(np.int32)
    del started, ended, dates
    person = "" if count else customer
    stated = as_last_stated(context, person, start, ends[0], begin, finish)
    ending = endings(context, end, status, begin, stated)
    context.require_rows()
    as_of, cutoff = ending.as_of, ending.cutoff
    rows = np.flatnonzero(context.kept).astype(np.int32)
    each = np.arange(len(rows), dtype=np.int32)
    stays, joined = Stays(rows, begin[rows], ending.finish[rows], ending.left[rows], each), ""
    if person:
        stays, joined = join_renewals(context, person, stays)
    _note_active_after_end(context, end, ending, stays)
    context.set_aside(begin > as_of, "Starts after the as-of date", start)
    _set_aside(context, rows, stays, stays.start > cutoff, "Too new to judge")
    duration = (np.minimum(stays.end, cutoff) - stays.start).astype(float)
    event = stays.left & (stays.end <= cutoff)
    entry, since = _late_entry(context, rows, stays, duration, event, stated.since)
    context.require_rows()
    kept = np.flatnonzero(context.kept[stays.first_row])
    first_rows = stays.first_row[kept]
    people = Rows(duration, event, entry, None if counts is None else counts[stays.first_row])
    if not (people := people.take(kept)).has_anyone:
        raise DataError(f"Column '{count}' is 0 in every row. Give at least one person.")
    span = f"from '{start}' to '{end}', as of {np.datetime64(as_of, 'D')}"
    context.sentence = f"Each row runs {span}: {ending.rule}{joined}{since}."
    repeats = 0
    if joined:
        owners = rows_of_regulars(context, person, first_rows)[1]
        repeats = len(owners) - int(np.count_nonzero(np.bincount(owners)))
    context.summary = f"{people_in(people, person, repeats, count)}, {span}"
    columns = context.file_columns(first_rows, dates=(start, *ends))
    outcomes = (*ends, count, ending.event or status.sure, stated.period)
    return Lifetimes(
        people,
        columns,
        cohort_column=start,
        outcome_columns=tuple(filter(None, outcomes)),
        status_column=ending.event or status.sure or None,
        id_column=customer or None,
        suggested_group=columns.suggested_group(),
        unit="day",
        started=stays.start[kept],
        as_of=as_of,
    )


def _columns(context: ReadingContext) -> tuple[str, tuple[str, ...], str, str]:
    """The start, every column of ends, the person and the count."""
    table, given = context.table, context.given
    first = start_guess(table, (context.spelled(given.end),))
    start = context.spelled(given.start) or first.sure or next(iter(first.candidates), None)
    last = end_guess(table, start)
    ends: tuple[str, ...] = ()
    if not names_flags(context):
        ends = chosen_ways(context, end_ways(table, start, last), given.end, last.candidates)
    end = ends[0] if ends else context.spelled(given.end) or last.sure
    person = roles.person(table, (start, end), without="No: each row stands alone")
    if start and end and given.customer is None:
        person = person_of_stays(table, start, end, person)
    count = count_guess(table, (start, end), person.sure)
    if ends:
        start, customer, people = context.columns(start=first, customer=person, count=count)
        return start, ends, customer, people
    start, end, customer, people = context.columns(
        start=first, end=last, customer=person, count=count
    )
    if end == last.sure and last.score < roles.SURE and given.end is None:
        context.caution(f"'{end}' is taken for the day of leaving, as no other column could be.")
    return start, (end,), customer, people


def _set_aside_leads(
    context: ReadingContext, start: str, started: Dates, ends: list[Dates]
) -> None:
    """Where most rows have neither the chosen start nor an end, they are no faults."""
    is_lead = np.isnat(started) & np.isnat(ends).all(axis=0) & context.kept
    if is_lead.any():
        is_lead &= context.table[start].lacks_date
    if (leads := int(is_lead.sum())) > context.kept.sum() / 2 and leads < context.kept.sum():
        context.set_aside(is_lead, "Never started", start)
        context.caution(f"{leads:,} rows have no '{start}', and are left out as never started.")


def _note_active_after_end(
    context: ReadingContext, end: str, ending: Endings, stays: Stays
) -> None:
    """Where every row has an end, that of someone still there is how far they were followed."""
    if ending.event and not is_last_seen(end) and (stays.end == OPEN).any():
        active = int((~stays.left & (stays.end < ending.as_of)).sum())
        if active:
            context.caution(
                f"{counted(active, 'row has', 'rows have')} a date in '{end}' but did not leave, "
                f"going by '{ending.event}'."
            )


def _set_aside(
    context: ReadingContext, rows: Ints, stays: Stays, which: Bools, reason: str
) -> None:
    if which.any():
        theirs = np.zeros(len(context.table), bool)
        theirs[rows] = which[stays.of_row]
        context.set_aside(theirs, reason)


def _late_entry(
    context: ReadingContext,
    rows: Ints,
    stays: Stays,
    duration: Floats,
    event: Bools,
    first_period: str | None,
) -> tuple[Floats | None, str]:
    since = context.date_choice("recorded_since", first_period or None)
    if since is None:
        if first_period is None:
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
    counts = people_at(context.people, stays.first_row)
    if context.given.recorded_since is None and (
        found := late_first_end(stays.start, duration, event, counts)
    ):
        day, early = found
        text = (
            f"{counted(early, 'person', 'people')} started long before {day}, yet nobody left "
            "before that day. Does the file omit those who had left by then? If it lists them as "
            "still there, neither answer is right: it needs their end dates too."
        )
        answers = ((f"Yes, recorded since {day}", day), ("No, nobody is missing", ""))
        raise Unsure(Question(text, "recorded_since", answers, day, guess=""))
