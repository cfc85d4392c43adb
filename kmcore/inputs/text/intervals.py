"""Times that are written as intervals, like '0-1', '1 to 2' and '5+'."""

import re

import numpy as np

from kmcore.arrays import Floats
from kmcore.inputs.text.cells import Cells

_NUMBER = r"(\d{1,4}(?:\.\d+)?)"
_UNIT = r"\s*[^\W\d]*"
_CLOSED = re.compile(rf"[\[(]?{_NUMBER}\s*(?:[-–—,]|to)\s*<?\s*{_NUMBER}[\])]?{_UNIT}")
_FIRST = re.compile(rf"(?:<|under|less than)\s*{_NUMBER}{_UNIT}")
_OPEN = re.compile(rf"(?:{_NUMBER}{_UNIT}\s*(?:\+|or more|and over)|(?:>=?|≥|over)\s*\d+){_UNIT}")
_MOST_INTERVALS = 2000


def _bounds(text: str) -> tuple[float, float]:
    text = text.casefold()
    if closed := _CLOSED.fullmatch(text):
        return float(closed[1]), float(closed[2])
    if first := _FIRST.fullmatch(text):
        return 0, float(first[1])
    return np.nan, np.inf if _OPEN.fullmatch(text) else np.nan


def holds_intervals(cells: Cells) -> bool:
    """Each takes up where the one before ends, from 0 or 1 on, as ages and months do not."""
    if cells.holds_numbers or not cells.mostly(lambda text: _bounds(text)[1] > 0):
        return False
    bounds = np.array(sorted(b for b in map(_bounds, cells.kinds) if b[0] <= b[1]))
    if len(bounds) < 2 or len(cells.encoded[1]) > _MOST_INTERVALS:
        return False
    return bool(bounds[0, 0] <= 1 and np.isin(bounds[1:, 0] - bounds[:-1, 1], (0, 1)).all())


def interval_ends(cells: Cells) -> Floats:
    """Infinite for an open interval, and NaN for whatever is none."""
    codes, texts = cells.encoded
    lower, upper = np.array([_bounds(text) for text in texts.to_pylist()], float).T
    closed = np.flatnonzero(lower <= upper)
    first, second = closed[np.argsort(lower[closed], kind="stable")][:2]
    # '0-11' and '12-23' count completed months, and end at 12 and 24.
    counts_completed = lower[first] == 0 and (lower[second], upper[second]) == (
        upper[first] + 1,
        2 * upper[first] + 1,
    )
    return np.asarray((upper + counts_completed)[codes])
