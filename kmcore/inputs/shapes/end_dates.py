"""Which of the dates in a column of ends are the days on which people left."""

import numpy as np

from kmcore.arrays import Bools, Dates
from kmcore.display import counted
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.start_column import START_RULES
from kmcore.inputs.detect.statuses import evident_statuses, says_no_end
from kmcore.inputs.sampling import rough_days
from kmcore.inputs.text import leaving_words

_NEVER = np.datetime64("2099-01-01")
_FEWEST_STAND_INS = 10
_ZERO_DATES = np.array(
    [
        "0001-01-01",
        "1753-01-01",
        "1899-12-30",
        "1899-12-31",
        "1900-01-01",
        "1904-01-01",
        "1970-01-01",
    ],
    "M8",
)


def doubt_order_of_days(context: ReadingContext, start: str, end: str, is_early: Bools) -> None:
    """Ends before their starts may come from a spreadsheet that swapped day and month."""
    if (day_first := context.pins.get("day_first")) is None or (early := is_early.sum()) < 3:
        return
    began, ended = (context.table[name].days.read_swapped(day_first) for name in (start, end))
    if (ended < began).sum() <= early / 10:
        context.choose("swapped_dates", False)
        text = (
            f"In {early:,} rows, '{end}' is before '{start}', unless day and month are swapped "
            "wherever both are 12 or less. A spreadsheet may do that. Are they swapped?"
        )
        answers = [("Yes, swap them back", True), ("No", False)]
        context.doubt("swapped_dates", text, answers, False, True if early >= 10 else None)


def real_ends(
    context: ReadingContext, start: str, end: str, status: str | None, started: Dates, ended: Dates
) -> Dates:
    """NaT for whatever stands in for "no end yet". Rows with an impossible end are set aside."""
    if (unread := np.isnat(ended)).any():
        context.reject(unread & ~says_no_end(context.table[end]), f"'{end}' is not a date", end)
    if (too_early := ended < started).any():
        is_none = too_early & np.isin(ended, _stand_ins(ended[too_early]))
        if (too_early & ~is_none).any():
            is_early = too_early & ~is_none & context.kept
            is_back = _rehired(
                context, start, end, is_early, _came_back(context, start, end, status, ended)
            )
            if back := int((is_back & context.kept).sum()):
                context.caution(
                    f"{counted(back, 'person', 'people')} came back after '{end}', and count as "
                    f"still there since '{start}'."
                )
            is_none |= is_back
        ended = np.where(is_none, np.datetime64("NaT"), ended)
        context.reject(ended < started, f"'{end}' is before the start", end)
    return np.where(ended >= _NEVER, np.datetime64("NaT"), ended)


def _stand_ins(early: Dates) -> Dates:
    """Among ends before their starts, one that most share is a placeholder, like 12/31/99."""
    days, rows = np.unique(early, return_counts=True)
    return np.append(_ZERO_DATES, days[rows >= max(_FEWEST_STAND_INS, len(early) / 2)])


def _rehired(
    context: ReadingContext, start: str, end: str, is_early: Bools, is_shown: Bools
) -> Bools:
    """Which of the rows that end before they start are of people who came back."""
    unexplained = int((is_early & ~is_shown).sum())
    if (
        answer := context.choose("rehired", None if unexplained else True)
    ) is None and unexplained >= 3:
        text = f"In {unexplained:,} rows, '{end}' is before '{start}'. What are they?"
        answers = [("People who came back and are still there", True), ("Mistakes", False)]
        context.doubt("rehired", text, answers, False, None)
    return is_early & (is_shown if answer is None else answer)


def _came_back(
    context: ReadingContext, start: str, end: str, status: str | None, ended: Dates
) -> Bools:
    """An end before the start is an earlier stay's, if a status or an earlier start shows it."""
    table = context.table
    left = is_back = np.zeros(len(table), bool)
    if status is not None and status in table.columns:
        left, is_back = evident_statuses(table, status)
    for name, rank in roles.ranks(table, START_RULES, (start, end)).items():
        if rank >= roles.SURE:
            is_back = is_back | (~left & (rough_days(table, name) <= ended.view(np.int64)))
    return is_back


def without_undone_ends(context: ReadingContext, taken: tuple[str, ...], ended: Dates) -> Dates:
    """A policy that lapsed and was reinstated may count as never having left."""
    for name, cells in context.table.columns.items():
        if name in taken or not (leaving_words.RETURN.within(name) and cells.holds_dates):
            continue
        is_back = ~np.isnat(ended) & (rough_days(context.table, name) >= ended.view(np.int64))
        if not (back := context.people_in(is_back & context.kept)):
            continue
        context.choose("return_undoes_end", False)
        people = counted(back, "person has", "people have")
        text = f"{people} a date in '{name}' after their end. Have they left?"
        answers = [("No, they are still there", True), ("Yes, they left at that end", False)]
        is_undone = context.doubt("return_undoes_end", text, answers, False, None)
        how = "still there" if is_undone else "having left"
        context.notes.append(f"{people} a later date in '{name}', and count as {how}.")
        return np.where(is_back & is_undone, np.datetime64("NaT"), ended)
    return ended
