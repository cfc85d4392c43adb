"""What slides are made of: the 16:9 theme, text boxes and native tables. Lengths are in points."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pptx
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from kmdash.exports.lettering import INK, RULE, printable, wrapped
from kmdash.figures.text import BOLD_WIDENING

WIDTH, HEIGHT, EDGE = 960, 540, 40
LEADING = 1.2
_TITLE_ONLY = 5
_NO_TABLE_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def lengths(self) -> list[Pt]:
        return [Pt(length) for length in self]


class Text(NamedTuple):
    """A paragraph."""

    text: str
    size: float
    colour: str = INK
    bold: bool = False
    space_before: float = 0

    def height(self, width: float) -> float:
        lines = wrapped(self.text, width / self.size / (BOLD_WIDENING if self.bold else 1))
        return self.space_before + len(lines) * self.size * LEADING


def new_presentation() -> Any:
    """The library's 4:3 template, widened, in a font that every viewer has."""
    deck: Any = pptx.Presentation()
    widening, master = Pt(WIDTH) / deck.slide_width, deck.slide_master
    deck.slide_width, deck.slide_height = Pt(WIDTH), Pt(HEIGHT)
    deck.element.sldSz.attrib.pop("type", None)
    for page in [master, *deck.slide_layouts]:
        for path, name in ((".//a:off", "x"), (".//a:xfrm/a:ext", "cx")):
            for element in page.element.xpath(path):
                element.set(name, str(round(int(element.get(name)) * widening)))
    theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    theme.blob = theme.blob.replace(b'"Calibri"', b'"Arial"')
    return deck


def new_slide(deck: Any, title: Text, box: Box) -> Any:
    slide = deck.slides.add_slide(deck.slide_layouts[_TITLE_ONLY])
    shape = slide.shapes.title
    shape.left, shape.top, shape.width, shape.height = box.lengths
    _fill_box(shape.text_frame, [title], PP_ALIGN.LEFT)
    return slide


def add_text(slide: Any, box: Box, texts: Sequence[Text], align: PP_ALIGN = PP_ALIGN.LEFT) -> None:
    _fill_box(slide.shapes.add_textbox(*box.lengths).text_frame, texts, align)


def add_block(slide: Any, box: Box, colour: str) -> None:
    shape = slide.shapes.add_shape(1, *box.lengths)
    shape.fill.solid()
    shape.fill.fore_color.rgb = rgb(colour)
    shape.line.fill.background()
    shape.element.remove(shape.element.xpath("p:style")[0])  # The template's shadow.


def add_table(
    slide: Any,
    corner: tuple[float, float],
    widths: Sequence[float],
    heights: Sequence[float],
    rows: Sequence[Sequence[Sequence[Text]]],
    aligns: Sequence[PP_ALIGN],
    ruled: bool = True,
) -> Any:
    """Each cell is a few paragraphs."""
    box = Box(*corner, sum(widths), sum(heights))
    table = slide.shapes.add_table(len(rows), len(widths), *box.lengths).table
    table._tbl.tblPr[0].text = _NO_TABLE_STYLE
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    for row, height, cells in zip(table.rows, heights, rows, strict=True):
        row.height = Pt(height)
        for cell, texts, align in zip(row.cells, cells, aligns, strict=True):
            cell.margin_top = cell.margin_bottom = 0
            cell.margin_left = cell.margin_right = Pt(4 if ruled else 0)
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            write(cell.text_frame, texts, align)
            if ruled:
                fill = f'<a:solidFill><a:srgbClr val="{RULE[1:]}"/></a:solidFill>'
                rule = f'<a:lnB {nsdecls("a")} w="9525">{fill}</a:lnB>'
                cell._tc.get_or_add_tcPr().append(parse_xml(rule))
    return table


def write(frame: Any, texts: Sequence[Text], align: PP_ALIGN | None = None) -> None:
    for place, text in enumerate(texts):
        paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
        paragraph.alignment, paragraph.space_before = align, Pt(text.space_before)
        run = paragraph.add_run()
        run.text = printable(text.text) or " "  # An empty cell would take the default size.
        run.font.size, run.font.bold = Pt(text.size), text.bold
        run.font.color.rgb = rgb(text.colour)


def fitted(texts: Sequence[Text], width: float, height: float, least: float = 0.6) -> list[Text]:
    """The paragraphs made smaller until they fit, but to no less than `least` of their size."""
    scale, scaled = 1.0, list(texts)
    while height_of(scaled, width) > height and (scale := scale - 0.05) >= least:
        scaled = [
            text._replace(
                size=round(2 * text.size * scale) / 2, space_before=text.space_before * scale
            )
            for text in texts
        ]
    return scaled


def height_of(texts: Sequence[Text], width: float) -> float:
    return sum(text.height(width) for text in texts)


def rgb(colour: str) -> RGBColor:
    return RGBColor(*bytes.fromhex(colour[1:]))  # type: ignore[no-untyped-call]


def _fill_box(frame: Any, texts: Sequence[Text], align: PP_ALIGN) -> None:
    frame.word_wrap, frame.vertical_anchor = True, MSO_ANCHOR.TOP
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    write(frame, texts, align)
