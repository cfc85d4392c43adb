"""Cohort tables with a row for each cohort, and their periods across the top."""

from collections import Counter

import numpy as np
import pandas as pd

from kmcore.arrays import Ints
from kmcore.display import listed
from kmcore.errors import DataError
from kmcore.inputs.context import STACK_THEM, ReadingContext
from kmcore.inputs.files import limits
from kmcore.inputs.report import BLANK_ROW
from kmcore.inputs.shapes.cohorts import calendar_columns, start_times, words
from kmcore.inputs.shapes.cohorts.layout import (
    NO_NUMBERS,
    Layout,
    labels_at,
    refuse_overflow,
    set_aside_repeated_rows,
)
from kmcore.inputs.shapes.cohorts.side_columns import (
    holds_years,
    is_trait,
    label_guess,
    names_money,
    rough_numbers,
)
from kmcore.inputs.shapes.cohorts.size_column import SideColumn, size_guess
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import spread
from kmcore.inputs.text.numerals import matching
from kmcore.inputs.text.periods import NumberedPeriod, by_number, period_series

_ROWS_EXAMINED = 40


def wide(context: ReadingContext) -> Layout:
    table = context.table
    periods, repeated = _periods(context)
    calendar = calendar_columns.find(table, periods)
    names = list(calendar or periods) or _unnamed_values(table)
    others = [name for name in table.names if name not in {*names, *repeated, *table.overflow}]
    has_period_0 = bool(periods) and not calendar and periods[names[0]].number == 0
    cohort, size = _label_and_size(context, names, others, has_period_0)
    refuse_overflow(table)
    places = [table.names.index(name) for name in names]
    between = table.names[min(places) : max(places)]
    if skipped := [f"'{name}'" for name in between if name in others and name != size]:
        context.notes.append(f"Not read as periods: {listed(skipped)}.")
    _set_aside_rows_of_words(context, [*names, size] if size else names, cohort)
    # Under groups that are named only once, equal rows may belong to different groups.
    leading = table.names[: table.names.index(cohort)] if cohort else ()
    if cohort and not any(table[name].is_empty.any() for name in leading):
        set_aside_repeated_rows(context, [cohort, *table.names])
    rows = np.flatnonzero(context.kept)
    limits.require_within(len(rows) * len(names), limits.MAX_COHORT_CELLS, "cohort cells")
    labels = labels_at(table, cohort, rows) if cohort else [""] * len(rows)
    rest = [name for name in others if name not in (cohort, size)]
    traits = {n: _filled_down(labels_at(table, n, rows)) for n in rest if is_trait(n, table[n])}
    traits = {name: texts for name, texts in traits.items() if not name.startswith(f"{cohort} (")}
    labels = _with_years(table, _spanning_groups(labels, traits), rest, rows)
    at, columns = np.meshgrid(rows, np.arange(len(names)), indexing="ij")
    return Layout(
        names,
        at,
        columns,
        np.array([period.number for period in periods.values()] or range(len(names))),
        next((period.unit for period in periods.values()), None),
        cohort,
        labels,
        traits,
        (rows, [size] * len(rows)) if size else None,
        list(calendar.values()) or None,
    )


def _periods(context: ReadingContext) -> tuple[dict[str, NumberedPeriod], list[str]]:
    """The series of periods that best counts people, and the columns of the other series."""
    table = context.table
    found = period_series(table.names)
    if len(found) < 2:
        return by_number(found[0]) if found else {}, []
    rivals = [by_number(series) for series in found if 2 * len(series) >= len(found[0])]
    merits = [_merits(table, list(series)) for series in rivals]
    best = rivals[merits.index(max(merits))]
    others = [name for series in rivals if series is not best for name in series]
    first, *_, last = best
    if merits.count(max(merits)) > 1:
        context.object_to(
            f"Only '{first}' to '{last}' are read, not the like columns beside them.",
            STACK_THEM,
        )
    elif others:
        context.notes.append(f"Read: '{first}' to '{last}'. Left out: {listed(others)}.")
    return best, others


def _merits(table: Table, names: list[str]) -> tuple[bool, ...]:
    """People beat money, stayers beat leavers, and counts beat shares."""
    values = rough_numbers(table, names, spread(len(table), _ROWS_EXAMINED))
    texts = "".join(text for name in names for text in table[name].sample[:_ROWS_EXAMINED])
    steps, known, first = np.diff(values), values[~np.isnan(values)], values[:, 0]
    return (
        len(known) > 0,
        not (names_money(names[-1]) or any(sign in texts for sign in "$€£¥")),
        not vocabulary.LEAVING.within(names[-1]),
        not ("%" in texts or words.RATE.within(names[-1]) or (known % 1).any()),
        bool((steps < 0).sum() >= (steps > 0).sum()),
        not (first[first > 0] == 100).all(),
    )


def _label_and_size(
    context: ReadingContext, names: list[str], others: list[str], has_period_0: bool
) -> list[str]:
    table, given = context.table, context.given
    first = min(map(table.names.index, names))
    before = [name for name in others if name in table.names[:first] and name != given.size]
    after = [name for name in others if name not in before and not table[name].holds_numbers]
    label = label_guess(table, before)
    if not label.sure:
        label = label_guess(table, [name for name in after if table[name].sample])
    sizes = [name for name in others if name != (given.cohort or label.sure)]
    rows = spread(len(table), _ROWS_EXAMINED)
    periods = rough_numbers(table, names, rows) if sizes else np.empty((0, 0))
    columns = [
        SideColumn(
            name,
            table[name],
            rough_numbers(table, [name], rows)[:, 0],
            periods,
            is_beside=table.names.index(name) == first - 1,
            has_period_0=has_period_0,
        )
        for name in sizes
    ]
    return context.columns(cohort=label, size=size_guess(table, columns))


def _set_aside_rows_of_words(context: ReadingContext, names: list[str], cohort: str) -> None:
    """Blank rows, footnotes, and headers that go on in a second row or come again."""
    table = context.table
    has_digit = np.zeros(len(table), bool)
    for name in names:
        if not has_digit.all():
            has_digit |= matching(table[name].texts, r"^[^\pL]*\pN")
    if not has_digit.all():
        is_blank = np.all([cells.is_empty for cells in table.columns.values()], axis=0)
        context.set_aside(is_blank, BLANK_ROW)
        context.set_aside(~has_digit, NO_NUMBERS, cohort or None)
    if cohort:
        is_header = np.array(table[cohort].at(np.arange(len(table))), object) == cohort
        is_header &= np.array(table[names[0]].at(np.arange(len(table))), object) == names[0]
        context.set_aside(is_header, "The header again")


def _filled_down(texts: list[str]) -> list[str]:
    """A pivot table names each group only on its first row."""
    named = [text for text in texts if text]
    if not texts or not texts[0] or len(named) != len(set(named)):
        return texts
    return list(pd.Series(texts).replace("", None).ffill())


def _spanning_groups(labels: list[str], traits: dict[str, list[str]]) -> list[str]:
    """Or it names each cohort only once, beside a row for each of the same few groups."""
    if all(labels) or not traits:
        return labels
    groups = list(zip(*traits.values(), strict=True))
    times_seen = Counter(groups)
    filled = _filled_down(labels)
    spanned = [
        f if times_seen[g] > 1 else own for own, f, g in zip(labels, filled, groups, strict=True)
    ]
    return spanned if len(set(zip(spanned, groups, strict=True))) == len(labels) else labels


def _with_years(table: Table, labels: list[str], others: list[str], rows: Ints) -> list[str]:
    """Months and quarters get the year from a column beside them, or from a row above."""
    column = next((n for n in others if vocabulary.unit_in(n) and holds_years(table[n])), None)
    if not labels or not (column or (len(labels[0]) == 4 and labels[0][:2] in ("19", "20"))):
        return labels
    starts = start_times.readings_of(labels)[0]
    headings = [t if s and s.grain == "year" else "" for t, s in zip(labels, starts, strict=True)]
    years = _filled_down(labels_at(table, column, rows) if column else headings)
    joined = []
    for label, start, year in zip(labels, starts, years, strict=True):
        if start and not start.has_year and year[:4].isdigit():
            is_bare = start.grain == "number"
            label = f"{year[:4]}-{start.at:02}" if is_bare else f"{label} {year[:4]}"
        joined.append(label)
    return joined


def _unnamed_values(table: Table) -> list[str]:
    """Without periods in the header, the columns of numbers are periods 0, 1, 2, ..."""
    names = [n for n in table.names if table[n].holds_numbers and not table[n].holds_dates]
    if len(names) < 2:
        raise DataError(
            "No periods were found across the top. Name the columns like Month 0, Month 1, "
            "Month 2, or choose another kind of data."
        )
    return names
