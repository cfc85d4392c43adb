"""The chart as a picture that stands alone: title, verdict, at-risk table and footnote."""

from dataclasses import replace
from typing import Any

from plotly.io.json import to_json_plotly

from kmdash.exports.lettering import INK, SOFT_INK, printable, wrapped
from kmdash.figures.roles import FONT_SIZE
from kmdash.figures.screen.render import to_plotly
from kmdash.figures.screen.traces import literal
from kmdash.figures.text import BOLD_WIDENING
from kmdash.findings.curves import curves_chart
from kmdash.findings.provenance import provenance
from kmdash.findings.topics import TOPICS
from kmdash.results.study import Study

WIDTH = 1200
_EDGE, _LEFT, _LEADING = 36, 100, 1.3
# A picture cannot load the page's web font, and must be measured in the font it is shown in.
_FONT = "Arial, Helvetica, sans-serif"


def picture(study: Study) -> str:
    """A plotly figure as JSON, for the browser to turn into PNG or SVG."""
    finding = TOPICS["curves"].tell(study)
    figure = to_plotly(
        replace(curves_chart(study.measured, 400), least_width=WIDTH - _LEFT)
    ).to_dict()
    layout, about = figure["layout"], provenance(study)
    del about["Reading in full"]
    footnote = [*finding.notes, *(f"{name}: {text.rstrip('.')}." for name, text in about.items())]

    title, title_height = _block(finding.title, 26, INK, weight=700)
    verdict, verdict_height = _block(finding.verdict, 17, INK)
    foot, foot_height = _block(" ".join(footnote), 12, SOFT_INK)
    margin = layout["margin"]
    top = margin["t"] + _EDGE + title_height + verdict_height + 14
    bottom = margin["b"] + 20 + foot_height + _EDGE // 2
    layout["annotations"] = [
        *layout.get("annotations", []),
        title | {"y": 1, "yshift": top - _EDGE + 8},
        verdict | {"y": 1, "yshift": top - _EDGE - title_height},
        foot | {"y": 0, "yshift": -margin["b"] - 20},
    ]
    layout["height"] += top + bottom - margin["t"] - margin["b"]
    layout["margin"] = {"l": _LEFT, "r": margin["r"] * 1.1 + _EDGE, "t": top, "b": bottom}
    layout["font"] = {"family": _FONT, "size": FONT_SIZE, "color": INK}
    layout |= {"width": WIDTH, "paper_bgcolor": "white", "plot_bgcolor": "white"}
    for trace in figure["data"]:
        if "text" in trace:
            trace["text"] = [printable(text) for text in trace["text"]]
    for caption in layout["annotations"]:
        caption["text"] = printable(caption["text"])
    return str(to_json_plotly(figure))


def _block(text: str, size: int, colour: str, weight: int = 400) -> tuple[dict[str, Any], int]:
    """An annotation across the picture's width, and its height."""
    lines = wrapped(text, (WIDTH - 2 * _EDGE) / size / (BOLD_WIDENING if weight > 400 else 1))
    annotation = {
        "text": "<br>".join(map(literal, lines)),
        "font": {"size": size, "color": colour, "weight": weight},
        "x": 0,
        "xshift": _EDGE - _LEFT,
        "xref": "paper",
        "yref": "paper",
        "xanchor": "left",
        "yanchor": "top",
        "align": "left",
        "showarrow": False,
    }
    return annotation, round(len(lines) * size * _LEADING)
