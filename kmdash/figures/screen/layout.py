"""What surrounds plotly's traces: axes, margins, legend and mode bar."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import plotly.graph_objects as go

from kmdash.figures.axes import Axis
from kmdash.figures.roles import FONT_SIZE
from kmdash.figures.screen.traces import Trace, literal
from kmdash.palette import GRID

Settings = dict[str, Any]

FONT = '"Source Sans", "Source Sans Pro", "Segoe UI", Helvetica, Arial, sans-serif'
MARGINS = {"l": 72, "r": 16, "t": 42, "b": 60}
"""Room enough for the axes and the legend. If plotly has to make more, it draws all again."""
PROJECTOR_SCALE = 1.25
_KINDS: dict[str, Settings] = {
    "number": {},
    "share": {"tickformat": ".2~%"},
    "ratio": {"type": "log"},
    "time": {
        "tickformat": ",.12~r",
        "ticks": "outside",
        "tickcolor": GRID,
        "showline": True,
        "linecolor": GRID,
    },
}
POINTING_SCRIPT = Path(__file__).with_name("pointing.js").read_text(encoding="utf-8")
"""Brings forward the line that is pointed at, in every chart of the page that runs it."""


def figure(
    traces: Sequence[Trace], height: int, projector: bool = False, **layout: Any
) -> go.Figure:
    """For a projector, type is larger and lines are heavier."""
    defaults = {
        "height": height,
        "font": {"family": FONT, "size": FONT_SIZE},
        "margin": MARGINS,
        "hovermode": "closest",
        "hoverdistance": 60,
        "hoverlabel": {"align": "left"},
        "showlegend": any(trace.get("showlegend") for trace in traces),
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "itemclick": False,
            "itemdoubleclick": False,
            "bgcolor": "rgba(0,0,0,0)",
        },
        "template": {"layout": {}},
    }
    data = [{"type": "scatter", "showlegend": False, **trace} for trace in traces]
    layout = defaults | layout
    if projector:
        _enlarge(data, layout)
    return go.Figure(data, layout, _validate=False)


def axis_settings(axis: Axis) -> Settings:
    ends = [math.log10(end) if axis.kind == "ratio" else end for end in (axis.low, axis.high)]
    settings = _KINDS[axis.kind] | {
        "range": ends[::-1] if axis.downward else ends,
        "showgrid": axis.grid,
        "gridcolor": GRID,
        "zeroline": False,
        "automargin": True,
        "fixedrange": axis.fixed,
    }
    if axis.title:
        settings["title"] = {"text": literal(axis.title).replace("\n", "<br>"), "standoff": 10}
    if axis.on_top:
        settings["side"] = "top"
    if axis.kind != "number" or not axis.names:  # Only names may need the room that a slant gives.
        settings["tickangle"] = 0
    if axis.names:
        # Given as values, plotly would read some names as dates or numbers.
        ticks = axis.named_ticks()
        texts = ["<br>".join(map(literal, axis.lines_of_name(place))) for place in ticks]
        settings |= {"tickvals": list(ticks), "ticktext": texts}
        settings["ticklabelstandoff"] = 5  # The first name keeps clear of the other axis's 0.
    elif axis.step:
        settings |= {"tickmode": "linear", "tick0": 0, "dtick": axis.step}
    elif axis.most_ticks:
        settings["nticks"] = axis.most_ticks
    return settings


def margins(names_width: float, **sides: int) -> dict[str, int]:
    """With room on the right for names this wide, in units of the font's size."""
    return MARGINS | {"r": 18 + round(FONT_SIZE * names_width)} | sides


def chart_config() -> Settings:
    """A mode bar that zooms and saves a sharp PNG, and sends nothing anywhere."""
    return {
        "displaylogo": False,
        "showSendToCloud": False,
        "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"],
        "toImageButtonOptions": {"format": "png", "scale": 3, "filename": "retention"},
    }


def _enlarge(traces: list[Trace], layout: Settings) -> None:
    size = FONT_SIZE * PROJECTOR_SCALE
    layout["font"]["size"] = size
    # Set against the plot, the legend is left behind when the figure is stretched to the screen.
    layout["legend"] |= {"font": {"size": size}, "yref": "container", "y": 0.99, "yanchor": "top"}
    layout["height"] = round(layout["height"] * PROJECTOR_SCALE)
    layout["margin"] = {side: room * PROJECTOR_SCALE for side, room in layout["margin"].items()}
    for name, axis in layout.items():
        if name.startswith(("xaxis", "yaxis")):
            axis["tickfont"] = {"size": size}
            if "title" in axis:
                axis["title"]["font"] = {"size": size}
    for trace in traces:
        if trace["type"] == "heatmap":
            trace["textfont"]["size"] *= PROJECTOR_SCALE
        for stroke, width in (
            ("line", "width"),
            ("error_x", "thickness"),
            ("error_y", "thickness"),
        ):
            if stroke in trace:
                trace[stroke][width] *= PROJECTOR_SCALE
