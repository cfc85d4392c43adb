"""The survey of an .xlsx sheet. Patterns scan the XML many times faster than a parser would."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

import numpy as np
from propcache.api import cached_property

from kmcore.arrays import Ints
from kmcore.inputs.files import archives, limits
from kmcore.inputs.files.workbooks.survey import Survey

_FILLED = rb"""["'](?=[^<>]*[^/<>]>|>)"""
_FAR_CELL = re.compile(rb"""r=["']([A-Za-z]{2,7}(?=\d)|[A-Za-z](?=\d{7}))(\d{1,12})""" + _FILLED)
_LOW_ROW = re.compile(rb"""r=["'][A-Za-z]+(\d{4,12})""" + _FILLED)
_PLACE = re.compile(rb"""\sr=["']([A-Za-z]{0,7})(\d{1,12})""")
_HIDDEN_ROW = re.compile(rb"""row(\s[^<>]*hidden=["'](?:1|true)[^<>]*)""")
_STRING_END = re.compile(rb"<(?:/(?:\w+:)?si|(?:\w+:)?si\s*/)>")
_STRING_USE = re.compile(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>\s*(\d{1,9})""")
_FORMULA = re.compile(
    rb"<(?:\w+:)?c(\s[^<>]*)?>\s*<(?:\w+:)?f\b[^<>]*+(?:(?<=/)>|>[^<]*+<[^<>]*>)"
    rb"\s*(?:<(?:\w+:)?v\b[^<>]*>([^<]{0,2}))?"
)
_TEXT_RESULT = re.compile(rb"""\st=["'](?:str|inlineStr)""")
_MARKUP_BYTES = len("<si><t></t>")
_LEAST_CELL_BYTES = len('<c t="s"><v>0</v></c>')


class Xlsx:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self._parts = archive, archives.parts(archive)
        book = self._xml("xl/workbook.xml")
        targets = {
            link.get("Id"): posixpath.normpath(posixpath.join("/xl", link.get("Target", "")))
            for link in self._xml("xl/_rels/workbook.xml.rels")
        }
        self._sheets = {
            sheet.get("name"): targets.get(link, "").lstrip("/").lower()
            for sheet in book.iterfind(".//{*}sheet")
            for attribute, link in sheet.items()
            if attribute.endswith("}id")
        }
        self._awaits_calculation = any(
            settings.get("fullCalcOnLoad") in ("1", "true")
            for settings in book.iterfind("{*}calcPr")
        )

    def survey(self, sheet: str) -> Survey:
        part = self._parts[self._sheets[sheet]]
        lengths = self._string_lengths
        may_be_long = int(lengths.max()) * part.file_size // _LEAST_CELL_BYTES > limits.MAX_BYTES
        found, zeros, has_results = Survey(merges=[]), [], False
        rows = columns = text_bytes = 0
        for piece in self._pieces(part, b"row>"):
            for letters, digits in _FAR_CELL.findall(piece):
                rows, columns = max(rows, int(digits)), max(columns, _column_number(letters))
            limits.require_extent(rows, columns, limits.MAX_SHEET_CELLS)
            if may_be_long:
                used = np.array(list(map(int, _STRING_USE.findall(piece))), np.intp)
                text_bytes += int(lengths.take(used, mode="clip").sum())
                limits.require_unpacked(text_bytes, limits.MAX_BYTES)
            if b"mergeCell" in piece:  # Finding them costs the library a second pass.
                found.merges = None
            if b"hidden=" in piece:
                places = map(_place, _HIDDEN_ROW.findall(piece))
                found.hidden_rows += [range(row, row + 1) for row, _ in places]
            if b"f>" in piece:
                for attributes, value in _FORMULA.findall(piece):
                    if not value and not _TEXT_RESULT.search(attributes):
                        found.uncalculated.append(_place(attributes))
                    elif value != b"0":
                        has_results = True
                    elif self._awaits_calculation and not has_results:
                        zeros.append(_place(attributes))
        if columns > 26:
            for piece in self._pieces(part, b"row>"):
                rows = max([rows, *map(int, _LOW_ROW.findall(piece))])
        limits.require_extent(rows, max(columns, 26), limits.MAX_SHEET_CELLS)
        if not has_results:  # Some programs store 0 for every formula, and leave the rest to Excel.
            found.uncalculated += zeros
        return found

    @cached_property
    def _string_lengths(self) -> Ints:
        """The bytes of each text that cells share. Rich text counts with its markup."""
        lengths = [0]
        for name, part in self._parts.items():
            if name.endswith("sharedstrings.xml"):
                for piece in self._pieces(part, b"si>"):
                    first, *others = map(len, _STRING_END.split(piece))
                    lengths[-1] += first
                    lengths += others
        return np.asarray(np.maximum(np.array(lengths) - _MARKUP_BYTES, 0))

    def _xml(self, name: str) -> ElementTree.Element:
        limits.require_unpacked(self._parts[name].file_size, 2**26)
        return ElementTree.parse(archives.opened(self._archive, self._parts[name])).getroot()

    def _pieces(self, part: zipfile.ZipInfo, ending: bytes) -> Iterator[bytes]:
        """A few megabytes at a time, each cut after the `ending` of a tag."""
        with archives.opened(self._archive, part) as stream:
            held: list[bytes] = []
            while more := stream.read(2**22):
                whole, cut, rest = more.rpartition(ending)
                if cut:
                    yield b"".join([*held, whole, cut])
                    held = []
                held.append(rest)
            yield b"".join(held)


def _place(attributes: bytes) -> tuple[int, int]:
    """The row and column that a tag states; -1 for one that it does not."""
    found = _PLACE.search(attributes)
    return (int(found[2]) - 1, _column_number(found[1]) - 1) if found else (-1, -1)


def _column_number(letters: bytes) -> int:
    return int(sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1])))
