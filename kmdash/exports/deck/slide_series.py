"""The parts of a chart, as the plain series that a native chart can draw."""

from dataclasses import dataclass, field
from typing import assert_never

import numpy as np

from kmcore.arrays import Floats
from kmdash.exports.deck.slides import Box, Text
from kmdash.exports.lettering import INK, printable
from kmdash.figures.chart import Key, Panel
from kmdash.figures.parts import (
    BAR_WIDTH,
    Band,
    Bars,
    Caption,
    Cells,
    Labels,
    Part,
    Rule,
    Series,
    Stretch,
    any_known,
    stair_corners,
)
from kmdash.figures.placement import LINE_HEIGHT, with_texts_placed
from kmdash.figures.roles import LOOKS, NAME_ROLES, Role
from kmdash.figures.text import shortened
from kmdash.palette import NEUTRAL, legible

LABEL_SIZE = 11
_POINTS_PER_PIXEL = 0.85
# A scatter chart cannot fill an area, so a band is drawn as its two edges, thin but darker.
_EDGE_WIDTH, _EDGE_DARKENING = 0.75, 3
_STROKES = 120
_PLOT_WIDTH, _BROADEST_BAR = 760, 60


@dataclass(frozen=True, eq=False)
class NativeSeries:
    """NaN breaks the line."""

    name: str
    x: Floats
    y: Floats
    colour: str = NEUTRAL
    opacity: float = 1.0
    width: float = 0.0
    dash: str | None = None
    marker: str | None = None
    labels: list[Text] = field(default_factory=list)
    """One for each point."""
    side: str = "right"
    in_legend: bool = False
    marker_size: float = 10


def panel_series(panel: Panel, plot: Box) -> list[NativeSeries]:
    """`panel` has the axes as they are on the slide, which rules and captions reach across."""
    names = sum(len(p.texts) for p in panel.parts if isinstance(p, Labels) and p.role in NAME_ROLES)
    size = min(LABEL_SIZE, max(6, int(plot.height / LINE_HEIGHT / max(1, names))))
    placed = with_texts_placed(panel, plot.width / size, plot.height / size)
    return [each for part in placed.parts for each in _series_of(part, panel, size)]


def _series_of(part: Part, panel: Panel, size: int) -> list[NativeSeries]:
    match part:
        case Series():
            x, y = stair_corners(part.x, part.y) if part.steps else (part.x, part.y)
            return [*_intervals(part), _styled(part.role, part.name, x, y, part.colour)]
        case Band(role=Role.LAYER):
            return [_hatching(part)]
        case Band():
            return [_edges(part)] if any_known(part.lower) else []
        case Labels():
            return [_labels(part, size)] if part.texts else []
        case Bars():
            return [_bars(part, panel)]
        case Rule():
            return [_rule(part, panel)]
        case Stretch():  # It cannot be shaded, so a rule shows where it begins.
            return [_rule(Rule(Role.MOMENT, "x", part.start), panel)]
        case Caption():
            return [_caption(part, panel, size)]
        case Cells():
            raise ValueError("Cells are drawn as a table, and cannot share a panel.")
        case _:
            assert_never(part)


def key_series(key: Key) -> NativeSeries:
    """A series without points, which shows only in the legend."""
    nowhere = np.array([np.nan])
    if opacity := _EDGE_DARKENING * LOOKS[key.role].swatch_opacity:
        name = printable(key.text)
        width = 6 if key.role is Role.BAR else _EDGE_WIDTH
        return NativeSeries(name, nowhere, nowhere, key.colour, opacity, width, in_legend=True)
    return _styled(key.role, key.text, nowhere, nowhere, key.colour, in_legend=True)


def _styled(
    role: Role, name: str, x: Floats, y: Floats, colour: str, in_legend: bool = False
) -> NativeSeries:
    look = LOOKS[role]
    return NativeSeries(
        printable(name),
        x,
        y,
        colour,
        look.opacity,
        look.width * _POINTS_PER_PIXEL,
        look.dash,
        look.marker,
        in_legend=in_legend,
        marker_size=look.marker_size,
    )


def _intervals(series: Series) -> list[NativeSeries]:
    intervals, look = series.intervals, LOOKS[series.role]
    if intervals is None or not any_known(intervals.lower):
        return []
    ends = np.column_stack([intervals.lower, intervals.upper, intervals.lower * np.nan]).ravel()
    x, y = (
        (ends, np.repeat(series.y, 3)) if intervals.along == "x" else (np.repeat(series.x, 3), ends)
    )
    name, width = printable(f"{series.name}: interval"), look.interval_width * _POINTS_PER_PIXEL
    return [NativeSeries(name, x, y, series.colour, look.interval_opacity, width)]


def _edges(band: Band) -> NativeSeries:
    x, y = (np.insert(values, len(values) // 2, np.nan) for values in band.outline())
    opacity = _EDGE_DARKENING * LOOKS[band.role].opacity
    return NativeSeries("interval", x, y, band.colour, opacity, _EDGE_WIDTH)


def _hatching(band: Band) -> NativeSeries:
    """Close upright strokes stand in for a filled area."""
    x = np.linspace(band.x[0], band.x[-1], _STROKES)
    step = np.searchsorted(band.x, x, side="right") - 1
    y = np.column_stack([band.lower[step], band.upper[step], x * np.nan]).ravel()
    return NativeSeries("layer", np.repeat(x, 3), y, band.colour, LOOKS[band.role].opacity, 1.5)


def _bars(bars: Bars, panel: Panel) -> NativeSeries:
    """A scatter chart has no bars, so each is a broad upright line."""
    y = np.column_stack([0 * bars.y, bars.y, np.nan * bars.y]).ravel()
    width = min(_BROADEST_BAR, BAR_WIDTH * _PLOT_WIDTH / (panel.x.high - panel.x.low))
    name, opacity = printable(bars.name), LOOKS[bars.role].opacity
    return NativeSeries(name, np.repeat(bars.x, 3), y, bars.colour, opacity, width)


def _labels(labels: Labels, size: int) -> NativeSeries:
    look, size = LOOKS[labels.role], min(size, max(8, 220 // len(labels.texts)))
    x, y = np.array([(label.x, label.y) for label in labels.texts], float).T
    texts = [
        Text(shortened(label.text), size, legible(label.colour), look.bold)
        for label in labels.texts
    ]
    return NativeSeries("labels", x, y, labels=texts, side=look.side)


def _rule(rule: Rule, panel: Panel) -> NativeSeries:
    at = np.full(2, float(rule.at))
    if rule.axis == "x":
        return _styled(rule.role, "rule", at, _heights(panel, *rule.reach), rule.colour)
    return _styled(rule.role, "rule", np.array([panel.x.low, panel.x.high]), at, rule.colour)


def _heights(panel: Panel, *shares: float) -> Floats:
    return np.interp(shares, [0, 1], [panel.y.low, panel.y.high])


def _caption(caption: Caption, panel: Panel, size: int) -> NativeSeries:
    y = _heights(panel, caption.height)
    name, text = printable(caption.text) or "moment", Text(caption.text, size, INK, True)
    side = "left" if caption.before else "right"
    return NativeSeries(name, np.array([caption.x], float), y, labels=[text], side=side)
