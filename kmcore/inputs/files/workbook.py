"""A workbook's sheets as grids of text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from kmcore.errors import DataError
from kmcore.inputs.files import limits
from kmcore.inputs.files.grid import Grid
from kmcore.inputs.text.numerals import EITHER_WAY, matching

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FILLED = rb"""["'](?=[^<>]*[^/<>]>|>)"""
_FAR_CELL = re.compile(rb"""r=["']([A-Za-z]{2,7}(?=\d)|[A-Za-z](?=\d{7}))(\d{1,12})""" + _FILLED)
_LOW_ROW = re.compile(rb"""r=["'][A-Za-z]+(\d{4,12})""" + _FILLED)
_UNREADABLE = (
    "The file is not a workbook that can be opened. If it has a password or is an archive, "
    "save the table again as .xlsx or CSV."
)


class Workbook:
    def __init__(self, data: bytes) -> None:
        with _opening():
            if data.startswith(SIGNATURES[0]):
                _refuse_oversized(zipfile.ZipFile(io.BytesIO(data)))
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
        self.sheets = [sheet.name for sheet in sheets]

    def grid(self, name: str) -> tuple[Grid, str | None]:
        """And its decimal mark: a point, unless a cell like 1.200 is text and not a number."""
        with _opening():
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
            last_row, last_column = sheet.end or (0, 0)
            limits.require_extent(last_row + 1, last_column + 1, limits.MAX_SHEET_CELLS)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        columns = (map(_text, column) for column in zip(*rows, strict=True))
        grid = Grid([pa.chunked_array([pa.array(list(texts), pa.string())]) for texts in columns])
        is_in_doubt = any(
            isinstance(rows[row][place], str)
            for place, texts in enumerate(grid.columns)
            for row in np.flatnonzero(matching(texts, EITHER_WAY))
        )
        return grid, None if is_in_doubt else "."


@contextmanager
def _opening() -> Iterator[None]:
    damaged = (CalamineError, zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError)
    try:
        yield
    except DataError:
        raise
    except BaseException as error:
        # A panic of the library's Rust code is no ordinary exception, and cannot be imported.
        if isinstance(error, (*damaged, ValueError)) or type(error).__name__ == "PanicException":
            raise DataError(_UNREADABLE) from None
        raise


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, timedelta):
        return _text(cell / timedelta(days=1))
    return str(getattr(cell, "value", cell)).removesuffix(" 00:00:00")


def _refuse_oversized(archive: zipfile.ZipFile) -> None:
    """The library unpacks all and fills the rectangle up to the furthest cell, so look first."""
    parts = archive.infolist()
    unpacked = sum(part.file_size for part in parts)
    limits.require_size(unpacked, limits.MAX_UNPACKED_BYTES, "MB when unpacked")
    if "xl/workbook.xml" not in (part.filename.lower().replace("\\", "/") for part in parts):
        raise DataError(_UNREADABLE)
    for part in parts:
        if "sheet" not in part.filename.lower():
            continue
        rows = columns = 0
        for piece in _pieces(archive, part):
            for letters, digits in _FAR_CELL.findall(piece):
                rows, columns = max(rows, int(digits)), max(columns, _column_number(letters))
            limits.require_extent(rows, columns, limits.MAX_SHEET_CELLS)
        if columns > 26:
            for piece in _pieces(archive, part):
                rows = max([rows, *map(int, _LOW_ROW.findall(piece))])
        limits.require_extent(rows, max(columns, 26), limits.MAX_SHEET_CELLS)


def _pieces(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """They overlap, so that every tag is whole in one of them."""
    with archive.open(part) as stream:
        piece = b""
        while more := stream.read(2**22):
            yield (piece := piece[-500:] + more)


def _column_number(letters: bytes) -> int:
    return int(sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1])))
