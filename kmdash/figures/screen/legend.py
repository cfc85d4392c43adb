"""A legend as HTML. Plotly's own takes its room from the plot, and has columns of one width."""

from collections.abc import Iterable
from html import escape

from kmdash.figures.chart import Key
from kmdash.figures.roles import LOOKS, Role

_STROKES = {None: "solid", "dash": "dashed", "dot": "dotted"}


def legend_html(keys: Iterable[Key]) -> str:
    return f'<p class="km-legend">{"".join(map(_entry, keys))}</p>'


def _entry(key: Key) -> str:
    look, colour = LOOKS[key.role], escape(key.colour)
    if key.role is Role.VALUE_LABEL:
        return f"<b>{escape(key.text)}</b>"
    if look.swatch_opacity:
        style = f"border-top: 10px solid {colour}; opacity: {look.swatch_opacity}"
    elif look.marker == "tick":
        style = f"border-top: 8px solid {colour}; width: 2px"
    elif look.marker:
        style = f"border: 4px solid {colour}; border-radius: 50%; width: 0"
    else:
        stroke = f"{look.width or 3}px {_STROKES[look.dash]} {colour}"
        style = f"border-top: {stroke}; opacity: {look.opacity}"
    tag = "b" if look.bold else "span"
    return f'<{tag}><i style="{style}"></i>{escape(key.text)}</{tag}>'
