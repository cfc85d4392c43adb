"""A start and an end that are plain numbers on one clock, such as years or days since 1960."""

import numpy as np

from kmcore.inputs.detect import roles
from kmcore.inputs.sampling import rough_numbers, sample_of
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary

_ROWS_COMPARED = 1000


def time_points(table: Table) -> tuple[str, str] | None:
    """The start and the end. Both lie further from 0 than from each other, as no durations do."""
    numeric = [n for n, cells in table.columns.items() if roles.may_be_numbers(cells)]
    ends = [n for n in numeric if vocabulary.END.within(n) or vocabulary.DEATH.within(n)]
    if not ends or len(table) < 3:
        return None
    sample = sample_of(table, _ROWS_COMPARED, names=tuple(numeric))
    values = {name: rough_numbers(sample[name]) for name in numeric}
    pairs = [
        (start, end)
        for end in ends
        for start in numeric
        if start not in ends
        and not (roles.is_identifier(start) or vocabulary.BIRTH.within(start))
        and np.mean(values[start] <= values[end]) >= 0.95
        and np.nanmin(values[start]) > max(1000, np.nanmax(values[end]) / 2)
    ]
    is_money = any(vocabulary.MONEY.within(name) for pair in pairs for name in pair)
    return pairs[0] if len(pairs) == 1 and not is_money else None
