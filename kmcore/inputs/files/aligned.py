"""Text whose columns are lined up with spaces, so that a cell may hold a space or be blank."""

import re
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmcore.arrays import Bools

_HEAD_BYTES = 100_000
_WIDE_GAP = "  +"
_DECORATION = re.compile(r"\s*(#|//|[-=+_ ]*$)")
_SEVERAL_NUMBERS = re.compile(r"-?[\d.]+( -?[\d.]+)+")


def with_tabs(text: bytes) -> bytes | None:
    """The same lines with tabs between the columns, or None if they are not lined up."""
    head = text[:_HEAD_BYTES].decode(errors="ignore").splitlines()
    head = head[:-1] if len(text) > _HEAD_BYTES else head
    head = _without_titles([line.rstrip() for line in head[:500] if not _DECORATION.match(line)])
    pieces = [re.split(_WIDE_GAP, line.strip()) for line in head]
    most = max(map(len, pieces), default=0)
    if len(head) < 2 or most < 2 or b'"' in text or b"\t" in text:
        return None
    has_wide_gaps = all(
        len(cells) == most and not any(map(_SEVERAL_NUMBERS.fullmatch, cells)) for cells in pieces
    )
    cuts = _cuts(head)
    if len(cuts) + 1 < most and not has_wide_gaps:
        return None
    lines = pc.split_pattern_regex(pa.array([text.decode()]), r"\r\n?|\n").flatten()
    joined = pc.replace_substring_regex(pc.ascii_trim_whitespace(lines), _WIDE_GAP, "\t")
    if not has_wide_gaps or len(cuts) + 1 == most:
        cells = [
            pc.utf8_slice_codeunits(lines, start, stop)
            for start, stop in zip([0, *cuts], [*cuts, None], strict=True)
        ]
        # A title, or a row that a long value has pushed aside, stays cut at its wide gaps.
        fits = np.all([pc.match_substring_regex(cell, "^( |$)") for cell in cells[1:]], axis=0)
        fits &= ~np.any([pc.match_substring_regex(cell, r"\S  +\S") for cell in cells], axis=0)
        in_place = pc.binary_join_element_wise(*map(pc.ascii_trim_whitespace, cells), "\t")
        joined = pc.if_else(fits, in_place, joined)
    return "\n".join(joined.to_pylist()).encode()


def _cuts(lines: list[str]) -> list[int]:
    """A position in each gap that runs from the header down through the rows."""
    width = max(map(len, lines))
    is_ink = np.array([[letter != " " for letter in line.ljust(width)] for line in lines])
    edges = np.flatnonzero(np.diff(is_ink.any(axis=0), prepend=False, append=False))
    starts, stops = edges[::2], edges[1::2]
    is_filled = np.logical_or.reduceat(is_ink, starts, axis=1)
    is_one_space: Bools = is_ink[:, stops[:-1] - 1] & is_ink[:, stops[:-1] + 1]
    is_right_aligned = len(set(map(len, lines))) == 1
    gaps = set(range(len(starts) - 1))
    # Words with no name above or no values below belong to a cell that is always one space away.
    for strip in np.flatnonzero(~(is_filled[0] & is_filled[1:].any(axis=0))).tolist():
        sides = [strip, strip - 1] if is_right_aligned else [strip - 1, strip]
        sides = [gap for gap in sides if 0 <= gap < len(starts) - 1]
        gaps -= set([gap for gap in sides if is_one_space[is_filled[:, strip], gap].all()][:1])
    if 2 * (len(gaps) + 1) < len(lines[0].split()):
        return []
    return [int(stops[gap] + starts[gap + 1] - 1) // 2 for gap in sorted(gaps)]


def _without_titles(lines: list[str]) -> list[str]:
    """A title has no wide gap, and is not as long as a row."""
    length = median(map(len, lines)) if lines else 0
    for place, line in enumerate(lines[:10]):
        if "  " in line or abs(len(line) - length) <= 1:
            return lines[place:]
    return lines
