"""Find the tables in a grid of cells, among titles, comments and blank rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmcore.arrays import Bools, Ints
from kmcore.display import counted
from kmcore.inputs.files.grid import Grid, Row
from kmcore.inputs.files.headers import (
    has_row_names,
    is_header,
    is_value,
    may_hold_header,
    title_rows,
)
from kmcore.inputs.table import Table, unique_names
from kmcore.inputs.text.cells import Cells, pick
from kmcore.inputs.text.numerals import matching
from kmcore.inputs.text.periods import period_headers

_ROWS_EXAMINED = 30
_COLUMNS_EXAMINED = 40
_GAPS_EXAMINED = 200
_TITLES_KEPT = 5
_RULE = r"^\s*(#+(\s|$)|#.*[:=]|//|sep=|[-=+:_ ]{3,}$)"
"""How a comment, or a line drawn under a header, begins."""


@dataclass(frozen=True, eq=False)
class Block:
    """The rows of one table, the first of which may be its header."""

    grid: Grid
    rows: Ints
    title_rows: Ints

    def table(self, header: bool | None) -> Table:
        top = self.grid.rows(self.rows[:_ROWS_EXAMINED])
        has_header = is_header(top[0], top[1:], is_first=True) if header is None else header
        headers = top[0] if has_header else [""] * len(top[0])
        body = self.rows[has_header:]
        merged_names = {}
        if has_header and self.grid.merges and not period_headers(headers):
            headers, body = self._with_tall_headers(headers)
            merged_names = dict(zip(unique_names(top[0]), unique_names(headers), strict=True))
        width = self.grid.ragged_widths.get(int(self.rows[0]), self.grid.usual_width)
        if has_header and has_row_names(top, width):
            headers, width = ["", *headers[:-1]], width + 1
        columns, overflow = {}, []
        named = zip(unique_names(headers), self.grid.columns_at(body), strict=True)
        for place, (name, texts) in enumerate(named):
            if headers[place] or not _blank(texts).all():
                columns[name] = Cells(texts)
                if 0 < (width if has_header else self.grid.usual_width) <= place:
                    overflow.append(name)
        hidden = self.grid.count_hidden(body)
        caution = f"This includes {counted(hidden, 'row')} hidden or filtered out in the sheet."
        return Table(
            columns,
            body + 1,
            has_header=has_header,
            overflow=tuple(overflow),
            decimal=self.grid.decimal,
            cautions=(caution,) if hidden else (),
            merged_names=merged_names,
            titles=tuple(" ".join(filter(None, row)) for row in self.grid.rows(self.title_rows)),
        )

    def _with_tall_headers(self, headers: Row) -> tuple[Row, Ints]:
        """Names and body rows, where some names are merged over the two rows of a header."""
        first, body, headers = int(self.rows[0]), self.rows[1:], list(headers)
        tall = [
            merge
            for merge in self.grid.merges
            if merge.top <= first <= merge.bottom <= merge.top + 2
            and merge.width == 1
            and merge.column < len(headers)
        ]
        last = max((merge.bottom for merge in tall), default=first)
        above = np.arange(min((merge.top for merge in tall), default=first), first + 1)
        upper = self.grid.rows(above)
        for merge in tall:
            headers[merge.column] = upper[merge.top - above[0]][merge.column]
        for lower in self.grid.rows(body[body <= last]):
            if any(map(is_value, lower)):
                break
            headers = [name or group for name, group in zip(lower, headers, strict=True)]
            body = body[1:]
        return headers, body


def find_blocks(grid: Grid) -> list[Block]:
    """A new table starts where a header follows a gap. Other gaps are just blank rows."""
    rows = _content_rows(grid)
    if not len(rows):
        return []
    starts = [0, *(np.flatnonzero(np.diff(rows) > 1)[:_GAPS_EXAMINED] + 1).tolist()]
    spans = list(_table_spans(grid, rows, starts))
    ends = [0, *(stop for _, stop in spans)]
    return [
        Block(grid, rows[first:stop], rows[end:first][-_TITLES_KEPT:])
        for (first, stop), end in zip(spans or [(0, len(rows))], ends, strict=False)
    ]


def _table_spans(grid: Grid, rows: Ints, starts: list[int]) -> Iterator[tuple[int, int]]:
    # Fetching has a cost for each column, so the rows after all gaps are fetched together.
    places = np.unique(np.add.outer(starts, np.arange(_ROWS_EXAMINED)))
    places = places[places < len(rows)]
    examined = grid.rows(rows[places])
    first, header = None, []
    for start, stop in zip(starts, [*starts[1:], len(rows)], strict=True):
        whole = examined[np.searchsorted(places, start) :][:_ROWS_EXAMINED]
        top, own = whole, stop - start
        if first is not None:
            top = _first_columns(whole, own)
            if start <= first or not may_hold_header(top, own):
                continue
        titles = title_rows(top if first is None or own < 3 else top[:own])
        if titles >= min(own, len(top)):
            continue
        if first is not None:
            repeats = whole[titles] == header and not period_headers(top[titles])
            below = top[titles + 1 : max(own, titles + 2)]
            if repeats or not is_header(top[titles], below, is_first=False):
                continue
            yield first, start
        first, header = start + titles, whole[titles]
    if first is not None:
        yield first, len(rows)


def _first_columns(top: list[Row], own: int) -> list[Row]:
    """The rows, cut off some way after the first `own` begin. That is enough to tell a header."""
    indent = max(next((n for n, cell in enumerate(row) if cell), 0) for row in top[:own])
    return [row[: indent + _COLUMNS_EXAMINED] for row in top]


def _content_rows(grid: Grid) -> Ints:
    if not len(grid):
        return np.arange(0)
    blank = np.flatnonzero(pc.less(grid.columns[0], "!"))  # Empty, or beginning with a space.
    for column in grid.columns:
        blank = blank[_blank(pick(column, blank))] if len(blank) else blank
    is_content = np.ones(len(grid), bool)
    is_content[blank] = False
    # Comments have one cell, or stand above the header; a data row may begin with "#1".
    edges = np.union1d(np.arange(min(len(grid), 5000)), np.arange(len(grid))[-50:])
    marked = edges[np.any([matching(pick(c, edges), _RULE) for c in grid.columns[:2]], axis=0)]
    for position, row in zip(marked, grid.rows(marked), strict=True):
        written = [cell for cell in row if cell.strip("-=+: ")]
        is_comment = row[0].startswith(("#", "//", "sep="))
        is_short = len(written) <= 1 or position in grid.ragged_widths
        if not written or (is_comment and is_short):
            is_content[position] = False
    rows = np.flatnonzero(is_content).astype(np.int32)
    return rows[_comments_above_header(grid, rows) :]


def _comments_above_header(grid: Grid, rows: Ints) -> int:
    """Rows that begin with # are comments, however full, if a header without one comes next."""
    is_marked = matching(pick(grid.columns[0], rows[:5000]), r"^\s*#")
    if not (comments := int(is_marked.argmin()) if len(rows) else 0):
        return 0
    header, *below = grid.rows(rows[comments : comments + _ROWS_EXAMINED])
    return comments if is_header(header, below, is_first=False) else 0


def _blank(texts: pa.Array) -> Bools:
    return np.asarray(pc.or_(pc.equal(pc.binary_length(texts), 0), pc.ascii_is_space(texts)), bool)
