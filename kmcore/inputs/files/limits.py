"""How much the reader takes on."""

from kmcore.errors import DataError

MAX_BYTES = 500 * 2**20
"""For a file, for what a .gz or .zip holds, and for the text of a workbook's cells."""
MAX_ROWS = 20_000_000
MAX_COLUMNS = 2000
MAX_CELLS = 300_000_000
MAX_UNPACKED_BYTES = 2**30
MAX_PARQUET_BYTES = 2**31
MAX_SHEET_CELLS = 30_000_000
"""For workbooks and JSON, where each cell becomes a Python object."""
MAX_COHORT_CELLS = 5_000_000

_REMEDY = "Keep only the columns you need, or count people by group, duration and event first."


def require_within(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise DataError(f"The file has {amount:,} {what}, over the limit of {limit:,}. {_REMEDY}")


def require_size(size: int) -> None:
    require_within(-(-size // 2**20), MAX_BYTES // 2**20, "MB")


def require_unpacked(size: float, limit: int) -> None:
    """`size` may be a count so far, so the message does not state it."""
    if size > limit:
        raise DataError(
            f"When unpacked, the file is over the limit of {limit // 2**20:,} MB. {_REMEDY}"
        )


def require_extent(rows: int, columns: int, cells: int = MAX_CELLS) -> None:
    """`rows` may include a header."""
    require_within(rows - 1, MAX_ROWS, "rows")
    require_within(columns, MAX_COLUMNS, "columns")
    require_within(rows * columns, cells, "cells")
