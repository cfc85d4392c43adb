"""What a large table can be reduced to, going by how the reader takes its first rows."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kmcore.database.sql import Reduction
from kmcore.errors import DataError
from kmcore.inputs import Choices, Reading, Table, read
from kmcore.inputs.amounts import holds_money
from kmcore.inputs.columns import FileColumns
from kmcore.inputs.detect.end_column import end_guess
from kmcore.inputs.detect.event_column import event_guess
from kmcore.inputs.detect.period_bounds import period_bounds
from kmcore.inputs.table import unique_names

ROLES = {
    "dates": ("start", "end", "customer"),
    "durations": ("duration", "event", "customer"),
    "activity": ("customer", "timestamp"),
}
"""The shapes that can be reduced, with the columns that decide how."""
_COLUMN_FIELDS = ("start", "end", "timestamp", "duration", "event", "entry", "count", "customer")
_MOST_QUESTIONS = 8


class Unsettled(DataError):
    """A large table cannot be reduced until `reading.question` is answered."""

    def __init__(self, reading: Reading) -> None:
        assert reading.question
        super().__init__(reading.question.text)
        self.question, self.reading = reading.question, reading


@dataclass(frozen=True)
class Plan:
    reduction: Reduction
    person: str
    """The column in which repeats could make counting wrong, or ""."""
    of_sample: Choices
    """Enough to read the table's own rows without a question."""
    of_result: Choices
    """How to read what the engine gives."""


def first_reading(sample: Table, choices: Choices) -> Reading:
    """It asks only about the shape and the columns. Other questions wait for the whole data."""
    return _answered(sample, choices, ("shape", "left_by", *_COLUMN_FIELDS))[0]


def usual_group(sample: Table) -> str | None:
    """The column that the reader would group by."""
    return _columns_of(sample).suggested_group()


def money_columns(sample: Table) -> list[str]:
    return [name for name in sample.names if holds_money(_columns_of(sample), name)]


def _columns_of(sample: Table) -> FileColumns:
    return FileColumns(sample, slice(None), None, None, ())


def plan_for(sample: Table, choices: Choices, wanted: Iterable[str]) -> Plan:
    """`wanted` are columns to group or filter by. Those that the table lacks are ignored."""
    reading = first_reading(sample, choices)
    if reading.question:
        raise Unsettled(reading)
    found, shape = reading.choices, reading.choices.shape
    if shape is None or (reading.problem and not _has_its_columns(found)):
        raise DataError(reading.problem)
    if shape not in ROLES:
        raise DataError(
            "The table is too large to fetch, and only start and end dates, times stayed and "
            "activity logs can be reduced by the database. Read a view with part of it, or raise "
            "the connection's max_rows."
        )
    named = {field: _spelled(sample, getattr(found, field)) for field in _COLUMN_FIELDS}
    is_log, person, weight = shape == "activity", named.pop("customer"), named.pop("count")
    columns = [person if is_log else "", *named.values(), *(found.left_by or ())]
    # A status that agrees with the dates in the first rows may contradict them in others.
    columns += [event_guess(sample, tuple(columns)).sure or "", *wanted]
    # A way of leaving may not occur in the first rows at all.
    ends = end_guess(sample, named["start"]).candidates if shape == "dates" else ()
    blank_ends = [n for n in (*ends, named["end"]) if n and not sample[n].sample]
    columns += [*blank_ends, *filter(None, period_bounds(sample).values())]
    kept = [name for name in dict.fromkeys(_spelled(sample, n) for n in columns) if name]
    kept = [name for name in kept if name != weight]
    pinned = replace(_answered(sample, choices)[1], shape=shape)
    kept += _others_that_matter(sample, pinned, {*kept, person, weight})
    if is_log and (paid := [n for n in money_columns(sample) if n in kept and n != person]):
        raise DataError(
            f"The log is too large to fetch, and cutting it to people and days would lose payments "
            f"in '{paid[0]}'. Leave that column out, or raise the connection's max_rows."
        )
    count = "" if is_log else weight or _free_name(sample)
    days = tuple(name for name in kept if name in blank_ends or sample[name].mostly(_is_iso))
    stands_alone = weight or choices.renewals is False or choices.longest_row is False
    given: dict[str, Any] = {
        field: _spelled(sample, getattr(choices, field))
        for field in _COLUMN_FIELDS
        if getattr(choices, field)
    }
    if not is_log:
        given |= {"count": count, "customer": person if person in kept else ""}
    if choices.customer == "":  # Kept in another form, for the next time the table is fetched.
        given["renewals" if shape == "dates" else "longest_row"] = False
    roles: dict[str, Any] = {field: name for field, name in named.items() if name}
    return Plan(
        Reduction(tuple(kept), days, count, weight),
        "" if is_log or stands_alone else person,
        replace(pinned, **roles, customer=person),
        replace(choices, shape=shape, **given),
    )


def merges_rows(rows: Table, plan: Plan) -> bool:
    """Whether the reader makes fewer people of these rows than it would without their names."""
    found = []
    for person in (plan.person, ""):
        choices = replace(plan.of_sample, customer=person, renewals=True, longest_row=True)
        # Whatever the first rows suggested, no row may be set aside for its date.
        choices = replace(choices, as_of="2098-12-31", ends="left", recorded_since="")
        lifetimes = _answered(rows, choices)[0].lifetimes
        found.append(None if lifetimes is None else len(lifetimes))
    return found[0] != found[1] or None in found


def _answered(
    table: Table, choices: Choices, except_for: tuple[str, ...] = ()
) -> tuple[Reading, Choices]:
    """The reading under the likeliest answer to each question, and the choices that give it."""
    reading = read(table, choices)
    for _ in range(_MOST_QUESTIONS):
        question = reading.question
        if question is None or question.field in except_for:
            break
        answer = question.suggested
        if answer is None and question.answers:
            answer = question.answers[0][1]
        if answer is None and question.field != "left":
            break
        given: dict[str, Any] = {question.field: () if answer is None else answer}
        choices = replace(choices, **given)
        reading = read(table, choices)
    return reading, choices


def _others_that_matter(sample: Table, choices: Choices, kept: set[str]) -> list[str]:
    """Columns without which the reader gives other lifetimes, such as the day of the export."""

    def lifetimes_from(names: Iterable[str]) -> list[Any]:
        table = replace(sample, columns={n: sample[n] for n in sample.names if n in names})
        found = read(table, choices).lifetimes
        return [] if found is None else [found.rows.duration, found.rows.event]

    def matters(without: set[str]) -> bool:
        rest = lifetimes_from(set(sample.names) - without)
        return len(rest) != len(whole) or not all(map(np.array_equal, rest, whole))

    others, whole = [n for n in sample.names if n not in kept], lifetimes_from(sample.names)
    # One date on every row costs nothing to keep, and may matter only beside later rows.
    needed = [n for n in others if sample[n].holds_dates and len(sample[n].days.texts) == 1]
    dropped = set(others) - set(needed)
    if matters(dropped):
        dropped = set()
        for name in others:
            if name not in needed and not matters(dropped | {name}):
                dropped.add(name)
    return [name for name in others if name not in dropped]


def _has_its_columns(found: Choices) -> bool:
    """Then the first rows may fail to give a curve, and the whole table still give one."""
    has_end = found.end or found.left_by
    return bool((found.start and has_end) or found.duration or found.timestamp)


def _is_iso(text: str) -> bool:
    return re.match(r"\d{4}-\d\d-\d\d", text) is not None


def _spelled(table: Table, name: str | None) -> str:
    """As in the reader, a column may be named in another case or by its number."""
    known = {str(place): column for place, column in enumerate(table.names, 1)}
    known |= {column.casefold(): column for column in table.names}
    return name if name in table.columns else known.get((name or "").casefold(), "")


def _free_name(table: Table) -> str:
    """Most engines take names that differ only in case for the same."""
    return unique_names([*(name.lower() for name in table.names), "count"])[-1]
