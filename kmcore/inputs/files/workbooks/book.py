"""A workbook's sheets as grids of text."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import time, timedelta
from functools import lru_cache

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from kmcore.errors import DataError
from kmcore.inputs.files import archives, limits
from kmcore.inputs.files.grid import Grid, Merge
from kmcore.inputs.files.workbooks.ods import Ods
from kmcore.inputs.files.workbooks.xls import Xls
from kmcore.inputs.files.workbooks.xlsx import Xlsx
from kmcore.inputs.text.numerals import EITHER_WAY, matching

SIGNATURES = (archives.ZIP, b"\xd0\xcf\x11\xe0")
UNCALCULATED = "#NOT CALCULATED"
"""Stands in the cell of a formula that has no stored value."""
RECALCULATE = "Open the workbook in Excel or LibreOffice, recalculate it and save it again."
_DAY_ZERO = "1899-12-30"
_ISO_DURATION = re.compile(r"PT(\d{1,9})H(\d\d)M(\d\d(?:\.\d+)?)S")


class Workbook:
    def __init__(self, data: bytes) -> None:
        with _opening():
            self._surveyor = _surveyor(data)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
        self.sheets = [sheet.name for sheet in sheets]
        self.hidden = [sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible]

    def grid(self, name: str, marks_formulas: bool = True) -> Grid:
        """Unless they are marked, formulas without a value are blank, or 0 if that is stored."""
        with _opening():
            survey = self._surveyor.survey(name)
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=survey.merges is None)
            last_row, last_column = sheet.end or (0, 0)
            limits.require_extent(last_row + 1, last_column + 1, limits.MAX_SHEET_CELLS)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            merges = survey.merges
            if merges is None:
                merges = [
                    Merge(top, bottom, left, right - left + 1)
                    for (top, left), (bottom, right) in sheet.merged_cell_ranges
                    if bottom > top
                ]
        cells = list(map(list, zip(*rows, strict=True)))
        if marks_formulas:
            _mark_uncalculated(cells, survey.uncalculated)
        columns = list(map(_texts, cells))
        # The decimal mark is a point, unless a cell like 1.200 is text and not a number.
        is_in_doubt = any(
            isinstance(cells[place][row], str)
            for place, texts in enumerate(columns)
            for row in np.flatnonzero(matching(texts, EITHER_WAY))
        )
        return Grid(
            columns,
            decimal=None if is_in_doubt else ".",
            merges=merges,
            hidden_rows=survey.hidden_rows,
            uncalculated=len(survey.uncalculated),
        )


def _surveyor(data: bytes) -> Xlsx | Xls | Ods:
    if not data.startswith(archives.ZIP):
        return Xls(data)
    archive = zipfile.ZipFile(io.BytesIO(data))
    unpacked = sum(part.file_size for part in archive.infolist())
    limits.require_unpacked(unpacked, limits.MAX_UNPACKED_BYTES)
    return Ods(archive) if "content.xml" in archives.parts(archive) else Xlsx(archive)


@contextmanager
def _opening() -> Iterator[None]:
    try:
        yield
    except (DataError, MemoryError):
        raise
    except BaseException as error:
        # Four libraries fail in many ways, and a panic of Rust code is no ordinary exception.
        if isinstance(error, Exception) or type(error).__name__ == "PanicException":
            raise DataError(
                "The file is not a workbook that can be opened. If it has a password, remove it. "
                "Save the table again as .xlsx or CSV."
            ) from None
        raise


def _mark_uncalculated(cells: list[list[object]], places: list[tuple[int, int]]) -> None:
    """The library leaves them blank, and even out where they are the last rows or columns."""
    if not places:
        return
    rows, columns = zip(*places, strict=True)
    if min(*rows, *columns) < 0:
        raise DataError(f"The sheet has formulas with no stored values. {RECALCULATE}")
    height, width = max(max(rows) + 1, len(cells[0]) if cells else 0), max(columns) + 1
    limits.require_extent(height, max(width, len(cells)), limits.MAX_SHEET_CELLS)
    cells += [[] for _ in range(width - len(cells))]
    for theirs in cells:
        theirs += [""] * (height - len(theirs))
    for row, column in places:
        cells[column][row] = UNCALCULATED


def _texts(cells: Sequence[object]) -> pa.ChunkedArray:
    kinds = set(map(type, cells))
    if time in kinds and not any(isinstance(cell, time) and cell != time() for cell in cells):
        # The library gives a 0 that is formatted as a date as the time 00:00.
        cells = [_DAY_ZERO if isinstance(cell, time) else cell for cell in cells]
    elif timedelta in kinds or any(map(_is_iso_duration, cells[:: max(1, len(cells) // 200)])):
        cells = list(map(_duration, cells))
    # Most columns repeat a few values. With `typed`, True is not taken for 1.
    text = lru_cache(maxsize=2**12, typed=bool in kinds)(_text)
    return pa.chunked_array([pa.array(list(map(text, cells)), pa.string())])


def _is_iso_duration(cell: object) -> bool:
    return isinstance(cell, str) and _ISO_DURATION.fullmatch(cell) is not None


def _duration(cell: object) -> object:
    """As pandas writes it, so that the cell tells its unit. In .ods, under a day is a time."""
    if isinstance(cell, time):
        cell = timedelta(hours=cell.hour, minutes=cell.minute, seconds=cell.second)
    elif isinstance(cell, str) and (found := _ISO_DURATION.fullmatch(cell)):
        cell = timedelta(hours=int(found[1]), minutes=int(found[2]), seconds=float(found[3]))
    if not isinstance(cell, timedelta):
        return cell
    days, seconds = divmod(round(cell.total_seconds()), 86_400)
    return f"{days} days {seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() else f"{cell:.15g}"
    return str(getattr(cell, "value", cell)).removesuffix(" 00:00:00")
