"""The PowerPoint deck: a slide for each finding, headed by its verdict."""

import io
from datetime import UTC, datetime
from typing import Any

from pptx.enum.text import PP_ALIGN

from kmdash.exports.contents import ABOUT, byline, contents
from kmdash.exports.deck import slides
from kmdash.exports.deck.slide_chart import add_figure
from kmdash.exports.deck.slides import EDGE, HEIGHT, WIDTH, Box, Text, add_text, fitted, height_of
from kmdash.exports.lettering import ACCENT, INK, RULE, SOFT_INK, printable
from kmdash.figures.text import shortened, text_width
from kmdash.findings import markup
from kmdash.findings.finding import Finding, KeyFigure, TextTable
from kmdash.results.study import Study

_INNER, _FOOT, _ASIDE = WIDTH - 2 * EDGE, HEIGHT - 34, 160
_NIGHT, _MIST = "#12263F", "#B9CBE2"
_LONGEST_STATEMENT = 1200

_Row = list[list[Text]]


def deck(study: Study) -> bytes:
    # One chart of the drawn groups reads better on a slide than dozens of panels do.
    held = contents(study.having("display.small_multiples", False))
    maker = _Deck(byline(study))
    maker.cover(held.findings[0])
    for finding in held.findings:
        maker.finding(finding)
    maker.about(held.about)
    file = io.BytesIO()
    maker.presentation.save(file)
    return file.getvalue()


class _Deck:
    def __init__(self, source: str) -> None:
        self.presentation, self.source = slides.new_presentation(), source

    def cover(self, finding: Finding) -> None:
        properties = self.presentation.core_properties
        properties.title = printable(finding.title)[:255]
        properties.author = properties.last_modified_by = properties.comments = ""
        properties.created = properties.modified = datetime.now(UTC)
        width = _INNER - 80
        (title,) = fitted([Text(finding.title, 40, "#FFFFFF", True)], width, 150, 0.4)
        box = Box(EDGE + 30, 240 - title.height(width), width, title.height(width))
        slide = slides.new_slide(self.presentation, title, box)
        slide.background.fill.solid()
        slide.background.fill.fore_color.rgb = slides.rgb(_NIGHT)
        slides.add_block(slide, Box(box.left, 258, 72, 4), ACCENT)
        texts = [
            Text(finding.verdict, 20, "#FFFFFF"),
            Text(self.source, 14, _MIST, space_before=24),
        ]
        add_text(slide, Box(box.left, 282, width, 210), fitted(texts, width, 210))

    def finding(self, finding: Finding) -> None:
        if finding.chart is None:
            if finding.table:
                self.table(finding.title, finding.verdict, finding.table)
            else:
                self._slide(finding.title, finding.verdict)
            return
        slide, body = self._slide(finding.title, finding.verdict)
        body = _with_notes(slide, body, finding.notes)
        if finding.key_figures:
            _add_key_figures(slide, body, finding.key_figures)
            body = body._replace(width=body.width - _ASIDE - 16)
        for table in (add_figure(slide, body, finding.chart), finding.table):
            if table:
                self.table(finding.title, table.title or "Group by group", table)

    def table(self, topic: str, headline: str, table: TextTable) -> None:
        """On as many slides as it takes."""
        size = 16 if len(table.headings) <= 6 else 14 if len(table.headings) <= 9 else 11
        size = min(size, 13) if len(table.rows) > 6 else size
        head = [[Text(heading, size - 1, SOFT_INK, True)] for heading in table.headings]
        rows = [
            [
                [Text(shortened(name, 120), size, colour, True)],
                *(_cell(cell, size) for cell in cells),
            ]
            for (name, *cells), colour in zip(
                table.rows, table.colours or [INK] * len(table.rows), strict=True
            )
        ]
        aligns = [PP_ALIGN.LEFT, *[PP_ALIGN.RIGHT] * (len(head) - 1)]
        self._rows(topic, headline, [head], rows, aligns, table.footnote)

    def about(self, statements: dict[str, str]) -> None:
        rows = [
            [[Text(name, 13, SOFT_INK, True)], [Text(text[start : start + _LONGEST_STATEMENT], 13)]]
            for name, text in statements.items()
            for start in range(0, len(text), _LONGEST_STATEMENT)
        ]
        self._rows("Appendix", ABOUT, [], rows, [PP_ALIGN.LEFT] * 2, "", [140, _INNER - 140])

    def _rows(
        self,
        topic: str,
        headline: str,
        head: list[_Row],
        rows: list[_Row],
        aligns: list[PP_ALIGN],
        footnote: str,
        widths: list[float] | None = None,
    ) -> None:
        widths = widths or _column_widths(head[0], rows)
        while rows:
            slide, body = self._slide(topic, headline)
            body = _with_notes(slide, body, [footnote] if footnote else [])
            heights = [
                6 + max(height_of(cell, w - 8) for cell, w in zip(row, widths, strict=True))
                for row in head + rows
            ]
            room = max(
                1, sum(sum(heights[: len(head) + n + 1]) <= body.height for n in range(len(rows)))
            )
            per_slide = -(-len(rows) // -(-len(rows) // room))  # No slide is left with one row.
            shown, rows = head + rows[:per_slide], rows[per_slide:]
            heights = heights[: len(shown)]
            air = min(20, max(0, body.height - 8 - sum(heights)) / len(shown))
            slides.add_table(slide, body[:2], widths, [h + air for h in heights], shown, aligns)

    def _slide(self, topic: str, headline: str) -> tuple[Any, Box]:
        """A slide with its heading and footer, and the room between them."""
        (title,) = fitted([Text(headline, 22, INK, True)], _INNER, 66)
        box = Box(EDGE, 44, _INNER, title.height(_INNER))
        slide = slides.new_slide(self.presentation, title, box)
        add_text(slide, Box(EDGE, 24, _INNER, 16), [Text(shortened(topic, 110), 12, ACCENT, True)])
        slides.add_block(slide, Box(EDGE, _FOOT + 6, _INNER, 0.75), RULE)
        foot = Box(EDGE, _FOOT + 9, _INNER - 40, 22)
        source = Text(shortened(self.source, 440), 9, SOFT_INK)
        add_text(slide, foot, fitted([source], foot.width, foot.height, 0.8))
        page = Text(str(len(self.presentation.slides)), 9, SOFT_INK)
        add_text(slide, foot._replace(left=WIDTH - EDGE - 30, width=30), [page], PP_ALIGN.RIGHT)
        return slide, Box(EDGE, box.bottom + 12, _INNER, _FOOT - box.bottom - 12)


def _with_notes(slide: Any, body: Box, notes: list[str]) -> Box:
    """Puts the notes at the foot of the body, and returns the rest of it."""
    if not notes:
        return body
    texts = fitted([Text(shortened(" ".join(notes), 1200), 11, SOFT_INK)], body.width, 54, 0.7)
    height = height_of(texts, body.width)
    add_text(slide, body._replace(top=body.bottom - height, height=height), texts)
    return body._replace(height=body.height - height - 6)


def _add_key_figures(slide: Any, body: Box, figures: list[KeyFigure]) -> None:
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
    slides.add_block(slide, box._replace(left=box.left - 12, width=1.5), RULE)
    add_text(slide, box, texts)


def _cell(text: str, size: float) -> list[Text]:
    value, aside = markup.split_cell(text)
    return [Text(value, size), Text(aside, size - 3, SOFT_INK)] if aside else [Text(value, size)]


def _column_widths(head: _Row, rows: list[_Row]) -> list[float]:
    """In proportion to the longest cell, within limits. Headings may take two lines."""
    needs = []
    for (heading,), *cells in zip(head, *rows, strict=True):
        longest = max(text.size * text_width(text.text) for cell in cells for text in cell)
        word = max(map(text_width, heading.text.split()), default=0)
        heading_width = heading.size * max(word, text_width(heading.text) / 2)
        needs.append(24 + min(200, 1.07 * max(longest, heading_width)))
    return [need * _INNER / sum(needs) for need in needs]
