"""Names at the ends of lines, placed so that none covers another."""

from collections.abc import Iterable
from statistics import fmean

import numpy as np

from kmcore.arrays import Floats
from kmdash.figures.parts import PlacedText, Series
from kmdash.figures.text import BOLD_WIDENING, shortened, text_width


def at_end(series: Series, text: str | None = None) -> PlacedText:
    """The series' name, or another text, at its last known point."""
    known = np.flatnonzero(np.isfinite(series.y))
    last = known[-1] if len(known) else -1
    return PlacedText(
        float(series.x[last]), float(series.y[last]), text or series.name, series.colour
    )


def widest(names: Iterable[str]) -> float:
    """The room that the longest takes as a bold label, in units of the font's size."""
    return BOLD_WIDENING * max((text_width(shortened(name)) for name in names), default=0.0)


def spread(ascending: Floats, gap: float, low: float, high: float) -> Floats:
    """Heights at least `gap` apart, as near to the given ones as can be."""
    offsets = gap * np.arange(len(ascending))
    runs: list[list[float]] = []  # Neighbours that would overlap move as one.
    for base in (ascending - offsets).tolist():
        runs.append([base])
        while len(runs) > 1 and fmean(runs[-2]) > fmean(runs[-1]):
            runs[-2:] = [runs[-2] + runs[-1]]
    bases = [fmean(run) for run in runs for _ in run]
    return np.asarray(np.clip(bases, low, high - offsets[-1]) + offsets)
