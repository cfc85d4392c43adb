"""The columns of a table with a row for each person and period."""

from dataclasses import replace

import numpy as np

from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect import calendar, roles
from kmcore.inputs.detect.date_values import share
from kmcore.inputs.detect.duration_column import DURATION_RULES
from kmcore.inputs.detect.event_column import event_guess
from kmcore.inputs.detect.recurrence import Recurrence, among_unnamed, person_of_log, unnamed_people
from kmcore.inputs.detect.roles import ABSURD, LIKELY, PLAIN, QUALIFIED, SURE, Guess, Rule, Taken
from kmcore.inputs.detect.start_column import START_RULES
from kmcore.inputs.detect.statuses import evident_statuses
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary


def snapshot_columns(context: ReadingContext) -> list[str]:
    """The person and the period; then the status, amount, start and tenure, or "" for none."""
    table, given = context.table, context.given
    (customer,) = context.columns(customer=_person(table, context.spelled(given.period)))
    people = Recurrence(table, customer)
    (period,) = context.columns(period=_period(table, people))
    order = people.days(period) if is_dated(table, period) else people.numbers(period)
    taken = (customer, period, *map(context.spelled, (given.billed, given.start, given.duration)))
    (event,) = context.columns(event=_status(table, taken, people, order))
    taken = (customer, period, event)
    others = context.columns(
        billed=_amount(people, order, taken, is_needed=not event or not _varies(table, event)),
        start=_start(people, order, taken) if is_dated(table, period) else _none("start"),
        duration=_tenure(people, order, taken),
    )
    return [customer, period, event, *others]


def is_dated(table: Table, period: str) -> bool:
    return _looks_dated(table, period) or table[period].holds_date_numbers


def _looks_dated(table: Table, name: str) -> bool:
    return roles.may_be_dates(name, table[name]) or calendar.names_periods(table, name)


def _none(what: str) -> Guess:
    return Guess(f"Which column holds each person's {what}?", "", without="None")


def _varies(table: Table, name: str) -> bool:
    return len(table[name].labelled[1]) > 1


def _person(table: Table, period: str) -> Guess:
    guess = person_of_log(table, (period,))
    unnamed = unnamed_people(table, (period,)) if guess.score <= SURE else []
    return among_unnamed(guess, [found.person for found in unnamed if _has_every_period(found)])


def _has_every_period(people: Recurrence) -> bool:
    column = people.period_column()
    return bool(people.is_common and column and column.is_regular and column.unbroken > 0.8)


def _period(table: Table, people: Recurrence) -> Guess:
    names = [
        name
        for name, cells in table.columns.items()
        if name != people.person
        and (calendar.is_period_header(name) or (cells.sample and _looks_dated(table, name)))
    ]
    found = people.period_column() if people.rows else None
    sure = found.name if found else names[0] if len(names) == 1 else None
    sure = people.anniversary_column() or sure
    return Guess("Which column says which period each row is about?", sure, tuple(names))


def _status(table: Table, taken: Taken, people: Recurrence, order: np.ndarray) -> Guess:
    guess = replace(event_guess(table, taken), without="None: go by the rows and amounts")
    name = next(iter(guess.candidates), "")
    is_spoken = guess.score == roles.RELATED and any(
        map(vocabulary.LEAVING.within, table[name].kinds)
    )
    if not (guess.score >= LIKELY or is_spoken) or table[name].holds_dates:
        return replace(guess, sure="", rivals=())
    if _is_of_payments(people, order, name) or _is_about_later(people, order, name):
        return replace(guess, sure="", rivals=())
    guess = replace(guess, has_evidence=guess.has_evidence or is_spoken)
    # Under a vague header, it may be the status of something else.
    return replace(
        guess,
        sure=name,
        rivals=(*guess.rivals, "")
        if guess.score in (roles.RELATED, LIKELY, QUALIFIED)
        else guess.rivals,
    )


def _is_of_payments(people: Recurrence, order: np.ndarray, name: str) -> bool:
    """Whoever's payment has 'failed' has not left, if most such people go on paying."""
    left, stayed = (rows[people.is_known] for rows in evident_statuses(people.sample, name))
    before, after = people.successive(order, left.astype(float))
    return bool(not stayed.any() and (before > after).sum() > left.sum() / 2)


def _is_about_later(people: Recurrence, order: np.ndarray, name: str) -> bool:
    """Today's status may be joined onto all of a person's rows. It then tells no period."""
    left = evident_statuses(people.sample, name)[0][people.is_known]
    (before, after), (at, later) = (
        people.successive(order, v) for v in (left.astype(float), order)
    )
    stays_left, turns = ((before == 1) & (after == 1) & (later > at)).sum(), (after > before).sum()
    return bool(
        "next" in vocabulary.plain(name).split() or (stays_left > 2 and turns <= stays_left / 200)
    )


def _amount(people: Recurrence, order: np.ndarray, taken: Taken, is_needed: bool) -> Guess:
    def stops(name: str) -> bool:
        """Whether it falls to 0, and mostly stays there."""
        before, after = people.successive(order, people.numbers(name))
        falls, rises = ((before > 0) & (after <= 0)).sum(), ((before <= 0) & (after > 0)).sum()
        return bool(falls > 3 * rises)

    def is_plain(name: str) -> bool:
        rest = vocabulary.BILLED.removed_from(name)
        return vocabulary.BILLED.within(name) and not vocabulary.RECURRING.removed_from(rest)

    rules = (
        Rule("holds no numbers", ABSURD, lambda n, c: not (c.sample and roles.may_be_numbers(c))),
        Rule("like 'MRR'", PLAIN, lambda n, c: is_plain(n)),
        Rule("falls to 0 for good", SURE, lambda n, c: stops(n)),
    )
    ranked = roles.ranks(people.sample, rules, taken) if is_needed else {}
    question = "Which column is 0 once someone has left?"
    guess = roles.guess_from(ranked, question, "None: they leave when their rows stop")
    return (
        replace(guess, rivals=(*guess.rivals, ""), has_evidence=False)
        if guess.score == SURE
        else guess
    )


def _start(people: Recurrence, order: np.ndarray, taken: Taken) -> Guess:
    """A date that is the same on all of a person's rows, and not long after any of them."""
    ranked = {
        name: max(rank, SURE)
        for name, rank in roles.ranks(people.sample, START_RULES, taken).items()
        if people.changes(days := people.days(name)) < 0.1
        and share(days <= order + 366) > 0.9
        and (rank >= SURE or np.nanmin(order - days) < 366)
    }
    return roles.guess_from(ranked, "Which column says when each person started?", "None")


def _tenure(people: Recurrence, order: np.ndarray, taken: Taken) -> Guess:
    """A time stayed that grows by one with each period."""
    for name, rank in roles.ranks(people.sample, DURATION_RULES, taken).items():
        if rank >= SURE:
            before, after = people.successive(order, people.numbers(name))
            if len(before) and np.mean(after - before == 1) > 0.8:
                return replace(_none("time stayed"), sure=name)
    return _none("time stayed")
