"""A Parquet file as a table of text."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from kmcore.errors import DataError
from kmcore.inputs.files import limits
from kmcore.inputs.table import Table, typed_table

_FIRST_DAY, _LAST_DAY = np.array(["0001-01-01", "9999-12-31"], "M8[D]").astype(int).tolist()
_WIDTHS = {"BOOLEAN": 1, "INT32": 4, "FLOAT": 4, "BYTE_ARRAY": 0}
"""Bytes for each value, where that is not 8. Those of text are counted apart."""
_BATCH_BYTES = 2**26


def read_parquet(data: bytes) -> Table:
    try:
        # In nanoseconds, Spark's and Hive's 9999-12-31 would wrap round to 1816.
        file = pq.ParquetFile(pa.BufferReader(data), coerce_int96_timestamp_unit="ms")
        schema = file.schema_arrow
        plain = [field.name for field in schema if not _is_nested(field.type)]
        if not plain:
            raise DataError("The Parquet file has no plain columns. Export it as a flat table.")
        _refuse_oversized(file, data)
        source = file.read(plain if len(plain) < len(schema) else None)
        source.validate(full=True)
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        # pandas stores a pivot table's labels last, and they belong first.
        fields = sorted(
            zip(source.schema, source.columns, strict=True), key=lambda f: f[0].name not in index
        )
        columns, size = [], 0
        with ThreadPoolExecutor(2) as pool:
            for name, texts in pool.map(_named_text, *zip(*fields, strict=True)):
                limits.require_unpacked(size := size + texts.nbytes, limits.MAX_PARQUET_BYTES)
                columns.append((name, texts))
    except DataError:
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError, OverflowError):
        raise DataError("The Parquet file cannot be read. Export it again, or as CSV.") from None
    return typed_table(columns, nested=len(schema) - len(plain))


def _is_nested(kind: pa.DataType) -> bool:
    """pandas' intervals are stored as records, but read well as text."""
    storage = getattr(kind, "storage_type", kind)
    return bool(pa.types.is_nested(kind if pa.types.is_struct(storage) else storage))


def _refuse_oversized(file: pq.ParquetFile, data: bytes) -> None:
    """Repeated values are stored once, so the sizes that the file states are too small."""
    about, limit = file.metadata, limits.MAX_PARQUET_BYTES
    limits.require_extent(about.num_rows + 1, about.num_columns)
    groups = range(about.num_row_groups)
    limits.require_unpacked(sum(about.row_group(n).total_byte_size for n in groups), limit)
    leaves = {n: leaf for n, leaf in enumerate(file.schema) if not leaf.max_repetition_level}
    widths = (leaf.length or _WIDTHS.get(leaf.physical_type, 8) for leaf in leaves.values())
    size = about.num_rows * sum(widths)
    limits.require_unpacked(size, limit)
    texts = [
        n
        for n, leaf in leaves.items()
        if leaf.physical_type == "BYTE_ARRAY" and leaf.path == leaf.name
    ]
    coded = pq.ParquetFile(pa.BufferReader(data), metadata=about, read_dictionary=texts)
    longest = {(group, n): _longest_repeat(coded, group, n) for group in groups for n in texts}
    most = sum(
        length * about.row_group(group).num_rows
        + about.row_group(group).column(n).total_uncompressed_size
        for (group, n), length in longest.items()
    )
    if size + most <= limit:
        return
    for (group, n), length in longest.items():
        rows = min(max(1, _BATCH_BYTES // max(1, length)), 2**16)
        for batch in file.reader.iter_batches(rows, [group], [n]):
            size += _decoded(batch.column(0)).nbytes
            limits.require_unpacked(size, limit)


def _longest_repeat(coded: pq.ParquetFile, group: int, column: int) -> int:
    """At most how many bytes a row can borrow from a dictionary, or from the row before."""
    chunk = coded.metadata.row_group(group).column(column)
    if any(name.startswith("DELTA") for name in chunk.encodings):
        return int(chunk.total_uncompressed_size)
    if not any("DICTIONARY" in name for name in chunk.encodings):
        return 0
    for batch in coded.reader.iter_batches(1, [group], [column]):
        # The first row comes with the whole dictionary.
        if pa.types.is_dictionary((first := batch.column(0)).type) and len(first.dictionary):
            return int(pc.max(pc.binary_length(first.dictionary)).as_py())
    return int(chunk.total_uncompressed_size)


def _decoded(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column


def _named_text(field: pa.Field, column: pa.ChunkedArray) -> tuple[str, pa.ChunkedArray]:
    name = "" if field.name.startswith("__index_level") else field.name
    column = _decoded(column)
    kind = column.type
    if frequency := _period_frequency(field):
        column = _first_days(column, frequency)
    elif pa.types.is_timestamp(kind) or pa.types.is_date32(kind):
        column = _days(column)
    elif pa.types.is_duration(kind):
        name += " (days)"
        per_day = np.timedelta64(1, "D") / np.timedelta64(1, kind.unit)
        column = pc.divide(column.cast(pa.int64()).cast(pa.float64(), safe=False), per_day)
    elif isinstance(kind, pa.BaseExtensionType) or pa.types.is_fixed_size_binary(kind):
        column = _one_by_one(column)
    try:
        texts = column.cast(pa.string())
    except pa.ArrowInvalid:  # Bytes that are not text, such as hashed identifiers.
        texts = _one_by_one(column)
    return name, texts.fill_null("")


def _one_by_one(column: pa.ChunkedArray) -> pa.ChunkedArray:
    def text(value: object) -> str | None:
        if value is None:
            return None
        return f"0x{value.hex()}" if isinstance(value, bytes) else str(value)

    parts = [pa.array(map(text, chunk.to_pylist()), pa.string()) for chunk in column.chunks]
    return pa.chunked_array(parts, pa.string())


def _days(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Calendar days. Infinite ones, as databases write them, become the years 1 and 9999."""
    kind = column.type
    if pa.types.is_timestamp(kind):
        ticks = column.cast(pa.int64())
        per_day = int(np.timedelta64(1, "D") // np.timedelta64(1, kind.unit))
        extreme = 2**63 - 2 * per_day
        is_early = pc.less(ticks, max(_FIRST_DAY * per_day, -extreme))
        is_late = pc.greater(ticks, min(_LAST_DAY * per_day, extreme))
        if pc.any(is_far := pc.or_(is_early, is_late)).as_py():
            column = pc.if_else(is_far, None, column)
        days = pc.local_timestamp(column).cast(pa.date32()).cast(pa.int32())
    else:
        days = column.cast(pa.int32())
        is_early, is_late = pc.less(days, _FIRST_DAY), pc.greater(days, _LAST_DAY)
    for is_beyond, day in ((is_early, _FIRST_DAY), (is_late, _LAST_DAY)):
        days = pc.if_else(is_beyond, pa.scalar(day, pa.int32()), days)
    return days.cast(pa.date32())


def _period_frequency(field: pa.Field) -> str | None:
    """Arrow knows pandas' periods as a type only once pandas has read or written Parquet."""
    if getattr(field.type, "extension_name", "") == "pandas.period":
        return str(field.type.freq)
    about = field.metadata or {}
    if about.get(b"ARROW:extension:name") == b"pandas.period":
        return str(json.loads(about[b"ARROW:extension:metadata"])["freq"])
    return None


def _first_days(column: pa.ChunkedArray, frequency: str) -> pa.ChunkedArray:
    ordinals = column.cast(pa.int64()).fill_null(pd.NaT.value).to_numpy()
    periods = pd.PeriodIndex.from_ordinals(ordinals, freq=frequency)
    return _days(pa.chunked_array([pa.array(periods.start_time)]))
