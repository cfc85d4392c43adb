"""Periods since a cohort's start, as headers or cells name them: 3, Day 3, Week_03, M3."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Ints
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.units import DAYS_IN

_NUMBERED = re.compile(r"(\D*?)(\d{1,5})(?:[.,]0+)?(\D*)", re.ASCII)
_COPY = re.compile(r"(.+?)( \(\d\)|\.[1-9])")
"""How a table, or pandas before it, names a header that occurs again."""
_LETTERS = {"d": "day", "w": "week", "m": "month", "q": "quarter", "y": "year"}
_COUNTED = vocabulary.LEAVING | vocabulary.STILL_THERE | vocabulary.SHARE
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
    if (meaning := _meaning(found[1], found[3])) is None:
        return None
    # "< 1 week" is the week of starting.
    return NumberedPeriod(0 if "<" in found[1] else int(found[2]), *meaning)


@lru_cache(maxsize=256)
def _meaning(before: str, after: str) -> tuple[str, str | None] | None:
    """The stem and the unit that the words around a number give, if they name a period."""
    after = re.sub(r"^(st|nd|rd|th)\b", "", after.lower())
    stem = vocabulary.plain(f"{before} {after}".lower())
    letter = _COUNTED.removed_from(stem)
    unit = vocabulary.unit_in(stem) or _LETTERS.get(letter)
    if unit or letter in _BARE_STEMS or vocabulary.PERIOD.within(stem):
        return stem, unit
    return None


def period_series(headers: Sequence[str]) -> list[dict[str, NumberedPeriod]]:
    """Each series of headers that are periods of one kind, the longest first.

    A table may have several, such as counts beside their shares.
    """
    series: dict[tuple[str | None, str, str], dict[str, NumberedPeriod]] = {}
    for header in headers:
        copy = _COPY.fullmatch(header)
        name, suffix = copy.groups() if copy and copy[1] in headers else (header, "")
        if period := parse_period(name):
            unit, stem = period.unit, period.stem
            rest = vocabulary.UNITS[unit].removed_from(stem) if unit else stem
            key = (unit, "" if rest in _LETTERS else rest, suffix)
            series.setdefault(key, {})[header] = period
    joined: list[tuple[tuple[str, str], dict[str, NumberedPeriod]]] = []
    for (_, rest, suffix), periods in series.items():
        is_alike = joined and joined[-1][0] == (rest, suffix)
        if is_alike and (both := _continued(joined[-1][1], periods)):
            joined[-1] = (rest, suffix), both
        else:
            joined.append(((rest, suffix), periods))
    return sorted(
        (periods for _, periods in joined if _may_be_periods(periods)), key=len, reverse=True
    )


def _continued(
    earlier: dict[str, NumberedPeriod], later: dict[str, NumberedPeriod]
) -> dict[str, NumberedPeriod]:
    """As one series in one unit, if it goes on in a longer unit: 30 days, 90 days, 6 months."""
    first, then = (next(iter(periods.values())).unit for periods in (earlier, later))
    if not (first and then and DAYS_IN[first] < DAYS_IN[then]):
        return {}
    unit = "day" if first == "week" else first  # No month is a whole number of weeks.
    both = {
        name: NumberedPeriod(
            round(one.number * DAYS_IN[str(one.unit)] / DAYS_IN[unit]), one.stem, unit
        )
        for name, one in (earlier | later).items()
    }
    goes_on = max(both[name].number for name in earlier) < min(both[name].number for name in later)
    return both if goes_on else {}


def _may_be_periods(series: dict[str, NumberedPeriod]) -> bool:
    """Bare numbers might be data or years, so they must start low and rise."""
    numbers = [period.number for period in series.values()]
    if len(numbers) < 2 or min(numbers) > 90:
        return False
    in_order = numbers == sorted(numbers) or list(series) == sorted(series)
    return in_order or sorted(numbers)[:2] in ([0, 1], [1, 2])


def by_number(series: dict[str, NumberedPeriod]) -> dict[str, NumberedPeriod]:
    return dict(sorted(series.items(), key=lambda item: item[1].number))


def period_headers(headers: Sequence[str], strict: bool = False) -> dict[str, NumberedPeriod]:
    """The longest series of periods. With `strict`, bare numbers must make up the whole row."""
    best = next(iter(period_series(headers)), {})
    is_bare = not any(period.stem for period in best.values())
    if best and strict and is_bare and not _fill_the_row(best, headers):
        return {}
    return by_number(best)


def _fill_the_row(series: dict[str, NumberedPeriod], headers: Sequence[str]) -> bool:
    cells = [header for header in headers if header]
    numbers = [period.number for period in series.values()]
    by_one = all(later == earlier + 1 for earlier, later in pairwise(numbers))
    is_named = any(vocabulary.COHORT.match(c) or vocabulary.SIZE.match(c) for c in cells)
    copies = cells.count(next(iter(series)))
    if copies > 1 and (len(series) < 3 or any(cells.count(name) != copies for name in series)):
        return False
    first, *_, last = map(cells.index, series)
    between = [cell for cell in cells[first:last] if cell not in series]
    if between and len(set(between)) == len(between):
        return False  # A row of data, whose numbers happen to rise.
    fewest = max(2 if is_named else 3, len(cells) / copies - 3)
    starts_low = numbers[0] <= 1 or (is_named and len(series) > 2)
    return starts_low and by_one and len(series) >= fewest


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
    r"""The header that a cohort table's next period would have.

    Parameters
    ----------
    table
        From `load_table`.

    Returns
    -------
    The last period's header, as long a step further on as the last one; None without periods.

    Examples
    --------
    >>> from kmcore.inputs import load_table
    >>> next_period_name(load_table(b"Cohort,Day 0,Day 7\nA,10,8\n", "a.csv"))
    'Day 14'
    """
    periods = period_headers(table.names)
    if not periods:
        return None
    *_, earlier, name = periods
    before, last = parse_period(earlier) or periods[earlier], parse_period(name) or periods[name]
    following = last.number + max(1, last.number - before.number if last.unit == before.unit else 1)
    return re.sub(r"\d+", lambda digits: str(following).zfill(len(digits[0])), name, count=1)
