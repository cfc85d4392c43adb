"""The account of every row: read, used, or set aside and why."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from kmcore.arrays import Ints
from kmcore.inputs.table import Table, unique_names

BLANK_ROW = "The row is blank"


class SetAside(NamedTuple):
    reason: str
    column: str | None
    """The cell at fault, if one is."""
    rows: Ints
    """Ascending positions in the table."""


class CellFault(NamedTuple):
    """A cell that stands in the way of a curve."""

    row_number: int
    column: str
    reason: str


@dataclass(frozen=True, eq=False)
class RowReport:
    table: Table
    parts: tuple[SetAside, ...] = ()
    faults: tuple[CellFault, ...] = ()

    @property
    def read(self) -> int:
        return len(self.table)

    @property
    def set_aside(self) -> int:
        return sum(len(part.rows) for part in self.parts)

    @property
    def used(self) -> int:
        return self.read - self.set_aside

    @property
    def reasons(self) -> dict[str, int]:
        """How many rows were set aside for each reason."""
        totals: dict[str, int] = {}
        for part in self.parts:
            totals[part.reason] = totals.get(part.reason, 0) + len(part.rows)
        return totals

    def frame(self, limit: int | None = None) -> pd.DataFrame:
        """The first `limit` rows set aside: 'Row', 'Reason', then the row's own cells."""
        rows, reasons = [np.arange(0)], []
        for reason, column, positions in self.parts:
            rows.append(positions[:limit])
            cells = self.table[column].at(rows[-1]) if column else [""] * len(rows[-1])
            reasons += [f"{reason}: {cell[:80]}" if cell else reason for cell in cells]
        together = np.concatenate(rows)
        order = np.argsort(together)[:limit]
        frame = self.table.rows_at(together[order])
        frame.columns = pd.Index(unique_names(["Row", "Reason", *frame.columns])[2:])
        frame.insert(0, "Reason", np.array(reasons, object)[order])
        return frame.reset_index(names="Row")
