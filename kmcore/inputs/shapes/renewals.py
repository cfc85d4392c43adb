"""Join a customer's back-to-back rows, since a renewal is not churn."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from kmcore.arrays import Bools, Ints
from kmcore.display import counted, percent
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.table import Table
from kmcore.inputs.text.cells import stand_for_nothing

OPEN = 3_000_000
"""The end of a stay that has none: a day after any date, in days since 1970."""
_ALL_DAYS = 2**22
_FIRST_DAY = -800_000
_BRIEF_OVERLAP = 31
_FEWEST_TO_ASK = 3


class Stays(NamedTuple):
    first_row: Ints
    start: Ints
    end: Ints
    left: Bools
    of_row: Ints
    """For each row used, the stay that it is part of."""


def join_renewals(context: ReadingContext, customer: str, rows: Stays) -> tuple[Stays, str]:
    """`rows` has a stay for each row. Also says in words what was done."""
    shared, owner = rows_of_regulars(context, customer, rows.first_row)
    if not len(shared):
        return rows, ""
    # Each customer gets a stretch of one long calendar, so that one pass serves them all.
    shift = owner.astype(np.int64) * _ALL_DAYS - _FIRST_DAY
    start, end = rows.start[shared] + shift, rows.end[shared] + shift
    order = np.argsort(start * 2 + (end > start), kind="stable")
    shared, start, end = shared[order], start[order], end[order]
    covered = np.maximum.accumulate(end)
    later = int(np.count_nonzero(np.diff(owner[order]) == 0))
    at_once = _held_at_once(start, end, covered)
    if not _joins(context, customer, at_once if at_once > later / 10 else 0):
        context.caution(f"Each row counts on its own, though {later:,} repeat a '{customer}'.")
        return rows, "; each row stands alone"
    is_first = np.append(True, start[1:] > covered[:-1] + 1)
    head = shared[is_first][np.cumsum(is_first) - 1]
    stays = _joined(rows, shared, head, furthest=end == covered)
    renewals = int((~is_first).sum())
    note_returns(context, later - renewals, int(stays.left.sum()), "each stay counts on its own")
    return stays, f"; {counted(renewals, 'renewal')} joined to the same person's previous row"


def note_returns(context: ReadingContext, came_back: int, leavers: int, rule: str) -> None:
    if came_back and (leavers := max(leavers, came_back)):
        text = (
            f"{percent(came_back / leavers)} of those who left ({came_back:,} of {leavers:,}) "
            f"came back later; {rule}."
        )
        if came_back >= leavers / 10:
            context.caution(text)
        else:
            context.notes.append(text)


def _held_at_once(start: Ints, end: Ints, covered: Ints) -> int:
    """How many rows run beside an earlier one, other than as its copy or its early renewal."""
    overlap = covered[:-1] - start[1:]
    is_small = overlap <= np.maximum((end - start)[:-1] // 3, _BRIEF_OVERLAP)
    takes_over = is_small & (end[1:] >= covered[:-1]) & ((end - start)[:-1] < OPEN // 2)
    is_copy = (start[1:] == start[:-1]) & (end[1:] == end[:-1])
    return int(np.count_nonzero((overlap > 0) & ~takes_over & ~is_copy))


def _joins(context: ReadingContext, customer: str, at_once: int) -> bool:
    joins = context.choose("renewals", not at_once)
    if at_once >= _FEWEST_TO_ASK:
        text = (
            f"{at_once:,} rows run at the same time as another row of the same '{customer}'. "
            "What should the curve count?"
        )
        answers = [("Customers, until their last row ends", True), ("Each subscription", False)]
        suggested: bool | None = True
        if _is_once_on_each_sheet(context.table, customer):
            text += " Hardly any is twice on one sheet, so each may number its own people."
            answers[1], suggested = ("Each row on its own", False), None
        joins = context.doubt("renewals", text, answers, False, suggested)
    context.pins["renewals"] = joins
    return joins


def _is_once_on_each_sheet(table: Table, customer: str) -> bool:
    if not table.sheet_column:
        return False
    pairs = {"person": table.identities(customer)[0], "sheet": table[table.sheet_column].encoded[0]}
    return bool(pd.DataFrame(pairs).duplicated().mean() < 0.02)


def _joined(rows: Stays, shared: Ints, head: Ints, furthest: Bools) -> Stays:
    """Each of the `shared` rows becomes part of its `head`, which ends as the furthest does."""
    end, left, of_row = rows.end.copy(), rows.left.copy(), rows.of_row.copy()
    end[head[furthest]] = rows.end[shared[furthest]]
    left[head[furthest]] = rows.left[shared[furthest]]
    of_row[shared] = head
    is_head = of_row == rows.of_row
    of_row = (np.cumsum(is_head, dtype=np.int32) - 1)[of_row]
    return Stays(rows.first_row[is_head], rows.start[is_head], end[is_head], left[is_head], of_row)


def rows_of_regulars(context: ReadingContext, customer: str, rows: Ints) -> tuple[Ints, Ints]:
    """Which of the rows are of a customer who has several, and those rows' customers."""
    if context.table[customer].are_distinct:
        return rows[:0], rows[:0]
    codes, names = context.table.identities(customer)
    owner = codes[rows]
    has_several = (np.bincount(owner, minlength=len(names)) > 1) & ~stand_for_nothing(names)
    shared = np.flatnonzero(has_several[owner])
    return shared, owner[shared]
