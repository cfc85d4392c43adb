"""CSV that a spreadsheet opens as text and numbers, and never runs as formulas."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_FORMULA = r"^'*[=+\-@\t\r]"
_HARMLESS = r"^(-|[-+](\d[\d.,]*|\.\d+)([eE][-+]?\d+)?%?)$"
_MANY_ROWS = 1000
_ROWS_AT_ONCE, _PIECES_AHEAD, _THREADS = 30_000, 16, 4


def to_csv(frame: pd.DataFrame, mark: bytes = b"") -> bytes:
    """The frame as UTF-8, without its index. NaN is blank and whole floats are whole numbers.

    `mark` comes first, such as a byte-order mark.
    """
    return b"".join([mark, *csv_pieces([frame])])


def csv_pieces(frames: Iterable[pd.DataFrame]) -> Iterator[bytes]:
    """Frames of the same columns under one header, a piece at a time to spare memory."""
    for place, frame in enumerate(frames):
        if place == 0:
            header = _quoted(_guarded(pa.array([str(name) for name in frame.columns], pa.string())))
            yield ",".join(header.to_pylist()).encode() + b"\n"
        starts = range(0, len(frame) if len(frame.columns) else 0, _ROWS_AT_ONCE)
        with ThreadPoolExecutor(_THREADS) as pool:  # Arrow writes numbers without Python's lock.
            for first in range(0, len(starts), _PIECES_AHEAD):
                some = starts[first : first + _PIECES_AHEAD]
                yield from pool.map(_lines, [frame.iloc[at : at + _ROWS_AT_ONCE] for at in some])


def _lines(rows: pd.DataFrame) -> bytes:
    columns = [_texts(column) for _, column in rows.items()]
    columns[-1] = pc.binary_join_element_wise(columns[-1], "\n", "")
    lines = pc.binary_join_element_wise(*columns, ",")
    together = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")
    return bytes(together[0].as_buffer())


def unguarded(texts: pa.Array) -> pa.Array:
    """Without the apostrophe that `to_csv` puts before a would-be formula."""
    if not pc.any(pc.starts_with(texts, "'")).as_py():
        return texts
    return pc.replace_substring_regex(texts, f"^'({_FORMULA[1:]})", r"\1")


def _texts(column: "pd.Series[Any]") -> pa.Array:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        numbers = column.to_numpy() + 0  # Adding zero turns -0.0 into 0.
        if (shares := _short_shares(numbers)) is not None:
            return shares
        texts = pc.cast(pa.array(numbers, from_pandas=True), pa.string())
        long_whole = (np.abs(numbers) >= 1e10) & (np.abs(numbers) < 1e18)
        long_whole[long_whole] = numbers[long_whole] % 1 == 0
        if long_whole.any():  # Arrow would write these with an exponent.
            digits = pc.cast(pa.array(numbers[long_whole].astype(np.int64)), pa.string())
            texts = pc.replace_with_mask(texts, long_whole, digits)
        return texts.fill_null("")
    codes, distinct = column.factorize()
    if isinstance(distinct.dtype, pd.StringDtype):
        labels = pa.chunked_array(pa.array(distinct)).cast(pa.string()).combine_chunks()
    else:
        labels = pa.array([_text(value) for value in distinct], pa.string())
    return _quoted(_guarded(labels)).take(pa.array(codes, mask=codes < 0)).fill_null("")


def _short_shares(numbers: np.ndarray) -> pa.Array | None:
    """Shares of up to ten decimals are looked up four digits at a time, five times as fast."""
    if len(numbers) < _MANY_ROWS or not 0 <= numbers.min() <= numbers.max() <= 1:
        return None
    units = np.rint(numbers * 1e10)
    if (units / 1e10 != numbers).any():
        return None
    whole, (heads, groups) = units.astype(np.int64), _digits()
    head, middle = whole // 10**8, whole // 10**4
    parts = [heads[head], groups[middle - head * 10**4], groups[whole - middle * 10**4]]
    offsets = np.arange(0, 12 * len(numbers) + 1, 12, dtype=np.int32)
    buffers = pa.py_buffer(offsets), pa.py_buffer(np.column_stack(parts))
    padded = pa.StringArray.from_buffers(len(numbers), *buffers)
    return pc.ascii_rtrim(pc.ascii_rtrim(padded, "0"), ".")


@cache
def _digits() -> tuple[np.ndarray, np.ndarray]:
    """'0.00' to '1.00' and '0000' to '9999', each as the one number that its four bytes make."""
    heads = np.array([f"{number / 100:.2f}" for number in range(101)], "S4")
    groups = np.array([f"{number:04}" for number in range(10_000)], "S4")
    return heads.view(np.uint32), groups.view(np.uint32)


def _text(value: object) -> str:
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _guarded(texts: pa.Array) -> pa.Array:
    runs = pc.and_not(
        pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _HARMLESS)
    )
    return pc.if_else(runs, pc.binary_join_element_wise("'", texts, ""), texts)


def _quoted(texts: pa.Array) -> pa.Array:
    """Also around semicolons and tabs, at which some spreadsheets would start a new cell."""
    enclosed = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(texts, '[",;\t\r\n]'), enclosed, texts)
