"""A column of times stayed, however they are written."""

import numpy as np

from kmcore.arrays import Bools, Floats
from kmcore.display import counted
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.text import clock, lengths, numerals, open_times, vocabulary
from kmcore.inputs.text.cells import Cells

_RANGE = r"(?i)^(<|≤|under|less than|up to)|^\d[\d.,]* ?([-–—]|to) ?\d+( \D*)?$"


def times_stayed(context: ReadingContext, name: str) -> tuple[Floats, str | None, Bools]:
    """The times, their unit, and which of them say only that someone stayed at least so long."""
    cells, is_open = context.table[name], np.zeros(len(context.table), bool)
    if not cells.holds_numbers or (np.isnan(context.numbers(cells)) & ~cells.is_empty).any():
        cells, is_open = open_times.without_bounds(cells)
        _object_to_ranges(context, name, cells)
    if cells.mostly(clock.is_span):
        times, unit = clock.spans_in(cells.encoded[1])
    elif cells.mostly(lengths.is_length):
        times, unit = lengths.lengths_in(cells.encoded[1])
    else:
        return context.amounts(name, cells=cells), vocabulary.unit_in(name), is_open
    times = times[cells.encoded[0]]
    context.reject(cells.is_empty, f"'{name}' is empty", name)
    context.reject(np.isnan(times), f"'{name}' is not a length of time", name)
    return times, unit, is_open


def cut_at_bounds(
    times: Floats, left: Bools, is_open: Bools, has_status: bool
) -> tuple[Floats, Bools]:
    """Where '24+' hides when some left, nothing is known beyond the longest plain time."""
    is_plain = ~is_open & ~np.isnan(times)
    if has_status and (left & is_open).any() and is_plain.any():
        times = np.minimum(times, times[is_plain].max())
    return times, left & ~is_open


def _object_to_ranges(context: ReadingContext, name: str, cells: Cells) -> None:
    codes, texts = cells.encoded
    rows = np.flatnonzero(numerals.matching(texts, _RANGE)[codes])
    if len(rows) > max(len(cells) / 50, 1):
        context.object_to(
            f"{counted(len(rows), 'row has', 'rows have')} a range in '{name}', like "
            f"'{cells.at(rows[:1])[0][:40]}'. Without them the curve would be tilted.",
            "Give each a single time.",
        )
