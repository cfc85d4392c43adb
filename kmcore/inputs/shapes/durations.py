"""One row a person, or a counted group of people: how long they stayed and whether they left."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kmcore.arrays import Floats
from kmcore.construct import Rows, enters_too_late
from kmcore.display import counted
from kmcore.errors import DataError
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.duration_column import duration_guess, is_only_for_leavers
from kmcore.inputs.detect.duration_parts import months_beyond
from kmcore.inputs.detect.event_column import event_guess
from kmcore.inputs.detect.leavers_time import in_unit_of, leavers_time_guess
from kmcore.inputs.detect.optional_columns import count_guess, entry_guess
from kmcore.inputs.detect.recurrence import person_of_copies
from kmcore.inputs.detect.roles import Guess
from kmcore.inputs.detect.start_column import start_guess
from kmcore.inputs.detect.statuses import who_left
from kmcore.inputs.detect.time_points import time_points
from kmcore.inputs.detect.totals import COPY, set_aside_sum, set_aside_summing_groups
from kmcore.inputs.detect.ways_of_leaving import chosen_ways, flag_ways, flagged, quoted
from kmcore.inputs.sampling import may_repeat, rough_numbers, sample_of
from kmcore.inputs.shapes.summary import ONLY_LEAVERS, people_in
from kmcore.inputs.shapes.times_stayed import cut_at_bounds, times_stayed
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.open_times import marks_stayers
from kmcore.lifetimes import Lifetimes

_ROWS_COMPARED = 2000


def read_durations(context: ReadingContext) -> Lifetimes:
    table = context.table
    flags, (duration, event, count, entry, person), origin = _columns(context)
    context.screen_rows(duration)
    durations, unit, is_open = times_stayed(context, duration)
    if months := months_beyond(table, duration):
        durations = durations + _months(context, months) / 12
    stayed = quoted([duration, months] if months else [duration], "and")
    set_aside_sum(context, durations, duration)
    if origin:
        durations, stayed = durations - context.amounts(origin), f"{stayed} less '{origin}'"
        context.reject(durations < 0, f"'{duration}' is before '{origin}'", duration)
    counts = context.counts(count) if count else None
    entries = None
    if entry:
        # A blank entry means seen from the start.
        entries = np.where(table[entry].is_empty, 0, context.numbers(table[entry]))
        context.reject(~(entries >= 0), f"'{entry}' is not a time of 0 or more", entry)
        late = enters_too_late(entries, durations)
        context.reject(late, f"'{entry}' is not before '{duration}'", entry)
    repeats = 0
    if person and not (entry or count):
        repeats = _one_row_each(context, person, durations)
    if event and is_only_for_leavers(table, duration, event):
        context.object_to(
            f"'{duration}' is empty or 0 for those who are still there, so the curve would rest on "
            "leavers alone.",
            "Fill in how long they have stayed so far, or give start and end dates.",
        )
    context.require_rows()
    left, rule = np.ones(len(table), bool), "everyone left"
    if flags:
        left, rule = flagged(context, flags)
    elif event:
        left, rule = who_left(
            context, event, in_a_study=vocabulary.plain(duration).endswith("time")
        )
    if is_open.any():
        durations, left = cut_at_bounds(durations, left, is_open, has_status=bool(flags or event))
        rule += ", except for times like 12+, which say only that someone stayed so long"
    until_leaving = "" if flags or origin or not event else _leavers_time(context, duration, event)
    if until_leaving:
        times = in_unit_of(duration, until_leaving, context.numbers(table[until_leaving]))
        context.reject(left & ~(times >= 0), f"'{until_leaving}' is not a time", until_leaving)
        durations = np.where(left, times, durations)
        stayed += f" or, if they left, '{until_leaving}'"
    if counts is not None:
        set_aside_summing_groups(context, [durations, left], counts, (duration, event, count))
    context.require_rows()
    rows, used = Rows(durations, left, entries, counts), np.flatnonzero(context.kept)
    everyone = len(used) == len(table)
    rows = rows if everyone else rows.take(used)
    if not rows.has_anyone:
        raise DataError(f"Column '{count}' is 0 in every row. Give at least one person.")
    if event and rows.event.all():
        context.caution(ONLY_LEAVERS)
    each = f"as many people as '{count}' says" if count else "one person"
    since = f", observed from '{entry}' on" if entry else ""
    context.sentence = f"Each row is {each}: stayed for {stayed}{since}, and {rule}."
    by = f"left by {quoted(flags or [event])}" if event else "all left"
    by += ", but not at times like 12+" if is_open.any() else ""
    context.summary = f"{people_in(rows, person, repeats, count)}, stayed for {stayed}, {by}"
    columns = context.file_columns(slice(None) if everyone else used)
    start = start_guess(table, (duration, event, count, entry))
    started = start.sure if start.score >= roles.SURE else None
    return Lifetimes(
        rows,
        columns,
        cohort_column=started if started and table[started].holds_dates else None,
        outcome_columns=tuple(
            filter(None, (duration, months, until_leaving, *(flags or [event]), count, entry))
        ),
        status_column=event if event and not flags else None,
        id_column=person or None,
        suggested_group=columns.suggested_group(),
        unit=unit,
    )


def _columns(context: ReadingContext) -> tuple[tuple[str, ...], list[str], str]:
    """The flags, if several tell who left; the column for each part; and the times' origin."""
    table, given = context.table, context.given
    event, count, entry = map(context.spelled, (given.event, given.count, given.entry))
    time = _without_copies(table, duration_guess(table, (event, count, entry)))
    points = time_points(table) if time.score < roles.SURE else None
    if points:
        time = replace(time, sure=points[1], rivals=())
    duration = context.spelled(given.duration) or time.sure
    status = event_guess(table, (duration, count, entry))
    is_marked = duration in table.columns and marks_stayers(table[str(duration)])
    if is_marked and status.score < roles.SURE:
        rivals = status.candidates if status.score >= roles.LIKELY else ()
        status = replace(status, sure="", rivals=rivals, without="None: only times like 12+ stayed")
    taken = (duration, event or status.sure)
    if not time.sure and status.sure:
        time = duration_guess(table, (status.sure, event, count, entry))
    person = roles.person(table, (*taken, count, entry), without="No: each row stands alone")
    if given.customer is None:
        person = person_of_copies(table, taken, person)
    likely_origin = points[0] if points and given.since is None else context.spelled(given.since)
    guesses = {
        "duration": time,
        "event": status if is_marked else replace(status, sure=status.sure or None),
        "count": count_guess(table, (*taken, entry), person.sure),
        "entry": entry_guess(table, duration or "", (*taken, count, likely_origin)),
        "customer": replace(person, rivals=()),
    }
    if flags := chosen_ways(context, flag_ways(table, status), given.event, status.candidates):
        del guesses["event"]
    names = context.columns(**guesses)
    origin = ""
    if points or given.since is not None:
        likely = points[0] if points and points[1] == names[0] else ""
        question = "Which column says when each person started?"
        (origin,) = context.columns(since=Guess(question, likely, without="None: from 0"))
    return flags, [names[0], flags[0], *names[1:]] if flags else names, origin


def _leavers_time(context: ReadingContext, duration: str, event: str) -> str:
    taken = tuple(context.pins.get(role) for role in ("count", "entry", "customer"))
    guess = leavers_time_guess(context.table, duration, event, taken)
    is_relevant = guess.rivals or context.given.leavers_time is not None
    return context.columns(leavers_time=guess)[0] if is_relevant else ""


def _months(context: ReadingContext, name: str) -> Floats:
    cells = context.table[name]
    months = np.where(cells.is_empty, 0, context.numbers(cells))
    context.reject(~(months >= 0), f"'{name}' is not a time of 0 or more", name)
    return months


def _without_copies(table: Table, guess: Guess) -> Guess:
    """The same time in another unit is no rival, and nor are the months beyond whole years."""
    if not (guess.sure and guess.rivals):
        return guess
    tied = (guess.sure, *guess.rivals)
    for years in tied:
        if (months := months_beyond(table, years)) in tied:
            return replace(
                guess, sure=years, rivals=tuple(n for n in tied if n not in (years, months))
            )
    sample = sample_of(table, _ROWS_COMPARED)
    times = pd.DataFrame(
        {name: rough_numbers(sample[name]) for name in (guess.sure, *guess.rivals)}
    )
    likeness = times.corr(min_periods=10)[guess.sure]
    others = [
        name
        for name in guess.rivals
        if not (
            likeness[name] > 0.98 and vocabulary.unit_in(name) != vocabulary.unit_in(guess.sure)
        )
    ]
    return replace(guess, rivals=tuple(others))


def _one_row_each(context: ReadingContext, person: str, durations: Floats) -> int:
    """Set aside the rows that state a person again. Returns how many others repeat someone."""
    cells = context.table[person]
    if not may_repeat(cells):
        return 0
    rows = np.flatnonzero(context.kept & ~cells.is_empty)
    rows = rows[np.argsort(durations[rows], kind="stable")]
    people = pd.Series(context.table.identities(person)[0][rows])
    earlier = rows[people.duplicated(keep="last").to_numpy()]
    if not len(earlier):
        return 0
    shared = np.sort(rows[people.duplicated(keep=False).to_numpy()])
    copies = shared[context.table.rows_at(shared).duplicated().to_numpy()]
    if len(copies) == len(earlier) and context.given.longest_row is not False:
        earlier, keeps_longest = copies, context.choose("longest_row", True)
    else:
        keeps_longest = _keeps_longest(context, person, is_common=len(earlier) > len(rows) / 5)
    if not keeps_longest:
        context.caution(f"Each row counts on its own, though {len(earlier):,} repeat a '{person}'.")
        return len(earlier)
    is_earlier = np.zeros(len(cells), bool)
    is_earlier[earlier] = True
    reason = COPY if earlier is copies else "The same person has a longer row"
    context.set_aside(is_earlier, reason, person)
    context.caution(
        f"{counted(len(earlier), 'row repeats', 'rows repeat')} a person, who is counted once."
    )
    return 0


def _keeps_longest(context: ReadingContext, person: str, is_common: bool) -> bool:
    text = (
        f"Some values of '{person}' are on several rows. Do those follow one person over time, "
        "so that only the longest row counts?"
    )
    yes, no = "Yes, keep the longest", "No, count every row"
    if is_common:
        return context.confirm("longest_row", text, yes, no, None)
    context.choose("longest_row", False)
    return context.doubt("longest_row", text, [(yes, True), (no, False)], False, None)
