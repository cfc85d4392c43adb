"""What every figure shares. Traces are plain dicts: plotly's checked objects cost 1 ms each."""

import html
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from kmcore.arrays import Floats
from kmdash.palette import GRID, NEUTRAL, faded
from kmdash.wording import Wording

Trace = dict[str, Any]

FONT = '"Source Sans", "Source Sans Pro", "Segoe UI", Helvetica, Arial, sans-serif'
LONGEST_LABEL = 34
THINNED = "thinned"
"""The `meta` of a trace that passes over some of its curve's steps."""
MARGINS = {"l": 72, "r": 16, "t": 42, "b": 60}
"""Room enough for the axes and the legend. If plotly has to make more, it draws all again."""
_TICK_STEPS = {
    "day": (1, 2, 7, 14, 30, 60, 90, 180, 365, 730),
    "week": (1, 2, 4, 8, 13, 26, 52),
    "month": (1, 2, 3, 6, 12, 24, 60),
    "quarter": (1, 2, 4, 8, 20),
}


class PlacedText(NamedTuple):
    """A line's name, at its end."""

    x: float
    y: float
    text: str
    colour: str


def literal(text: str) -> str:
    """Plotly reads tags, links and %{...} in any text. This keeps a user's text as typed."""
    return html.escape(text, quote=False).replace("%", "&#37;")


def shortened(text: str, most: int = LONGEST_LABEL) -> str:
    """Cut in the middle, since long names tend to differ at either end."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def figure(traces: Sequence[Trace], height: int, **layout: Any) -> go.Figure:
    # The browser's own zoom would magnify thinned steps as if they were the real ones.
    is_thinned = any(trace.get("meta") == THINNED for trace in traces)
    for name in {"xaxis", "yaxis", *(key for key in layout if key[1:5] == "axis")}:
        axis = {"gridcolor": GRID, "zeroline": False, "automargin": True, **layout.get(name, {})}
        axis.setdefault("fixedrange", is_thinned)
        if isinstance(title := axis.get("title"), str):
            axis["title"] = {"text": literal(title), "standoff": 10}
        layout[name] = axis
    defaults = {
        "height": height,
        "font": {"family": FONT, "size": 13},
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
    return go.Figure(data, defaults | layout, _validate=False)


def for_projector(chart: go.Figure) -> go.Figure:
    """The same chart with larger type and heavier lines."""
    content, scale = chart.to_dict(), 1.3
    layout = content["layout"]
    layout["font"]["size"] *= scale
    layout["height"] = round(layout["height"] * 1.1)
    layout["margin"] = {side: size * scale for side, size in layout["margin"].items()}
    axes = [settings for name, settings in layout.items() if name[1:5] == "axis"]
    for text in [layout["legend"], *(axis["title"] for axis in axes if "title" in axis)]:
        text["font"] = {"size": layout["font"]["size"]}
    for axis in axes:
        axis["tickfont"] = {"size": layout["font"]["size"]}
    for trace in content["data"]:
        if "width" in trace.get("line", {}):
            trace["line"]["width"] *= scale
    return go.Figure(content["data"], layout, _validate=False)


def chart_config() -> dict[str, Any]:
    """A mode bar that zooms and saves a sharp PNG, and sends nothing anywhere."""
    return {
        "displaylogo": False,
        "showSendToCloud": False,
        "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"],
        "toImageButtonOptions": {"format": "png", "scale": 3, "filename": "retention"},
    }


def line(x: ArrayLike, y: ArrayLike, name: str, colour: str, **style: Any) -> Trace:
    """A line without hover. `style` holds plotly's line settings, such as shape="hv"."""
    return {
        "x": np.asarray(x, float),
        "y": np.asarray(y, float),
        "name": literal(name),
        "mode": "lines",
        "line": {"color": colour, "width": 2.5, **style},
        "hoverinfo": "skip",
    }


def hover(heading: str, *rows: str, columns: Sequence[Floats] = ()) -> Trace:
    """Hover text for a trace. `rows` are templates; `columns` become their customdata."""
    template = "<br>".join([f"<b>{literal(heading)}</b>", *filter(None, rows)])
    settings: Trace = {"hoverinfo": "all", "hovertemplate": template + "<extra></extra>"}
    if not columns:
        return settings
    data = np.column_stack(columns)
    # Half the bytes, where single precision still counts people one by one.
    return settings | {"customdata": data if (data > 2**24).any() else data.astype(np.float32)}


def hover_time(words: Wording) -> str:
    return literal((words.unit or "time").capitalize()) + " %{x:,.6~r}"


def band(
    x: Floats, lower: Floats, upper: Floats, colour: str, opacity: float = 0.14, steps: bool = False
) -> Trace:
    """The area between two edges. With `steps`, each pair holds until the next x."""
    if steps:
        x, lower, upper = np.repeat(x, 2)[1:], np.repeat(lower, 2)[:-1], np.repeat(upper, 2)[:-1]
    known = np.isfinite(lower) & np.isfinite(upper)
    return {
        "x": np.concatenate([x[known], x[known][::-1]]),
        "y": np.concatenate([upper[known], lower[known][::-1]]).astype(np.float32),
        "name": "band",
        "mode": "none",
        "fill": "toself",
        "fillcolor": faded(colour, opacity),
        "hoverinfo": "skip",
    }


def key(text: str, colour: str = NEUTRAL, **style: Any) -> Trace:
    """An entry in the legend, which explains a kind of mark. Lines carry their own names."""
    trace = line([math.nan], [math.nan], text, colour, **style)
    return trace | {"showlegend": True}


def texts(
    labels: Sequence[PlacedText], position: str = "middle right", bold: bool = False
) -> Trace:
    """Many texts as one trace, which draws much faster than annotations do."""
    pad = "\N{NO-BREAK SPACE}" * 2 if position.endswith("right") else ""
    return {
        "x": [label.x for label in labels],
        "y": [label.y for label in labels],
        "text": [pad + literal(shortened(label.text)) for label in labels],
        "name": "labels",
        "mode": "text",
        "textposition": position,
        "textfont": {"color": [label.colour for label in labels], "weight": 600 if bold else 400},
        "cliponaxis": False,
        "hoverinfo": "skip",
    }


def end_labels(
    labels: Sequence[PlacedText], width: float, gap: float, low: float, high: float
) -> Trace:
    """Names at the ends of lines, moved `gap` apart where they would overlap, within low..high."""
    clusters: list[list[PlacedText]] = []
    for label in sorted((label for label in labels if math.isfinite(label.y)), key=lambda a: a.x):
        if clusters and label.x - clusters[-1][-1].x < width * _label_pixels(clusters[-1]) / 800:
            clusters[-1].append(label)
        else:
            clusters.append([label])
    placed = []
    for cluster in clusters:
        if cluster is clusters[-1]:  # Those near the right edge go into the margin together.
            near = cluster[-1].x - width / 7
            cluster[:] = [a._replace(x=cluster[-1].x) if a.x > near else a for a in cluster]
        cluster.sort(key=lambda label: label.y)
        heights = _spread(np.array([label.y for label in cluster]), gap, low + gap / 2, high)
        placed += [label._replace(y=float(y)) for label, y in zip(cluster, heights, strict=True)]
    return texts(placed, bold=True)


def extent(traces: Sequence[Trace]) -> tuple[float, float]:
    """The heights that the traces span, from or across 0, with a little room."""
    heights = np.concatenate([[0.0], *(trace["y"] for trace in traces)])
    low, high = float(np.nanmin(heights)), float(np.nanmax(heights))
    room = 0.06 * (high - low) or 0.01
    return low - room, high + room


def label_margin(labels: Sequence[PlacedText], **margins: int) -> dict[str, int]:
    """Margins with room on the right for these labels."""
    return MARGINS | {"r": 18 + _label_pixels(labels)} | margins


def time_ticks(start: float, end: float, unit: str | None, whole: bool, most: int = 8) -> Floats:
    """Round times from start to end, in steps that suit the unit."""
    least = (end - start) / most
    power = 10.0 ** math.floor(math.log10(least))
    steps = _TICK_STEPS.get(unit or "", ())
    if not steps or not 0.5 < least <= steps[-1]:
        steps = (1, 2, 5, 10)
    else:
        power = 1
    step = max(next(step * power for step in steps if step * power >= least), float(whole))
    return np.arange(math.ceil(start / step - 1e-9), math.floor(end / step + 1e-9) + 1.0) * step


def time_axis(words: Wording, start: float, end: float, whole: bool = False) -> dict[str, Any]:
    ticks = time_ticks(start, end, words.unit, whole)
    axis = {
        "title": words.axis,
        "range": [start - (end - start) * 0.012, end + (end - start) * 0.004],
        "showgrid": False,
    }
    axis |= {"tickformat": ",.12~r", "ticks": "outside", "tickcolor": GRID, "linecolor": GRID}
    if len(ticks) > 1:
        axis |= {"tickmode": "linear", "tick0": 0, "dtick": float(ticks[1] - ticks[0])}
    return axis | {"showline": True, "tickangle": 0}


def share_axis(title: str, low: float = 0.0, high: float = 1.0) -> dict[str, Any]:
    room = (high - low) * 0.02
    return {"title": title, "tickformat": ".2~%", "range": [low - room / 2, high + room]}


def shaded(start: float, end: float, text: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The shape and the caption of a stretch of time that is not observed data."""
    shape = {"type": "rect", "x0": start, "x1": end, "y0": 0, "y1": 1, "yref": "y domain"}
    shape |= {"fillcolor": faded(NEUTRAL, 0.1), "line": {"width": 0}, "layer": "below"}
    return shape, _caption(start, text)


def moment(
    time: float, text: str, row: int = 0, low: bool = False
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The dotted rule and the caption of a moment: at the top, or at the bottom if `low`."""
    shape = {"type": "line", "x0": time, "x1": time, "y0": 0, "y1": 1, "yref": "y domain"}
    shape["line"] = {"color": NEUTRAL, "width": 1, "dash": "dot"}
    place = {"y": 0, "yanchor": "bottom", "yshift": 4 + 18 * row} if low else {"yshift": -18 * row}
    return shape, _caption(time, text) | place


def marked(marks: Sequence[tuple[dict[str, Any], dict[str, Any]]]) -> dict[str, Any]:
    """Layout settings for what `shaded` and `moment` made."""
    return {"shapes": [shape for shape, _ in marks], "annotations": [text for _, text in marks]}


def _caption(time: float, text: str) -> dict[str, Any]:
    return {
        "x": time,
        "y": 1,
        "yref": "y domain",
        "text": literal(text),
        "showarrow": False,
        "xanchor": "left",
        "yanchor": "top",
        "xshift": 4,
        "font": {"color": NEUTRAL},
    }


def _label_pixels(labels: Sequence[PlacedText]) -> int:
    def pixels(text: str) -> float:
        return sum(14 if ord(char) > 0x2E80 else 8.5 if char.isupper() else 6.8 for char in text)

    return round(max((pixels(shortened(label.text)) for label in labels), default=0))


def _spread(ascending: Floats, gap: float, low: float, high: float) -> Floats:
    """Heights at least `gap` apart, near the given ones."""
    offsets = gap * np.arange(len(ascending))
    base = ascending - offsets
    pushed_up, pushed_down = np.maximum.accumulate(base), np.minimum.accumulate(base[::-1])[::-1]
    return np.asarray(np.clip((pushed_up + pushed_down) / 2, low, high - offsets[-1]) + offsets)
