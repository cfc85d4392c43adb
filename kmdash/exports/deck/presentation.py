"""The PowerPoint deck: a slide for each finding, headed by its claim, and one of method."""

import io
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from pptx.enum.text import PP_ALIGN

from kmdash.exports.contents import ABOUT, contents
from kmdash.exports.deck import slides
from kmdash.exports.deck.slide_chart import add_figure
from kmdash.exports.deck.slide_table import add_statements, add_text_table
from kmdash.exports.deck.slides import EDGE, HEIGHT, WIDTH, Box, Text, add_text, fitted, height_of
from kmdash.exports.lettering import ACCENT, INK, RULE, SOFT_INK, printable
from kmdash.figures.text import shortened
from kmdash.findings.finding import KeyFigure
from kmdash.findings.provenance import source_text
from kmdash.findings.slide import Slide
from kmdash.results.study import Study

_INNER, _FOOT, _ASIDE = WIDTH - 2 * EDGE, HEIGHT - 34, 160


def deck(study: Study) -> bytes:
    held = contents(replace(study, for_audience=True), most_panels=0)
    presentation = slides.new_presentation()
    properties = presentation.core_properties
    properties.title = printable(held.title)[:255]
    properties.author = properties.last_modified_by = properties.comments = ""
    properties.created = properties.modified = datetime.now(UTC)
    for slide in held.slides:
        _add_finding(presentation, slide)
    page, body = _new_page(presentation, held.title, ABOUT, source_text(study))
    add_statements(page, body, held.about)
    file = io.BytesIO()
    presentation.save(file)
    return file.getvalue()


def _add_finding(presentation: Any, slide: Slide) -> None:
    finding, table, (title, support) = slide.finding, slide.table, slide.heading
    page, body = _new_page(presentation, slide.subject, title, slide.byline)
    body = _with_lead(page, body, support, slide.pin.remark.strip())
    body = _with_notes(page, body, [*finding.notes, *([table.footnote] if table else [])])
    if finding.key_figures:
        _add_key_figures(page, body, finding.key_figures)
        body = body._replace(width=body.width - _ASIDE - 16)
    if slide.chart:
        add_figure(page, body, slide.chart)
    elif table:
        add_text_table(page, body, table)


def _new_page(presentation: Any, topic: str, headline: str, source: str) -> tuple[Any, Box]:
    """A slide with its heading and footer, and the room between them."""
    full = [Text(shortened(headline, 300), 22, INK, True)]
    (title,) = fitted(full, _INNER, 30, 0.88)  # On one line, if a little smaller will do.
    if title.height(_INNER) > 30:
        (title,) = fitted(full, _INNER, 60)
    box = Box(EDGE, 42, _INNER, title.height(_INNER))
    page = slides.new_slide(presentation, title, box)
    add_text(page, Box(EDGE, 22, _INNER, 16), [Text(shortened(topic, 135), 12, ACCENT, True)])
    slides.add_block(page, Box(EDGE, _FOOT + 6, _INNER, 0.75), RULE)
    foot = Box(EDGE, _FOOT + 9, _INNER - 40, 22)
    byline = Text(shortened(source, 440), 9, SOFT_INK)
    add_text(page, foot, fitted([byline], foot.width, foot.height, 0.8))
    number = Text(str(len(presentation.slides)), 9, SOFT_INK)
    add_text(page, foot._replace(left=WIDTH - EDGE - 30, width=30), [number], PP_ALIGN.RIGHT)
    return page, Box(EDGE, box.bottom + 5, _INNER, _FOOT - box.bottom - 5)


def _with_lead(page: Any, body: Box, support: str, remark: str) -> Box:
    """Puts the rest of the verdict and the user's remark at the top, and returns what is left."""
    texts = [Text(shortened(support, 700), 15), Text(remark, 15, ACCENT, space_before=3)]
    texts = fitted([text for text in texts if text.text], body.width, 80, 0.7)
    height = height_of(texts, body.width)
    if texts:
        add_text(page, body._replace(height=height), texts)
    return body._replace(top=body.top + height + 8, height=body.height - height - 8)


def _with_notes(page: Any, body: Box, notes: list[str]) -> Box:
    """Puts the notes at the foot of the body, and returns the rest of it."""
    if not (text := " ".join(notes).strip()):
        return body
    texts = fitted([Text(shortened(text, 1200), 11, SOFT_INK)], body.width, 54, 0.7)
    height = height_of(texts, body.width)
    add_text(page, body._replace(top=body.bottom - height, height=height), texts)
    return body._replace(height=body.height - height - 6)


def _add_key_figures(page: Any, body: Box, figures: list[KeyFigure]) -> None:
    box = Box(body.left + body.width - _ASIDE + 12, body.top + 8, _ASIDE - 12, body.height - 16)
    texts = []
    for place, figure in enumerate(figures):
        texts += [
            Text(figure.label, 11, SOFT_INK, space_before=16 if place else 0),
            *fitted([Text(shortened(figure.value, 50), 22, INK, True)], box.width, 28, 0.55),
            Text(shortened(figure.detail, 90), 10, SOFT_INK),
        ]
    texts = fitted(texts, box.width, box.height)
    box = box._replace(height=height_of(texts, box.width))
    slides.add_block(page, box._replace(left=box.left - 12, width=1.5), RULE)
    add_text(page, box, texts)
