"""An export may omit those who left before some day, and keep the others who started with them."""

from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.inputs.detect.as_of import people_at

_FEWEST = 20


class FirstEnd(NamedTuple):
    day: str
    early: int
    """How many started long before it."""


def late_first_end(
    start: Ints | Floats, duration: Floats, event: Bools, counts: Floats | None = None
) -> FirstEnd | None:
    """Many started long before the first end, though later starters often left sooner than that."""

    def total(values: Bools | Ints | Floats) -> float:
        return float(values.sum() if counts is None else values @ counts)

    if total(event) < _FEWEST:
        return None
    first_end = int((start[event] + duration[event]).min())
    typical = np.quantile(
        duration[event], 0.5, weights=people_at(counts, event), method="inverted_cdf"
    )
    early = int(total(start < first_end - max(typical, 90)))
    days_before = total(np.maximum(first_end - start, 0))
    days_since = total(duration) - days_before
    is_no_chance = days_before * total(event) >= 10 * days_since > 0  # Ten or more were due.
    is_late = early >= _FEWEST and is_no_chance
    return FirstEnd(str(np.datetime64(first_end, "D")), early) if is_late else None
