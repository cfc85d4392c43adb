"""A column that says which calendar period a row is about: 2024-01, 202401, 2024-Q1, 2024."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmcore.arrays import Dates, Floats, Ints
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import Cells
from kmcore.inputs.text.days import looks_like_date

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_WRITTEN = [
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        rf"(?:fy ?)?{_YEAR}(?:\.0)?",
        rf"{_YEAR}[-. ]?m?(?P<month>0[1-9]|1[0-2])(?:\.0)?",
        rf"(?:fy ?)?{_YEAR}[-/–](?:(?:19|20)\d\d|1[3-9]|[2-9]\d)",  # A school year, like 2018-19.
        rf"(?:fy ?)?{_YEAR}[-/ ]?q(?P<quarter>[1-4])",
        rf"q(?P<quarter>[1-4])[-/ ]?{_YEAR}",
        rf"{_YEAR}[- ]?w(?P<week>[0-5]\d)",
    )
]
_MOST_PERIODS = 5000
_SHORTEST_MONTH = 27
_MONTH = 30.44
_FEWEST_BILLS = 10
MOST_DAYS_LATE = 4


class Calendar(NamedTuple):
    """Periods of equal length, numbered from the one that holds `origin`."""

    origin: int
    """The earliest label, in days since 1970."""
    months: int
    """The length of a period; 0 if it is given in `days`."""
    days: int

    @property
    def unit(self) -> tuple[str, int]:
        """The unit of time, and how many of them a period is."""
        if self.months:
            name = {12: "year", 3: "quarter"}.get(self.months)
            return (name, 1) if name else ("month", self.months)
        return ("day", self.days) if self.days % 7 else ("week", self.days // 7)

    def number_of(self, days: Ints) -> Ints:
        if not self.months:
            return np.asarray((days - self.origin + self.days // 2) // self.days)
        months = _months(np.arange(self.origin, int(days.max()) + 1))
        return np.asarray((months // self.months - months[0] // self.months)[days - self.origin])

    def label_of(self, number: Ints) -> Ints:
        """The day by which the file would name each period."""
        if not self.months:
            return np.asarray(self.origin + number * self.days)
        month = _months(np.array([self.origin]))[0]
        first, following = _first_days(np.array([month, month + 1]))
        later = month + number * self.months
        if following - self.origin <= 3:
            return _first_days(later + 1) - 1
        return np.asarray(_first_days(later) + self.origin - first)

    @property
    def first_day(self) -> int:
        if not self.months:
            return self.origin
        return int(_first_days(_months(np.array([self.origin])) // self.months * self.months)[0])


def _months(days: Ints) -> Ints:
    return days.astype("M8[D]").astype("M8[M]").view(np.int64)


def _first_days(months: Ints) -> Ints:
    return months.astype("M8[M]").astype("M8[D]").view(np.int64)


def months_later(days: Ints, months: Ints) -> Ints:
    """The same day of the month, or the last day of a month that is too short."""
    first = int(days.min())
    month = _months(np.arange(first, int(days.max()) + 1))[days - first]
    later = month + months
    earliest = min(int(month.min()), int(later.min()))
    firsts = _first_days(np.arange(earliest, max(int(month.max()), int(later.max())) + 2))
    same_day = firsts[later - earliest] + days - firsts[month - earliest]
    return np.asarray(np.minimum(same_day, firsts[later - earliest + 1] - 1))


def whole_months(days: Ints | Floats) -> Floats:
    return np.asarray(np.round(days / _MONTH))


def are_months_apart(gaps: Floats) -> bool:
    """Whether nearly all these gaps between a person's days are whole months, as bills' are."""
    months = whole_months(gaps)
    misses = gaps - months * _MONTH
    fits = (months > 0) & (np.abs(misses) <= MOST_DAYS_LATE)
    # Four weeks are close to a month, but always short of it.
    return bool(fits.sum() >= max(_FEWEST_BILLS, 0.9 * len(gaps)) and misses[fits].mean() > -1.5)


def calendar_of(origin: int, usual_gap: float) -> Calendar:
    if usual_gap >= _SHORTEST_MONTH and usual_gap != 28:
        return Calendar(origin, round(usual_gap / _MONTH), 0)
    return Calendar(origin, 0, max(round(usual_gap), 1))


def regular_calendar(days: Ints) -> Calendar | None:
    """The calendar on which nearly all the rows' days lie, one day to a period."""
    first = int(days.min())
    rows = np.bincount(days - first)
    labels = np.flatnonzero(rows > np.median(rows[rows > 0]) / 20) + first
    if len(labels) < 2 or rows[labels - first].sum() < 0.95 * len(days):
        return None
    gaps = np.diff(labels)
    usual = float(np.quantile(gaps, 0.4, method="lower"))
    calendar = calendar_of(int(labels[0]), 30 if usual == 28 and (gaps % 28).any() else usual)
    if calendar.months and len(set(_months(labels) % calendar.months)) > 1:
        calendar = calendar._replace(months=1)
    if not calendar.months and calendar.days != 1 and calendar.days % 7:
        return None
    # A payroll is dated on a month's first or last working day.
    misses = np.abs(labels - calendar.label_of(calendar.number_of(labels)))
    slack = 3 if calendar.months and len(labels) > 5 else 0
    is_on_grid = misses <= slack
    if rows[labels[is_on_grid] - first].sum() < 0.95 * len(days):
        return None
    # A growing business has few rows in its first periods, but no period without any.
    while (before := int(calendar.label_of(np.array([-1]))[0])) >= first - slack:
        since = max(before - slack - first, 0)
        if not (near := rows[since : before + slack - first + 1]).any():
            break
        calendar = calendar._replace(origin=first + since + int(near.argmax()))
    return calendar


def names_periods(table: Table, name: str) -> bool:
    """Whether a column that holds no dates names calendar periods in another way."""
    cells = table[name]
    if _are_school_years(cells):
        return True
    if cells.holds_dates:
        return False
    if cells.mostly(is_period):
        return not cells.holds_numbers or is_period_header(name)
    return vocabulary.UNITS["month"].match(name) and year_beside(table, name) is not None


def _are_school_years(cells: Cells) -> bool:
    """Beside 2009-10 and 2011-12 alone, 2010-11 is no November."""
    found = (re.fullmatch(rf"{_YEAR}[-/–](\d\d)", text) for text in cells.kinds)
    return len(cells.kinds) > 1 and all(m and int(m[2]) == (int(m[1]) + 1) % 100 for m in found)


def is_period(text: str) -> bool:
    return _first_day(text) is not None


def year_beside(table: Table, month: str) -> str | None:
    """For a column of months of the year, the column of years that is otherwise named alike."""
    months, years = vocabulary.UNITS["month"], vocabulary.UNITS["year"]
    if not (months.within(month) and table[month].mostly(_is_month)):
        return None
    subject = months.removed_from(month)
    alike = (n for n in table.names if years.within(n) and years.removed_from(n) == subject)
    return next(
        (n for n in alike if table[n].mostly(lambda t: bool(_WRITTEN[0].fullmatch(t)))), None
    )


def _is_month(text: str) -> bool:
    return looks_like_date(f"{text.removesuffix('.0')}/2024")


def is_period_header(name: str) -> bool:
    return bool(vocabulary.unit_in(name)) or vocabulary.SNAPSHOT.within(name)


def period_dates(table: Table, name: str) -> Dates:
    """The first day of each row's period, in a column that `names_periods`."""
    cells = table[name]
    if year := year_beside(table, name):
        slash = pa.scalar("/", cells.texts.type)
        joined = pc.binary_join_element_wise(cells.texts, table[year].texts.cast(slash.type), slash)
        # Beside blanks, pandas writes whole numbers as 3.0.
        return Cells(pc.replace_substring_regex(joined, r"\.0\b|\s", "")).days.read(day_first=False)
    codes, texts = cells.encoded
    days = np.full(len(texts), "NaT", "M8[D]")
    length = 4 if _are_school_years(cells) else None
    known = [_first_day(text[:length]) for text in texts[:_MOST_PERIODS].to_pylist()]
    days[: len(known)] = np.array(known, "M8[D]")
    return days[codes]


def _first_day(text: str) -> np.datetime64 | None:
    found = next(filter(None, (pattern.fullmatch(text) for pattern in _WRITTEN)), None)
    if found is None:
        return None
    parts = {name: int(digits) for name, digits in found.groupdict().items()}
    if "week" in parts:
        fourth = np.datetime64(f"{parts['year']}-01-04")  # Always in ISO week 1.
        return np.datetime64(fourth - (fourth.astype(int) + 3) % 7 + 7 * (parts["week"] - 1))
    month = parts.get("month", 3 * parts.get("quarter", 1) - 2)
    return np.datetime64(f"{parts['year']}-{month:02}-01")
