"""Plotly's traces, as plain dicts: its checked objects cost 1 ms each."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kmcore.arrays import Floats
from kmdash.figures.parts import PlacedText
from kmdash.figures.text import shortened
from kmdash.palette import legible

Trace = dict[str, Any]


def literal(text: str) -> str:
    """Plotly reads tags, links and %{...} in any text. This keeps a user's text as typed."""
    return html.escape(text, quote=False).replace("%", "&#37;")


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
    template = "<br>".join([f"<b>{literal(heading)}</b>", *rows])
    settings: Trace = {"hoverinfo": "all", "hovertemplate": template + "<extra></extra>"}
    if not columns:
        return settings
    data = np.column_stack(columns)
    # Half the bytes, where single precision still counts people one by one.
    return settings | {"customdata": data if (data > 2**24).any() else data.astype(np.float32)}


def texts(
    labels: Sequence[PlacedText],
    position: str = "middle right",
    bold: bool = False,
    indent: int | None = None,
) -> Trace:
    """Many texts as one trace, which draws much faster than annotations do.

    `indent` counts spaces. By default, a text to the right of its point has two.
    """
    if indent is None:
        indent = 2 if position.endswith("right") else 0
    space = "\N{NO-BREAK SPACE}" * indent
    return {
        "x": [label.x for label in labels],
        "y": [label.y for label in labels],
        "text": [space + literal(shortened(label.text)) for label in labels],
        "name": "labels",
        "mode": "text",
        "textposition": position,
        "textfont": {
            "color": [legible(label.colour) for label in labels],
            "weight": 600 if bold else 400,
        },
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
