"""Settle the two things that one cell cannot tell: the decimal mark, and day or month first."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from kmcore.errors import DataError
from kmcore.inputs.table import Table
from kmcore.inputs.text import numerals
from kmcore.inputs.text.cells import Cells

_SHORT_DATE = re.compile(r"(\d\d)[-/.]\d\d?[-/.](\d\d)\b")


def decimal_mark(cells: Cells, table: Table, whole: bool = False) -> str | None:
    """From the column's own values, else from the rest of the file. None if it stays open."""
    if mark := _winner(cells.decimal_votes):
        return mark
    example = doubtful_number(cells)
    if not example:
        return "."
    written = "," if "," in example else "."
    is_typed = table.decimal and not any(choice.field == "delimiter" for choice in table.options)
    all_marked = table.decimal == written and all(written in text for text in cells.sample)
    if whole and not (is_typed or all_marked):
        return ",.".replace(written, "")
    others = [text for c in table.columns.values() if c.holds_numbers for text in c.sample]
    if mark := _winner(numerals.decimal_votes(pa.array(others, pa.string()))):
        return mark
    # Among whole numbers, 1.234 is as likely a thousand and more, whatever the file's format.
    among_whole = written == "." and 2 * sum(map(str.isdigit, cells.sample)) > len(cells.sample)
    return None if among_whole and not is_typed else table.decimal


def _winner(votes: dict[str, int]) -> str | None:
    return max(votes, key=lambda mark: votes[mark]) if any(votes.values()) else None


def doubtful_number(cells: Cells) -> str:
    texts = cells.encoded[1]
    doubtful = texts.filter(numerals.matching(texts, numerals.EITHER_WAY))
    return str(doubtful[0]) if len(doubtful) else ""


def doubtful_date(columns: Sequence[Cells]) -> tuple[str, str, str] | None:
    """A date that depends on the order, and how it reads with the month and the day first."""
    found = None
    for days in (cells.days for cells in columns):
        differs = days.month_first.view(np.int64) != days.day_first.view(np.int64)
        both = differs & ~np.isnat(days.month_first) & ~np.isnat(days.day_first)
        if both.any() or (differs.any() and found is None):
            place = int((both if both.any() else differs).argmax())
            month_first, day_first = days.month_first[place].item(), days.day_first[place].item()
            found = (
                str(days.texts[place]),
                f"{month_first:%B %d, %Y}" if month_first else "Month first",
                f"{day_first:%d %B %Y}" if day_first else "Day first",
            )
    return found


def day_first(columns: Sequence[Cells], table: Table) -> bool | None:
    """True or False where dates rule out the other order, and next to none say otherwise."""
    only_day, only_month = _order_votes(columns, table)
    is_clear = min(only_day, only_month) * 20 <= max(only_day, only_month) > 0
    if only_day or only_month:
        return only_day > only_month if is_clear else None
    return _order_of_month_starts(columns, fewest_years=2)


def likelier_day_first(columns: Sequence[Cells], table: Table) -> bool | None:
    """The order that most dates need, or else that which makes them the firsts of months."""
    only_day, only_month = _order_votes(columns, table)
    if only_day == only_month:
        return _order_of_month_starts(columns, fewest_years=1)
    return only_day > only_month


def _order_of_month_starts(columns: Sequence[Cells], fewest_years: int) -> bool | None:
    """01/02, 01/03, 01/04 are months sooner than they are days of January, year after year."""
    for is_day_first in (True, False):
        dates = np.concatenate(
            [c.days.day_first if is_day_first else c.days.month_first for c in columns]
        )
        dates = np.unique(dates[~np.isnat(dates)])
        years = len(np.unique(dates.astype("M8[Y]")))
        if (
            len(dates) >= max(4, 2 * years)
            and years >= fewest_years
            and (dates == dates.astype("M8[M]")).all()
        ):
            return is_day_first
    return None


def _order_votes(columns: Sequence[Cells], table: Table) -> tuple[int, int]:
    """How many dates can only have the day first, and how many only the month."""
    for group in (columns, (c for c in table.columns.values() if c.holds_dates)):
        only_day = only_month = 0
        for days in (cells.days for cells in group):
            only_day += int((np.isnat(days.month_first) & ~np.isnat(days.day_first)).sum())
            only_month += int((np.isnat(days.day_first) & ~np.isnat(days.month_first)).sum())
        if only_day or only_month:
            break
    return only_day, only_month


def refuse_short_year_first(cells: Cells) -> None:
    """24-01-15 reads as a day in 2015. The giveaway is many such years on a few days."""
    parts = [found.groups() for text in cells.sample if (found := _SHORT_DATE.match(text))]
    firsts, lasts = {first for first, _ in parts}, {last for _, last in parts}
    if len(lasts) > max(6, 2 * len(firsts)) and min(firsts) > "12" and max(lasts) <= "31":
        raise DataError(
            f"Dates like {cells.sample[0]} seem to begin with a two-digit year. "
            "Export them with four-digit years."
        )
