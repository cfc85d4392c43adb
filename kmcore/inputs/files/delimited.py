"""Delimited text as a grid of cells, with every row in its place however ragged."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from kmcore.errors import DataError
from kmcore.inputs.files import aligned, limits
from kmcore.inputs.files.grid import Grid
from kmcore.inputs.files.quotes import first_swallowing_row

_HEAD_BYTES = 100_000
_SEPARATOR_LINE = re.compile(rb'"?sep=(.)"?\r?\n')
_UNCLOSED_QUOTE = "A quotation mark opens a cell{} and is not closed there. Close it or remove it."


def find_delimiter(text: bytes) -> str:
    """The one that splits the most rows, and above all the first, into equally many cells."""
    if declared := _SEPARATOR_LINE.match(text):
        return declared[1].decode("latin-1")

    def evenness(delimiter: str) -> float:
        lines = [row for row in _head(text, delimiter) if row and row[0][:1] != "#"]
        widths = list(map(len, lines))
        split = Counter(width for width in widths if width > 1)
        if not split:
            return 0
        usual, rows = split.most_common(1)[0]
        score = (rows + 2 * split.total()) / len(widths) + (widths[0] >= usual) / 10
        # The wrong delimiter cuts into quoted cells, and leaves their quotation marks behind.
        score *= 1 - sum('"' in "".join(row) for row in lines) / len(lines) / 2
        return score * {" ": 0.45, ",": 0.95}.get(delimiter, 1)

    return max(",\t;| ", key=evenness)


def _head(text: bytes, delimiter: str) -> list[list[str]]:
    head = text[:_HEAD_BYTES].decode(errors="ignore")
    return list(islice(_rows(head.strip(" "), delimiter), 500))


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)


def read_grid(text: bytes, delimiter: str) -> Grid:
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise DataError(f"'{delimiter}' cannot separate cells. Choose a comma, semicolon or tab.")
    if len(text) > limits.MAX_ROWS:
        limits.require_extent(text.count(b"\n") or text.count(b"\r"), 1)
    if delimiter == " ":
        text, delimiter = _without_padding(text)
    if f'{delimiter} "'.encode() in text[:_HEAD_BYTES]:
        text = _without_spaces_before_quotes(text, delimiter)
    widths = Counter(len(row) for row in _head(text, delimiter) if row)
    width = max(widths, key=lambda cells: (cells > 1, widths[cells]), default=1)
    limits.require_extent(1, max(widths, default=1))
    try:
        even, ragged = _split(text, delimiter, width)
        grid = _merged(even, ragged, delimiter)
    except (pa.ArrowInvalid, csv.Error):
        raise DataError(_UNCLOSED_QUOTE.format("")) from None
    has_tall_cells = b'"' in text and text.count(b"\n") + (not text.endswith(b"\n")) != len(grid)
    if has_tall_cells and (row := first_swallowing_row(text, grid, delimiter)) is not None:
        raise DataError(_UNCLOSED_QUOTE.format(f" in row {row + 1}"))
    return replace(grid, decimal="." if delimiter == "," else None)


def _without_padding(text: bytes) -> tuple[bytes, str]:
    """Cells between spaces, with one delimiter between each two; and that delimiter."""
    lines = text[:_HEAD_BYTES].splitlines()[:500]
    is_even = len({len(line.split()) for line in lines if line.strip()}) == 1
    if not is_even and (tabbed := aligned.with_tabs(text)):
        return tabbed, "\t"
    return re.sub(rb"(?m)^ | (?=\r?$)", b"", re.sub(rb"  +", b" ", text)), " "


def _without_spaces_before_quotes(text: bytes, delimiter: str) -> bytes:
    """Arrow knows a quoted cell only by its first character. What is inside one stays as it is."""
    quoted_cell = rf'(^|[\r\n{re.escape(delimiter)}]) *("(?:[^"]|"")*")'
    whole = pa.array([text], pa.large_binary())
    return bytes(pc.replace_substring_regex(whole, quoted_cell, r"\1\2")[0].as_py())


def _split(text: bytes, delimiter: str, width: int) -> tuple[pa.Table, dict[int, str]]:
    """The rows that have `width` cells, and the text of the others by position."""
    names = [str(place) for place in range(width)]
    ragged: dict[int, str] = {}

    def keep(row: arrow_csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    def parse(in_order: bool) -> pa.Table:
        return arrow_csv.read_csv(
            pa.BufferReader(text if text.endswith(b"\n") else text + b"\n"),
            arrow_csv.ReadOptions(column_names=names, use_threads=not in_order, block_size=2**21),
            arrow_csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=b'"' in text,
                ignore_empty_lines=False,
                invalid_row_handler=keep if in_order else None,
            ),
            arrow_csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.string())
            ),
        )

    try:
        return parse(in_order=False), ragged
    except pa.ArrowInvalid:  # Arrow knows a ragged row's number only when it reads in order.
        return parse(in_order=True), ragged


def _merged(even: pa.Table, ragged: dict[int, str], delimiter: str) -> Grid:
    total, usual = even.num_rows + len(ragged), even.num_columns
    limits.require_extent(total, usual)
    if not ragged:
        return Grid(even.columns, usual_width=usual)
    rows = [next(_rows(line, delimiter), []) for line in ragged.values()]
    widths = dict(zip(ragged, map(len, rows), strict=True))
    limits.require_extent(1, widest := max(usual, *widths.values()))
    width = min(widest, max(usual + 1, limits.MAX_SHEET_CELLS // total))
    is_ragged = np.zeros(total, bool)
    is_ragged[list(ragged)] = True
    order = np.where(is_ragged, even.num_rows + is_ragged.cumsum(), (~is_ragged).cumsum()) - 1
    columns = []
    for place in range(width):
        stop = place + 1 if place < width - 1 else None  # The last column takes all that is left.
        theirs = pa.array([delimiter.join(row[place:stop]) for row in rows], pa.string())
        others = even.column(place).chunks if place < usual else [pa.repeat("", even.num_rows)]
        columns.append(pa.chunked_array([*others, theirs]).take(order))
    return Grid(columns, usual_width=usual, ragged_widths=widths)
