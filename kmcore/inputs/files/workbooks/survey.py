"""What is learnt about a sheet before its cells are loaded.

The library that loads them fills the rectangle up to the furthest cell and copies repeated text
into every cell, with no limit. Nor does it tell of hidden rows or of formulas without a value.
"""

from dataclasses import dataclass, field

from kmcore.inputs.files.grid import Merge


@dataclass
class Survey:
    """Rows and columns count from 0."""

    hidden_rows: list[range] = field(default_factory=list)
    uncalculated: list[tuple[int, int]] = field(default_factory=list)
    """The row and column of each formula that has no stored value."""
    merges: list[Merge] | None = None
    """None where the library is to find them."""
