"""Dates as people write them. A timestamp counts on the calendar day that it shows."""

import re
import unicodedata
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmcore.arrays import Dates, Floats, Ints

_MONTHS = (
    "jan ene gen",
    "feb fev",
    "mar mrz maer mrt",
    "apr abr avr",
    "may mai mag mei",
    "jun juin giu",
    "jul juil lug",
    "aug ago aou",
    "sep set",
    "oct okt out ott",
    "nov",
    "dec dez dic",
)
_MONTH = re.compile("|".join(f"({'|'.join(names.split())})" for names in _MONTHS))
_CLOCK = (
    r"(?i)(T|,? +(at +)?|[_:])\d{1,2}:\d\d(:\d\d([.,]\d+)?)?"
    r"(\W?[ap]\.?m\b\.?)?"
    r" ?([a-z]+/[a-z_/]+|[a-z]{1,4} ?)?([-+]\d\d?:?\d?\d?)?( ?[(\[].*[)\]]| [a-z]{3,4}$)?"
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)(?:[-/.月] ?(\d\d?)[日.tz]?|月)?", re.ASCII)
_COMPACT = re.compile(r"((?:19|20|99)\d\d)(\d\d)(\d\d)(?:\.0|t?\d{6}z?)?", re.ASCII)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)", re.ASCII)
_MONTH_YEAR = re.compile(r"(\d\d?)[-/](\d{4})", re.ASCII)
_NAMED = re.compile(
    r"(?:(\d{1,4})(?:st|nd|rd|th|er)?[-/. ]*(?:de |of )?)?([a-z]{3,10})[-/. ']*(?:de )?"
    r"(?:(\d\d?)(?:st|nd|rd|th)?[-/, ]+)?(\d{4}|\d\d)",
    re.ASCII,
)
_NUMBER = re.compile(r"\d{5,19}(\.\d+)?", re.ASCII)
_ZERO = re.compile(
    r"(0?1[-/.]0?0|0?0[-/.](0?1|jan))[-/.](19)?00|1900-01-00"
    r"|0+(\.0+)?|0?0(:00){1,2}|12:00(:00)? am",
    re.I,
)
_SPREADSHEET_EPOCH = -25569
_MOST_DISTINCT_DAYS = 200_000


class Days(NamedTuple):
    """Row i is on `month_first[codes[i]]` or `day_first[codes[i]]`; NaT where it cannot be."""

    codes: Ints
    texts: pa.Array
    month_first: Dates
    day_first: Dates

    def read(self, day_first: bool) -> Dates:
        return (self.day_first if day_first else self.month_first)[self.codes]

    def read_swapped(self, day_first: bool) -> Dates:
        """In the other order, wherever that gives a date."""
        other = self.read(not day_first)
        return np.where(np.isnat(other), self.read(day_first), other)

    def read_forgivingly(self, day_first: bool) -> tuple[Dates, int]:
        """With the few dates that fit only the other order read that way, and how many they are."""
        usual, other = self.month_first, self.day_first
        if day_first:
            usual, other = other, usual
        is_turned = np.isnat(usual) & ~np.isnat(other)
        rows = int(np.count_nonzero(is_turned[self.codes])) if is_turned.any() else 0
        if rows > len(self.codes) / 20:
            return usual[self.codes], 0
        return np.where(is_turned, other, usual)[self.codes], rows


def looks_like_date(text: str) -> bool:
    if text.isdigit() and len(text) < 6:  # The commonest cell of all, and too short for a date.
        return False
    return len(text) < 60 and _readings(re.sub(_CLOCK, "", text)) != (None, None)


def is_zero_date(text: str) -> bool:
    """A 0 in a column of dates: 00000000 or, as a spreadsheet shows it, 1/0/1900 or midnight."""
    return _ZERO.fullmatch(text.removesuffix(" 0:00").removesuffix(" 00:00:00")) is not None


def looks_like_date_number(text: str) -> bool:
    """A spreadsheet's day number or a Unix time. Only a header can say that it is one."""
    return bool(_NUMBER.fullmatch(text)) and not np.isnat(from_numbers(np.array([float(text)]))[0])


def from_numbers(numbers: Floats) -> Dates:
    """Spreadsheet day numbers, and Unix times in seconds down to nanoseconds."""
    days = np.where((numbers > 20_000) & (numbers < 80_000), numbers + _SPREADSHEET_EPOCH, np.nan)
    for per_second in (1, 1e3, 1e6, 1e9):
        fits = (numbers > 3e8 * per_second) & (numbers < 5e9 * per_second)
        days[fits] = numbers[fits] / (86_400 * per_second)
    return np.floor(days).astype("M8[D]")


def without_clock(texts: pa.Array) -> pa.Array:
    iso = pc.match_substring_regex(texts, r"^(\d{4}-\d\d-\d\d([T ]|$)|$)")
    if pc.all(iso).as_py():
        return pc.utf8_slice_codeunits(texts, 0, 10)
    return pc.replace_substring_regex(texts, _CLOCK, "")


def parse_days(codes: Ints, texts: pa.Array) -> Days:
    """`texts` are distinct, trimmed and without a clock."""
    readings = np.full((len(texts), 2), "NaT", "M8[D]")
    if known := [_readings(text) for text in texts[:_MOST_DISTINCT_DAYS].to_pylist()]:
        readings[: len(known)] = known
    return Days(codes, texts, readings[:, 0], readings[:, 1])


def _readings(text: str) -> tuple[date | None, date | None]:
    """The day if months come first, and if days do."""
    text = _WEEKDAY.sub("", unicodedata.normalize("NFKC", text[:60]).strip(" '").casefold())
    if found := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        is_decimal = found[3] is None and "." in text
        day = None if is_decimal else _date(found[1], found[2], found[3] or 1)
    elif found := _YEAR_LAST.fullmatch(text):
        return _date(found[4], found[1], found[3]), _date(found[4], found[3], found[1])
    elif found := _MONTH_YEAR.fullmatch(text):
        day = _date(found[2], found[1], 1)
    else:
        day = _with_month_name(text)
    return day, day


def _with_month_name(text: str) -> date | None:
    text = text.replace("’", "'")
    unaccented = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    found = _NAMED.fullmatch(unaccented)
    if not found or not (month := _MONTH.match(found[2])) or not month.lastindex:
        return None
    if not (found[1] or found[3]) and len(found[4]) == 2 and not {"-", "'"} & set(text):
        return None  # Jan-24 and Jan '24 are months, but Jan 24 is a day without its year.
    if found[1] and len(found[1]) == 4:
        return _date(found[1], month.lastindex, found[4])
    return _date(found[4], month.lastindex, found[1] or found[3] or 1)


def _date(year: str, month: str | int, day: str | int) -> date | None:
    century = 0 if len(year) > 2 else 2000 if int(year) < 60 else 1900
    try:
        return date(century + int(year), int(month), int(day))
    except ValueError:
        return None
