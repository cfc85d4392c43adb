"""Cohort tables with a column for each cohort, and their periods down the side."""

import numpy as np

from kmcore.arrays import Bools
from kmcore.display import listed
from kmcore.errors import DataError
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect.roles import Guess
from kmcore.inputs.files import limits
from kmcore.inputs.shapes.cohorts import calendar_columns, words
from kmcore.inputs.shapes.cohorts.layout import (
    A_SUMMARY,
    NO_NUMBERS,
    Layout,
    period_numbers,
    refuse_other_than_periods,
    refuse_overflow,
    refuse_repeats,
)
from kmcore.inputs.shapes.cohorts.side_columns import names_money, names_people, rough_numbers
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.numerals import looks_numeric
from kmcore.inputs.text.periods import period_headers


def side_periods(table: Table) -> str | None:
    """The column that lists each period once, from the start on."""
    for name in table.names[:2]:
        texts = table[name].sample
        if len(set(texts)) < len(texts):
            continue
        periods = period_headers(texts)
        others = [text for text in texts if text not in periods][:10]
        unexplained = [t for t in others if not (words.SUMMARY.within(t) or t.startswith("*"))]
        if periods and len(unexplained) <= 1 and next(iter(periods.values())).number <= 1:
            is_named = (
                vocabulary.unit_in(name)
                or vocabulary.PERIOD.within(name)
                or vocabulary.TIME.match(name)
            )
            if is_named or name.startswith("Column ") or not list(periods)[-1].isdigit():
                return name
    return None


def transposed(context: ReadingContext) -> Layout:
    table = context.table
    calendar = calendar_columns.down_the_side(table)
    likely = table.names[0] if calendar else side_periods(table)
    guess = Guess("Which column lists the periods?", likely, table.names[:1])
    (period,) = context.columns(period=guess)
    refuse_overflow(table)
    names = _cohort_columns(context, period, bool(calendar))
    limits.require_within(len(table) * len(names), limits.MAX_COHORT_CELLS, "cohort cells")
    context.set_aside(np.all([table[n].is_empty for n in names], axis=0), NO_NUMBERS, period)
    calendar = {row: at for row, at in calendar.items() if period == likely and context.kept[row]}
    if calendar:
        times, unit = np.full(len(table), -1), None
        times[list(calendar)] = range(len(calendar))
    else:
        times, unit = period_numbers(table[period])
    size_row = _size_row(context, period, names, times >= 0)
    rows = np.setdiff1d(np.flatnonzero(context.kept), size_row).astype(int)
    refuse_other_than_periods(context, period, rows[times[rows] < 0])
    rows = rows[np.argsort(times[rows], kind="stable")]
    refuse_repeats(table, rows, times[rows], "period")
    columns, at = np.meshgrid(np.arange(len(names)), rows, indexing="ij")
    sizes = (np.repeat(size_row, len(names)), names) if size_row else None
    labels = ["" if name.startswith("Column ") and table.has_header else name for name in names]
    unit = vocabulary.unit_in(period) or unit
    return Layout(
        names,
        at,
        columns,
        times[rows],
        unit,
        "",
        labels,
        {},
        sizes,
        list(calendar.values()) or None,
    )


def _size_row(
    context: ReadingContext, period: str, names: list[str], is_period: Bools
) -> list[int]:
    """The row with the cohorts' sizes, if there is one. Rows that add up the others go."""
    table = context.table
    others = np.flatnonzero(context.kept & ~is_period)[:10]
    if not len(others):
        return []
    values = rough_numbers(table, names, np.arange(len(table)))
    sums, found = np.nansum(values[is_period], axis=0), list[int]()
    for row, text in zip(others, table[period].at(others), strict=True):
        is_sum = is_period.sum() > 1 and np.allclose(values[row], sums, rtol=1e-3)
        named = words.SUMMARY.removed_from(text) if is_period[:row].any() else text
        if not (is_sum or found) and (words.AT_START.within(named) or names_people(named)):
            found.append(int(row))
        elif is_sum or words.SUMMARY.within(text):
            context.set_aside(np.arange(len(table)) == row, A_SUMMARY, period)
    return found


def _cohort_columns(context: ReadingContext, period: str, is_calendar: bool) -> list[str]:
    """Not remarks, nor the money and rates that go with a column of people."""
    table = context.table
    others = [name for name in table.names if name != period and name not in table.overflow]
    names = [n for n in others if any(map(looks_numeric, table[n].sample)) or not table[n].sample]
    if not names:
        raise DataError(f"There are no numbers beside '{period}'. Give a column for each cohort.")
    if any(map(names_people, names)):
        names = [n for n in names if not (words.RATE.within(n) or names_money(n))] or names
    if not is_calendar:
        names = _without_bases(context, _without_other_measures(table, names))
    names = [name for name in names if not words.PLANNED.match(name)] or names
    if left_out := [f"'{name}'" for name in others if name not in names]:
        context.notes.append(f"Not read as cohorts: {listed(left_out)}.")
    return names


def _without_bases(context: ReadingContext, names: list[str]) -> list[str]:
    """'Retained' beside 'Eligible' or 'Cohort size' are the same people, and not two cohorts."""
    stayers = [name for name in names if (vocabulary.STILL_THERE | vocabulary.STAYING).within(name)]
    bases = [name for name in names if words.BASE.within(name) and name not in stayers]
    if not (stayers and bases):
        return names
    table = context.table
    values = rough_numbers(table, [bases[0], stayers[0]], np.arange(len(table)))
    if len(bases) == 1 and (values[:, 0] == values[0, 1]).all():
        return [name for name in names if name not in bases]
    context.object_to(
        f"'{stayers[0]}' is a part of '{bases[0]}', so the columns are not separate cohorts.",
        "Give a row for each cohort and period, or for each period how many were at risk and how "
        "many of them left.",
    )
    return names


def _without_other_measures(table: Table, names: list[str]) -> list[str]:
    """Beside a falling count of people, neither a rate nor what rises from 0 is a cohort."""
    values = rough_numbers(table, names, np.arange(len(table)))
    known = np.nan_to_num(values)
    is_whole = ~(known % 1).any(axis=0)
    is_count = is_whole & (known[0] > 1) & (np.diff(known, axis=0) <= 0).all(axis=0)
    is_rate = ~is_whole & (known.max(axis=0) <= 1)
    rises_from_0 = (values[0] == 0) & known.any(axis=0)
    is_other = (is_rate | rises_from_0) & is_count.any()
    return [name for name, other in zip(names, is_other, strict=True) if not other]
