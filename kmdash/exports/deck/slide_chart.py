"""A chart's description as native, editable charts and tables on a slide."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from pptx.enum.text import PP_ALIGN

from kmcore.arrays import Floats
from kmdash.exports.deck import slides
from kmdash.exports.deck.heat_table import add_heat_table
from kmdash.exports.deck.native_chart import LEGEND_HEIGHT, add_chart
from kmdash.exports.deck.slide_series import LABEL_SIZE, NativeSeries, key_series, panel_series
from kmdash.exports.deck.slides import Box, Text
from kmdash.exports.lettering import SOFT_INK
from kmdash.figures.axes import Axis, round_step
from kmdash.figures.chart import AT_RISK_TITLE, AtRisk, Chart, Panel
from kmdash.figures.parts import Band, Cells, Series
from kmdash.figures.text import shortened, text_width
from kmdash.palette import legible

_RISK_ROW, _AXIS, _WIDEST_COLUMN, _BETWEEN_PANELS = 14, 42, 130, 20
_LONGEST_NAME = 50


def add_figure(slide: Any, box: Box, chart: Chart) -> None:
    """A native chart for each panel."""
    if chart.grid_columns:
        raise ValueError("A grid of panels is too small to read on a slide. Draw one chart.")
    panels, at_risk = [_rounded(panel) for panel in chart.panels], chart.at_risk
    first = panels[0]
    match first.parts:
        case [Cells() as cells]:
            add_heat_table(slide, box, first, cells)
            return
    table_height = (len(at_risk.rows) + 1) * _RISK_ROW if at_risk else 0
    left = max(58, LABEL_SIZE * max(map(text_width, _names(first.y).values()), default=0) + 24)
    right = LABEL_SIZE * chart.names_width + (44 if at_risk else 24)
    width, height = (box.width - left - right) / len(panels), box.height - table_height
    gap = _BETWEEN_PANELS if len(panels) > 1 else 0
    for place, panel in enumerate(panels):
        plot = Box(
            box.left + left + place * width,
            box.top + LEGEND_HEIGHT,
            width - gap,
            height - LEGEND_HEIGHT - _AXIS,
        )
        before, after = 8 if place else left, right if panel is panels[-1] else 12
        frame = Box(plot.left - before, box.top, before + plot.width + after, height)
        series = panel_series(panel, plot)
        series += _tick_names(panel, "x")
        if not place:
            series += [*_tick_names(panel, "y"), *map(key_series, chart.keys)]
        add_chart(slide, frame, plot, series, panel.x, panel.y, shares_y=place > 0)
    if at_risk:
        _add_risk_table(slide, plot._replace(top=box.top + height), right, first.x, at_risk)


def _rounded(panel: Panel) -> Panel:
    drawn = [(part.x, part.y) for part in panel.parts if isinstance(part, Series)]
    drawn += [part.outline() for part in panel.parts if isinstance(part, Band)]
    xs, ys = [x for x, _ in drawn], [y for _, y in drawn]
    return replace(panel, x=_from_round_start(panel.x, xs), y=_from_round_start(panel.y, ys))


def _from_round_start(axis: Axis, drawn: list[Floats]) -> Axis:
    """A native axis counts its ticks from its minimum, so that must be round."""
    if axis.names or (
        axis.kind == "share" and axis.step and axis.low > 0
    ):  # Its title tells where.
        return axis
    span = axis.high - axis.low
    step = axis.step or round_step(span, 6)
    # Room that is only padding must not cost a whole step.
    least = np.nanmin(np.concatenate([[axis.low + 0.055 * span], *drawn]))
    return replace(axis, low=math.floor(max(axis.low, least) / step + 1e-9) * step, step=step)


def _names(axis: Axis) -> dict[float, str]:
    """What would run on to further lines on screen has room for one long line here."""
    names = axis.named_ticks()
    return (
        {at: shortened(axis.names[at], _LONGEST_NAME) for at in names} if axis.wraps_at else names
    )


def _tick_names(panel: Panel, along: str) -> list[NativeSeries]:
    """A native axis of numbers cannot show names, so they are labels of points on its edge."""
    names = _names(panel.x if along == "x" else panel.y)
    if not names:
        return []
    places = np.array(list(names), float)
    labels = [Text(name, LABEL_SIZE, SOFT_INK) for name in names.values()]
    if along == "x":
        foot = np.full(len(places), panel.y.high if panel.y.downward else panel.y.low)
        return [NativeSeries("ticks", places, foot, labels=labels, side="bottom")]
    # On a logarithmic axis, rounding can put a point at the very edge outside the plot.
    edge = np.full(len(places), panel.x.low * (1.001 if panel.x.kind == "ratio" else 1))
    return [NativeSeries("names", edge, places, labels=labels, side="left")]


def _add_risk_table(slide: Any, under: Box, right: float, x: Axis, at_risk: AtRisk) -> None:
    """Each column is centred on its tick, and the names stand to the right, as on screen."""
    per_unit, ticks = under.width / (x.high - x.low), len(at_risk.times)
    spacing = (x.step or 0) * per_unit
    width = min(spacing, _WIDEST_COLUMN)
    left = under.left + (at_risk.times[0] - x.low) * per_unit - width / 2
    heading = Text(AT_RISK_TITLE, 10, SOFT_INK, True)
    slides.add_text(slide, under._replace(height=_RISK_ROW), [heading])
    widths = [width] * ticks + [right]
    texts = [[*row.texts(), shortened(row.name)] for row in at_risk.rows]
    if spacing > width:  # Blank columns keep a few ticks from pushing the table off the slide.
        for place in range(ticks - 1, 0, -1):
            widths.insert(place, spacing - width)
            for cells in texts:
                cells.insert(place, "")
    rows = [
        [[Text(text, 10, legible(row.colour))] for text in cells]
        for cells, row in zip(texts, at_risk.rows, strict=True)
    ]
    aligns = [PP_ALIGN.CENTER] * (len(widths) - 1) + [PP_ALIGN.LEFT]
    corner = (left, under.top + _RISK_ROW)
    slides.add_table(slide, corner, widths, [_RISK_ROW] * len(rows), rows, aligns, ruled=False)
