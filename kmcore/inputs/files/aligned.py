"""Text whose columns are lined up with spaces, so that a cell may hold a space or be blank."""

import re
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_HEAD_BYTES = 100_000
_WIDE_GAP = "  +"
_DECORATION = re.compile(r"\s*(#|//|[-=+_ ]*$)")


def with_tabs(text: bytes) -> bytes | None:
    """The same lines with tabs between the columns, or None if they are not lined up."""
    cuts = _cuts(text[:_HEAD_BYTES].decode(errors="ignore").splitlines()[:500])
    if not cuts or b'"' in text or b"\t" in text:
        return None
    lines = pc.split_pattern_regex(pa.array([text.decode()]), r"\r\n?|\n").flatten()
    cells = [
        pc.utf8_slice_codeunits(lines, start, stop)
        for start, stop in zip([0, *cuts], [*cuts, None], strict=True)
    ]
    # A title, or a row that a long value has pushed aside, is cut at its wide gaps instead.
    fits = np.all([pc.match_substring_regex(cell, "^( |$)") for cell in cells[1:]], axis=0)
    joined = pc.if_else(
        fits,
        pc.binary_join_element_wise(*map(pc.ascii_trim_whitespace, cells), "\t"),
        pc.replace_substring_regex(pc.ascii_trim_whitespace(lines), _WIDE_GAP, "\t"),
    )
    return "\n".join(joined.to_pylist()).encode()


def _cuts(lines: list[str]) -> list[int]:
    """A position in each gap that runs from the header down through the rows."""
    lines = _without_titles([line.rstrip() for line in lines if not _DECORATION.match(line)])
    pieces = max((len(re.split(_WIDE_GAP, line.strip())) for line in lines), default=0)
    if len(lines) < 2 or pieces < 2:
        return []
    width = max(map(len, lines))
    is_ink = np.array([[letter != " " for letter in line.ljust(width)] for line in lines])
    edges = np.flatnonzero(np.diff(is_ink.any(axis=0), prepend=False, append=False))
    starts, stops = edges[::2], edges[1::2]
    has_name = np.logical_or.reduceat(is_ink[0], starts)
    has_values = np.logical_or.reduceat(is_ink[1:].any(axis=0), starts)
    # One space beside a word that has nothing above or below it lies within a cell.
    cuts = [
        int(stops[left] + starts[left + 1] - 1) // 2
        for left in range(len(starts) - 1)
        if starts[left + 1] - stops[left] > 1
        or (has_name[left + 1] and has_values[left] and has_values[left + 1])
    ]
    named = int(has_name.sum()) + 1  # R gives its row names no header.
    words = len(lines[0].split())
    is_lined_up = pieces <= len(cuts) + 1 <= named and 2 * (len(cuts) + 1) >= words
    return cuts if is_lined_up else []


def _without_titles(lines: list[str]) -> list[str]:
    """A title has no wide gap, and neither the length of a row nor its number of words."""
    if not lines:
        return lines
    length = median(map(len, lines))
    for place, line in enumerate(lines[:10]):
        if "  " in line or abs(len(line) - length) <= 1:
            return lines[place:]
    return lines
