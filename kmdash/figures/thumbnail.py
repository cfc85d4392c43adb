"""A tiny step chart as a picture: two dozen plotly charts on one page would take seconds."""

from base64 import b64encode
from collections.abc import Mapping
from html import escape

from kmcore.arrays import Floats
from kmdash.figures.text import shortened
from kmdash.palette import GRID, GROUP_COLOURS

_WIDTH, _HEIGHT = 200, 64


def thumbnail(curves: Mapping[str, tuple[Floats, Floats]], end: float | None = None) -> str:
    """HTML of the curves, from 100% down to 0, and their names in their colours."""
    end = end or max((time[-1] for time, _ in curves.values()), default=0) or 1
    paths, names = [f'<path d="M0 {_HEIGHT}H{_WIDTH}" stroke="{GRID}"/>'], []
    for (label, (time, share)), colour in zip(curves.items(), GROUP_COLOURS, strict=False):
        steps = "".join(
            f"H{_WIDTH * t / end:.1f}V{_HEIGHT * (1 - s):.1f}"
            for t, s in zip(time, share, strict=True)
        )
        paths.append(f'<path d="M0 0{steps}" stroke="{colour}"/>')
        names.append(f'<span style="color:{colour}">{escape(shortened(label))}</span>')
    picture = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 -2 {_WIDTH} {_HEIGHT + 4}" '
        f'fill="none" stroke-width="1.6">{"".join(paths)}</svg>'
    )
    source = f"data:image/svg+xml;base64,{b64encode(picture.encode()).decode()}"
    return (
        f'<img class="km-thumbnail" alt="Curves by group" src="{source}"><p '
        f'class="km-names">{"".join(names)}</p>'
    )
