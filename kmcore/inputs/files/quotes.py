"""Tell a cell of several lines from rows that a stray quotation mark has swallowed."""

import re
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmcore.inputs.files.grid import Grid
from kmcore.inputs.text.cells import encode, pick
from kmcore.inputs.text.numerals import matching

_OUTLINE = (
    (r"(?i)\b(n/?a|nan|null|none)\b|\"", ""),
    (r"\pL+( \pL+)*", "a"),
    (r"\d+", "1"),
)
"""Turns 'Ann Lee,2024-01-15,NA' into 'a,1-1-1,'."""


def first_swallowing_row(text: bytes, grid: Grid, delimiter: str) -> int | None:
    """The position of a row in which a stray quotation mark opens a cell, if there is one."""
    row = _first_unclosed(text, delimiter)
    return _first_of_several_rows(grid, delimiter) if row is None else row


def _first_unclosed(text: bytes, delimiter: str) -> int | None:
    """A cell that runs to the end of the file, or to the opening mark of a cell in a later row."""
    ends = re.escape(delimiter) + r"\r\n"
    rest, inside = f"[^{ends}]*+", '(?:[^"]++|"")*+'
    cells = (
        f'(?!"){rest}',
        f'"{inside}" *+',
        f'"{inside}(?<![{ends}])"{rest}',  # It holds a quotation mark that is not doubled.
        rf'"(?:[^"\r\n]++|"")*+"{rest}',
    )
    sound = re.match(rf"(?:(?:{'|'.join(cells)})(?:[{ends}]|\Z))*+".encode(), text)
    if sound is None or sound.end() == len(text):
        return None
    before = re.sub(f'(?<![^{ends}])"{inside}"'.encode(), b"x", text[: sound.end()])
    return len((before + b"x").splitlines()) - 1


def _first_of_several_rows(grid: Grid, delimiter: str) -> int | None:
    """A row whose lines are alike, and each as wide as the table."""
    width = min(max(grid.usual_width, 2), 100)
    separator = re.escape(delimiter)
    found = np.zeros(len(grid), bool)
    for column in grid.columns:
        rows = np.flatnonzero(matching(column, r"[\r\n]"))
        found[rows] |= matching(pick(column, rows), f"(?s)(.*{separator}){{{width - 1}}}")
    rows = np.flatnonzero(found)
    if not len(rows):
        return None
    outlines = pc.binary_join_element_wise(*(pick(c, rows) for c in grid.columns), delimiter)
    for pattern, replacement in _OUTLINE:
        outlines = pc.replace_substring_regex(outlines, pattern, replacement)
    codes, distinct = encode(outlines)
    swallows = _are_several_rows(distinct, delimiter, width)[codes]
    return int(rows[swallows.argmax()]) if swallows.any() else None


def _are_several_rows(outlines: pa.Array, delimiter: str, width: int) -> np.ndarray:
    verdicts = []
    for outline in outlines.to_pylist():
        lines = ([cell.strip() for cell in line.split(delimiter)] for line in outline.splitlines())
        whole = [cells for cells in lines if len(cells) >= width]
        verdicts.append(any(_are_alike(*pair) for pair in pairwise(whole)))
    return np.array(verdicts)


def _are_alike(row: list[str], other: list[str]) -> bool:
    """Numbers and dates stand under their like more often than under words."""
    alike = unlike = 0
    for cell, below in zip(row, other, strict=False):
        is_value, is_above_value = ("1" in text and "a" not in text for text in (cell, below))
        if (is_value and is_above_value) or (cell == below and "1" in cell):
            alike += min(cell.count("1"), below.count("1"))
        elif cell and below and is_value != is_above_value:
            unlike += 1
    return alike > unlike or not unlike
