"""Join a customer's back-to-back rows, since a renewal is not churn."""

from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Ints
from kmcore.display import counted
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
    owner = _owners(reader, customer, rows.first_row)
    if owner is None:
        return rows, ""
    # Each customer gets a stretch of one long calendar, so that one pass serves them all.
    shift = owner.astype(np.int64) * _ALL_DAYS - _FIRST_DAY
    order = np.argsort((rows.start + shift) * 2 + (rows.end > rows.start), kind="stable")
    start, end = (rows.start + shift)[order], (rows.end + shift)[order]
    covered = np.maximum.accumulate(end)
    later = np.count_nonzero(np.diff(owner[order]) == 0)
    overlapping = np.count_nonzero(start[1:] < covered[:-1])
    several_at_once = bool(overlapping > later / 10)
    reader.pins["renewals"] = reader.choose("renewals", not several_at_once)
    if not reader.pins["renewals"]:
        return (
            rows,
            "; each row stands alone" + ", as people hold several at once" * several_at_once,
        )
    is_first = np.append(True, start[1:] > covered[:-1] + 1)
    spell, firsts = np.cumsum(is_first) - 1, order[is_first]
    final = np.empty(len(firsts), np.intp)
    furthest = end == covered
    final[spell[furthest]] = order[furthest]
    of_row = np.empty(len(order), np.intp)
    of_row[order] = spell
    spells = Spells(
        rows.first_row[firsts], rows.start[firsts], rows.end[final], rows.left[final], of_row
    )
    renewals = counted(len(order) - len(firsts), "renewal")
    return spells, f"; {renewals} joined to the same person's previous row"


def _owners(reader: Reader, customer: str, rows: Ints) -> Ints | None:
    """Each row's customer, or None if nobody has two rows. A row without one stands alone."""
    cells = reader.table[customer]
    codes, names = cells.identities
    if len(names) == len(cells):
        return None
    owner = np.where(cells.is_empty[rows], len(names) + np.arange(len(rows)), codes[rows])
    return owner if np.bincount(owner).max() > 1 else None
