"""Times that are known only by a bound: '12+', '>12', '12 or more', and '<1'."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from kmcore.arrays import Bools
from kmcore.inputs.text.cells import Cells
from kmcore.inputs.text.numerals import matching

_AT_LEAST = r"(?i)^(?:>=?|≥|over|more than) ?(\d.*)|^(\d.*?) ?(?:\+|or more|and over)( \D*)?$"
_UNDER_ONE = r"(?i)^(?:<|under|less than) ?(?:1|one|a)( \D*)?$"


def is_open(text: str) -> bool:
    return re.match(_AT_LEAST, text[:60]) is not None


def marks_stayers(cells: Cells) -> bool:
    """As in 6, 6+, 7, 9+. One bound above all other times only caps them."""
    return sum(map(is_open, cells.kinds)) > 1


def without_bounds(cells: Cells) -> tuple[Cells, Bools]:
    """The bare times, and which of them are lower bounds. Less than one is no whole one."""
    codes, texts = cells.encoded
    bare = pc.replace_substring_regex(texts, _AT_LEAST, r"\1\2\3")
    bare = pc.replace_substring_regex(bare, _UNDER_ONE, r"0\1")
    if not bare.equals(texts):
        cells = Cells(pa.chunked_array([bare.take(codes)]))
    return cells, matching(texts, _AT_LEAST)[codes]
