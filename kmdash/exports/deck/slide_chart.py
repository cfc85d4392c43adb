"""A story's plotly figure as native, editable XY charts, with its at-risk table."""

import math
from typing import Any

import numpy as np
import plotly.graph_objects as go
from pptx.enum.text import PP_ALIGN

from kmcore.arrays import Floats
from kmcore.display import number
from kmdash.exports.deck import slides
from kmdash.exports.deck.native_chart import LEGEND_HEIGHT, Scale, add_chart
from kmdash.exports.deck.slide_series import (
    LABEL_SIZE,
    Series,
    as_typed,
    labels_of,
    marks_of,
    series_of,
)
from kmdash.exports.deck.slides import Box, Text
from kmdash.exports.lettering import SOFT_INK, text_width
from kmdash.figures.base import Trace, time_ticks
from kmdash.findings.finding import TextTable

MOST_RISK_ROWS = 6
"""An at-risk table of more groups would squash the chart, and is handed back instead."""
_RISK_ROW, _AXIS, _WIDEST_COLUMN = 14, 42, 130


def add_figure(slide: Any, box: Box, figure: go.Figure) -> TextTable | None:
    """A chart for each panel. Returns the at-risk table if there is no room for it."""
    traces, layout = (
        [trace.to_plotly_json() for trace in figure.data],
        figure.layout.to_plotly_json(),
    )
    risk = [trace for trace in traces if trace.get("yaxis") == "y2"]
    rows = len(risk[1]["text"]) if risk else 0
    table_height = (rows + 1) * _RISK_ROW if 0 < rows <= MOST_RISK_ROWS else 0
    names = [as_typed(text) for text in layout["yaxis"].get("ticktext", [])]
    left = max([58, *(LABEL_SIZE * text_width(name) + 16 for name in names)])
    right, height = 0.9 * layout["margin"]["r"] + 8, box.height - table_height
    axes = sorted(f"x{name[5:]}" for name in layout if name.startswith("xaxis"))
    width = (box.width - left - right) / len(axes)
    for place, axis in enumerate(axes):
        plot = Box(
            box.left + left + place * width,
            box.top + LEGEND_HEIGHT,
            width - 20 * (len(axes) > 1),
            height - LEGEND_HEIGHT - _AXIS,
        )
        before, after = 8 if place else left, right if len(axes) == 1 else 12
        frame = Box(plot.left - before, box.top, before + plot.width + after, height)
        own = [t for t in traces if t.get("xaxis", "x") == axis and t.get("yaxis") != "y2"]
        x = _add_panel(slide, frame, plot, own, layout, axis)
    if table_height:
        _add_risk_table(
            slide, plot._replace(top=box.top + height), right, x, _risk_table(risk, x), risk[0]
        )
    return _risk_table(risk, x) if risk and not table_height else None


def _add_panel(
    slide: Any, frame: Box, plot: Box, traces: list[Trace], layout: dict[str, Any], axis: str
) -> Scale:
    series = [each for trace in traces for each in series_of(trace)]
    x = _scale(layout[f"xaxis{axis[1:]}"], [each.x for each in series])
    y = _scale(layout["yaxis"], [each.y for each in series])
    series += marks_of(layout, axis, y.low, y.high)
    if names := _tick_names(x):
        ticks = np.array(list(names))
        floor = np.full(len(ticks), y.high if y.is_reversed else y.low)
        series.append(Series("ticks", ticks, floor, labels=[*names.values()], side="bottom"))
    if axis == "x" and (names := _tick_names(y)):
        ticks = np.array(list(names))
        series.append(
            Series("names", ticks * 0 + x.low, ticks, labels=[*names.values()], side="left")
        )

    add_chart(slide, frame, plot, series, x, y)
    return x


def _scale(settings: dict[str, Any], values: list[Floats]) -> Scale:
    low, high = sorted(map(float, settings["range"]))
    if settings.get("type") == "log":
        return Scale(settings, 10**low, 10**high, None)
    if "ticktext" in settings:
        return Scale(settings, low, high, None)
    step = settings.get("dtick") or float(np.diff(time_ticks(low, high, None, False, 6))[0])
    # A native axis counts its ticks from its minimum, so that must be round.
    least = np.nanmin(np.concatenate([[low + 0.055 * (high - low)], *values]))
    return Scale(settings, math.floor(max(low, least) / step + 1e-9) * step, high, step)


def _tick_names(scale: Scale) -> dict[float, Text]:
    pairs = zip(scale.settings.get("tickvals", []), scale.settings.get("ticktext", []), strict=True)
    return {
        float(tick): Text(as_typed(name), LABEL_SIZE, SOFT_INK)
        for tick, name in pairs
        if scale.low <= tick <= scale.high
    }


def _risk_table(traces: list[Trace], x: Scale) -> TextTable:
    cells, names = traces[0], labels_of(traces[1])
    ticks = len(cells["x"]) // len(names)
    rows = [
        [name.text, *cells["text"][row * ticks : (row + 1) * ticks]]
        for row, name in enumerate(names)
    ]
    headings = [
        as_typed(x.settings["title"]["text"]),
        *(number(tick, 10) for tick in cells["x"][:ticks]),
    ]
    return TextTable("Number at risk", headings, rows, [name.colour for name in names])


def _add_risk_table(
    slide: Any, under: Box, right: float, x: Scale, table: TextTable, cells: Trace
) -> None:
    """Each column is centred on its tick, and the names stand to the right, as on screen."""
    per_unit, ticks = under.width / (x.high - x.low), len(table.headings) - 1
    spacing = (x.step or 0) * per_unit
    width = min(spacing, _WIDEST_COLUMN)
    left = under.left + (cells["x"][0] - x.low) * per_unit - width / 2
    heading = Text(table.title, 10, SOFT_INK, True)
    slides.add_text(slide, under._replace(height=_RISK_ROW), [heading])
    widths, texts = [width] * ticks + [right], [[*numbers, name] for name, *numbers in table.rows]
    if spacing > width:  # Blank columns keep a few ticks from pushing the table off the slide.
        for place in range(ticks - 1, 0, -1):
            widths.insert(place, spacing - width)
            for row in texts:
                row.insert(place, "")
    rows = [
        [[Text(text, 10, colour)] for text in row]
        for row, colour in zip(texts, table.colours, strict=True)
    ]
    aligns = [PP_ALIGN.CENTER] * (len(widths) - 1) + [PP_ALIGN.LEFT]
    corner = (left, under.top + _RISK_ROW)
    slides.add_table(slide, corner, widths, [_RISK_ROW] * len(rows), rows, aligns, ruled=False)
