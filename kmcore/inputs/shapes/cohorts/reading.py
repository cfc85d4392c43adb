"""Cohort tables: how many of each cohort were still there, period by period."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kmcore.arrays import Floats
from kmcore.construct import cohort_rows
from kmcore.display import counted, number
from kmcore.errors import DataError
from kmcore.inputs.choices import SPECS
from kmcore.inputs.columns import FileColumns
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect.cohort_table import cohort_layout_of
from kmcore.inputs.shapes.cohorts import cell_values, layouts, long_layout, staircase
from kmcore.inputs.shapes.cohorts.layouts import Layout
from kmcore.inputs.table import Table, unique_names
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import Cells
from kmcore.lifetimes import Column, Lifetimes

NOMINAL_SIZE = 1000
"""What each cohort weighs where the table gives shares and no sizes."""
_WHOLE = {"percents": 100, "fractions": 1}
_LAYOUTS = {
    "wide": (layouts.wide, "periods across the top"),
    "transposed": (layouts.transposed, "periods down the side"),
    "long": (long_layout.long, "one row per cohort and period"),
}


def read_cohorts(context: ReadingContext) -> Lifetimes:
    kind = context.pins["layout"] = context.choose(
        "layout", cohort_layout_of(context.table) or "wide"
    )
    find, described = _LAYOUTS[kind]
    layout = find(context)
    if not layout.rows.size:
        raise DataError("The table has no numbers yet. Type or paste some.")
    values, has_percent_sign = cell_values.still_there(context, layout)
    reached = np.flatnonzero(~np.isnan(values).all(axis=0)).max(initial=0) + 1
    layout, values = layout.up_to(int(reached)), values[:, :reached]
    sizes = cell_values.sizes_in_table(context, layout)
    scale = cell_values.scale_of(context, layout, values, sizes, has_percent_sign)
    _set_aside_unnamed_total(context, layout, values, sizes)
    names = _cohort_names(layout)
    if scale != "counts" and sizes is None:
        sizes = cell_values.sizes_entered(context, names)
    if (values == 0).any():
        values = staircase.without_padding(context, names, values)
    else:
        values = staircase.with_omitted_zeros(context, layout.labels, values)
    cell_values.refuse_holes(context, layout, values)
    full = sizes if scale == "counts" else np.full(len(values), float(_WHOLE[scale]))
    values = _staying(context, layout, values, full)
    layout = replace(layout, times=layout.times - _offset(context, layout, values, full))
    start = values[:, 0] if full is None else np.where(np.isnan(full), values[:, 0], full)
    table = np.column_stack([start, values])
    table, is_capped = _without_rises(context, layout, table)
    if scale != "counts":
        table = _people(table / _WHOLE[scale], sizes)
    sizes_known = scale == "counts" or sizes is not None
    table = staircase.without_repeats(context, table)
    table = staircase.without_unfinished(context, table, layout.times)
    lifetimes = _lifetimes(context, layout, names, table)
    held = {"counts": "numbers of people", "percents": "percentages"}.get(scale, scale)
    context.sentence = (
        f"A cohort table with {described}: {counted(int((table[:, 0] > 0).sum()), 'cohort')}, "
        f"as {held} still there up to {layout.unit or 'period'} {layout.times[-1]}."
    )
    if not sizes_known:
        context.notes.append(
            "The table gives no cohort sizes, so cohorts weigh alike and there are no bands or "
            "tests. Enter the sizes to get them."
        )
    return replace(lifetimes, sizes_known=sizes_known, upper_bound=is_capped)


def _set_aside_unnamed_total(
    context: ReadingContext, layout: Layout, values: Floats, sizes: Floats | None
) -> None:
    """A last row without a label that is the sum of the others."""
    row = layout.rows[-1].max()
    is_unnamed = layout.labels[-1] == f"Row {context.table.row_numbers[row]}"
    is_sum = np.array_equal(np.nan_to_num(values[-1]), np.nansum(values[:-1], axis=0))
    if len(values) > 2 and is_unnamed and is_sum:
        values[-1] = np.nan
        if sizes is not None:
            sizes[-1] = 0
        context.set_aside(np.arange(len(context.table)) == row, "A total or average, not a cohort")


def _staying(
    context: ReadingContext, layout: Layout, values: Floats, full: Floats | None
) -> Floats:
    """A table of those who left is turned into one of those who are still there."""
    steps = np.diff(values, axis=1)
    only_rises = (steps > 0).sum() > 1 and not (steps < 0).any()
    named = 2 * sum(map(vocabulary.LEAVING.within, layout.names)) >= len(layout.names)
    tally = context.choose("tally", None if only_rises or named else "staying")
    if tally is None:
        text = "The table seems to count those who left. What does each cell count?"
        context.ask(
            "tally", text, SPECS["tally"].values, "left-so-far" if only_rises else "leaving"
        )
    context.pins["tally"] = tally
    if tally == "staying":
        return values
    if full is None:
        raise DataError("A table of those who left needs cohort sizes. Add a column 'Size'.")
    staying: Floats = full[:, None] - (values.cumsum(axis=1) if tally == "leaving" else values)
    remedy = "Correct it, or the cohort's size."
    cell_values.refuse(context, layout, staying < -1e-9, "makes more leave than started", remedy)
    context.notes.append("The cells count those who left, and are subtracted from the cohort.")
    return np.maximum(staying, 0)


def _offset(context: ReadingContext, layout: Layout, values: Floats, full: Floats | None) -> int:
    """How much the table's period numbers exceed the time since the start."""
    first = int(layout.times[0])
    if first == 0:
        return 0
    period = f"{layout.unit or 'period'} {first}"
    if full is None:
        text = (
            f"The table begins at {period} and gives no cohort sizes. Is that first number how "
            "many started?"
        )
        if not context.confirm("first_is_start", text, "Yes", "No, some had left by then", None):
            raise DataError(
                f"Without knowing how many started, the loss up to {period} is unknown. "
                "Add a column 'Size' or a period 0."
            )
    else:
        has_people = values[:, 0] > 0
        all_there = has_people.any() and bool((values[:, 0] == full)[has_people].all())
        counts_from_one = np.array_equal(layout.times, np.arange(len(layout.times)) + 1)
        context.pins["first_is_start"] = context.choose(
            "first_is_start", bool(all_there and counts_from_one)
        )
        if not context.pins["first_is_start"]:
            return 0
    context.notes.append(f"The table's {period} is taken as the start, so it is time 0 here.")
    return first


def _without_rises(context: ReadingContext, layout: Layout, table: Floats) -> tuple[Floats, bool]:
    """`table` has each cohort's start before its periods."""
    rises = np.diff(table, axis=1) > 1e-9
    capped = np.minimum.accumulate(table, axis=1)
    if not rises.any():
        return capped, False
    cells = [
        f"{layout.place(context.table, cohort, period)} "
        f"({number(table[cohort, period], 4)} to {number(table[cohort, period + 1], 4)})"
        for cohort, period in np.argwhere(rises)[:3]
    ]
    where = "; ".join(cells) + f"; and {rises.sum() - 3:,} more" * int(rises.sum() > 3)
    fault = (
        f"The numbers rise in {rises.any(axis=1).sum():,} of {counted(len(table), 'cohort')}: "
        f"{where}. A survival curve needs how many have not left yet, which can only fall; "
        "a table that rises counts who was active in each period."
    )
    cap: bool | None = context.choose("cap_rises", None)
    if cap is None:
        text = f"{fault} Correct the cells, or cap each at the one before for an upper bound?"
        context.ask("cap_rises", text, [("Cap each count at the one before", True)])
    if not cap:
        raise DataError(f"{fault} Correct the cells, cap them, or use the activity log itself.")
    context.notes.append(
        f"The curve is only an upper bound: {counted(int((capped < table).sum()), 'cell')} "
        "rose and had to be capped at the one before."
    )
    return capped, True


def _people(shares: Floats, sizes: Floats | None) -> Floats:
    if sizes is not None:
        return np.round(shares * sizes[:, None])
    grain = 2.0**30  # Sums of multiples of a power of two are exact, so none is left at risk.
    is_empty = np.isnan(shares[:, 1:2]) | ((shares[:, 1:2] == 0) & (shares[:, 1] == 1).any())
    return np.where(is_empty, 0, np.round(shares * NOMINAL_SIZE * grain) / grain)


def _cohort_names(layout: Layout) -> list[str]:
    """Labels, with the group where several cohorts share one."""
    names = layout.labels
    if len(set(names)) < len(names):
        names = [" · ".join(parts) for parts in zip(*layout.traits.values(), names, strict=True)]
    return unique_names(names)


def _lifetimes(
    context: ReadingContext, layout: Layout, names: list[str], table: Floats
) -> Lifetimes:
    times = np.concatenate([[0], layout.times])
    rows, cohort = cohort_rows(table)
    if not rows.has_anyone:
        raise DataError("Every cohort is empty. Give at least one with people at its start.")
    shown = np.append(np.diff(times) > 0, True)
    has_people = table[:, 0] > 0
    context.cohorts = pd.DataFrame(
        table[:, shown], pd.Index(names, name=layout.label_name), times[shown]
    )[has_people]
    empty_rows = np.setdiff1d(layout.rows[~has_people], layout.rows[has_people])
    context.set_aside(np.isin(np.arange(len(context.table)), empty_rows), "The cohort is empty")
    columns = {
        name: _column(context, texts, cohort, ordered=name == layout.label_name)
        for name, texts in {**layout.traits, layout.label_name: layout.labels}.items()
    }
    pooling = [name for name, texts in layout.traits.items() if 1 < len(set(texts)) < len(texts)]
    named = [
        n
        for n, texts in layout.traits.items()
        if vocabulary.GROUP.within(n) and len(set(texts)) > 1
    ]
    return Lifetimes(
        replace(rows, duration=times[rows.duration.astype(int)].astype(float)),
        columns,
        cohort_column=layout.label_name,
        suggested_group=next(iter(named + pooling), layout.label_name),
        unit=layout.unit,
        whole_periods=True,
        periods=tuple(times.tolist()) if (np.diff(times) > 1).any() else (),
    )


def _column(context: ReadingContext, texts: list[str], cohort: np.ndarray, ordered: bool) -> Column:
    labels = Table({"": Cells.of(texts)}, np.arange(len(texts)))
    column = FileColumns(labels, cohort, ".", context.given.day_first, ())[""]
    return replace(column, ordered=ordered)
