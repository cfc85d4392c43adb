"""Each part of a chart as a plotly trace, shape or annotation, in its role's look."""

from collections.abc import Sequence

import numpy as np

from kmcore.arrays import Floats
from kmdash.figures.chart import Key
from kmdash.figures.parts import (
    BAR_WIDTH,
    Band,
    Bars,
    Caption,
    Cells,
    Hover,
    Labels,
    PlacedText,
    Rule,
    Series,
    Stretch,
    Values,
    any_known,
)
from kmdash.figures.roles import LOOKS, NAME_ROLES, Look, Role
from kmdash.figures.screen import traces
from kmdash.figures.screen.layout import Settings
from kmdash.figures.screen.traces import Trace, literal
from kmdash.palette import NEUTRAL, faded

_FORMATS = {"time": ",.6~r", "share": ".1%", "points": "+.1f", "people": ",.0f", "ratio": ".2f"}
_POSITIONS = {"right": "middle right", "top": "top center"}
_FORWARD = {
    Role.CURVE: "forward",
    Role.QUIET_CURVE: "forward",
    Role.FAINT_TAIL: "forward tail",
    Role.QUIET_TAIL: "forward tail",
}
"""The look in pointing.js that a line takes when it is brought forward. Others keep their own."""
_CELL_INK = "#1B2430"


def series_trace(series: Series) -> Trace:
    look, colour = LOOKS[series.role], series.colour
    trace = traces.line(series.x, series.y, series.name, colour, **_stroke(look))
    trace["meta"] = {
        "group": literal(series.group or series.name),
        "forward": _FORWARD.get(series.role),
    }
    if series.steps:
        trace["line"]["shape"] = "hv"
    if look.opacity < 1:
        trace["opacity"] = look.opacity
    if look.marker:
        trace["mode"] = "lines+markers" if look.width else "markers"
        trace["marker"] = {"size": look.marker_size, "color": colour}
    if look.marker == "tick":
        trace["marker"] |= {"symbol": "line-ns", "line": {"color": colour, "width": 1.3}}
        trace["cliponaxis"] = False
    if (intervals := series.intervals) and any_known(intervals.lower):
        middle = trace[intervals.along]
        trace[f"error_{intervals.along}"] = {
            "array": intervals.upper - middle,
            "arrayminus": middle - intervals.lower,
            "color": faded(colour, look.interval_opacity),
            "thickness": look.interval_width,
            "width": 0,
        }
    return trace | _hover(series, series.hover) if series.hover else trace


def band_trace(band: Band) -> Trace:
    x, y = band.outline()
    return {
        "x": x,
        "y": y.astype(np.float32),
        "name": "band",
        "mode": "none",
        "fill": "toself",
        "fillcolor": faded(band.colour, LOOKS[band.role].opacity),
        "hoverinfo": "skip",
        "meta": {"group": literal(band.group)},
    }


def labels_trace(labels: Labels) -> Trace:
    look = LOOKS[labels.role]
    trace = traces.texts(labels.texts, _POSITIONS[look.side], look.bold)
    return trace | naming_groups(labels.texts) if labels.role in NAME_ROLES else trace


def naming_groups(names: Sequence[PlacedText]) -> Trace:
    """What makes a trace's texts bring their lines forward."""
    return {"meta": {"groups": [literal(name.text) for name in names]}}


def cells_trace(cells: Cells) -> Trace:
    scale = LOOKS[cells.role].scale
    return {
        "type": "heatmap",
        "z": cells.shades,
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[turn / (len(scale) - 1), colour] for turn, colour in enumerate(scale)],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hoverongaps": False,
        "customdata": [[literal(text) for text in row] for row in cells.hovers],
        "hovertemplate": "%{customdata}<extra></extra>",
        "text": [[literal(text) for text in row] for row in cells.texts],
        "texttemplate": "%{text}",
        "textfont": {"size": 12, "color": _CELL_INK},
    }


def bars_trace(bars: Bars) -> Trace:
    return {
        "type": "bar",
        "x": bars.x,
        "y": bars.y,
        "name": literal(bars.name),
        "width": BAR_WIDTH,
        "offset": -BAR_WIDTH / 2,
        "marker": {"color": faded(bars.colour, LOOKS[bars.role].opacity), "line": {"width": 0}},
        "customdata": [literal(text) for text in bars.hovers],
        "hovertemplate": "%{customdata}<extra></extra>",
    }


def key_trace(key: Key) -> Trace:
    """A trace without points, which shows only in the legend."""
    nowhere = np.array([np.nan])
    if opacity := LOOKS[key.role].swatch_opacity:
        trace = traces.line(nowhere, nowhere, key.text, faded(key.colour, opacity), width=10)
    else:
        trace = series_trace(Series(key.role, key.text, nowhere, nowhere, key.colour))
    return trace | {"showlegend": True, "meta": None}


def rule_shape(rule: Rule, x: str = "x", y: str = "y") -> Settings:
    """`x` and `y` name the panel's axes."""
    if rule.axis == "x":
        low, high = rule.reach
        place = _across_height(rule.at, rule.at, x, y) | {"y0": low, "y1": high}
    else:
        place = {"x0": 0, "x1": 1, "xref": f"{x} domain", "y0": rule.at, "y1": rule.at, "yref": y}
    look = LOOKS[rule.role]
    # A dotted rule hides nothing, and would itself be hidden under the curves.
    layer = "above" if look.dash else "below"
    return place | {"type": "line", "line": {"color": rule.colour, **_stroke(look)}, "layer": layer}


def stretch_shape(stretch: Stretch, x: str, y: str) -> Settings:
    fill = faded(NEUTRAL, LOOKS[stretch.role].opacity)
    shape = {"type": "rect", "fillcolor": fill, "line": {"width": 0}, "layer": "below"}
    return shape | _across_height(stretch.start, stretch.end, x, y)


def caption_annotation(caption: Caption, x: str, y: str) -> Settings:
    return {
        "x": caption.x,
        "xref": x,
        "xanchor": "right" if caption.before else "left",
        "xshift": -4 if caption.before else 4,
        "y": caption.height,
        "yref": f"{y} domain",
        "yanchor": "middle",
        "text": literal(caption.text),
        "showarrow": False,
        "font": {"color": NEUTRAL},
    }


def _across_height(start: float, end: float, x: str, y: str) -> Settings:
    return {"x0": start, "x1": end, "xref": x, "y0": 0, "y1": 1, "yref": f"{y} domain"}


def _stroke(look: Look) -> Settings:
    return {"width": look.width, "dash": look.dash} if look.dash else {"width": look.width}


def _hover(series: Series, hover: Hover) -> Trace:
    columns: list[Floats] = []

    def template(piece: str | Values) -> str:
        if isinstance(piece, str):
            return literal(piece)
        # The series' own coordinates are not sent a second time.
        if piece.numbers is series.x:
            source = "x"
        elif piece.numbers is series.y:
            source = "y"
        else:
            source = f"customdata[{len(columns)}]"
            columns.append(piece.numbers)
        return f"%{{{source}:{_FORMATS[piece.style]}}}"

    text = "<br>".join(
        "".join(map(template, row))
        for row in hover.rows
        if all(isinstance(piece, str) or any_known(piece.numbers) for piece in row)
    )
    if not hover.point_names:
        return traces.hover(hover.heading, text, columns=columns)
    names = {"text": [literal(name) for name in hover.point_names]}
    return names | traces.hover(hover.heading, "%{text}: " + text, columns=columns)
