"""Find the tables in a grid of cells, among titles, comments and blank rows."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import median_low

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmcore.arrays import Bools, Ints
from kmcore.inputs.table import Table, unique_names
from kmcore.inputs.text.cells import NO_VALUE, Cells, pick, trimmed
from kmcore.inputs.text.days import looks_like_date
from kmcore.inputs.text.numerals import looks_numeric, matching
from kmcore.inputs.text.periods import period_headers

_ROWS_EXAMINED = 30
_GAPS_EXAMINED = 200
_RULE = r"^\s*(#+(\s|$)|#.*[:=]|//|sep=|[-=+:_ ]{3,}$)"
"""How a comment, or a line drawn under a header, begins."""

Row = list[str]


@dataclass(frozen=True, eq=False)
class Grid:
    columns: list[pa.ChunkedArray]
    usual_width: int = 0
    """In delimited text, how many cells most rows have."""
    ragged_widths: dict[int, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def rows(self, positions: Ints) -> list[Row]:
        columns = (trimmed(pick(column, positions)).to_pylist() for column in self.columns)
        return [list(row) for row in zip(*columns, strict=True)]

    def matching(self, pattern: str) -> Bools:
        """The rows in which some cell matches."""
        found: Bools = np.any([matching(column, pattern) for column in self.columns], axis=0)
        return found


@dataclass(frozen=True, eq=False)
class Block:
    """The rows of one table, the first of which may be its header."""

    grid: Grid
    rows: Ints

    def table(self, header: bool | None) -> Table:
        top = self.grid.rows(self.rows[:_ROWS_EXAMINED])
        has_header = _is_header(top[0], top[1:], is_first=True) if header is None else header
        headers = top[0] if has_header else [""] * len(top[0])
        body = self.rows[has_header:]
        width = self.grid.ragged_widths.get(int(self.rows[0]), self.grid.usual_width)
        if has_header and _has_row_names(top, width):
            headers, width = ["", *headers[:-1]], width + 1
        columns, overflow = {}, []
        for place, name in enumerate(unique_names(headers)):
            texts = _at(self.grid.columns[place], body)
            if headers[place] or not _blank(texts).all():
                columns[name] = Cells(texts)
                if 0 < (width if has_header else self.grid.usual_width) <= place:
                    overflow.append(name)
        return Table(columns, body + 1, has_header=has_header, overflow=tuple(overflow))


def find_blocks(grid: Grid) -> list[Block]:
    """A new table starts where a header follows a gap. Other gaps are just blank rows."""
    rows = _content_rows(grid)
    if not len(rows):
        return []
    starts = [0, *(np.flatnonzero(np.diff(rows) > 1)[:_GAPS_EXAMINED] + 1).tolist()]
    spans = list(_table_spans(grid, rows, starts))
    return [Block(grid, rows[first:stop]) for first, stop in spans or [(0, len(rows))]]


def _table_spans(grid: Grid, rows: Ints, starts: list[int]) -> Iterator[tuple[int, int]]:
    first, header = None, []
    for start, stop in zip(starts, [*starts[1:], len(rows)], strict=True):
        if first is not None and start <= first:
            continue
        top = grid.rows(rows[start : start + _ROWS_EXAMINED])
        own = stop - start
        titles = _title_rows(top if first is None or own < 3 else top[:own])
        if titles >= min(own, len(top)):
            continue
        if first is not None:
            repeats = top[titles] == header and not period_headers(header)
            below = top[titles + 1 : max(own, titles + 2)]
            if repeats or not _is_header(top[titles], below, is_first=False):
                continue
            yield first, start
        first, header = start + titles, top[titles]
    if first is not None:
        yield first, len(rows)


def _content_rows(grid: Grid) -> Ints:
    if not len(grid):
        return np.arange(0)
    first = grid.columns[0]
    blank = np.flatnonzero(_blank(first))
    for column in grid.columns[1:]:
        blank = blank[_blank(pick(column, blank))] if len(blank) else blank
    is_content = np.ones(len(grid), bool)
    is_content[blank] = False
    # Comments have one cell, or stand above the header; a data row may begin with "#1".
    edges = np.union1d(np.arange(min(len(grid), 5000)), np.arange(len(grid))[-50:])
    marked = edges[np.any([matching(pick(c, edges), _RULE) for c in grid.columns[:2]], axis=0)]
    for position, row in zip(marked, grid.rows(marked), strict=True):
        filled = [cell for cell in row if cell.strip("-=+: ")]
        is_comment = row[0].startswith(("#", "//", "sep="))
        is_short = len(filled) <= 1 or position in grid.ragged_widths
        if not filled or (is_comment and is_short):
            is_content[position] = False
    return np.flatnonzero(is_content).astype(np.int32)


def _blank(texts: pa.Array) -> Bools:
    return np.asarray(pc.or_(pc.equal(pc.binary_length(texts), 0), pc.ascii_is_space(texts)), bool)


def _at(texts: pa.ChunkedArray, rows: Ints) -> pa.ChunkedArray:
    if len(rows) and rows[-1] - rows[0] + 1 == len(rows):
        return texts.slice(int(rows[0]), len(rows))
    return pa.chunked_array([pick(texts, rows)])


def _extent(row: Row) -> int:
    return max((place + 1 for place, cell in enumerate(row) if cell), default=0)


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _is_value(cell: str) -> bool:
    return looks_numeric(cell) or looks_like_date(cell)


def _title_rows(top: list[Row]) -> int:
    """How many rows come before the header, or before the data if there is no header."""
    extents = [_extent(row) for row in top if _filled(row) > 1]
    if not extents:
        return len(top)
    usual = median_low(extents)
    for place, row in enumerate(top):
        below = top[place + 1 :]
        is_data = sum(map(_is_value, row)) > 1 and not row[0].endswith(":")
        shortfall = 1 if not any(map(_is_value, row)) else 0  # A last column may lack its name.
        if _filled(row) < 2 or (_extent(row) < usual - shortfall and not is_data):
            continue
        # A row is still a title if a header that is at least as full comes next.
        following, *rest = [other for other in below if _filled(other) > 1] or [[]]
        if (
            _filled(following) < _filled(row)
            or period_headers(row)
            or not _is_header(following, rest, is_first=False)
        ):
            return place
    return 0


def _is_header(row: Row, below: list[Row], is_first: bool) -> bool:
    """Vocabulary above values, or periods. Further down a file, it takes clearer signs."""
    if _filled(row) < 2 and not is_first:
        return False
    if period_headers(row, strict=True):
        return True
    words_above_values = values = 0
    for place, cell in enumerate(row):
        column = [other[place] for other in below if other[place].lower() not in NO_VALUE]
        if _is_value(cell) or (not is_first and cell in column):
            values += 1
        elif cell.lower() not in NO_VALUE and 2 * sum(map(_is_value, column)) > len(column):
            words_above_values += 1
    if is_first:
        return not values or words_above_values >= min(values, 2) or _names_cohorts(row, below)
    return words_above_values > 0 and not values


def _names_cohorts(row: Row, below: list[Row]) -> bool:
    """A header like 'Month, 2024-01, 2024-02': dates or years above plain numbers."""
    if not below or _is_value(row[0]) or not all(map(looks_numeric, filter(None, below[0][1:]))):
        return False
    dated = all(looks_like_date(cell) or cell[:2] in ("19", "20") for cell in row[1:] if cell)
    return dated and (not row[0] or _is_value(below[0][0]) or looks_like_date(row[1]))


def _has_row_names(top: list[Row], width: int) -> bool:
    """R writes its row numbers under no header, so that every row has one cell too many."""
    body = top[1:]
    return (
        len({tuple(row[1:2]) for row in body}) > 1  # Not 1,5 and 2,5 split at their decimal commas.
        and width == len(top[0]) - 1
        and all(row[-1] and row[0] == str(number) for number, row in enumerate(body, 1))
    )
