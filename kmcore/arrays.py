"""The array types that the package passes around, and a quick way through long arrays."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Dates = NDArray[np.datetime64]
Times = NDArray[np.float64] | NDArray[np.int64]

_CACHE_ROWS = 32_768


def pieces(length: int) -> Iterator[slice]:
    """Slices that fit the processor's cache, in which a formula's temporaries cost nothing."""
    return (slice(first, first + _CACHE_ROWS) for first in range(0, length, _CACHE_ROWS))
