"""Findings as HTML, for the screen and the report alike. All text is escaped here."""

import re
from collections.abc import Iterable
from html import escape
from pathlib import Path

from kmdash.findings.finding import Finding, KeyFigure, TextTable

STYLE = Path(__file__).with_name("markup.css").read_text(encoding="utf-8")


def title(text: str, level: int = 1) -> str:
    return f'<h{level} class="km-title">{escape(text)}</h{level}>'


def paragraph(text: str, kind: str = "text") -> str:
    return f'<p class="km-{kind}">{escape(text)}</p>'


def lead(finding: Finding) -> str:
    """The verdict and the key figures."""
    return paragraph(finding.verdict, "verdict") + key_figures(finding.key_figures)


def slide_heading(topic: str, claim: str, support: str, remark: str, level: int = 1) -> str:
    beneath = [(support, "verdict"), (remark, "remark")]
    return (
        paragraph(topic, "topic")
        + title(claim, level)
        + "".join(paragraph(text, kind) for text, kind in beneath if text)
    )


def key_figures(figures: list[KeyFigure]) -> str:
    cards = "".join(
        f'<div title="{escape(figure.term)}"><dt>{escape(figure.label)}</dt>'
        f"<dd><b>{escape(figure.value)}</b><small>{escape(figure.detail)}</small></dd></div>"
        for figure in figures
    )
    return f'<dl class="km-figures">{cards}</dl>' if figures else ""


def notes(texts: Iterable[str]) -> str:
    return "".join(paragraph(text, "note") for text in texts)


def bullets(texts: Iterable[str]) -> str:
    return f'<ul class="km-list">{"".join(f"<li>{escape(text)}</li>" for text in texts)}</ul>'


def chips(source: str, caveats: Iterable[str]) -> str:
    """The data's name, then what must stay in view, such as the filters."""
    marks = "".join(f"<mark>{escape(text)}</mark>" for text in caveats)
    name = f"<span>{escape(source)}</span>" if source else ""
    return f'<p class="km-chips">{name}{marks}</p>'


def table(content: TextTable, sortable: bool = False) -> str:
    """The dashboard's script sorts a `sortable` table by the heading that is pressed."""
    headings, kind = list(map(escape, content.headings)), "km-table"
    if sortable:
        headings, kind = [f"<button>{text}</button>" for text in headings], "km-table km-sortable"
    head = "".join(f'<th scope="col">{heading}</th>' for heading in headings)
    dots = [f'<i style="background:{escape(colour)}"></i>' for colour in content.colours]
    body = "".join(
        f'<tr><th scope="row">{dot}{escape(name)}</th>{"".join(map(_cell, cells))}</tr>'
        for (name, *cells), dot in zip(content.rows, dots or [""] * len(content.rows), strict=True)
    )
    return (
        (title(content.title, 2) if content.title else "")
        + f'<div class="{kind}"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody>'
        + "</table></div>"
        + notes(filter(None, [content.footnote]))
    )


def split_cell(text: str) -> tuple[str, str]:
    """What ends a cell in brackets, such as an interval, is set smaller."""
    parts = re.fullmatch(r"(.+?) (\([^()]*\))", text)
    return (parts[1], parts[2]) if parts else (text, "")


def _cell(text: str) -> str:
    value, aside = map(escape, split_cell(text))
    return f"<td>{value} <small>{aside}</small></td>" if aside else f"<td>{value}</td>"
