"""One row a person, or a counted group of people: how long they stayed and whether they left."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kmcore.arrays import Floats
from kmcore.construct import Rows, enters_too_late
from kmcore.errors import DataError
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.roles import Guess
from kmcore.inputs.detect.statuses import who_left
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import Cells, spread
from kmcore.lifetimes import Lifetimes

_ROWS_COMPARED = 2000


def read_durations(context: ReadingContext) -> Lifetimes:
    table, given = context.table, context.given
    time = roles.duration(table, (given.event, given.count, given.entry))
    time_name = given.duration or time.sure
    status = roles.event(table, (time_name, given.count, given.entry))
    taken = (time_name, given.event or status.sure)
    person = roles.person(table, taken).sure
    duration, event, count, entry = context.columns(
        duration=time,
        event=replace(status, sure=status.sure or None),
        count=count_guess(table, (*taken, given.entry), person),
        entry=_entry_guess(table, time_name or "", (*taken, given.count)),
    )
    context.screen_rows(duration)
    durations = context.amounts(duration)
    counts = context.amounts(count, whole=True) if count else None
    entries = None
    if entry:
        # A blank entry means seen from the start.
        entries = np.where(table[entry].is_empty, 0, context.numbers(table[entry]))
        context.reject(~(entries >= 0), f"'{entry}' is not a time of 0 or more", entry)
        late = enters_too_late(entries, durations)
        context.reject(late, f"'{entry}' is not before '{duration}'", entry)
    if person and not (entry or count):
        _one_row_each(context, person, durations)
    context.require_rows()
    left, rule = np.ones(len(table), bool), "everyone left"
    if event:
        left, rule = who_left(
            context, event, in_a_study=vocabulary.plain(duration).endswith("time")
        )
    context.require_rows()
    rows, used = Rows(durations, left, entries, counts), np.flatnonzero(context.kept)
    everyone = len(used) == len(table)
    rows = rows if everyone else rows.take(used)
    if not rows.has_anyone:
        raise DataError(f"Column '{count}' is 0 in every row. Give at least one person.")
    each = f"as many people as '{count}' says" if count else "one person"
    since = f", observed from '{entry}' on" if entry else ""
    context.sentence = f"Each row is {each}: stayed for '{duration}'{since}, and {rule}."
    columns = context.file_columns(slice(None) if everyone else used)
    started = roles.start(table, (duration, event, count, entry)).sure
    return Lifetimes(
        rows,
        columns,
        cohort_column=started if started and table[started].holds_dates else None,
        outcome_columns=tuple(filter(None, (duration, event, count, entry))),
        id_column=person,
        suggested_group=columns.suggested_group(),
        unit="day"
        if table[duration].mostly(lambda text: " day" in text)
        else vocabulary.unit_in(duration),
    )


def _one_row_each(context: ReadingContext, person: str, durations: Floats) -> None:
    """Monthly snapshots of the same people would otherwise count each of them many times."""
    cells = context.table[person]
    glimpse = np.union1d(np.arange(len(cells))[:_ROWS_COMPARED], spread(len(cells), 20_000))
    seen = [text for text in cells.at(glimpse) if text]
    if len(set(seen)) == len(seen):
        return
    rows = np.flatnonzero(context.kept & ~cells.is_empty)
    rows = rows[np.argsort(durations[rows], kind="stable")]
    earlier = rows[pd.Series(cells.identities[0][rows]).duplicated(keep="last").to_numpy()]
    if len(earlier) > len(rows) / 5:
        text = (
            f"Many values of '{person}' are on several rows. Do those follow one person over "
            "time, so that only the longest row counts?"
        )
        context.confirm("longest_row", text, "Yes, keep the longest", "No, count every row", None)
    if len(earlier) and context.choose("longest_row", False):
        is_earlier = np.isin(np.arange(len(cells)), earlier)
        context.set_aside(is_earlier, "The same person has a longer row", person)
    elif len(earlier):
        context.notes.append(f"Rows that repeat a '{person}' count separately ({len(earlier):,}).")


def count_guess(table: Table, taken: tuple[str | None, ...], person: str | None) -> Guess:
    """A column of 'users' may be a trait of each row. It counts people only in a summary."""

    def score(name: str, cells: Cells) -> float:
        if not roles.may_be_numbers(cells) or (person and cells.kinds == {"1"}):
            return 0
        is_frequency = vocabulary.plain(name) == "frequency"
        if person and is_frequency:  # How often that person buys.
            return 0
        is_narrow = len(table.names) <= 4
        if vocabulary.COUNT.match(name):
            is_vague = bool(person) or (is_frequency and not is_narrow)
            return 3 if not is_vague and (len(table.names) <= 8 or _is_summary(table, name)) else 1
        if person or len(table.names) > 7 or not vocabulary.PEOPLE.within(name):
            return 0
        if vocabulary.PEOPLE.removed_from(name) not in ("", "of", "user", "no of"):
            return 0
        if not all(text.removesuffix(".0")[-3:].isdigit() for text in cells.sample):
            return 0
        is_vague = vocabulary.plain(name) in ("weight", "size", "total", "number", "employees")
        return _is_summary(table, name) * (2 if is_narrow and not is_vague else 1)

    question = "Does a column say how many people each row stands for?"
    return roles.best(table, score, question, taken, "No: each row is one person")


def _is_summary(table: Table, count: str) -> bool:
    rows: pd.DataFrame = table.frame(0, _ROWS_COMPARED).drop(columns=count)
    return not rows.duplicated().any()


def _entry_guess(table: Table, duration: str, taken: tuple[str | None, ...]) -> Guess:
    def score(name: str, cells: Cells) -> float:
        if not roles.may_be_numbers(cells):
            return 0
        if vocabulary.ENTRY_BEFORE_STOP.match(name):
            return 3 if vocabulary.STOP.match(duration) else 1
        if not vocabulary.ENTRY.within(name):
            return 0
        rest = vocabulary.ENTRY.removed_from(name)
        if "age" in rest.split():  # Age at entry is a trait, unless age is the time scale.
            return 3 if "age" in vocabulary.plain(duration).split() else 0
        if rest == "year" or not (vocabulary.unit_in(rest) or rest in ("", "time", "t", "at")):
            return 0
        return 3

    question = "Does a column say how long people had already stayed when first observed?"
    return roles.best(table, score, question, taken, "No: all were observed from their start")
