"""Names at the ends of lines, placed so that none covers another."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np

from kmcore.arrays import Floats
from kmdash.figures.parts import Labels, PlacedText, Series
from kmdash.figures.roles import FONT_SIZE, Role
from kmdash.figures.text import BOLD_WIDENING, shortened, text_width

_USUAL_PLOT_WIDTH = 800


def at_end(series: Series, text: str | None = None) -> PlacedText:
    """The series' name, or another text, at its last known point."""
    known = np.flatnonzero(np.isfinite(series.y))
    last = known[-1] if len(known) else -1
    return PlacedText(
        float(series.x[last]), float(series.y[last]), text or series.name, series.colour
    )


def end_labels(
    labels: Sequence[PlacedText], width: float, gap: float, low: float, high: float
) -> Labels:
    """Moved `gap` apart where they would overlap, within low..high of a panel `width` wide.

    This is for figures made straight from traces. A `Chart`'s names are placed when it is drawn.
    """
    letter_size = width * FONT_SIZE / _USUAL_PLOT_WIDTH
    clusters: list[list[PlacedText]] = []
    reach, longest = -math.inf, 0.0
    for label in sorted((label for label in labels if math.isfinite(label.y)), key=lambda a: a.x):
        if label.x >= reach:
            clusters.append([])
            longest = 0.0
        clusters[-1].append(label)
        longest = max(longest, widest([label.text]))
        reach = label.x + letter_size * longest
    placed = []
    for cluster in clusters:
        if cluster is clusters[-1]:  # Those near the right edge go into the margin together.
            near = cluster[-1].x - width / 7
            cluster[:] = [a._replace(x=cluster[-1].x) if a.x > near else a for a in cluster]
        cluster.sort(key=lambda label: label.y)
        heights = spread(np.array([label.y for label in cluster]), gap, low + gap / 2, high)
        placed += [label._replace(y=float(y)) for label, y in zip(cluster, heights, strict=True)]
    return Labels(Role.END_LABEL, placed)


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
