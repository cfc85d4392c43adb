"""The survey of .ods sheets, in which one element can stand for any number of rows or cells."""

import zipfile
from xml.parsers import expat

from kmcore.inputs.files import archives, limits
from kmcore.inputs.files.grid import Merge
from kmcore.inputs.files.workbooks.survey import Survey

_CELLS = ("table:table-cell", "table:covered-table-cell")


class Ods:
    """The loading library reads all sheets at once, so the limits hold for them together."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._surveys: dict[str, Survey] = {}
        self._sheet = Survey()
        self._merges: list[Merge] = []
        self._lacks_value = False
        self._rows = self._columns = range(0)  # Those that the current cell stands for.
        self._height = self._width = self._earlier_cells = self._text_bytes = 0
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._element
        parser.CharacterDataHandler = self._text
        parser.ParseFile(archives.opened(archive, archives.parts(archive)["content.xml"]))

    def survey(self, sheet: str) -> Survey:
        return self._surveys[sheet]

    def _element(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in _CELLS:
            self._cell(attributes)
        elif tag == "text:p" and self._lacks_value:
            # LibreOffice stores the result "" as no value, but with an empty paragraph.
            self._sheet.uncalculated.pop()
            self._lacks_value = False
        elif tag == "table:table-row":
            self._rows = _following(self._rows, attributes.get("table:number-rows-repeated"))
            self._columns = range(0)
            if attributes.get("table:visibility", "visible") != "visible":
                self._sheet.hidden_rows.append(self._rows)
        elif tag == "text:s":
            self._count(int(attributes.get("text:c", 1)))
        elif tag == "table:table":
            self._merges = []
            self._sheet = Survey(merges=self._merges)
            self._surveys[attributes.get("table:name", "")] = self._sheet
            self._earlier_cells += self._height * self._width
            self._rows, self._height, self._width = range(0), 0, 0
            self._lacks_value = False

    def _cell(self, attributes: dict[str, str]) -> None:
        self._columns = _following(self._columns, attributes.get("table:number-columns-repeated"))
        has_value = any(name.startswith("office:") for name in attributes)
        self._lacks_value = not has_value and "table:formula" in attributes
        if not (has_value or self._lacks_value):
            return
        rows, columns = self._rows, self._columns
        if rows.stop > self._height or columns.stop > self._width:
            self._height, self._width = rows.stop, max(self._width, columns.stop)
            limits.require_extent(self._height, self._width)
            cells = self._earlier_cells + self._height * self._width
            limits.require_within(cells, limits.MAX_SHEET_CELLS, "cells")
        for name in ("office:string-value", "table:formula"):
            if name in attributes:
                self._text(attributes[name])
        if self._lacks_value:
            self._sheet.uncalculated.append((rows.start, columns.start))
        if (tall := int(attributes.get("table:number-rows-spanned", 1))) > 1:
            wide = int(attributes.get("table:number-columns-spanned", 1))
            self._merges.append(Merge(rows.start, rows.start + tall - 1, columns.start, wide))

    def _text(self, text: str) -> None:
        # Line breaks between elements only lay the XML out.
        if not (text.isspace() and text.startswith("\n") and len(text) < 100):
            self._count(len(text.encode()))

    def _count(self, size: int) -> None:
        self._text_bytes += max(size, 0) * len(self._rows) * len(self._columns)
        limits.require_unpacked(self._text_bytes, limits.MAX_BYTES)


def _following(before: range, repeats: str | None) -> range:
    return range(before.stop, before.stop + max(1, int(repeats or 1)))
