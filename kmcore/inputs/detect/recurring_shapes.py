"""The shape of a table in which people have several rows: stays, snapshots or a log."""

import numpy as np

from kmcore.inputs.choices import Choices
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.date_values import are_terms, is_last_seen, share
from kmcore.inputs.detect.event_column import event_guess
from kmcore.inputs.detect.log_events import leaving_events, rows_of_leaving
from kmcore.inputs.detect.recurrence import (
    PeriodColumn,
    Recurrence,
)
from kmcore.inputs.detect.roles import PLAIN, QUALIFIED, SURE
from kmcore.inputs.detect.shape_guess import NOT_WHEN, ShapeGuess
from kmcore.inputs.detect.statuses import evident_statuses
from kmcore.inputs.text import vocabulary

_NOBODY_LEFT = (
    "By '{}', nobody in this file has left. Export those who left too, with their end dates. If "
    "it is a log of activity, choose that kind of data."
)


def log_or_list(rows: Recurrence | None, event: roles.Guess) -> ShapeGuess:
    """A list of subscriptions with their statuses is no log, though a few people hold two."""
    if rows and event.score >= QUALIFIED and rows.rows <= 3 * rows.people:
        left, stayed = evident_statuses(rows.sample, name := str(event.sure))
        says_active = any(map(vocabulary.STAYING.match, rows.sample[name].kinds))
        if says_active and share(stayed) >= 0.2 and rows_of_leaving(rows) is None:
            return ShapeGuess(None, problem=(NOT_WHEN if left.any() else _NOBODY_LEFT).format(name))
    return ShapeGuess("activity")


def is_log_of_events(rows: Recurrence, start: roles.Guess, end: roles.Guess) -> bool:
    """Beside a column of events, a further date is an end only if the values bear that out."""
    if not (start.sure and end.candidates) or (left := rows_of_leaving(rows)) is None:
        return False
    last = end.candidates[0]
    leavers_lack_it = share(np.isnan(rows.days(last)[left])) > 0.5
    if min(start.score, end.score) < SURE and (end.score != PLAIN or leavers_lack_it):
        return not rows.take_up(start.sure, last) or not rows.changes(rows.days(start.sure))
    is_one_stay = rows.changes(rows.days(start.sure)) < 0.2
    return is_one_stay and leavers_lack_it


def is_no_end(rows: Recurrence, start: str | None, end: roles.Guess) -> bool:
    """Like the day on which a bill is paid: no header calls it an end, and no row takes it up."""
    if not (start and end.sure) or end.score >= SURE or rows.rows < 3 * rows.people:
        return False
    return not rows.take_up(start, end.sure)


def of_recurring(
    rows: Recurrence, start: str | None, end: str | None, given: Choices
) -> ShapeGuess | None:
    """None where the rows may well be people's successive stays."""
    period = rows.period_column()
    if start and end and _end_is_real(rows, start, end, period, given):
        is_restated = period is not None and rows.changes(rows.days(start)) < 0.2
        return None if is_restated else _stays_or_log(rows, start, end, given)
    if (
        not (start and end)
        and given.inactive_after is None
        and (billed := rows.anniversary_column())
    ):
        # An event that nothing follows may be a cancellation, and no bill.
        return ShapeGuess("activity" if leaving_events(rows, billed)[1] else "snapshots")
    if period is None or not period.is_regular:
        return ShapeGuess("activity") if start and end else None
    has_status = event_guess(rows.sample).score >= SURE
    if not has_status and (period.is_daily or given.inactive_after is not None):
        return ShapeGuess("activity") if rows.sample[period.name].holds_dates else None
    return ShapeGuess("snapshots")


def _end_is_real(
    rows: Recurrence, start: str, end: str, period: PeriodColumn | None, given: Choices
) -> bool:
    """Whether the end is that of a stay, and not of the row's own period, visit or order."""
    if period is None:
        return True
    lengths = rows.days(end) - rows.days(start)
    is_filled = not np.isnan(lengths).any()
    if rows.changes(rows.days(start)) < 0.2:
        is_own_period = period.is_regular and period.name == end and is_filled
        return not (is_own_period or is_last_seen(end) or rows.outlive(end, period.name))
    is_calendar = period.is_regular and period.name in (start, end) and period.unbroken > 0.8
    return given.renewals is not None or not (is_calendar and is_filled and are_terms(lengths, 1))


def of_unnamed(
    rows: Recurrence, start: str | None, end: roles.Guess, given: Choices
) -> ShapeGuess | None:
    """The column may name cities and not people, so the rows must show more than recurring."""
    period = rows.period_column()
    if period and period.is_regular and period.unbroken > 0.8:
        return of_recurring(rows, start, end.sure, given)
    last = next(iter(end.candidates), None)
    if not (start and last and period):
        return None
    is_one_stay = rows.changes(rows.days(start)) < 0.2
    if is_one_stay and (not end.sure or is_last_seen(last) or rows.outlive(last, period.name)):
        return ShapeGuess("activity")
    if rows.are_bookings(start, last):
        text = f"Is each row a visit or order by a '{rows.person}', or one person's whole stay?"
        return ShapeGuess(None, ("activity", "dates"), None, text)
    return None


def _stays_or_log(rows: Recurrence, start: str, end: str, given: Choices) -> ShapeGuess | None:
    """Orders and bookings too begin and end, but that is not when people come and go."""
    are_bookings = rows.are_bookings(start, end)
    if not (are_bookings or any(map(vocabulary.SALE_OR_VISIT.within, rows.sample.names))):
        return None
    if given.renewals is not None or given.ends is not None:
        return ShapeGuess("dates")
    if are_bookings or given.inactive_after is not None:
        return ShapeGuess("activity")
    text = (
        f"People have several rows. Is each a visit or order, or a stay from '{start}' to '{end}'?"
    )
    suggested = "dates" if rows.continues(start, end) > 0.8 and rows.rows > 10 else "activity"
    return ShapeGuess(None, ("activity", "dates"), suggested, text)
