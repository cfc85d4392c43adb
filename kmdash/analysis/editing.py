"""A page of rows in the editor, and how the editor's changes become edits."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import uuid4

import pandas as pd

from kmcore.inputs import Edits, Table

CELLS_A_PAGE = 6000


def rows_a_page(table: Table) -> int:
    return min(500, max(10, CELLS_A_PAGE // max(1, len(table.names))))


@dataclass(frozen=True, eq=False)
class EditorPage:
    """The rows as they were when the editor opened. Feeding it its own output would lose edits."""

    cells: pd.DataFrame
    """Indexed by row number. Columns are named by position, so no name can clash or be markup."""
    names: tuple[str, ...]
    edits: Edits
    next_row: int
    key: str = field(default_factory=lambda: f"grid {uuid4().hex}")

    @classmethod
    def of(cls, table: Table, edits: Edits, page: int) -> "EditorPage":
        size = rows_a_page(table)
        cells = table.frame(page * size, (page + 1) * size)
        cells.columns = pd.Index([str(place) for place in range(len(table.names))])
        last = max(int(table.row_numbers.max(initial=1)), *edits.deleted, *edits.added, 1)
        return cls(cells, table.names, edits, last + 1)

    def edits_after(self, changes: Mapping[str, Any]) -> Edits:
        """The edits at opening, plus all that Streamlit's editor reports since then."""
        numbers = self.cells.index.tolist()
        cells = {row: dict(texts) for row, texts in self.edits.cells.items()}
        added = range(self.next_row, self.next_row + len(changes["added_rows"]))
        typed = [(numbers[int(place)], texts) for place, texts in changes["edited_rows"].items()]
        for row, texts in [*typed, *zip(added, changes["added_rows"], strict=True)]:
            for place, text in texts.items():
                if place.isdigit():
                    cells.setdefault(row, {})[self.names[int(place)]] = text or ""
        gone = {numbers[place] for place in changes["deleted_rows"]}
        return replace(
            self.edits,
            cells={row: texts for row, texts in cells.items() if row not in gone},
            added=tuple(row for row in (*self.edits.added, *added) if row not in gone),
            deleted=(*self.edits.deleted, *sorted(gone - set(self.edits.added))),
        )
