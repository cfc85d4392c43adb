"""Cohort tables: how many of each cohort were still there, period by period."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from kmcore.arrays import Bools, Floats
from kmcore.construct import LARGEST_NUMBER, cohort_rows
from kmcore.display import counted, number
from kmcore.errors import DataError
from kmcore.inputs import cohort_layout, staircase, words
from kmcore.inputs.cells import Cells
from kmcore.inputs.cohort_layout import Layout
from kmcore.inputs.numerals import matching
from kmcore.inputs.reader import Reader, listed
from kmcore.inputs.shapes import cohort_layout_of
from kmcore.inputs.table import Table, unique_names
from kmcore.lifetimes import Column, Lifetimes

NOMINAL_SIZE = 1000
"""What each cohort weighs where the table gives shares and no sizes."""
_WHOLE = {"percents": 100, "fractions": 1}
_LAYOUTS = {
    "wide": (cohort_layout.wide, "periods across the top"),
    "transposed": (cohort_layout.transposed, "periods down the side"),
    "long": (cohort_layout.long, "one row per cohort and period"),
}


def read_cohorts(reader: Reader) -> Lifetimes:
    kind = reader.pins["layout"] = reader.choose("layout", cohort_layout_of(reader.table) or "wide")
    find, described = _LAYOUTS[kind]
    layout = find(reader)
    if not layout.rows.size:
        raise DataError("The table has no numbers yet. Type or paste some.")
    values, has_percent_sign = _values(reader, layout)
    sizes = _sizes_in_table(reader, layout)
    scale = _scale(reader, layout, values, sizes, has_percent_sign)
    _set_aside_unnamed_total(reader, layout, values, sizes)
    names = _cohort_names(layout)
    if scale != "counts" and sizes is None:
        sizes = _sizes_entered(reader, names)
    values = staircase.without_padding(reader, names, values)
    _refuse_holes(reader, layout, values)
    full = sizes if scale == "counts" else np.full(len(values), float(_WHOLE[scale]))
    layout = replace(layout, times=layout.times - _offset(reader, layout, values, full))
    start = values[:, 0] if full is None else np.where(np.isnan(full), values[:, 0], full)
    table = np.column_stack([start, values])
    table, is_capped = _without_rises(reader, layout, table)
    if scale != "counts":
        table = _people(table / _WHOLE[scale], sizes)
    sizes_known = scale == "counts" or sizes is not None
    table = staircase.without_unfinished(reader, table, layout.times)
    lifetimes = _lifetimes(reader, layout, names, table)
    held = {"counts": "numbers of people", "percents": "percentages"}.get(scale, scale)
    reader.sentence = (
        f"A cohort table with {described}: {counted(int((table[:, 0] > 0).sum()), 'cohort')}, "
        f"as {held} still there up to {layout.unit or 'period'} {layout.times[-1]}."
    )
    if not sizes_known:
        reader.notes.append(
            "The table gives no cohort sizes, so cohorts weigh alike and there are no bands or "
            "tests. Enter the sizes to get them."
        )
    return replace(lifetimes, sizes_known=sizes_known, upper_bound=is_capped)


def _values(reader: Reader, layout: Layout) -> tuple[Floats, bool]:
    """The cells as numbers, NaN where not reached, and whether they carry percent signs."""
    written = layout.cells(reader.table)
    # Of a cell like "450 (45%)" the count is enough.
    cells = Cells(pc.replace_substring_regex(written.texts, r"(\d)\s*\([\d.,\s]+%\)\s*$", r"\1"))
    codes, texts = cells.encoded
    has_sign = matching(texts, "%")[codes]
    values = reader.numbers(cells, whole=not has_sign.any())
    unreached = cells.is_empty | (values == -1)
    values = np.where(unreached, np.nan, values).reshape(layout.rows.shape)
    bad = ~unreached & ~((values >= 0) & (values <= LARGEST_NUMBER)).ravel()
    remedy = "Give how many were still there, or leave it blank if that period is not reached."
    _refuse(reader, layout, bad, "is not a number of 0 or more", remedy)
    if has_sign.any():
        signed = has_sign.reshape(values.shape)
        if not signed[:, 0].any() and signed[:, 1:].any() and layout.times[0] == 0:
            return _with_sizes_at_start(values), False
        is_bare = ~signed & (values > 0) & ((values <= 1) | (values > 100))
        _refuse(reader, layout, is_bare, "is not a percentage like the others", "Write it as one.")
    return values, bool(has_sign.any())


def _with_sizes_at_start(values: Floats) -> Floats:
    """Period 0 counts people, and the later periods give percentages of them."""
    return np.column_stack([values[:, 0], np.round(values[:, 1:] * values[:, :1] / 100)])


def _refuse(reader: Reader, layout: Layout, bad: Bools, fault: str, remedy: str) -> None:
    if bad.any():
        first = np.flatnonzero(bad)[:1]
        text = layout.cells(reader.table).at(first)[0][:40]
        place = layout.place(reader.table, *divmod(int(first[0]), len(layout.times)))
        more = f" ({bad.sum() - 1:,} more like it.)" * int(bad.sum() > 1)
        cell = f"'{text}' in {place}" if text else f"The cell for {place}"
        raise DataError(f"{cell} {fault}. {remedy}{more}")


def _refuse_holes(reader: Reader, layout: Layout, values: Floats) -> None:
    later_reached = np.logical_or.accumulate(~np.isnan(values[:, ::-1]), axis=1)[:, ::-1]
    remedy = "Fill it in (0 if nobody was there), or clear the later ones."
    holes = np.isnan(values) & later_reached
    _refuse(reader, layout, holes, "is empty, but later periods are not", remedy)


def _sizes_in_table(reader: Reader, layout: Layout) -> Floats | None:
    if layout.size_cells is None:
        return None
    rows, names = layout.size_cells
    columns = {name: reader.table[name].encoded for name in set(names)}
    cells = Cells.of(
        str(columns[name][1][columns[name][0][row]]) for row, name in zip(rows, names, strict=True)
    )
    sizes = reader.numbers(cells, whole=True)
    if cells.mostly(lambda text: "%" in text) or ((sizes == 1).all() and len(sizes) > 1):
        return None  # In a table of shares, the size column is 100% too.
    valid = (sizes >= 0) & (sizes <= LARGEST_NUMBER) & (sizes == np.floor(sizes))
    if len(bad := np.flatnonzero(~valid)):
        raise DataError(
            f"The cohort size in {reader.table.place(rows[bad[0]], names[bad[0]])} is "
            f"'{cells.at(bad[:1])[0]}'. Give the whole number of people who started."
        )
    return sizes


def _sizes_entered(reader: Reader, names: list[str]) -> Floats | None:
    pairs: tuple[tuple[str, int], ...] = reader.choose("sizes", (), [(n, n) for n in names])
    entered = {name: size for name, size in pairs if 0 < size <= LARGEST_NUMBER}
    if missing := [name for name in names if name not in entered]:
        if entered:
            reader.notes.append(f"Sizes are still missing for {listed(missing)}.")
        return None
    return np.array([entered[name] for name in names], float)


def _scale(
    reader: Reader, layout: Layout, values: Floats, sizes: Floats | None, has_percent_sign: bool
) -> str:
    guess = "percents" if has_percent_sign else _likely_scale(layout, values, sizes)
    scale = reader.choose("scale", guess)
    if scale is None:
        text = "Are the cells numbers of people, or percentages of each cohort?"
        reader.ask("scale", text, [("Numbers of people", "counts"), ("Percentages", "percents")])
    if not np.isnan(values[:, 1:]).all():
        reader.pins["scale"] = scale
    if scale == "counts":
        remedy = "Give the number of people, or read the table as percentages."
        _refuse(reader, layout, values % 1 > 0, "is not a whole number", remedy)
    return scale


def _likely_scale(layout: Layout, values: Floats, sizes: Floats | None) -> str | None:
    known, first = values[~np.isnan(values)], values[:, 0][values[:, 0] > 0]
    if not known.any():
        return "counts"
    is_whole = not (known % 1).any()
    if np.median(first if len(first) else known) <= 1 and (not is_whole or sizes is not None):
        return "fractions" if np.mean(known <= 1) > 0.75 and known.max() < 2 else None
    if np.mean(first > 100.5) > 0.25 if len(first) else False:
        return "counts"
    if not is_whole:
        return "percents" if known.max() <= 100 or (first == 100).all() else "counts"
    if known.max() > 100 and not (first == 100).all():
        return "counts"
    named = any(words.SHARE.within(name) for name in layout.names)
    if sizes is None:
        if (first == 100).all():
            # One or two cohorts may well have exactly 100 people. Many do not.
            return "percents" if named or len(first) > 2 else "counts"
        return "percents" if named else "counts" if layout.times[0] == 0 else None
    if named or (values[:, 0] > sizes).mean() > 0.25:
        return "percents"
    if np.array_equal(values[:, 0], sizes) or sizes.max() <= 100:
        return "counts"
    return "percents" if (first == 100).all() else None


def _set_aside_unnamed_total(
    reader: Reader, layout: Layout, values: Floats, sizes: Floats | None
) -> None:
    """A last row without a label that is the sum of the others."""
    row = layout.rows[-1].max()
    is_unnamed = layout.labels[-1] == f"Row {reader.table.row_numbers[row]}"
    is_sum = np.array_equal(np.nan_to_num(values[-1]), np.nansum(values[:-1], axis=0))
    if len(values) > 2 and is_unnamed and is_sum:
        values[-1] = np.nan
        if sizes is not None:
            sizes[-1] = 0
        reader.set_aside(np.arange(len(reader.table)) == row, "A total or average, not a cohort")


def _offset(reader: Reader, layout: Layout, values: Floats, full: Floats | None) -> int:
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
        if not reader.confirm("first_is_start", text, "Yes", "No, some had left by then", None):
            raise DataError(
                f"Without knowing how many started, the loss up to {period} is unknown. "
                "Add a column 'Size' or a period 0."
            )
    else:
        has_people = values[:, 0] > 0
        all_there = has_people.any() and bool((values[:, 0] == full)[has_people].all())
        counts_from_one = np.array_equal(layout.times, np.arange(len(layout.times)) + 1)
        reader.pins["first_is_start"] = reader.choose(
            "first_is_start", bool(all_there and counts_from_one)
        )
        if not reader.pins["first_is_start"]:
            return 0
    reader.notes.append(f"The table's {period} is taken as the start, so it is time 0 here.")
    return first


def _without_rises(reader: Reader, layout: Layout, table: Floats) -> tuple[Floats, bool]:
    """`table` has each cohort's start before its periods."""
    rises = np.diff(table, axis=1) > 1e-9
    capped = np.minimum.accumulate(table, axis=1)
    if not rises.any():
        return capped, False
    cells = [
        f"{layout.place(reader.table, cohort, period)} "
        f"({number(table[cohort, period], 4)} to {number(table[cohort, period + 1], 4)})"
        for cohort, period in np.argwhere(rises)[:3]
    ]
    where = "; ".join(cells) + f"; and {rises.sum() - 3:,} more" * int(rises.sum() > 3)
    fault = (
        f"The numbers rise in {rises.any(axis=1).sum():,} of {counted(len(table), 'cohort')}: "
        f"{where}. A survival curve needs how many have not left yet, which can only fall; "
        "a table that rises counts who was active in each period."
    )
    if words.LEAVING.within(layout.names[0]) or not (np.diff(table[:, 1:], axis=1) < 0).any():
        if rises.any(axis=1).mean() > 0.5 and rises.sum() > 2:
            raise DataError(
                f"{fault} If it counts who left, subtract that from each cohort's size."
            )
    cap: bool | None = reader.choose("cap_rises", None)
    if cap is None:
        text = f"{fault} Correct the cells, or cap each at the one before for an upper bound?"
        reader.ask("cap_rises", text, [("Cap each count at the one before", True)])
    if not cap:
        raise DataError(f"{fault} Correct the cells, cap them, or use the activity log itself.")
    reader.notes.append(
        f"The curve is only an upper bound: {counted(int((capped < table).sum()), 'cell')} "
        "rose and had to be capped at the one before."
    )
    return capped, True


def _people(shares: Floats, sizes: Floats | None) -> Floats:
    if sizes is not None:
        return np.round(shares * sizes[:, None])
    grain = 2.0**30  # Sums of multiples of a power of two are exact, so none is left at risk.
    is_empty = shares[:, 1:2] == 0 if (shares[:, 1] == 1).any() else False
    return np.where(is_empty, 0, np.round(shares * NOMINAL_SIZE * grain) / grain)


def _cohort_names(layout: Layout) -> list[str]:
    """Labels, with the group where several cohorts share one."""
    names = layout.labels
    if len(set(names)) < len(names):
        names = [" · ".join(parts) for parts in zip(*layout.traits.values(), names, strict=True)]
    return unique_names(names)


def _lifetimes(reader: Reader, layout: Layout, names: list[str], table: Floats) -> Lifetimes:
    times = np.concatenate([[0], layout.times])
    rows, cohort = cohort_rows(table)
    if not rows.has_anyone:
        raise DataError("Every cohort is empty. Give at least one with people at its start.")
    shown = np.append(np.diff(times) > 0, True)
    if times[1] == 0 and not (table[:, 1] < table[:, 0]).any():
        table = np.column_stack([table[:, 0], table[:, 0], table[:, 2:]])
    has_people = table[:, 0] > 0
    reader.cohorts = pd.DataFrame(
        table[:, shown], pd.Index(names, name=layout.label_name), times[shown]
    )[has_people]
    empty_rows = np.setdiff1d(layout.rows[~has_people], layout.rows[has_people])
    reader.set_aside(np.isin(np.arange(len(reader.table)), empty_rows), "The cohort is empty")
    columns = {
        name: _column(reader, texts, cohort, ordered=name == layout.label_name)
        for name, texts in {**layout.traits, layout.label_name: layout.labels}.items()
    }
    pooling = [name for name, texts in layout.traits.items() if 1 < len(set(texts)) < len(texts)]
    named = [name for name in layout.traits if words.GROUP.within(name)]
    return Lifetimes(
        replace(rows, duration=times[rows.duration.astype(int)].astype(float)),
        columns,
        cohort_column=layout.label_name,
        suggested_group=next(iter(named + pooling), layout.label_name),
        unit=layout.unit,
        whole_periods=True,
    )


def _column(reader: Reader, texts: list[str], cohort: np.ndarray, ordered: bool) -> Column:
    labels = Table({"": Cells.of(texts)}, np.arange(len(texts)))
    column = Reader(labels, reader.given).file_columns(cohort)[""]
    return replace(column, ordered=ordered)
