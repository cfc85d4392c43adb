"""A plotly figure's traces and marks, as the plain series that a native chart can draw."""

import html
import math
import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from kmcore.arrays import Floats
from kmdash.exports.deck.slides import Text
from kmdash.exports.lettering import printable
from kmdash.figures.base import Trace
from kmdash.palette import NEUTRAL

LABEL_SIZE = 11
_POINTS_PER_PIXEL = 0.85
_THIN = 0.75


@dataclass(frozen=True, eq=False)
class Series:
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


def series_of(trace: Trace) -> list[Series]:
    name, mode = as_typed(trace["name"]), trace["mode"]
    x, y = np.asarray(trace["x"], float), np.asarray(trace["y"], float)
    if not len(x):
        return []
    if mode == "text":
        side = "top" if trace["textposition"].startswith("top") else "right"
        return [Series(name, x, y, labels=labels_of(trace), side=side)]
    if mode == "none":
        # A scatter chart cannot fill an area, so a band is drawn as its two edges.
        colour, opacity = _paint(trace["fillcolor"])
        x, y = (np.insert(part, len(part) // 2, np.nan) for part in (x, y))
        return [Series("interval", x, y, colour, 3 * opacity, _THIN)]
    style = trace["line"]
    colour, opacity = _paint(style["color"])
    if style.get("shape") == "hv":
        x, y = np.repeat(x, 2)[1:], np.repeat(y, 2)[:-1]
    width = style["width"] * _POINTS_PER_PIXEL * ("lines" in mode)
    if width > 5:  # The legend's sample of a band.
        width, opacity = _THIN, min(1.0, 3 * opacity)
    marker = trace.get("marker", {}).get("symbol", "circle") if "markers" in mode else None
    series = Series(name, x, y, colour, opacity * trace.get("opacity", 1), width, style.get("dash"))
    series = replace(series, marker=marker, in_legend=trace["showlegend"])
    if bars := trace.get("error_y"):
        ends = np.column_stack([y - bars["arrayminus"], y + bars["array"], y * np.nan]).ravel()
        return [Series(f"{name}: interval", np.repeat(x, 3), ends, colour, 0.55, 1.25), series]
    return [series]


def marks_of(layout: dict[str, Any], axis: str, low: float, high: float) -> list[Series]:
    """Rules at moments and where a shaded stretch begins, with their captions."""
    marks = []
    for shape in layout.get("shapes", []):
        if shape.get("xref", "x") == axis:
            style = shape["line"] if shape["type"] == "line" else {"color": NEUTRAL, "dash": "dot"}
            x, y = np.full(2, float(shape["x0"])), np.array([low, high])
            marks.append(Series("rule", x, y, style["color"], width=1, dash=style.get("dash")))
    for caption in layout.get("annotations", []):
        drop = 0.04 - caption.get("yshift", 0) / 300
        x, y = np.array([float(caption["x"])]), np.array([high - drop * (high - low)])
        text = as_typed(caption["text"])
        marks.append(Series(text or "moment", x, y, labels=[Text(text, LABEL_SIZE, NEUTRAL)]))
    return marks


def labels_of(trace: Trace) -> list[Text]:
    font, texts = trace["textfont"], trace["text"]
    size = min(LABEL_SIZE, max(8, math.floor(220 / len(texts))))
    return [
        Text(as_typed(text).lstrip("\N{NO-BREAK SPACE}"), size, colour, font["weight"] > 400)
        for text, colour in zip(texts, font["color"], strict=True)
    ]


def as_typed(text: str) -> str:
    """Undoes `figures.base.literal`."""
    return printable(html.unescape(text))


def _paint(colour: str) -> tuple[str, float]:
    if colour.startswith("#"):
        return colour, 1.0
    *parts, opacity = re.findall(r"[\d.]+", colour)
    return "#" + bytes(map(int, parts)).hex(), float(opacity)
