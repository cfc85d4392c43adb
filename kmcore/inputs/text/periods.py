"""Periods since a cohort's start, as headers or cells name them: 3, Day 3, Week_03, M3."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Ints
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary

_NUMBERED = re.compile(r"(\D*?)(\d{1,5})(?:[.,]0+)?(\D*)", re.ASCII)
_LETTERS = {"d": "day", "w": "week", "m": "month", "q": "quarter", "y": "year"}
_BARE_STEMS = ("", "p", "t", "x", *_LETTERS)


class NumberedPeriod(NamedTuple):
    number: int
    stem: str
    """The words around the number."""
    unit: str | None


def parse_period(text: str) -> NumberedPeriod | None:
    if re.fullmatch(r"\d(\.\d+)?[eE][-+]?\d\d?", text):
        text = f"{float(text):g}"
    found = _NUMBERED.fullmatch(unicodedata.normalize("NFKC", text).strip())
    if not found or found[1] in ("-", ".") or (found[3].strip() == "%" and not found[1]):
        return None
    stem = vocabulary.plain(f"{found[1]} {found[3]}".lower())
    letter = vocabulary.LEAVING.removed_from(vocabulary.STILL_THERE.removed_from(stem))
    unit = vocabulary.unit_in(stem) or _LETTERS.get(letter)
    if not (unit or letter in _BARE_STEMS or vocabulary.PERIOD.within(stem)):
        return None
    if "<" in found[1]:  # "< 1 week" is the week of starting.
        return NumberedPeriod(0, stem, unit)
    return NumberedPeriod(int(found[2]), stem, unit)


def period_headers(headers: Sequence[str], strict: bool = False) -> dict[str, NumberedPeriod]:
    """The longest series of headers that are periods of one kind.

    Bare numbers might be data or years, so they must start low and rise; with `strict`, by one.
    """
    series: dict[tuple[str | None, str], dict[str, NumberedPeriod]] = {}
    for header in headers:
        if period := parse_period(header):
            rest = (
                vocabulary.UNITS[period.unit].removed_from(period.stem)
                if period.unit
                else period.stem
            )
            series.setdefault((period.unit, rest), {})[header] = period
    best = max(series.values(), key=len, default={})
    numbers = [period.number for period in best.values()]
    if len(numbers) < 2 or min(numbers) > 90:
        return {}
    in_order = numbers == sorted(numbers) or list(best) == sorted(best)
    if not in_order and sorted(numbers)[:2] not in ([0, 1], [1, 2]):
        return {}
    if strict and not any(period.stem for period in best.values()):
        cells = [header for header in headers if header]
        by_one = all(later == earlier + 1 for earlier, later in pairwise(numbers))
        fewest = (
            2 if any(vocabulary.COHORT.match(c) or vocabulary.SIZE.match(c) for c in cells) else 3
        )
        is_whole_row = (
            len(best) >= max(fewest, len(cells) - 3) and cells.count(next(iter(best))) == 1
        )
        if not (numbers[0] <= 1 and by_one and is_whole_row):
            return {}
    return dict(sorted(best.items(), key=lambda item: item[1].number))


def calendar_steps(days: np.ndarray) -> tuple[Ints, str]:
    """Dates as numbers of the longest period that they all keep to."""
    months, numbers = days.astype("M8[M]"), days.astype(int)
    in_month = (days - months).astype(int)
    at_month_end = (days + 1).astype("M8[M]") != months
    if len(set(in_month)) <= 1 or at_month_end.all():
        steps = months.astype(int)
        for length, unit in ((12, "year"), (3, "quarter")):
            if len(set(steps % length)) == 1:
                return steps // length, unit
        return steps, "month"
    return (numbers // 7, "week") if len(set(numbers % 7)) == 1 else (numbers, "day")


def next_period_name(table: Table) -> str | None:
    """The header after the last period, a step as long as the last one further on."""
    periods = period_headers(table.names)
    if not periods:
        return None
    *_, (_, before), (name, last) = periods.items()
    following = last.number + max(1, last.number - before.number)
    return re.sub(r"\d+", lambda digits: str(following).zfill(len(digits[0])), name, count=1)
