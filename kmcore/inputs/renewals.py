"""Join a customer's back-to-back rows, since a renewal is not churn."""

from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Ints
from kmcore.display import counted
from kmcore.inputs.cells import stand_for_nothing
from kmcore.inputs.reader import Reader

OPEN = 3_000_000
"""The end of a spell that has none: a day after any date, in days since 1970."""
_ALL_DAYS = 2**22
_FIRST_DAY = -800_000


class Spells(NamedTuple):
    first_row: Ints
    start: Ints
    end: Ints
    left: Bools
    of_row: Ints
    """For each row used, the spell that it is part of."""


def join_renewals(reader: Reader, customer: str, rows: Spells) -> tuple[Spells, str]:
    """`rows` has a spell for each row. Also says in words what was done."""
    shared, owner = _rows_of_regulars(reader, customer, rows.first_row)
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
    reader.pins["renewals"] = reader.choose("renewals", not several_at_once)
    if not reader.pins["renewals"]:
        why = ", as people hold several at once" * several_at_once
        return rows, f"; each row stands alone{why}"
    is_first = np.append(True, start[1:] > covered[:-1] + 1)
    head = shared[is_first][np.cumsum(is_first) - 1]
    spells = _joined(rows, shared, head, furthest=end == covered)
    renewals = counted(int((~is_first).sum()), "renewal")
    return spells, f"; {renewals} joined to the same person's previous row"


def _joined(rows: Spells, shared: Ints, head: Ints, furthest: Bools) -> Spells:
    """Each of the `shared` rows becomes part of its `head`, which ends as the furthest does."""
    end, left, of_row = rows.end.copy(), rows.left.copy(), rows.of_row.copy()
    end[head[furthest]] = rows.end[shared[furthest]]
    left[head[furthest]] = rows.left[shared[furthest]]
    of_row[shared] = head
    is_head = of_row == rows.of_row
    of_row = (np.cumsum(is_head, dtype=np.int32) - 1)[of_row]
    return Spells(rows.first_row[is_head], rows.start[is_head], end[is_head], left[is_head], of_row)


def _rows_of_regulars(reader: Reader, customer: str, rows: Ints) -> tuple[Ints, Ints]:
    """Which of the rows are of a customer who has several, and those rows' customers."""
    codes, names = reader.table[customer].identities
    owner = codes[rows]
    has_several = (np.bincount(owner, minlength=len(names)) > 1) & ~stand_for_nothing(names)
    shared = np.flatnonzero(has_several[owner])
    return shared, owner[shared]
