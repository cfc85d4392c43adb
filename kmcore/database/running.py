"""Run one query within its time limit, and keep its rows as a Parquet file of text."""

import re
import time
from collections.abc import Callable, Sequence
from decimal import Decimal
from threading import Thread
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from kmcore.database.connection import Database
from kmcore.errors import DataError
from kmcore.inputs.files import limits

if TYPE_CHECKING:
    from sqlalchemy import Connection

_CELLS_AT_ONCE = 200_000
_CAST_BY_ARROW = {"str", "int", "float", "bool", "date"}
_CONNECTION_FAULTS = {
    "password|authenticat|access denied|unauthori[sz]ed|role .* does not exist|error 40[13]": (
        "The database refused the login. Check the user name, the password and their rights."
    ),
    "unknown database|database .* does not exist": (
        "The server has no database of that name. Check the address."
    ),
    "ssl|tls|certificate": "No secure connection could be made. Check the settings for TLS.",
}


class Rows(NamedTuple):
    names: tuple[str, ...]
    number: int
    parquet: bytes


def run(database: Database, query: str, on_wait: Callable[[int], None] | None = None) -> Rows:
    """`on_wait` is called a few times a second, with the number of rows that have come.

    A thread does the work, so that the limit also holds for a server that never answers.
    """
    job = _Job(database, query)
    _ = database.engine  # What is wrong with the settings needs no thread.
    thread = Thread(target=job.work, daemon=True)
    thread.start()
    try:
        while thread.is_alive() and not job.must_stop():
            thread.join(0.25)
            if on_wait:
                on_wait(job.rows)
        if isinstance(job.result, Rows):
            return job.result
        if job.result is None or job.must_stop():
            raise DataError(
                f"The database did not finish within the time limit of {database.timeout:g} "
                "seconds. Try again, read a smaller view, or raise the connection's timeout."
            )
        raise DataError(job.result)
    finally:
        job.deadline = 0


class _Job:
    def __init__(self, database: Database, query: str) -> None:
        self._database, self._query = database, query
        self.deadline = time.monotonic() + database.timeout
        self.rows = 0
        self.result: Rows | str | None = None
        """The rows, or what went wrong. A driver's own error never leaves the thread."""

    def must_stop(self) -> bool:
        return time.monotonic() >= self.deadline

    def work(self) -> None:
        is_connected = False
        try:
            with self._database.engine.connect() as connection:
                self._database.restrict(connection, self.must_stop)
                is_connected = True
                self.result = self._fetch(connection)
        except DataError as error:
            self.result = str(error)
        except Exception as error:  # Not every driver's errors are wrapped by SQLAlchemy.
            cause = getattr(error, "orig", None) or error
            said = str(getattr(cause, "message", None) or cause)
            self.result = self._query_fault(said) if is_connected else _connection_fault(said)

    def _fetch(self, connection: "Connection") -> Rows | None:
        options = {"stream_results": True, "no_parameters": True}
        with connection.exec_driver_sql(self._query, execution_options=options) as result:
            names = tuple(result.keys())
            schema = pa.schema([(name, pa.string()) for name in names])
            file, size = pa.BufferOutputStream(), 0
            with pq.ParquetWriter(file, schema, compression="zstd") as writer:
                for rows in result.partitions(max(1, _CELLS_AT_ONCE // len(names))):
                    if self.must_stop():
                        return None
                    batch = pa.record_batch(list(map(_as_text, zip(*rows, strict=True))), schema)
                    writer.write_batch(batch)
                    self.rows, size = self.rows + len(rows), size + batch.nbytes
                    _require_readable(self.rows, len(names), size, file.tell())
        return Rows(names, self.rows, file.getvalue().to_pybytes())

    def _query_fault(self, said: str) -> str:
        line = self._database.without_secrets(said).strip().partition("\n")[0]
        return f"The database could not give the table: {line[:300].rstrip('.')}."


def _connection_fault(said: str) -> str:
    """In our own words, since a mistyped address can put a password anywhere in the driver's."""
    for pattern, message in _CONNECTION_FAULTS.items():
        if re.search(pattern, said, re.IGNORECASE):
            return message
    return "The database cannot be reached. Check that it is running, and check the address."


def _require_readable(rows: int, columns: int, text_bytes: int, file_bytes: int) -> None:
    if (
        rows > limits.MAX_ROWS
        or rows * columns > limits.MAX_CELLS
        or text_bytes > limits.MAX_PARQUET_BYTES
        or file_bytes > limits.MAX_BYTES
    ):
        raise DataError(
            f"The result is still too large to read after {rows:,} rows. Keep fewer columns, or "
            "read a view with part of the table."
        )


def _as_text(values: Sequence[object]) -> pa.Array:
    kinds = {kind.__name__ for kind in set(map(type, values))} - {"NoneType"}
    if len(kinds) == 1 and kinds <= _CAST_BY_ARROW:
        try:
            return pa.array(values).cast(pa.string())
        except OverflowError:  # Unsigned identifiers of 64 bits.
            pass
    return pa.array(map(_text, values), pa.string())


def _text(value: object) -> str | None:
    """A timestamp keeps its own offset, and so the day that it shows."""
    if value is None:
        return None
    if isinstance(value, bytes | memoryview):
        # MySQL's BIT(1) comes as one byte.
        return str(value[0]) if len(value) == 1 else f"0x{value.hex()}"
    return format(value, "f") if isinstance(value, Decimal) else str(value)
