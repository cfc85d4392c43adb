"""From a row for each person and period: each person's amount in each period."""

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.cohorts.revenue import Ledger
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.shapes.presence import Presence, changes
from kmcore.inputs.text import vocabulary

_LEAST_COVERED = 0.9


def plain_amounts(context: ReadingContext, taken: tuple[str, ...]) -> tuple[str, Floats | None]:
    """A column like 'MRR', where a status tells who has left so that none was looked for."""
    columns = context.file_columns(slice(None))
    for name in columns:
        rest = vocabulary.RECURRING.removed_from(vocabulary.BILLED.removed_from(name))
        is_plain = vocabulary.BILLED.within(name) and not rest and name not in taken
        if is_plain and (numbers := columns[name].numbers) is not None:
            return name, np.nan_to_num(numbers)[columns[name].codes]
    return "", None


def ledger_of(
    column: str,
    clock: tuple[str | None, float],
    rows: Ints,
    owner: Ints,
    period: Ints,
    amounts: Floats,
    people: Presence,
    is_new: Bools,
) -> Ledger | None:
    """None where people go without a row while they stay, as with annual billing.

    `rows` are the live ones, in order of person and period, and `people` are the lifetimes'.
    """
    place = np.full(int(owner.max()) + 1, -1, np.int32)
    place[owner[people.first_row]] = np.arange(len(people.first))
    rows = rows[place[owner[rows]] >= 0]
    if not len(rows):
        return None
    row, when, amount = place[owner[rows]], period[rows], amounts[rows]
    if not (is_head := changes(row) | changes(when)).all():
        amount = np.add.reduceat(amount, np.flatnonzero(is_head))
        row, when = row[is_head], when[is_head]
    age, stayed = when - people.first[row], people.end - people.first
    if ((age >= 0) & (age < stayed[row])).sum() < _LEAST_COVERED * stayed.sum():
        return None
    paid = (amount > 0) & (age >= 0)
    reach = max(int(people.end.max()), int(when.max())) - people.first
    return Ledger(column, *clock, row[paid], age[paid], amount[paid], reach, is_new)
