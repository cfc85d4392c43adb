"""Logs in which leaving is an event of its own, like 'cancelled' or 'terminated'."""

import numpy as np

from kmcore.arrays import Ints
from kmcore.construct import Rows
from kmcore.display import listed
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.log_events import (
    LogEvents,
    event_columns,
    leaving_events,
    leaving_is_last,
    log_events,
    rows_with,
)
from kmcore.inputs.detect.recurrence import Recurrence
from kmcore.inputs.detect.statuses import who_left
from kmcore.inputs.shapes.renewals import OPEN, note_returns
from kmcore.inputs.text import leaving_words, vocabulary

_MOST_ROWS_EACH = 4
"""With more rows to a person, silence may tell who has left as well as the events do."""


def leaving_column(context: ReadingContext, customer: str, timestamp: str) -> str:
    """The column of events, if those that speak of leaving are mostly people's last rows."""
    table, given = context.table, context.given
    name, rivals = "", tuple[str, ...]()
    may_have_events = event_columns(table, (customer, timestamp))
    if given.inactive_after is None and not given.event and may_have_events:
        people = Recurrence(table, customer)
        name, unnamed = leaving_events(people, timestamp)
        if unnamed or (name and people.rows > _MOST_ROWS_EACH * people.people):
            rivals = ("",)
    if not name and not (given.event and given.inactive_after is None):
        return ""
    without = "None: they leave by falling silent"
    question = "Does a column say when someone left?"
    return context.columns(event=roles.Guess(question, name, (name,), 0, without, rivals, False))[0]


def stays_until_event(
    context: ReadingContext, event: str, users: Ints, days: Ints, as_of: int
) -> tuple[Rows, Ints, str]:
    """From each person's first row to their first leaving. Also those rows, and the rule."""
    people = Recurrence(context.table, context.pins["customer"])
    events = log_events(people, event, context.pins["timestamp"])
    is_named = leaving_is_last(people, event, context.pins["timestamp"])
    seems_left = rows_with(context.table, event, () if is_named else events.final.values)
    left, rule = who_left(context, event, seems_left=seems_left, aside=events.side.values)
    if context.given.left is None:
        _doubt_events(context, events)
    context.require_rows()
    first, end = np.full((2, int(users.max()) + 1), OPEN, np.int32)
    live, gone = context.kept & ~left, context.kept & left
    np.minimum.at(first, users[live], days[live])
    gone &= days >= first[users]
    np.minimum.at(end, users[gone], days[gone])
    unseen = context.kept & (first[users] == OPEN)
    if unseen.sum() > max(gone.sum(), 2):
        _object_to_unseen_starts(context, event, has_leavers=bool(gone.any()))
    context.set_aside(unseen, "The person started before the log", event)
    context.require_rows()
    starts = np.flatnonzero(live & (days == first[users]))
    rows = starts[np.unique(users[starts], return_index=True)[1]]
    end_of = end[users[rows]]
    came_back = len(np.unique(users[live & (days > end[users])]))
    note_returns(context, came_back, int((end_of < OPEN).sum()), "they still count as having left")
    duration = (np.minimum(end_of, as_of) - days[rows]).astype(float)
    return Rows(duration, end_of < OPEN, None, None), rows, rule


def _object_to_unseen_starts(context: ReadingContext, event: str, has_leavers: bool) -> None:
    """In a list of subscriptions, a cancelled one is dated by its start."""
    fault = f"Most who left by '{event}' have no earlier row"
    is_start = vocabulary.BEGINNING.within(context.pins["timestamp"])
    if is_start or vocabulary.STATUS.within(event) or not has_leavers:
        context.object_to(
            f"{fault}, so the file says who left, but no column says when.",
            "Add an end date beside the start, or a row for each person's start.",
        )
    else:
        context.caution(f"{fault}, and are left out as having started before the log.")


def _doubt_events(context: ReadingContext, events: LogEvents) -> None:
    side, named = events.side, tuple[str, ...](context.options["left"].value)
    goes_on = f"People go on being active after {listed(side.values)}"
    if side.values:
        context.notes.append(f"{goes_on}, so that is not leaving.")
    if final := tuple(value for value in events.final.values if value not in named):
        text = f"Hardly anyone has a row after {listed(final, 8)}. Which events mean leaving?"
        ways = [(*named, *final), named]
        ways += [] if side.is_sure else [(*named, *final, *side.values)]
        suggested = ways[0] if events.final.is_sure and side.is_sure else None
        context.doubt("left", text, [(listed(w, 8), w) for w in ways if w], named, suggested)
    elif not side.is_sure:
        answers = [("No", named), ("Yes", (*named, *side.values))]
        is_plain = any(map(leaving_words.is_way_of_leaving, side.values))
        text = f"{goes_on}. Has someone left by then?"
        context.doubt("left", text, answers, named, None if is_plain else named)
