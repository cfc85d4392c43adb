"""Cohort tables with one row for each cohort and period, as SQL gives them."""

import numpy as np
import pandas as pd

from kmcore.arrays import Ints
from kmcore.errors import DataError
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.roles import Guess
from kmcore.inputs.files import limits
from kmcore.inputs.shapes.cohorts.layouts import (
    Layout,
    is_trait,
    label_guess,
    label_name_of,
    labels_at,
    periods_in,
    refuse_overflow,
    refuse_repeats,
    set_aside_totals,
    size_guess,
)
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import Cells
from kmcore.inputs.text.periods import calendar_steps, parse_period


def long_guesses(table: Table) -> dict[str, Guess]:
    def period_score(name: str, cells: Cells) -> float:
        if cells.holds_dates:
            is_start = vocabulary.COHORT.within(name) or vocabulary.START.within(name)
            dated = sum(other.holds_dates for other in table.columns.values())
            return 0 if is_start or dated < 2 else 2
        if vocabulary.SIZE.match(name) or not cells.mostly(lambda text: bool(parse_period(text))):
            return 0
        if min((p.number for p in map(parse_period, cells.kinds) if p), default=0) > 90:
            return 0
        if (
            vocabulary.PERIOD.within(name)
            or vocabulary.unit_in(name)
            or vocabulary.TIME.match(name)
        ):
            counts = vocabulary.PEOPLE.within(name) and "num" not in name.lower()
            return 1 if counts else 3 + vocabulary.PERIOD.within(name)
        return 0.5 if cells.holds_numbers else 2.5

    def value_score(name: str, cells: Cells) -> float:
        if not cells.holds_numbers or cells.holds_dates or vocabulary.COHORT.match(name):
            return 0
        if vocabulary.MONEY.within(name) and vocabulary.plain(name) != "value":
            return 0.5
        if vocabulary.SIZE.within(name):
            return 0.5
        if vocabulary.LEAVING.within(name):
            return 0.5 if cells.kinds <= {"0", "1"} else 1.5
        is_share = vocabulary.SHARE.within(name) or "retention" in name.lower()
        if vocabulary.STILL_THERE.within(name) or is_share:
            return 3 if is_share else 4
        if vocabulary.PEOPLE.within(name) or vocabulary.plain(name) == "value":
            return 2.2 if "total" in name.lower() or vocabulary.COHORT.within(name) else 3.5
        return 1 + vocabulary.PERSON.within(name)

    period = roles.best(table, period_score, "Which column says how long after the start?")
    value = roles.best(
        table, value_score, "Which column counts who is still there?", (period.sure,)
    )
    if value.sure is None and len(value.candidates) == 1 and value.score >= 1:
        value = Guess(value.question, value.candidates[0], value.candidates, value.score)
    others = [name for name in table.names if name not in (period.sure, value.sure)]
    cohort = label_guess(table, others)
    size = size_guess(table, [name for name in others if name != cohort.sure])
    return {"cohort": cohort, "period": period, "value": value, "size": size}


def long(context: ReadingContext) -> Layout:
    table = context.table
    cohort, period, value, size = context.columns(**long_guesses(table))
    refuse_overflow(table)
    context.set_aside(table[value].is_empty & table[period].is_empty, "The row has no numbers")
    traits = [
        name
        for name, cells in table.columns.items()
        if name not in (cohort, period, value, size)
        and is_trait(name, cells)
        and not cells.holds_dates
        and (
            vocabulary.GROUP.match(name) or not cells.mostly(lambda text: bool(parse_period(text)))
        )
    ]
    set_aside_totals(context, [name for name in (cohort, period, *traits) if name])
    rows = np.flatnonzero(context.kept)
    times, unit = _long_periods(context, cohort, period, rows)
    owner = np.zeros(len(rows), np.int64)
    for name in filter(None, (cohort, *traits)):
        owner = pd.factorize(owner * len(table) + table[name].labelled[0][rows])[0]
    distinct, step = np.unique(times, return_inverse=True)
    refuse_repeats(table, rows, owner * len(distinct) + step, "cohort and period")
    first = rows[np.unique(owner, return_index=True)[1]]
    limits.require_within(len(first) * len(distinct), limits.MAX_COHORT_CELLS, "cohort cells")
    at = np.full((len(first), len(distinct)), -1)
    at[owner, step] = rows
    labels = labels_at(table, cohort, first) if cohort else ["Everyone"] * len(first)
    return Layout(
        [value],
        at,
        np.zeros_like(at),
        distinct,
        unit,
        label_name_of(cohort),
        labels,
        {name: labels_at(table, name, first) for name in traits},
        (first, [size] * len(first)) if size else None,
    )


def _long_periods(
    context: ReadingContext, cohort: str, period: str, rows: Ints
) -> tuple[Ints, str | None]:
    table = context.table
    if not (cohort and table[cohort].holds_dates and table[period].holds_dates):
        times, unit = periods_in(context, period)
        return times[rows], unit
    started, seen = (days[rows] for days in context.dates(table[cohort], table[period]))
    if len(bad := rows[~(seen >= started)]):
        raise DataError(
            f"The date in {table.place(bad[0], period)} must be on or after that in '{cohort}'. "
            "Correct the two dates."
        )
    steps, unit = calendar_steps(np.concatenate([started, seen]))
    return steps[len(rows) :] - steps[: len(rows)], unit
