"""The numbers in a cohort table, and whether they are people or shares."""

import numpy as np
import pyarrow.compute as pc

from kmcore.arrays import Bools, Floats
from kmcore.construct import LARGEST_NUMBER
from kmcore.display import listed
from kmcore.errors import DataError
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.shapes.cohorts.layouts import Layout
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import Cells
from kmcore.inputs.text.numerals import matching


def still_there(context: ReadingContext, layout: Layout) -> tuple[Floats, bool]:
    """The cells as numbers, NaN where not reached, and whether they carry percent signs."""
    written = layout.cells(context.table)
    # Of a cell like "450 (45%)" the count is enough.
    cells = Cells(pc.replace_substring_regex(written.texts, r"(\d)\s*\([\d.,\s]+%\)\s*$", r"\1"))
    codes, texts = cells.encoded
    remedy = "Give numbers of people: a survival curve does not describe revenue."
    refuse(context, layout, matching(texts, "[$€£¥]")[codes], "is an amount of money", remedy)
    has_sign = matching(texts, "%")[codes]
    starts_at_100 = set(cells.at(np.arange(0, len(cells), len(layout.times))[:50])) == {"100"}
    values = context.numbers(cells, whole=not (has_sign.any() or starts_at_100))
    unreached = cells.is_empty | (values == -1)
    values = np.where(unreached, np.nan, values).reshape(layout.rows.shape)
    bad = ~unreached & ~((values >= 0) & (values <= LARGEST_NUMBER)).ravel()
    remedy = "Give how many were still there, or leave it blank if that period is not reached."
    refuse(context, layout, bad, "is not a number of 0 or more", remedy)
    if has_sign.any():
        signed = has_sign.reshape(values.shape)
        if not signed[:, 0].any() and signed[:, 1:].any() and layout.times[0] == 0:
            return _with_sizes_at_start(values, 100), False
        is_bare = ~signed & (values > 0) & ((values <= 1) | (values > 100))
        refuse(context, layout, is_bare, "is not a percentage like the others", "Write it as one.")
    elif layout.times[0] == 0 and (values[:, 0] > 1).all() and _are_fractions(values[:, 1:]):
        return _with_sizes_at_start(values, 1), False
    return values, bool(has_sign.any())


def _are_fractions(values: Floats) -> bool:
    return bool((values % 1 > 0).any() and not (values > 1).any())


def _with_sizes_at_start(values: Floats, whole: int) -> Floats:
    """Period 0 counts people, and the later periods give shares of them."""
    return np.column_stack([values[:, 0], np.round(values[:, 1:] * values[:, :1] / whole)])


def refuse(context: ReadingContext, layout: Layout, bad: Bools, fault: str, remedy: str) -> None:
    if bad.any():
        first = np.flatnonzero(bad)[:1]
        text = layout.cells(context.table).at(first)[0][:40]
        place = layout.place(context.table, *divmod(int(first[0]), len(layout.times)))
        more = f" ({bad.sum() - 1:,} more like it.)" * int(bad.sum() > 1)
        cell = f"'{text}' in {place}" if text else f"The cell for {place}"
        raise DataError(f"{cell} {fault}. {remedy}{more}")


def refuse_holes(context: ReadingContext, layout: Layout, values: Floats) -> None:
    later_reached = np.logical_or.accumulate(~np.isnan(values[:, ::-1]), axis=1)[:, ::-1]
    remedy = "Fill it in (0 if nobody was there), or clear the later ones."
    holes = np.isnan(values) & later_reached
    refuse(context, layout, holes, "is empty, but later periods are not", remedy)


def sizes_in_table(context: ReadingContext, layout: Layout) -> Floats | None:
    if layout.size_cells is None:
        return None
    rows, names = layout.size_cells
    columns = {name: context.table[name].encoded for name in set(names)}
    cells = Cells.of(
        str(columns[name][1][columns[name][0][row]]) for row, name in zip(rows, names, strict=True)
    )
    sizes = context.numbers(cells, whole=True)
    if not cells.sample:
        return None
    if cells.mostly(lambda text: "%" in text) or ((sizes == 1).all() and len(sizes) > 1):
        return None  # In a table of shares, the size column is 100% too.
    valid = (sizes >= 0) & (sizes <= LARGEST_NUMBER) & (sizes == np.floor(sizes))
    if len(bad := np.flatnonzero(~valid)):
        raise DataError(
            f"The cohort size in {context.table.place(rows[bad[0]], names[bad[0]])} is "
            f"'{cells.at(bad[:1])[0]}'. Give the whole number of people who started."
        )
    return sizes


def sizes_entered(context: ReadingContext, names: list[str]) -> Floats | None:
    pairs: tuple[tuple[str, int], ...] = context.choose("sizes", (), [(n, n) for n in names])
    entered = {name: size for name, size in pairs if 0 < size <= LARGEST_NUMBER}
    if missing := [name for name in names if name not in entered]:
        if entered:
            context.notes.append(f"Sizes are still missing for {listed(missing)}.")
        return None
    return np.array([entered[name] for name in names], float)


def scale_of(
    context: ReadingContext,
    layout: Layout,
    values: Floats,
    sizes: Floats | None,
    has_percent_sign: bool,
) -> str:
    guess = "percents" if has_percent_sign else _likely_scale(layout, values, sizes)
    scale = context.choose("scale", guess)
    if scale is None:
        text = "Are the cells numbers of people, or percentages of each cohort?"
        context.ask("scale", text, [("Numbers of people", "counts"), ("Percentages", "percents")])
    if not np.isnan(values[:, 1:]).all():
        context.pins["scale"] = scale
    if scale == "counts":
        remedy = "Give the number of people, or read the table as percentages."
        refuse(context, layout, values % 1 > 0, "is not a whole number", remedy)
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
    named = any(vocabulary.SHARE.within(name) for name in layout.names)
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
