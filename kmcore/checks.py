"""Turn a caller's lists into arrays, or say which value is wrong and what to give instead."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kmcore.arrays import Bools, Dates, Floats, Times
from kmcore.errors import DataError

LARGEST_NUMBER = 1e15
"""No time or count is larger. Beyond it floats stop counting one by one."""

_LARGEST_NUMBER_BITS = int(np.float64(LARGEST_NUMBER).view(np.uint64))


def as_events(event: ArrayLike) -> Bools:
    codes = _flat("event", event)
    if codes.dtype == bool:
        return codes
    if codes.dtype == np.int64 and _largest_bits(codes) <= 1:
        return codes.astype(bool)
    remedy = "Use 1 or true for left, and 0 or false for still there."
    if codes.dtype.kind not in "iuf":
        codes = as_floats("event", codes, remedy)
    is_event: Bools = codes == 1
    refuse(
        codes != is_event, lambda row: f"event in row {row + 1} is {shown(codes[row])}. {remedy}"
    )
    return is_event


def as_durations(duration: ArrayLike) -> Times:
    """Valid integers stay as they are, since they are counted and need not become floats."""
    times = _flat("duration", duration)
    if times.dtype == np.int64 and _largest_bits(times) <= LARGEST_NUMBER:
        return times
    return as_amounts("duration", times)


def _largest_bits(values: np.ndarray[Any, Any]) -> int:
    """One pass checks both ends of a range: read as unsigned, what is negative or NaN is huge."""
    return int(values.view(np.uint64).max(initial=0))


def as_amounts(name: str, values: ArrayLike) -> Floats:
    amounts = as_floats(name, values)
    if _largest_bits(amounts) > _LARGEST_NUMBER_BITS:
        refuse(
            ~((amounts >= 0) & (amounts <= LARGEST_NUMBER)),
            lambda row: (
                f"{name} in row {row + 1} is {shown(amounts[row])}. "
                f"Give a number from 0 to {LARGEST_NUMBER:g}, or leave the row out."
            ),
        )
    return amounts


def as_floats(name: str, values: ArrayLike, remedy: str = "Give plain numbers.") -> Floats:
    array = _flat(name, values)
    if array.dtype.kind in "biuf":
        return array.astype(float, copy=False)
    if array.dtype.kind not in "OUS":
        raise DataError(f"{name} holds values of type {array.dtype}. {remedy}")
    cells = pd.Series(array, dtype=object)
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
    refuse(
        np.isnan(numbers) & cells.notna().to_numpy(),
        lambda row: f"{name} has '{array[row]}' in place {row + 1}. {remedy}",
    )
    return numbers


def as_days(name: str, values: ArrayLike | list[object]) -> Dates:
    """NaT where one is missing. A time with a zone keeps its local day."""
    cells = pd.Series(values if isinstance(values, (pd.Series, pd.Index)) else _flat(name, values))
    if cells.dtype.kind != "M":
        cells = cells.astype("string").str.strip().replace("", None)
        dates = pd.to_datetime(cells.str[:10], format="%Y-%m-%d", errors="coerce")
        refuse(
            (dates.isna() & cells.notna()).to_numpy(),
            lambda row: (
                f"{name} in row {row + 1} is '{cells.iloc[row]}'. Give a date like 2024-06-30."
            ),
        )
        cells = dates
    return np.asarray(cells.dt.tz_localize(None).to_numpy(), "M8[D]")


def _flat(name: str, values: ArrayLike | list[object]) -> np.ndarray[Any, Any]:
    try:
        if (array := np.asarray(values)).ndim == 1:
            return array
    except ValueError:  # Lists of unequal length.
        pass
    raise DataError(f"{name} must be one flat list of values.")


def require_length(name: str, length: int, rows: int) -> None:
    if length != rows:
        raise DataError(f"{name} has {length} values but duration has {rows}. Give one a row.")


def refuse(bad: Bools, message: Callable[[int], str]) -> None:
    if bad.any():
        others = int(bad.sum()) - 1
        first = message(int(bad.argmax()))
        raise DataError(f"{first} ({others:,} more like it.)" if others else first)


def shown(number: float) -> str:
    return "missing" if np.isnan(number) else f"{number:g}"
