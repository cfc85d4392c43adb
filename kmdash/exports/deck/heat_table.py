"""A heat map as a native table with coloured cells, sized to stay within its box."""

import math
from typing import Any

from pptx.enum.text import PP_ALIGN

from kmdash.exports.deck import slides
from kmdash.exports.deck.slide_series import LABEL_SIZE
from kmdash.exports.deck.slides import Box, Text
from kmdash.exports.lettering import INK, SOFT_INK
from kmdash.figures.chart import Panel
from kmdash.figures.heat import within_rows
from kmdash.figures.labels import widest
from kmdash.figures.parts import Cells
from kmdash.figures.roles import LOOKS
from kmdash.figures.text import shortened, text_width
from kmdash.palette import on_scale

_TITLE, _HEADINGS, _TALLEST_ROW, _WIDEST_COLUMN = 18, 16, 30, 90
_ROW_PER_SIZE = 1.3
_LOWEST_ROW = 16


def add_heat_table(slide: Any, box: Box, panel: Panel, cells: Cells) -> None:
    """Of many cohorts, as many as there is room to read."""
    panel = within_rows(panel, int((box.height - _TITLE - _HEADINGS) / _LOWEST_ROW))
    (cells,) = (part for part in panel.parts if isinstance(part, Cells))
    names, times = list(panel.y.names.values()), list(panel.x.names.values())
    slides.add_text(slide, box._replace(height=_TITLE), [Text(panel.x.title, LABEL_SIZE, SOFT_INK)])
    if not names:
        return
    height = min(_TALLEST_ROW, (box.height - _TITLE - _HEADINGS) / len(names))
    name_size = _size_within(LABEL_SIZE, height)
    names_width = name_size * widest(names) + 10
    width = min(_WIDEST_COLUMN, (box.width - names_width) / len(times))
    longest = max(text_width(text) for texts in cells.texts for text in texts)
    size = _size_within(width / max(longest, text_width("100%")), height)

    time_size = _size_within(0.75 * width / max(map(text_width, times)), _HEADINGS)
    rows = [[[Text(time, time_size, SOFT_INK)] for time in ["", *times]]]
    for name, texts in zip(names, cells.texts, strict=True):
        figures = [[Text(text, size, INK)] for text in texts]
        rows.append([[Text(shortened(name), name_size, SOFT_INK)], *figures])
    table = slides.add_table(
        slide,
        (box.left, box.top + _TITLE),
        [names_width, *[width] * len(times)],
        [_HEADINGS, *[height] * len(names)],
        rows,
        [PP_ALIGN.LEFT, *[PP_ALIGN.CENTER] * len(times)],
        ruled=False,
    )
    _colour(table, cells)


def _size_within(largest: float, height: float) -> float:
    """The largest type, in half points, that a row this high can hold."""
    return max(1, math.floor(2 * min(LABEL_SIZE, largest, height / _ROW_PER_SIZE)) / 2)


def _colour(table: Any, cells: Cells) -> None:
    scale = LOOKS[cells.role].scale
    for row, shares in zip(list(table.rows)[1:], cells.shades, strict=True):
        for cell, share in zip(list(row.cells)[1:], shares, strict=True):
            if not math.isnan(share):
                cell.fill.solid()
                cell.fill.fore_color.rgb = slides.rgb(on_scale(scale, share))
