"""A chart's description as a plotly figure."""

import math
from dataclasses import replace
from typing import assert_never

import plotly.graph_objects as go

from kmdash.figures.axes import Axis
from kmdash.figures.chart import AT_RISK_TITLE, AtRisk, Chart
from kmdash.figures.heat import within_rows
from kmdash.figures.parts import (
    Band,
    Bars,
    Caption,
    Cells,
    Labels,
    Part,
    PlacedText,
    Rule,
    Series,
    Stretch,
    any_known,
)
from kmdash.figures.placement import with_texts_placed
from kmdash.figures.roles import FONT_SIZE
from kmdash.figures.screen import parts
from kmdash.figures.screen.layout import (
    MARGINS,
    PROJECTOR_SCALE,
    Settings,
    axis_settings,
    figure,
    margins,
)
from kmdash.figures.screen.traces import Trace, texts
from kmdash.palette import NEUTRAL

_DRAG_MODES: dict[str, Settings] = {
    "zoom": {},
    "refine": {"dragmode": "select", "selectdirection": "h"},
    "nothing": {"dragmode": False},
}
_BARE_MARGIN, _ROW_HEIGHT, _AXIS_HEIGHT, _AT_RISK_ROOM = 10, 18, 52, 22
_TITLED_AXIS, _NARROW_LEFT = 70, 56


def to_plotly(chart: Chart, projector_height: float | None = None) -> go.Figure:
    """For a projector, type is larger and lines are heavier, and all of it has this height."""
    if projector_height:
        rows = _at_risk_lines(chart)
        chart = replace(
            chart, height=round(projector_height / PROJECTOR_SCALE) - rows * _ROW_HEIGHT
        )
        most = int((chart.height - MARGINS["b"] - _BARE_MARGIN) / _ROW_HEIGHT)
        chart = replace(chart, panels=[within_rows(panel, most) for panel in chart.panels])
    traces: list[Trace] = []
    layout = {"shapes": [], "annotations": [], "margin": _margins(chart), **_DRAG_MODES[chart.drag]}
    # The browser's own zoom would magnify thinned steps as if they were the real ones.
    fixed = {"fixedrange": True} if chart.is_thinned else {}
    for place, panel in enumerate(chart.panels):
        x = str(place + 1) if place else ""
        y = x if chart.grid_columns else ""
        layout[f"xaxis{x}"] = axis_settings(panel.x) | fixed
        layout.setdefault(f"yaxis{y}", axis_settings(panel.y) | fixed)
        if chart.grid_columns:
            layout[f"yaxis{y}"]["showticklabels"] = place % chart.grid_columns == 0
        elif (count := len(chart.panels)) > 1:
            domain = [place / count + 0.015, (place + 1) / count - 0.015]
            layout[f"xaxis{x}"] |= {"domain": domain, "anchor": "y"}
        axes = {"xaxis": f"x{x}", "yaxis": f"y{y}"} if place else {}
        for part in with_texts_placed(panel, *_plot_size(chart)).parts:
            traces += [trace | axes for trace in _draw(part, layout, f"x{x}", f"y{y}")]
    traces += map(parts.key_trace, chart.keys)
    if columns := chart.grid_columns:
        size = {"rows": math.ceil(len(chart.panels) / columns), "columns": columns}
        # Panels in one column are of different things, so each has its own axis title.
        down = 0.22 if columns > 1 else _TITLED_AXIS * size["rows"] / chart.height
        across = 0.16 if chart.is_narrow else 0.1
        layout["grid"] = size | {"pattern": "independent", "xgap": across, "ygap": down}
    height = chart.height
    if chart.at_risk:
        traces += _at_risk_traces(chart.at_risk, chart.panels[0].x, chart.is_narrow)
        height = _make_room_for_rows(_at_risk_lines(chart), layout, height)
    return figure(traces, height, bool(projector_height), **layout)


def _draw(part: Part, layout: Settings, x: str, y: str) -> list[Trace]:
    """The part's traces. What plotly keeps in the layout is added there."""
    match part:
        case Series():
            return [parts.series_trace(part)]
        case Band():
            return [parts.band_trace(part)] if any_known(part.lower) else []
        case Labels():
            return [parts.labels_trace(part)] if part.texts else []
        case Cells():
            return [parts.cells_trace(part)]
        case Bars():
            return [parts.bars_trace(part)]
        case Rule():
            layout["shapes"].append(parts.rule_shape(part, x, y))
        case Stretch():
            layout["shapes"].append(parts.stretch_shape(part, x, y))
        case Caption():
            layout["annotations"].append(parts.caption_annotation(part, x, y))
        case _:
            assert_never(part)
    return []


def _margins(chart: Chart) -> dict[str, int]:
    if chart.panels[0].x.on_top:
        return dict.fromkeys("lrb", _BARE_MARGIN) | {"t": MARGINS["b"]}
    left = _NARROW_LEFT if chart.is_narrow else MARGINS["l"]
    return margins(chart.names_width, l=left, t=MARGINS["t"] if chart.keys else _BARE_MARGIN)


def _plot_size(chart: Chart) -> tuple[float, float]:
    """The least that a panel will have, in units of the font's size."""
    margin = _margins(chart)
    across = chart.grid_columns or len(chart.panels)
    width = (chart.least_width - margin["l"] - margin["r"] - _AT_RISK_ROOM) / across
    height = (chart.height - margin["t"] - margin["b"]) / math.ceil(len(chart.panels) / across)
    return width / FONT_SIZE, height / FONT_SIZE


def _at_risk_lines(chart: Chart) -> int:
    return 1 + len(chart.at_risk.rows) * (2 if chart.is_narrow else 1) if chart.at_risk else 0


def _at_risk_traces(table: AtRisk, time: Axis, names_above: bool) -> list[Trace]:
    cells, names = [], []
    for number, row in enumerate(table.rows, 1):
        place = 2 * number if names_above else number
        name_at = (time.low, place - 1) if names_above else (time.high, place)
        names.append(PlacedText(*name_at, row.name, row.colour))
        for tick, text in zip(table.times, row.texts(), strict=True):
            cells.append(PlacedText(float(tick), place, text, row.colour))
    traces = [
        texts(cells, "middle center") | {"name": "at risk"},
        # Beside the rows, names keep clear of the numbers under the last tick.
        texts(names, indent=0 if names_above else 8) | parts.naming_groups(names),
        texts([PlacedText(time.low, 0, AT_RISK_TITLE, NEUTRAL)], bold=True, indent=0),
    ]
    return [trace | {"yaxis": "y2"} for trace in traces]


def _make_room_for_rows(rows: int, layout: Settings, height: int) -> int:
    """Adds a hidden axis for the rows under the time axis, and returns the figure's new height."""
    margin, table = layout["margin"], rows * _ROW_HEIGHT
    inner = height - margin["t"] - margin["b"] + _AXIS_HEIGHT + table
    margin |= {"b": _BARE_MARGIN, "r": margin["r"] + _AT_RISK_ROOM}
    layout["xaxis"]["anchor"] = "y"
    layout["yaxis"]["domain"] = [(_AXIS_HEIGHT + table) / inner, 1]
    layout["yaxis2"] = {
        "domain": [0, table / inner],
        "range": [rows - 0.5, -0.5],
        "visible": False,
        "fixedrange": True,
    }
    return int(inner + margin["t"] + margin["b"])
