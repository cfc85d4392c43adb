"""How much the reader takes on."""

from kmcore.errors import DataError

MAX_BYTES = 500 * 2**20
MAX_ROWS = 20_000_000
MAX_COLUMNS = 2000
MAX_CELLS = 300_000_000
MAX_UNPACKED_BYTES = 2**30
MAX_SHEET_CELLS = 30_000_000
MAX_COHORT_CELLS = 5_000_000

_REMEDY = "Keep only the columns you need, or count people by group, duration and event first."


def require_within(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise DataError(f"The file has {amount:,} {what}, over the limit of {limit:,}. {_REMEDY}")


def require_size(size: int, limit: int = MAX_BYTES, what: str = "MB") -> None:
    require_within(-(-size // 2**20), limit // 2**20, what)


def require_extent(rows: int, columns: int, cells: int = MAX_CELLS) -> None:
    """`rows` may include a header."""
    require_within(rows - 1, MAX_ROWS, "rows")
    require_within(columns, MAX_COLUMNS, "columns")
    require_within(rows * columns, cells, "cells")
