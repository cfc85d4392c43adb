"""Cohort tables with one row for each cohort and period, as SQL gives them."""

import numpy as np
import pandas as pd

from kmcore.arrays import Bools, Ints
from kmcore.display import listed
from kmcore.errors import DataError
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.files import limits
from kmcore.inputs.shapes.cohorts import words
from kmcore.inputs.shapes.cohorts.layout import (
    A_SUMMARY,
    NO_NUMBERS,
    Layout,
    labels_at,
    period_numbers,
    refuse_other_than_periods,
    refuse_overflow,
    refuse_repeats,
    set_aside_repeated_rows,
)
from kmcore.inputs.shapes.cohorts.long_columns import long_guesses
from kmcore.inputs.shapes.cohorts.side_columns import is_trait, rough_numbers
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import Cells
from kmcore.inputs.text.periods import calendar_steps, parse_period


def long(context: ReadingContext) -> Layout:
    table = context.table
    cohort, period, value, size = context.columns(**long_guesses(table))
    refuse_overflow(table)
    context.set_aside(table[value].is_empty & table[period].is_empty, NO_NUMBERS)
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
    set_aside_repeated_rows(context, [name for name in (cohort, period, *table.names) if name])
    traits = _without_remarks(context, cohort, period, traits)
    for name in filter(words.METRIC.match, traits):
        if len(metrics := table[name].labelled[1]) > 1:
            context.object_to(
                f"The rows hold different measures ({listed(metrics[:4].to_pylist())}), which "
                "would be added up as people.",
                f"Keep only the rows whose '{name}' counts the people who are still there.",
            )
    owner = np.zeros(len(table), np.int64)
    for name in filter(None, (cohort, *traits)):
        owner = pd.factorize(owner * len(table) + table[name].labelled[0])[0]
    _set_aside_sums_over_periods(context, owner, period, value, [cohort, *traits])
    if cohort and table[cohort].holds_dates and table[period].holds_dates:
        context.set_aside(_says_total(table[cohort]), A_SUMMARY, cohort)
    rows = np.flatnonzero(context.kept)
    owner = pd.factorize(owner[rows])[0]
    times, unit = _long_periods(context, cohort, period, rows)
    distinct, step = np.unique(times, return_inverse=True)
    refuse_repeats(table, rows, owner * len(distinct) + step, "cohort and period")
    first = rows[np.unique(owner, return_index=True)[1]]
    limits.require_within(len(first) * len(distinct), limits.MAX_COHORT_CELLS, "cohort cells")
    at = np.full((len(first), len(distinct)), -1)
    at[owner, step] = rows
    earliest = at[np.arange(len(at)), (at >= 0).argmax(axis=1)] if at.size else first
    return Layout(
        [value],
        at,
        np.zeros_like(at),
        distinct,
        unit,
        cohort,
        labels_at(table, cohort, first) if cohort else ["Everyone"] * len(first),
        {name: labels_at(table, name, first) for name in traits},
        (earliest, [size] * len(first)) if size else None,
    )


def _without_remarks(
    context: ReadingContext, cohort: str, period: str, traits: list[str]
) -> list[str]:
    """Where the labels alone tell the cohorts apart, text that varies within one is no group."""
    if not (cohort and traits):
        return traits
    names = (cohort, period, *traits)
    codes = pd.DataFrame({name: context.table[name].labelled[0][context.kept] for name in names})
    if codes.duplicated([cohort, period]).any():
        return traits
    return [name for name in traits if codes.groupby(cohort)[name].nunique().max() == 1]


def _set_aside_sums_over_periods(
    context: ReadingContext, owner: Ints, period: str, value: str, labels: list[str]
) -> None:
    """A row whose period is 'Total'; or is blank, as a query's rollup leaves it."""
    table = context.table
    context.set_aside(_says_total(table[period]), A_SUMMARY, period)
    if (is_blank := table[period].is_empty & context.kept).any():
        values = np.nan_to_num(rough_numbers(table, [value], np.arange(len(table)))[:, 0])
        sums = np.bincount(owner, np.where(is_blank | ~context.kept, 0, values))
        is_sum = (values == sums[owner]) | (sums[owner] == 0) & (values >= values.max())
        for name in filter(None, labels):
            is_sum |= _says_total(table[name])
        context.set_aside(is_blank & is_sum, A_SUMMARY)


def _says_total(cells: Cells) -> Bools:
    codes, texts = cells.labelled
    found = [words.SUMMARY.within(text) for text in texts[:100_000].to_pylist()]
    return np.pad(np.array(found, bool), (0, len(texts) - len(found)))[codes]


def _long_periods(
    context: ReadingContext, cohort: str, period: str, rows: Ints
) -> tuple[Ints, str | None]:
    table = context.table
    if not (cohort and table[cohort].holds_dates and table[period].holds_dates):
        times, unit = period_numbers(table[period])
        refuse_other_than_periods(context, period, rows[times[rows] < 0])
        return times[rows], vocabulary.unit_in(period) or unit
    started, seen = (days[rows] for days in context.dates(table[cohort], table[period]))
    if len(bad := rows[~(seen >= started)]):
        place = context.fault(bad[0], period, "This is before the cohort started.")
        raise DataError(
            f"The date in {place} must be on or after that in '{cohort}'. Correct the two dates."
        )
    steps, unit = calendar_steps(np.concatenate([started, seen]))
    return steps[len(rows) :] - steps[: len(rows)], unit
