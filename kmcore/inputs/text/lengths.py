"""Lengths of time in words, as HR systems write them: '2 years 3 months', '1y 4m'."""

import re

import numpy as np
import pyarrow as pa

from kmcore.arrays import Floats
from kmcore.inputs.text import vocabulary
from kmcore.units import DAYS_IN

_PART = r"(\d{1,4}) ?([^\W\d_]+)(?:\(s\))?[., ]*(?:(?:and|und|et|y|e) )?"
_LETTERS = {"y": "year", "m": "month", "w": "week", "d": "day"}
_MOST_DIFFERENT = 100_000


def is_length(text: str) -> bool:
    return bool(_parts(text))


def lengths_in(texts: pa.Array) -> tuple[Floats, str]:
    """NaN where a text is no length. They are in months if any is, or else in the finest unit."""
    parts = [_parts(text) for text in texts[:_MOST_DIFFERENT].to_pylist()]
    units = {unit for theirs in parts for unit in theirs}
    unit = "month" if "month" in units else min(units, key=DAYS_IN.__getitem__, default="day")
    lengths = np.full(len(texts), np.nan)
    lengths[: len(parts)] = [
        sum(number * (DAYS_IN[own] / DAYS_IN[unit]) for own, number in theirs.items())
        if theirs
        else np.nan
        for theirs in parts
    ]
    return lengths, unit


def _parts(text: str) -> dict[str, int]:
    if len(text) > 60 or not re.fullmatch(f"(?:{_PART})+", text := text.lower()):
        return {}
    parts = {}
    for digits, word in re.findall(_PART, text):
        if (unit := vocabulary.unit_in(word) or _LETTERS.get(word)) is None:
            return {}
        parts[unit] = int(digits)
    return parts
