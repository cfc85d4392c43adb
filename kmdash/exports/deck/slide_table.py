"""Tables of text, in the largest type that lets them fit on their slide."""

from collections.abc import Callable
from typing import Any

from pptx.enum.text import PP_ALIGN

from kmdash.exports.deck import slides
from kmdash.exports.deck.slides import Box, Text, height_of
from kmdash.exports.lettering import INK, SOFT_INK, printable
from kmdash.figures.text import shortened, text_width
from kmdash.findings import markup
from kmdash.findings.finding import TextTable

_Row = list[list[Text]]
_LONGEST_STATEMENT, _HEADINGS_WIDTH = 900, 130


def add_text_table(page: Any, box: Box, table: TextTable) -> None:
    colours = table.colours or [INK] * len(table.rows)

    def rows(size: float) -> list[_Row]:
        return [
            [[Text(heading, size - 1, SOFT_INK, True)] for heading in table.headings],
            *(
                [[Text(shortened(name, 80), size, colour, True)], *(_cell(c, size) for c in cells)]
                for (name, *cells), colour in zip(table.rows, colours, strict=True)
            ),
        ]

    aligns = [PP_ALIGN.LEFT, *[PP_ALIGN.RIGHT] * (len(table.headings) - 1)]
    largest = 16 if len(table.headings) <= 6 else 14 if len(table.headings) <= 9 else 11
    _add_fitted(page, box, rows, largest, _column_widths(rows(largest), box.width), aligns)


def add_statements(page: Any, box: Box, statements: dict[str, str]) -> None:
    """One that is too long for the slide is whole in the speaker's notes."""

    def rows(size: float) -> list[_Row]:
        return [
            [[Text(name, size, SOFT_INK, True)], [Text(shortened(text, _LONGEST_STATEMENT), size)]]
            for name, text in statements.items()
        ]

    widths = [_HEADINGS_WIDTH, box.width - _HEADINGS_WIDTH]
    _add_fitted(page, box, rows, 13, widths, [PP_ALIGN.LEFT] * 2)
    if long := [f"{name}: {t}" for name, t in statements.items() if len(t) > _LONGEST_STATEMENT]:
        page.notes_slide.notes_text_frame.text = printable("\n".join(long))


def _add_fitted(
    page: Any,
    box: Box,
    rows_at: Callable[[float], list[_Row]],
    largest: int,
    widths: list[float],
    aligns: list[PP_ALIGN],
) -> None:
    for size in range(largest, 5, -1):
        rows = rows_at(size)
        heights = [
            5 + max(height_of(cell, width - 8) for cell, width in zip(row, widths, strict=True))
            for row in rows
        ]
        if sum(heights) <= box.height:
            break
    air = min(16, max(0, box.height - 8 - sum(heights)) / len(rows))
    slides.add_table(page, box[:2], widths, [height + air for height in heights], rows, aligns)


def _cell(text: str, size: float) -> list[Text]:
    value, aside = markup.split_cell(text)
    return [Text(value, size), Text(aside, size - 3, SOFT_INK)] if aside else [Text(value, size)]


def _column_widths(rows: list[_Row], total: float) -> list[float]:
    """In proportion to the longest cell, within limits. Headings may take two lines."""
    needs = []
    for (heading,), *cells in zip(*rows, strict=True):
        longest = max((t.size * text_width(t.text) for cell in cells for t in cell), default=0)
        word = max(map(text_width, heading.text.split()), default=0)
        heading_width = heading.size * max(word, text_width(heading.text) / 2)
        needs.append(24 + min(200, 1.07 * max(longest, heading_width)))
    return [need * total / sum(needs) for need in needs]
