"""Whether the rows are a summary, in which some column of numbers counts the people.

Among people, some share a time, a status and their groups by chance. In a summary no two rows do.
"""

import numpy as np
import pandas as pd
from propcache.api import cached_property

from kmcore.arrays import Floats
from kmcore.inputs.detect.roles import Taken
from kmcore.inputs.sampling import first_rows, rough_numbers
from kmcore.inputs.table import Table

_ROWS_COMPARED = 2000
_MOST_COLUMNS = 16
_TIES_BEYOND_CHANCE = 6
"""Where so many are due among people, fewer than one table in 400 has none."""
_VERY_FEW_ROWS, _FEW_ROWS, _FEW_COLUMNS = 15, 50, 6
_MORE_THAN_A_CODE = 5


class Summary:
    """A table's first rows, judged as a summary by the columns `taken` and by any others."""

    def __init__(self, table: Table, taken: Taken) -> None:
        self._table = table
        self._taken = [name for name in taken if name in table.columns]

    @cached_property
    def _head(self) -> Table:
        """In a sorted file, neighbours are the likeliest to tie."""
        return first_rows(self._table, _ROWS_COMPARED)

    def rows_differ_without(self, name: str) -> bool:
        return not self._head.frame().drop(columns=name).duplicated().any()

    def is_counted_by(self, name: str) -> bool:
        return self._may_count(name) and (self._ties_due(name) or 0) >= _TIES_BEYOND_CHANCE

    def is_too_small_to_tell(self, name: str) -> bool:
        """Rows of many people each would be close enough together for a tie to be due."""
        is_small = len(self._table) <= _FEW_ROWS and len(self._table.names) <= _FEW_COLUMNS
        if not (is_small and self._may_count(name)) or (due := self._ties_due(name)) is None:
            return False
        is_crowded = due >= 1 or len(self._table) <= _VERY_FEW_ROWS
        return is_crowded and bool(self._numbers(name).max() >= _MORE_THAN_A_CODE)

    def _numbers(self, name: str) -> Floats:
        numbers = rough_numbers(self._head[name])
        return numbers[~np.isnan(numbers)]

    def _may_count(self, name: str) -> bool:
        """Counts are whole and vary widely. Serial numbers only rise, or are all much alike."""
        if len(self._table.names) > _MOST_COLUMNS or not self._taken:
            return False
        counts = self._numbers(name)
        if len(counts) < max(0.8 * len(self._head), 2) or (counts < 0).any():
            return False
        steps = np.diff(counts)
        is_serial = (steps == 1).all() or (len(steps) >= _MORE_THAN_A_CODE and (steps > 0).all())
        varies = counts.max() >= max(1.5 * counts.min(), 2)
        return bool(self._head[name].holds_whole_numbers and varies and not is_serial)

    def _ties_due(self, name: str) -> float | None:
        """By chance, on the fewest other columns that tell the rows apart. None if none do."""
        head, rows = self._head, len(self._head)
        kinds = {other: len(head[other].encoded[1]) for other in head.names}
        groups = [n for n in head.names if n not in (name, *self._taken) and kinds[n] < rows]
        groups.sort(key=lambda other: (head[other].holds_numbers, kinds[other]))
        key, due = np.zeros(rows, np.int64), rows * (rows - 1) / 2
        for place, other in enumerate([*self._taken, *groups], 1):
            key = pd.factorize(key * rows + head[other].encoded[0])[0]
            due *= self._chance_of_tie(other)
            if place >= len(self._taken) and key.max() == rows - 1:
                return due
        return None

    def _chance_of_tie(self, name: str) -> float:
        """For whole numbers it is no less than if they were spread evenly over their range."""
        cells = self._head[name]
        rows = np.bincount(cells.encoded[0])
        seen = float(rows @ (rows - 1)) / (len(cells) * (len(cells) - 1))
        numbers = self._numbers(name) if cells.holds_numbers else np.zeros(0)
        if not len(numbers) or (numbers % 1).any() or not 0 < np.ptp(numbers) < 2**31:
            return seen
        offsets = (numbers - numbers.min()).astype(np.int64)
        return max(seen, 1 / float(offsets.max() / np.gcd.reduce(offsets) + 1))
