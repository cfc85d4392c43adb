"""Logs in which leaving is an event of its own, like 'cancelled' or 'terminated'."""

import numpy as np

from kmcore.arrays import Ints
from kmcore.construct import Rows
from kmcore.display import listed
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.event_column import event_guess
from kmcore.inputs.detect.recurrence import Recurrence
from kmcore.inputs.detect.side_events import SideEvents, side_events
from kmcore.inputs.detect.statuses import evident_statuses, who_left
from kmcore.inputs.shapes.renewals import OPEN, note_returns
from kmcore.inputs.text import leaving_words

_MOST_ROWS_EACH = 4
"""With more rows to a person, silence may tell who has left as well as the events do."""


def leaving_column(context: ReadingContext, customer: str, timestamp: str) -> str:
    """The column of events, if those that speak of leaving are mostly people's last rows."""
    table, given = context.table, context.given
    guess = event_guess(table, (customer, timestamp))
    name = next(iter(guess.candidates), "") if guess.score >= roles.RELATED else ""
    rivals: tuple[str, ...] = ()
    if not name or given.inactive_after is not None or table[name].holds_dates:
        name = ""
    elif not given.event:
        people = Recurrence(table, customer)
        codes, labels = people.sample[name].labelled
        is_side = np.isin(labels.to_pylist(), side_events(people, name, timestamp).values)[codes]
        left = (evident_statuses(people.sample, name)[0] & ~is_side)[people.is_known]
        before, _ = people.successive(people.days(timestamp) + left / 2, left.astype(float))
        name = name if before.sum() < 0.25 * left.sum() else ""
        rivals = ("",) if name and people.rows > _MOST_ROWS_EACH * people.people else ()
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
    side = side_events(people, event, context.pins["timestamp"])
    left, rule = who_left(context, event, seems_left=np.zeros(len(days), bool), aside=side.values)
    if side.values and context.given.left is None:
        _tell_of(context, side)
    context.require_rows()
    first, end = np.full((2, int(users.max()) + 1), OPEN, np.int32)
    live, gone = context.kept & ~left, context.kept & left
    np.minimum.at(first, users[live], days[live])
    gone &= days >= first[users]
    np.minimum.at(end, users[gone], days[gone])
    context.set_aside(first[users] == OPEN, "The person started before the log", event)
    context.require_rows()
    starts = np.flatnonzero(live & (days == first[users]))
    rows = starts[np.unique(users[starts], return_index=True)[1]]
    end_of = end[users[rows]]
    came_back = len(np.unique(users[live & (days > end[users])]))
    note_returns(context, came_back, int((end_of < OPEN).sum()), "they still count as having left")
    duration = (np.minimum(end_of, as_of) - days[rows]).astype(float)
    return Rows(duration, end_of < OPEN, None, None), rows, rule


def _tell_of(context: ReadingContext, side: SideEvents) -> None:
    text = f"People go on being active after {listed(side.values)}"
    context.notes.append(f"{text}, so that is not leaving.")
    if not side.is_sure:
        others: tuple[str, ...] = context.options["left"].value
        answers = [("No", others), ("Yes", (*others, *side.values))]
        is_plain = any(map(leaving_words.is_way_of_leaving, side.values))
        question = f"{text}. Has someone left by then?"
        context.doubt("left", question, answers, others, None if is_plain else others)
