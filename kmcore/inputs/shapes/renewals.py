"""Join a customer's back-to-back rows, since a renewal is not churn."""

from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Ints
from kmcore.display import counted
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.text.cells import stand_for_nothing

OPEN = 3_000_000
"""The end of a stay that has none: a day after any date, in days since 1970."""
_ALL_DAYS = 2**22
_FIRST_DAY = -800_000


class Stays(NamedTuple):
    first_row: Ints
    start: Ints
    end: Ints
    left: Bools
    of_row: Ints
    """For each row used, the stay that it is part of."""


def join_renewals(context: ReadingContext, customer: str, rows: Stays) -> tuple[Stays, str]:
    """`rows` has a stay for each row. Also says in words what was done."""
    shared, owner = _rows_of_regulars(context, customer, rows.first_row)
    if not len(shared):
        return rows, ""
    # Each customer gets a stretch of one long calendar, so that one pass serves them all.
    shift = owner.astype(np.int64) * _ALL_DAYS - _FIRST_DAY
    start, end = rows.start[shared] + shift, rows.end[shared] + shift
    order = np.argsort(start * 2 + (end > start), kind="stable")
    shared, start, end = shared[order], start[order], end[order]
    covered = np.maximum.accumulate(end)
    later = np.count_nonzero(np.diff(owner[order]) == 0)
    several_at_once = bool(np.count_nonzero(start[1:] < covered[:-1]) > later / 10)
    context.pins["renewals"] = context.choose("renewals", not several_at_once)
    if not context.pins["renewals"]:
        why = ", as people hold several at once" * several_at_once
        return rows, f"; each row stands alone{why}"
    is_first = np.append(True, start[1:] > covered[:-1] + 1)
    head = shared[is_first][np.cumsum(is_first) - 1]
    stays = _joined(rows, shared, head, furthest=end == covered)
    renewals = counted(int((~is_first).sum()), "renewal")
    return stays, f"; {renewals} joined to the same person's previous row"


def _joined(rows: Stays, shared: Ints, head: Ints, furthest: Bools) -> Stays:
    """Each of the `shared` rows becomes part of its `head`, which ends as the furthest does."""
    end, left, of_row = rows.end.copy(), rows.left.copy(), rows.of_row.copy()
    end[head[furthest]] = rows.end[shared[furthest]]
    left[head[furthest]] = rows.left[shared[furthest]]
    of_row[shared] = head
    is_head = of_row == rows.of_row
    of_row = (np.cumsum(is_head, dtype=np.int32) - 1)[of_row]
    return Stays(rows.first_row[is_head], rows.start[is_head], end[is_head], left[is_head], of_row)


def _rows_of_regulars(context: ReadingContext, customer: str, rows: Ints) -> tuple[Ints, Ints]:
    """Which of the rows are of a customer who has several, and those rows' customers."""
    codes, names = context.table[customer].identities
    owner = codes[rows]
    has_several = (np.bincount(owner, minlength=len(names)) > 1) & ~stand_for_nothing(names)
    shared = np.flatnonzero(has_several[owner])
    return shared, owner[shared]
