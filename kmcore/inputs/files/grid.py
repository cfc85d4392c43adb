"""The cells of a sheet or a text file, each in its place."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmcore.arrays import Ints
from kmcore.inputs.files import limits
from kmcore.inputs.text.cells import pick, trimmed

Row = list[str]


class Merge(NamedTuple):
    """A workbook's cell that spans several rows."""

    top: int
    bottom: int
    column: int
    width: int


@dataclass(frozen=True, eq=False)
class Grid:
    columns: list[pa.ChunkedArray]
    usual_width: int = 0
    """In delimited text, how many cells most rows have."""
    ragged_widths: dict[int, int] = field(default_factory=dict)
    decimal: str | None = None
    """The decimal mark that the file's format suggests."""
    merges: Sequence[Merge] = ()
    uncalculated: int = 0
    """How many formulas have no stored value."""
    hidden_rows: Sequence[range] = ()

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def rows(self, positions: Ints) -> list[Row]:
        """The trimmed cells at ascending positions."""
        if not len(positions):
            return []
        picked = pa.concat_arrays([pick(column, positions) for column in self.columns])
        cells = trimmed(picked).to_pylist()
        return [cells[place :: len(positions)] for place in range(len(positions))]

    def columns_at(self, rows: Ints) -> list[pa.ChunkedArray]:
        """At ascending positions. A merged cell that begins among them fills each row it spans."""
        columns = [_at(column, rows) for column in self.columns]
        if not (self.merges and len(rows)):
            return columns
        tops, bottoms, places, _ = np.array(sorted(self.merges)).T
        is_inside = np.isin(tops, rows) & (places < len(columns))
        size = 0
        for place in np.unique(places[is_inside]).tolist():
            theirs = is_inside & (places == place)
            latest = np.searchsorted(tops[theirs], rows, side="right") - 1
            is_spanned = (latest >= 0) & (rows <= bottoms[theirs][latest])
            sources = np.where(is_spanned, tops[theirs][latest], rows)
            size += np.asarray(pc.binary_length(self.columns[place]))[sources].sum()
            limits.require_unpacked(size, limits.MAX_BYTES)
            columns[place] = self.columns[place].take(sources)
        return columns

    def count_hidden(self, rows: Ints) -> int:
        """How many of these ascending positions are hidden."""
        ends = [min(end, len(self)) for span in self.hidden_rows for end in (span.start, span.stop)]
        places = np.searchsorted(rows, ends)
        return int((places[1::2] - places[::2]).sum())


def _at(texts: pa.ChunkedArray, rows: Ints) -> pa.ChunkedArray:
    if len(rows) and rows[-1] - rows[0] + 1 == len(rows):
        return texts.slice(int(rows[0]), len(rows))
    return pa.chunked_array([pick(texts, rows)])
