"""A table's columns as people are filtered and grouped by them."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa

from kmcore.arrays import Ints
from kmcore.inputs.table import Table
from kmcore.inputs.text import notation, numerals, vocabulary
from kmcore.inputs.text.cells import Cells, stand_for_nothing
from kmcore.lifetimes import Column

_WORKABLE_GROUPS = 50


class FileColumns(Mapping[str, Column]):
    """Each column is encoded when it is first used."""

    def __init__(
        self,
        table: Table,
        rows: Ints | slice,
        decimal: str | None,
        day_first: bool | None,
        dates: tuple[str, ...],
    ) -> None:
        self._table, self._rows = table, rows
        self._decimal, self._day_first, self._dates = decimal, day_first, dates
        self._names = dict.fromkeys(name for name in table.names if name not in table.overflow)
        self._encoded: dict[str, Column] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> Column:
        if name not in self._encoded:
            cells = self._table[name]
            dated = self._as_dates(cells) if name in self._dates or cells.holds_dates else None
            self._encoded[name] = dated or self._as_labels(cells)
        return self._encoded[name]

    @property
    def row_numbers(self) -> Ints:
        """Where each person stands in the file, as a spreadsheet shows it."""
        return self._table.row_numbers[self._rows]

    def cells(self, name: str) -> Cells:
        """A column as the file has it, for a look that is quicker than encoding it."""
        return self._table[name]

    def suggested_group(self) -> str | None:
        for kind in (vocabulary.GROUP, vocabulary.COHORT):
            for name in filter(kind.match, self):
                if 1 < len(self[name].labels) <= _WORKABLE_GROUPS:
                    return name
        return None

    def _as_dates(self, cells: Cells) -> Column | None:
        day_first = self._day_first
        if day_first is None and notation.doubtful_date([cells]):
            day_first = notation.day_first([cells], self._table)
            if day_first is None:
                return None
        days = cells.days
        dates = days.day_first if day_first else days.month_first
        codes, used = _in_use(days.codes[self._rows], len(dates))
        texts = np.array(days.texts.take(used).to_pylist(), object)
        texts[stand_for_nothing(days.texts.take(used))] = ""
        return Column(codes, pa.array(texts, pa.string()), dates=dates[used])

    def _as_labels(self, cells: Cells) -> Column:
        codes, labels = cells.labelled
        codes, used = _in_use(codes[self._rows], len(labels))
        labels = labels.take(used)
        if not cells.holds_numbers:
            return Column(codes, labels)
        decimal = self._decimal or notation.decimal_mark(cells, self._table) or "."
        numbers = numerals.parse_numbers(labels, decimal)
        unread = np.isnan(numbers)
        unread[unread] = ~stand_for_nothing(labels.filter(unread))
        is_numeric = not unread.any() or unread[codes].mean() <= 0.05
        return Column(codes, labels, numbers if is_numeric else None)


def _in_use(codes: Ints, kinds: int) -> tuple[Ints, Ints]:
    """Codes renumbered without the labels that only rows set aside have, and the labels' places."""
    occurs = np.zeros(kinds, bool)
    occurs[codes] = True
    if not occurs.all():
        codes = (np.cumsum(occurs, dtype=np.int32) - 1)[codes]
    return codes, np.flatnonzero(occurs)
