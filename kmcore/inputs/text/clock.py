"""Lengths of time with a clock in them: '1 days 06:00:00' from pandas, '30:00' from Excel."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmcore.arrays import Floats

_SPAN = (
    r"^(?:(?P<days>\d{1,6}) days?,? ?)?"
    r"(?:(?P<hours>\d{1,7}):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?)?$"
)
_MOST_HOURS = 14 * 24
_SECONDS_IN = {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}


def is_span(text: str) -> bool:
    return bool(text) and re.match(_SPAN, text, re.ASCII) is not None


def spans_in(texts: pa.Array) -> tuple[Floats, str]:
    """NaN where a text is no length of time. They are in hours if all are short, or in days."""
    parts = pc.extract_regex(texts, _SPAN)
    seconds = np.zeros(len(texts))
    for name, length in _SECONDS_IN.items():
        digits = pc.utf8_lpad(pc.struct_field(parts, name), 1, "0")
        seconds += pc.cast(digits, pa.float64()).to_numpy(zero_copy_only=False) * length
    hours = np.where(np.asarray(pc.equal(texts, "")), np.nan, seconds / 3600)
    known = hours[~np.isnan(hours)]
    is_short = (known % 24).any() and known.max() <= _MOST_HOURS
    return (hours, "hour") if is_short else (hours / 24, "day")
