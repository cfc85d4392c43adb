"""When a cohort's label says that it started: 2024-03, Mar, Q1 2024, Week 5, Cohort 2."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from kmcore.inputs.shapes.cohorts import words
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import Cells


class Start(NamedTuple):
    grain: str
    """Day, week, month, quarter, half or year; or 'cohort' and 'number' for mere numbering."""
    at: int
    """The first day's ordinal where the year is known, and otherwise the label's own number."""
    has_year: bool = True

    @property
    def kind(self) -> tuple[str, bool]:
        return self.grain, self.has_year


Readings = tuple[Start | None, Start | None, Start | None]
"""A label with the month first, with the day first, and with a two-digit year last."""

IN_A_YEAR = {"day": 366, "week": 52, "month": 12, "quarter": 4, "half": 2}
_FINEST_FIRST = (*IN_A_YEAR, "year", "cohort", "number")
_NO_TIME: Readings = (None, None, None)
_MONTH_OF = {
    name[:length]: month
    for month, names in enumerate(words.MONTHS, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
}
_LETTERS = {"q": "quarter", "w": "week", "kw": "week", "cw": "week", "m": "month", "d": "day"}
_LETTERS_BESIDE_YEAR = {"t": "quarter", "h": "half", "s": "week", "p": "month"}
_REMARK = re.compile(r"\s*[(\[].*[)\]]|[*†‡¹²³]+")
_NUMERIC_DATE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d{4}-\d\d\b|\b\d{8}\b"
)
_YEARS = re.compile(r"(?:fy ?)?((?:19|20)\d\d) ?[-/–] ?((?:19|20)?\d\d)", re.IGNORECASE)
_YEAR_AND_PART = re.compile(r"((?:19|20)\d\d)[-/._ ](\d\d?)", re.ASCII)
_SLASHED = re.compile(r"(\d\d?)/(\d\d?)(?: ?[-–] ?\d\d?/\d\d?)?")
_EPOCH = date(1970, 1, 1).toordinal()
_MOST_LABELS = 20_000


def readings_of(labels: Sequence[str], day_first: bool | None = None) -> list[list[Start | None]]:
    """Each different way to read all the labels, of those that make sense of the most."""
    distinct = list(dict.fromkeys(labels))
    if len(distinct) > _MOST_LABELS:
        return [[None] * len(labels)]
    bare = [_REMARK.sub("", label).strip() for label in distinct]
    bare = _with_named_parts(bare)
    dated = _as_dates(bare)
    known = {
        label: _read(text, days) for label, text, days in zip(distinct, bare, dated, strict=True)
    }
    allowed = (0, 1, 2) if day_first is None else (int(day_first), 2)
    ways = dict.fromkeys(tuple(known[label][way] for label in labels) for way in allowed)
    fitting = {way: sum(of_main_kind(way)) for way in ways}
    return [list(way) for way in ways if fitting[way] == max(fitting.values())]


def of_main_kind(starts: Sequence[Start | None]) -> list[bool]:
    """Which starts are of the commonest kind, as months are among their quarters and years."""
    kinds = Counter(start.kind for start in set(starts) if start)
    main = max(kinds, key=lambda k: (kinds[k], -_FINEST_FIRST.index(k[0])), default=None)
    return [start is not None and start.kind == main for start in starts]


def names_times(cells: Cells) -> bool:
    """Whether a column's labels are mostly times. Bare numbers are not."""
    starts = readings_of(cells.sample[:: max(1, len(cells.sample) // 24)])[0]
    return 2 * sum(start is not None and start.grain != "number" for start in starts) > len(starts)


def _with_named_parts(texts: list[str]) -> list[str]:
    """2024-03 and 2024.03 are months, unless their like go past 12 as weeks do."""
    found = [_YEAR_AND_PART.fullmatch(text) for text in texts]
    parts = [(int(match[1]), int(match[2])) for match in found if match]
    if len(parts) > 1 and all(part == (year + 1) % 100 for year, part in parts):
        return [f"{m[1]}" if m else text for m, text in zip(found, texts, strict=True)]  # 2023/24
    joint = "-W" if sum(part > 12 for _, part in parts) else "-"
    return [f"{m[1]}{joint}{m[2]:0>2}" if m else text for m, text in zip(found, texts, strict=True)]


def _as_dates(texts: list[str]) -> list[Readings]:
    """The date that each text is or, as in a range, begins with."""
    found = [_NUMERIC_DATE.search(text) for text in texts]
    days = Cells.of(f[0] if f else text for f, text in zip(found, texts, strict=True)).days
    either = [
        [
            None if np.isnat(day) else Start("day", int(day.astype(int)) + _EPOCH)
            for day in days.read(day_first)
        ]
        for day_first in (False, True)
    ]
    return [(first, second, first) for first, second in zip(*either, strict=True)]


def _read(text: str, as_date: Readings) -> Readings:
    if not any(as_date) and (years := _YEARS.fullmatch(text)):
        year = Start("year", date(int(years[1]), 1, 1).toordinal())
        return year, year, year
    if any(as_date) and not re.search(r"[^\W\d]{3}", text):
        return as_date
    if slashed := _SLASHED.fullmatch(text):
        first, second = int(slashed[1]), int(slashed[2])
        return _day(None, first, second), _day(None, second, first), _day(2000 + second, first, 1)
    tokens = words.AROUND_A_TIME.removed_from(text.lower().replace("月", " m")).split()
    if any(as_date) and (_NUMERIC_DATE.search(text) or ":" in text):
        return as_date
    if any(token in _MONTH_OF for token in tokens):
        return _with_month_name(tokens)
    start = _numbered(tokens, vocabulary.COHORT.within(text), words.COUNTED_IN_TIME.within(text))
    return start, start, start


def _with_month_name(tokens: list[str]) -> Readings:
    tokens = [token for token in tokens if token in _MONTH_OF or not vocabulary.unit_in(token)]
    if not all(token in _MONTH_OF or _is_number(token) for token in tokens):
        return _NO_TIME
    months = [_MONTH_OF[token] for token in tokens if token in _MONTH_OF]
    years = [int(token) for token in tokens if _is_year(token)]
    numbers = [int(token) for token in tokens if _is_number(token) and not _is_year(token)]
    if years:
        # In 'Dec 28 - Jan 3, 2026' the year is that of the end.
        is_end_year = len(years) == 1 and months[0] > months[-1] and _is_year(tokens[-1])
        is_month_number = numbers == months and tokens[-1] in _MONTH_OF
        day = numbers[0] if numbers and not is_month_number else 1
        start = _day(years[0] - is_end_year, months[0], day)
        return start, start, start
    if not numbers:
        start = Start("month", months[0], has_year=False)
        return start, start, start
    if [token in _MONTH_OF for token in tokens] == [False, True, False]:  # 5 Jan 24
        start = _day(2000 + numbers[1], months[0], numbers[0])
        return start, start, start
    start = _day(None, months[0], numbers[0])
    return start, start, _day(2000 + numbers[0], months[0], 1) if len(numbers) == 1 else start


def _numbered(tokens: list[str], says_cohort: bool, may_count: bool) -> Start | None:
    """A year, a numbered part of one, or a cohort's number."""
    year = next((int(token) for token in tokens if _is_year(token)), None)
    if "fy" in tokens[:-1] and year is None and _is_number(short := tokens[tokens.index("fy") + 1]):
        year = 2000 + int(short) % 100
        tokens = [*tokens[: tokens.index("fy")], *tokens[tokens.index("fy") + 2 :]]
    numbers = [int(token) for token in tokens if _is_number(token) and not _is_year(token)]
    names = [token for token in tokens if not _is_number(token) and token != "fy"]
    if year and not numbers:
        is_plain = all(vocabulary.unit_in(name) == "year" for name in names)
        return Start("year", date(year, 1, 1).toordinal()) if is_plain else None
    if len(names) > 1 or not 0 < len(numbers) <= 2:
        return None
    if not names or may_count:
        return _bare_number(year, numbers, says_cohort)
    grain = vocabulary.unit_in(names[0]) or _LETTERS.get(names[0])
    if len(numbers) == 2 and year is None and (grain == "quarter" or names[0] == "h"):
        year, numbers = 2000 + max(numbers) % 100, [min(numbers)]  # 1Q24, Q1 '24
    if year is None:
        is_length = _is_number(tokens[0]) and names[0] != "q"  # '12 months' is a plan.
        if grain not in _FINEST_FIRST or is_length or len(numbers) > 1:
            return None
        return Start(grain, numbers[0], has_year=False)
    return _part_of_year(year, grain or _LETTERS_BESIDE_YEAR.get(names[0]), numbers[0])


def _bare_number(year: int | None, numbers: list[int], says_cohort: bool) -> Start | None:
    if year or len(numbers) > 1:
        return None
    if 190_001 <= numbers[0] <= 210_012 and (month := _day(*divmod(numbers[0], 100), 1)):
        return month
    return Start("cohort" if says_cohort else "number", numbers[0], has_year=False)


def _part_of_year(year: int, grain: str | None, number: int) -> Start | None:
    if grain == "week" and number <= 53:
        return Start(grain, date(year, 1, 1).toordinal() + max(7 * number - 6, 0))
    if grain not in ("month", "quarter", "half") or not 1 <= number <= IN_A_YEAR[grain]:
        return None
    first = date(year, (number - 1) * 12 // IN_A_YEAR[grain] + 1, 1)
    return Start("day" if grain == "month" else grain, first.toordinal())


def _day(year: int | None, month: int, day: int) -> Start | None:
    try:
        found = date(year or 2024, month, day)  # A leap year has every day.
    except (ValueError, OverflowError):
        return None
    if year is None:
        return Start("day", found.timetuple().tm_yday, has_year=False)
    return Start("day", found.toordinal())


def _is_number(token: str) -> bool:
    return token.isascii() and token.isdigit() and len(token) < 10


def _is_year(token: str) -> bool:
    return len(token) == 4 and _is_number(token) and token[:2] in ("19", "20")
