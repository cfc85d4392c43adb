"""The numbers in a cohort table's cells, and the faults that they can have."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmcore.arrays import Bools, Floats, Ints
from kmcore.construct import LARGEST_NUMBER
from kmcore.errors import DataError
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.shapes.cohorts.layout import Layout
from kmcore.inputs.text.cells import Cells
from kmcore.inputs.text.numerals import matching

_MARK = r"^[*~]+\s*|\s*([*†‡§¹²³⁴]+|\[\w\]|\([a-z]\))$"
"""What points to a footnote."""
_COUNT = r"\d[\d.,' ]*"
_SHARE = r"[\d.,]+\s*%"
_COUNT_FIRST = rf"^({_COUNT}?)\s*[(/|\n]\s*{_SHARE}\)?$"
_SHARE_FIRST = rf"^{_SHARE}\s*[(/|\n]\s*(?:n ?= ?)?({_COUNT})\)?$"


@dataclass(frozen=True, eq=False)
class Numbers:
    """A row for each cohort and a column for each period."""

    values: Floats
    """NaN where not reached, or not a number."""
    is_bad: Bools
    is_percent: Bools
    is_money: Bools
    is_starred: Bools
    sizes: Floats | None = None

    def take(self, cohorts: Ints, periods: int | None = None) -> "Numbers":
        cells = {n: a[cohorts, :periods] for n, a in vars(self).items() if n != "sizes"}
        return replace(self, **cells, sizes=None if self.sizes is None else self.sizes[cohorts])


def numbers_in(context: ReadingContext, layout: Layout) -> Numbers:
    """No cell is refused yet, as its row may prove to be no cohort."""
    codes, texts = layout.cells(context.table).encoded
    codes = codes.reshape(layout.rows.shape)
    cells = _without_marks(texts)
    is_percent = matching(cells.texts, "%")
    starts_at_100 = set(texts.take(codes[:50, 0]).to_pylist()) == {"100"}
    values = context.numbers(cells, whole=not (is_percent.any() or starts_at_100))
    is_valid = (values >= 0) & (values <= LARGEST_NUMBER)
    return Numbers(
        np.where(is_valid, values, np.nan)[codes],
        (~is_valid & ~cells.is_empty & (values != -1))[codes],
        is_percent[codes],
        matching(texts, "[$€£¥]")[codes],
        (matching(texts, r"[*†‡]") & is_valid)[codes],
        _sizes(context, layout),
    )


def _without_marks(texts: pa.Array) -> Cells:
    """Of a cell like "450 (45%)" the count is enough."""
    texts = pc.replace_substring_regex(texts, _MARK, "")
    for pattern in (_COUNT_FIRST, _SHARE_FIRST):
        texts = pc.replace_substring_regex(texts, pattern, r"\1")
    return Cells(pa.chunked_array([pc.replace_substring_regex(texts, r" ?\(\d\)$", "")]))


def _size_cells(context: ReadingContext, rows: Ints, names: list[str]) -> pa.Array:
    columns = {name: context.table[name].encoded for name in set(names)}
    texts = [columns[n][1][columns[n][0][row]].as_py() for row, n in zip(rows, names, strict=True)]
    return pa.array(texts, pa.string())


def _sizes(context: ReadingContext, layout: Layout) -> Floats | None:
    if layout.size_cells is None:
        return None
    cells = _without_marks(_size_cells(context, *layout.size_cells))
    sizes = context.numbers(cells, whole=True)
    is_everyone = (sizes == 1) | matching(cells.texts, "%") | cells.is_empty
    # In a table of shares, the size column is 100% too.
    if is_everyone.all() and (len(sizes) > 1 or sizes[0] != 1):
        return None
    return sizes


def refuse_bad_numbers(context: ReadingContext, layout: Layout, numbers: Numbers) -> None:
    remedy = "Give how many were still there, or leave it blank if that period is not reached."
    refuse(context, layout, numbers.is_bad, "is not a number of 0 or more", remedy)
    if (sizes := numbers.sizes) is None or layout.size_cells is None:
        return
    is_stray_fraction = (sizes % 1 > 0) & ((sizes % 1 > 0).sum() == 1) & (len(sizes) > 1)
    if len(bad := np.flatnonzero(~((sizes >= 0) & (sizes <= LARGEST_NUMBER)) | is_stray_fraction)):
        rows, names = layout.size_cells
        text = _size_cells(context, rows, names)[bad[0]]
        place = context.fault(rows[bad[0]], names[bad[0]], "This is not a whole number of people.")
        raise DataError(
            f"The cohort size in {place} is '{text}'. Give the whole number of people who started."
        )


def refuse(context: ReadingContext, layout: Layout, bad: Bools, fault: str, remedy: str) -> None:
    if bad.any():
        first = np.flatnonzero(bad)[:1]
        text = layout.cells(context.table).at(first)[0][:40]
        place = layout.faults(context, bad, f"This cell {fault}. {remedy}")[0]
        more = f" ({bad.sum() - 1:,} more like it.)" if bad.sum() > 1 else ""
        cell = f"'{text}' in {place}" if text else f"The cell for {place}"
        raise DataError(f"{cell} {fault}. {remedy}{more}")


def refuse_holes(context: ReadingContext, layout: Layout, values: Floats) -> None:
    later_reached = np.logical_or.accumulate(~np.isnan(values[:, ::-1]), axis=1)[:, ::-1]
    remedy = "Fill it in (0 if nobody was there), or clear the later ones."
    holes = np.isnan(values) & later_reached
    refuse(context, layout, holes, "is empty, but later periods are not", remedy)
