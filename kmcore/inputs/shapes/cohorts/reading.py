"""Cohort tables: how many of each cohort were still there, period by period."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kmcore.arrays import Floats, Ints
from kmcore.construct import cohort_rows
from kmcore.display import counted
from kmcore.errors import DataError
from kmcore.inputs.columns import FileColumns
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect.cohort_table import cohort_layout_of
from kmcore.inputs.shapes.cohorts import (
    calendar_columns,
    cell_values,
    entered_sizes,
    flags,
    revenue,
    staircase,
    still_there,
    written,
)
from kmcore.inputs.shapes.cohorts.cell_values import Numbers
from kmcore.inputs.shapes.cohorts.cohorts_only import cohorts_only
from kmcore.inputs.shapes.cohorts.layout import Layout, set_aside_cohorts
from kmcore.inputs.shapes.cohorts.long_layout import long
from kmcore.inputs.shapes.cohorts.order import Order, order_of
from kmcore.inputs.shapes.cohorts.scale import WHOLE, scaled
from kmcore.inputs.shapes.cohorts.transposed import transposed
from kmcore.inputs.shapes.cohorts.wide import wide
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import Cells
from kmcore.lifetimes import Column, Lifetimes

_LAYOUTS = {
    "wide": (wide, "periods across the top"),
    "transposed": (transposed, "periods down the side"),
    "long": (long, "one row per cohort and period"),
}
_TALLIED = {
    "staying": "still there",
    "leaving": "who left in each period",
    "left-so-far": "who had left",
    "staying-of-previous": "who stayed from each period to the next",
    "leaving-of-previous": "who left from each period to the next",
}
_HELD = {"counts": "numbers of people", "percents": "percentages", "fractions": "fractions"}


def read_cohorts(context: ReadingContext) -> Lifetimes:
    likely = None if context.given.layout else cohort_layout_of(context.table)
    kind = context.pins["layout"] = context.choose("layout", likely or "wide")
    if kind == "wide" and context.given.scale is None and flags.has_flags(context.table):
        return _read_flags(context)
    find, described = _LAYOUTS[kind]
    layout, numbers = _cohorts(context, find(context))
    values, scale = scaled(context, layout, numbers)
    numbers = replace(numbers, values=values)
    with written.kept_if_revenue(context, layout, numbers):
        revenue.refuse_by_values(context, layout, numbers, WHOLE.get(scale))
    revenue.ask_if_titled_as_money(context, layout)
    lifetimes = _read(context, layout, numbers, scale)
    assert context.cohorts is not None
    cohorts = counted(len(context.cohorts), "cohort")
    where = f" in '{layout.named_by}'" if layout.has_named_labels else ""
    last = f"{layout.unit or 'period'} {context.cohorts.columns[-1]}"
    held = f"as {_HELD[scale]} {_TALLIED[context.pins['tally']]} up to {last}"
    context.summary = f"{cohorts}{where}, {held}"
    context.sentence = f"A cohort table with {described}: {cohorts}, {held}."
    return lifetimes


def _read_flags(context: ReadingContext) -> Lifetimes:
    layout, values, sizes = flags.tallied(context)
    unmarked = np.zeros(values.shape, bool)
    numbers = Numbers(values, unmarked, unmarked, unmarked, unmarked, sizes)
    lifetimes = _read(context, layout, numbers, "counts")
    people = counted(sizes.sum(), "person", "people")
    summary = f"{people}, active or not in '{layout.names[0]}' to '{layout.names[-1]}'"
    context.summary = summary
    context.sentence = f"A row for each person, with a yes or no for each period: {summary}."
    return lifetimes


def _cohorts(context: ReadingContext, layout: Layout) -> tuple[Layout, Numbers]:
    """The cohorts alone, each from its start, up to the last period that any has reached."""
    if not layout.rows.size:
        raise DataError("The table has no numbers yet. Type or paste some.")
    numbers = cell_values.numbers_in(context, layout)
    layout, kept = cohorts_only(context, layout, numbers)
    if not len(kept):
        raise DataError("The table has only totals. Give a row for each cohort.")
    numbers = numbers.take(kept)
    with written.kept_if_revenue(context, layout, numbers):
        revenue.refuse_named(context, layout, numbers)
    cell_values.refuse_bad_numbers(context, layout, numbers)
    if layout.calendar:
        layout = calendar_columns.aligned(context, layout, numbers.values)
        numbers = cell_values.numbers_in(context, layout)
    reached = int(np.flatnonzero(~np.isnan(numbers.values).all(axis=0)).max(initial=0)) + 1
    return layout.up_to(reached), numbers.take(np.arange(len(layout.labels)), reached)


def _read(context: ReadingContext, layout: Layout, numbers: Numbers, scale: str) -> Lifetimes:
    values, names = numbers.values, layout.cohort_names()
    order = order_of(layout, values, context.given.day_first)
    sizes = None if numbers.sizes is None else np.round(numbers.sizes)
    if scale != "counts" and sizes is None:
        sizes = entered_sizes.of_every_cohort(context, names)
    if (values == 0).any():
        started = np.full(len(values), scale != "counts") if sizes is None else sizes > 0
        started &= layout.times[0] > 0
        values = staircase.without_padding(context, names, values, order, started)
    else:
        values = staircase.with_omitted_zeros(context, names, values, order)
    cell_values.refuse_holes(context, layout, values)
    full = sizes if scale == "counts" else np.full(len(values), float(WHOLE[scale]))
    values = still_there.staying(context, layout, values, full, scale == "counts")
    offset = still_there.offset(context, layout, values, full, scale == "counts")
    layout = replace(layout, times=layout.times - offset)
    table = np.column_stack([values[:, 0] if full is None else full, values])
    if (np.diff(table, axis=1) > 1e-9).any():
        listed = _listing(layout, order)
        heads = table[:, 0] if scale == "counts" else sizes
        context.written = written.of_activity(layout, table, heads, listed[table[listed, 0] > 0])
    table, is_capped = still_there.without_rises(context, layout, table)
    if scale != "counts":
        table = still_there.people(table / WHOLE[scale], sizes)
    table = staircase.without_repeats(context, table, order)
    table = staircase.without_unfinished(context, table, layout.times, order, numbers.is_starred)
    sizes_known = scale == "counts" or sizes is not None
    if scale == "counts" and not is_capped:
        revenue.ask_if_values_are_money(context, layout, table)
    lifetimes = _lifetimes(context, layout, names, table, order)
    if not sizes_known:
        context.notes.append(
            "The table gives no cohort sizes, so cohorts weigh alike and there are no bands or "
            "tests. Enter the sizes to get them."
        )
    return replace(lifetimes, sizes_known=sizes_known, upper_bound=is_capped)


def _lifetimes(
    context: ReadingContext, layout: Layout, names: list[str], table: Floats, order: Order
) -> Lifetimes:
    times = np.concatenate([[0], layout.times])
    rows, cohort = cohort_rows(table)
    if not rows.has_anyone:
        raise DataError("Every cohort is empty. Give at least one with people at its start.")
    shown = np.append(np.diff(times) > 0, True)
    has_people = table[:, 0] > 0
    set_aside_cohorts(context, layout, ~has_people, "The cohort is empty")
    listed = _listing(layout, order)
    context.cohorts = pd.DataFrame(
        table[:, shown], pd.Index(names, name=layout.label_name), times[shown]
    ).iloc[listed[has_people[listed]]]
    if context.written:
        place = {name: row for row, name in enumerate(context.written.triangle.cohorts)}
        places = np.array([place.get(name, 0) for name in names])
        context.written = replace(context.written, cohort_of_row=places[cohort])
    columns = {name: _column(context, texts, cohort) for name, texts in layout.traits.items()}
    columns[layout.label_name] = _label_column(context, layout.labels, cohort, order)
    kinds = {name: len(set(texts)) for name, texts in layout.traits.items()}
    named = [name for name in kinds if vocabulary.GROUP.within(name) and kinds[name] > 1]
    pooling = [name for name in kinds if 1 < kinds[name] < len(table)]
    return Lifetimes(
        replace(rows, duration=times[rows.duration.astype(int)].astype(float)),
        columns,
        cohort_column=layout.label_name,
        suggested_group=next(iter(named + pooling), layout.label_name),
        unit=layout.unit,
        whole_periods=True,
        periods=tuple(times.tolist()) if (np.diff(times) > 1).any() else (),
    )


def _listing(layout: Layout, order: Order) -> Ints:
    """Oldest first, and group by group where groups share the labels."""
    if not order.labels_are_times:
        return np.arange(len(layout.labels))
    is_shared = len(set(layout.labels)) < len(layout.labels)
    groups = [pd.factorize(np.array(t, object))[0] for t in layout.traits.values() if is_shared]
    return np.lexsort([order.rank, *reversed(groups)])


def _column(context: ReadingContext, texts: list[str], cohort: Ints) -> Column:
    labels = Table({"": Cells.of(texts)}, np.arange(len(texts)))
    return FileColumns(labels, cohort, ".", context.given.day_first, ())[""]


def _label_column(context: ReadingContext, labels: list[str], cohort: Ints, order: Order) -> Column:
    """Ordered exactly if the labels are start times, which then stand from oldest to newest."""
    if not order.labels_are_times:
        return replace(_column(context, labels, cohort), dates=None)
    by_age = np.argsort(order.rank, kind="stable")
    column = _column(context, [labels[place] for place in by_age], np.argsort(by_age)[cohort])
    # Grouping sorts by these where they are set, so they must agree with the order.
    dates = column.dates if _rise(column.dates) else None
    numbers = column.numbers if _rise(column.numbers) else None
    return replace(column, dates=dates, numbers=numbers, ordered=True)


def _rise(values: np.ndarray | None) -> bool:
    return values is not None and bool((values[1:] >= values[:-1]).all())
