"""A Parquet file as a table of text."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from kmcore.errors import DataError
from kmcore.inputs.files import limits
from kmcore.inputs.table import Table, unique_names
from kmcore.inputs.text.cells import Cells


def read_parquet(data: bytes) -> Table:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        limits.require_extent(about.num_rows + 1, about.num_columns)
        unpacked = sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
        limits.require_size(unpacked, 2 * limits.MAX_UNPACKED_BYTES, "MB when unpacked")
        source = file.read()
        source.validate(full=True)
        index = (source.schema.pandas_metadata or {}).get("index_columns", [])
        # pandas stores a pivot table's labels last, and they belong first.
        named = sorted(
            zip(source.column_names, source.columns, strict=True), key=lambda c: c[0] not in index
        )
        flat = [(name, column) for name, column in named if not pa.types.is_nested(column.type)]
        with ThreadPoolExecutor(2) as pool:
            cells = list(pool.map(_as_text, (column for _, column in flat)))
    except DataError:
        raise
    except (pa.ArrowException, OSError, ValueError):
        raise DataError("The Parquet file cannot be read. Export it again, or as CSV.") from None
    if not flat:
        raise DataError("The Parquet file has no plain columns. Export it as a flat table.")
    headers = ["" if name.startswith("__index_level") else name for name, _ in flat]
    units = (" (days)" * pa.types.is_duration(column.type) for _, column in flat)
    names = unique_names(map(str.__add__, headers, units))
    nested = len(named) - len(flat)
    return Table(
        dict(zip(names, cells, strict=True)),
        np.arange(2, source.num_rows + 2, dtype=np.int32),
        decimal=".",
        notes=(f"Columns of lists or records are left out ({nested}).",) * (nested > 0),
    )


def _as_text(column: pa.ChunkedArray) -> Cells:
    kind = column.type
    if pa.types.is_timestamp(kind):
        column = pc.local_timestamp(column).cast(pa.date32())
    elif pa.types.is_duration(kind):
        per_day = np.timedelta64(1, "D") / np.timedelta64(1, kind.unit)
        column = pc.divide(column.cast(pa.int64()).cast(pa.float64(), safe=False), per_day)
    elif isinstance(kind, pa.BaseExtensionType) or pa.types.is_fixed_size_binary(kind):
        return Cells.of("" if value is None else str(value) for value in column.to_pylist())
    return Cells(column.cast(pa.string()).fill_null(""))
