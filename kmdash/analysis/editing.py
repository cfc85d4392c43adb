"""What the editor shows of a table, and how its patches become edits."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import NotRequired, TypedDict

import numpy as np
import pyarrow as pa

from kmcore.arrays import Ints
from kmcore.inputs import Edits, RowReport, Table
from kmcore.inputs.report import BLANK_ROW
from kmcore.inputs.text.cells import pick
from kmcore.safe_csv import unguarded
from kmdash.analysis.settings import Source

Span = Sequence[int]
"""The first and the last of consecutive row numbers."""
Mark = tuple[int, str | None, str]
"""A row number, the column at fault if one is, and the reason."""


class Patch(TypedDict):
    """One step in the editor. It states outcomes, so applying a series twice does no harm."""

    number: int
    table: str
    """The `table_key` of the table that it was typed into."""
    cells: NotRequired[list[tuple[int, str, str | None]]]
    """Row number, column and text. None brings back the file's own text."""
    rows: NotRequired[list[tuple[int, bool]]]
    """Row number, and whether the row is there."""
    columns: NotRequired[list[str]]
    """All the columns that the file does not have."""


def table_key(source: Source, *file_choices: object) -> str:
    """The same for the same table after a reload or a restart, and different for any other."""
    digest = sha256(source.data)
    digest.update(repr(file_choices).encode())
    return digest.hexdigest()[:32]


def patched(edits: Edits, patches: Iterable[Patch], original: Table) -> Edits:
    cells = {row: dict(texts) for row, texts in edits.cells.items()}
    added, deleted, columns = set(edits.added), set(edits.deleted), list(edits.columns)
    last_in_file = int(original.row_numbers[-1]) if len(original) else 0
    for patch in patches:
        columns = list(patch.get("columns", columns))
        for row, is_there in patch.get("rows", ()):
            if row > last_in_file:
                (added.add if is_there else added.discard)(row)
            else:
                (deleted.discard if is_there else deleted.add)(row)
        for row, name, text in patch.get("cells", ()):
            if text is None:
                cells.get(row, {}).pop(name, None)
                continue
            cells.setdefault(row, {})[name] = text
            # A typed value needs its place, even if the patch that made the place is gone.
            if row > last_in_file:
                added.add(row)
            if name not in original.columns and name not in columns:
                columns.append(name)
    return Edits(
        {row: texts for row, texts in cells.items() if texts},
        tuple(sorted(added)),
        tuple(sorted(deleted)),
        tuple(columns),
    )


def spans_of(table: Table) -> list[Span]:
    """Every row number, in few values however long the table is."""
    numbers = table.row_numbers
    if not len(numbers):
        return []
    if numbers[-1] - numbers[0] + 1 == len(numbers):
        return [[int(numbers[0]), int(numbers[-1])]]
    gaps = np.flatnonzero(np.diff(numbers) > 1)
    spans: list[Span] = numbers[np.column_stack([np.r_[0, gaps + 1], np.r_[gaps, -1]])].tolist()
    return spans


def texts_within(table: Table, spans: Sequence[Span]) -> list[tuple[int, tuple[str, ...]]]:
    """Each row's number and cells."""
    rows = _positions(table, spans)
    columns: list[pa.Array] = [unguarded(pick(table[name].texts, rows)) for name in table.names]
    texts = zip(*(column.to_pylist() for column in columns), strict=True)
    return list(zip(table.row_numbers[rows].tolist(), texts, strict=True))


def marks_within(report: RowReport, spans: Sequence[Span]) -> list[Mark]:
    """The cells and rows that were set aside, and those that stand in the way of a curve."""
    table = report.table
    shown = _positions(table, spans)
    marks: list[Mark] = []
    for reason, column, rows in report.parts:
        if reason != BLANK_ROW and len(rows):
            nearest = rows[np.searchsorted(rows, shown).clip(max=len(rows) - 1)]
            numbers = table.row_numbers[shown[nearest == shown]].tolist()
            marks += [(number, column, f"Set aside. {reason}.") for number in numbers]
    in_view = set(table.row_numbers[shown].tolist())
    marks += [fault for fault in report.faults if fault.row_number in in_view]
    return marks


def _positions(table: Table, spans: Sequence[Span]) -> Ints:
    numbers = table.row_numbers
    # Of the same type, or numpy would convert every row number for each search.
    ends = np.array(spans, np.int64).reshape(-1, 2).astype(numbers.dtype)
    starts = np.searchsorted(numbers, ends[:, 0])
    stops = np.searchsorted(numbers, ends[:, 1], side="right")
    return np.unique(np.concatenate([np.arange(0), *map(np.arange, starts, stops)]))
