"""Cohort tables that give no curve, kept as they are written so that they can still be shown."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np

from kmcore.arrays import Floats, Ints
from kmcore.cohorts.triangle import Holds, Triangle, WrittenTable
from kmcore.errors import DataError
from kmcore.inputs.amounts import currency_in
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.shapes.cohorts import calendar_columns, cell_values, staircase, words
from kmcore.inputs.shapes.cohorts.cell_values import Numbers
from kmcore.inputs.shapes.cohorts.layout import Layout
from kmcore.inputs.shapes.cohorts.order import order_of
from kmcore.inputs.shapes.cohorts.side_columns import rough_numbers
from kmcore.inputs.text.vocabulary import Vocabulary

_GROSS = Vocabulary("gross grr")


def of_activity(layout: Layout, table: Floats, sizes: Floats | None, listed: Ints) -> WrittenTable:
    """`table` has each cohort's start before its periods. `listed` are the cohorts to show."""
    times, names = np.append(0.0, layout.times), layout.cohort_names()
    shown = np.append(np.diff(times) > 0, True)
    shares = table[listed][:, shown] / table[listed, :1]
    known = np.full(len(listed), np.nan) if sizes is None else sizes[listed]
    triangle = Triangle([names[row] for row in listed], known, times[shown], shares)
    return WrittenTable(triangle, "active people", layout.unit)


@contextmanager
def kept_if_revenue(context: ReadingContext, layout: Layout, numbers: Numbers) -> Iterator[None]:
    """Around a check that refuses the table as one of revenue."""
    try:
        yield
    except DataError:
        with suppress(DataError):
            context.written = _of_revenue(context, layout, numbers)
        raise


def _of_revenue(context: ReadingContext, layout: Layout, numbers: Numbers) -> WrittenTable | None:
    if layout.calendar:
        layout = calendar_columns.aligned(context, layout, numbers.values)
        numbers = cell_values.numbers_in(context, layout)
    values, times, names = numbers.values, layout.times.astype(float), layout.cohort_names()
    if numbers.is_bad.any() or np.isnan(values).all():
        return None
    order = order_of(layout, values, context.given.day_first)
    if (values == 0).any():
        started = np.full(len(values), times[0] > 0)
        values = staircase.without_padding(context, names, values, order, started)
    sizes, first = _starting_amounts(context, layout, numbers), values[:, 0]
    whole = _whole(values, numbers, sizes)
    if times[0] == 0 and whole and not numbers.is_percent[:, 0].any() and (first > 2 * whole).all():
        sizes, values = first, np.column_stack([np.full(len(first), whole), values[:, 1:]])
    if not whole and (times[0] == 0 or np.isnan(sizes).any()):
        sizes, times = first, times - times[0]
    basis = np.full(len(values), whole) if whole else sizes
    listed = (
        np.argsort(order.rank, kind="stable") if order.labels_are_times else np.arange(len(basis))
    )
    if not len(listed := listed[basis[listed] > 0]):
        return None
    shares = values[listed] / basis[listed, None]
    if times[0] > 0:
        times, shares = np.append(0, times), np.column_stack([np.ones(len(listed)), shares])
    reached = np.isfinite(shares).any(axis=0)
    triangle = Triangle(
        [names[row] for row in listed], sizes[listed], times[reached], shares[:, reached]
    )
    table = context.table
    texts = [*table.names, *(text for name in table.names for text in table[name].sample[:5])]
    is_gross = any(map(_GROSS.within, [*layout.names, layout.named_by]))
    holds: Holds = "gross revenue" if is_gross else "net revenue"
    return WrittenTable(triangle, holds, layout.unit, currency_in(texts))


def _whole(values: Floats, numbers: Numbers, sizes: Floats) -> float:
    """What stands for all of the starting revenue, if the cells are shares. Else 0."""
    if numbers.is_percent.any():
        return 100
    usual = np.nanmedian(values[:, 0])
    if numbers.is_money.any() or 0.5 < np.median(values[:, 0] / sizes.clip(1e-9)) < 2:
        return 0
    return 1 if usual <= 2 else 100 if 50 <= usual <= 150 and np.nanmax(values[:, 0]) <= 200 else 0


def _starting_amounts(context: ReadingContext, layout: Layout, numbers: Numbers) -> Floats:
    """From a column beside the cells; NaN without one. A size in people is none."""
    table = context.table
    if layout.size_cells and numbers.sizes is not None:
        name = layout.size_cells[1][0]
        if words.REVENUE.within(name) or currency_in(list(table[name].sample[:5])):
            return numbers.sizes
    is_at_start = context.pins["layout"] == "long" and layout.times[0] == 0
    for name in sorted(table.names, key=lambda name: not words.AT_START.within(name)):
        is_revenue = words.REVENUE.within(name) and table[name].holds_numbers
        if is_revenue and name not in layout.names and (is_at_start or words.AT_START.within(name)):
            column = rough_numbers(table, [name], np.arange(len(table)))[:, 0]
            return np.where(layout.rows[:, 0] >= 0, column[layout.rows[:, 0]], np.nan)
    return np.full(len(layout.labels), np.nan)
