"""The survey of an .xls sheet, from the records that it is made of."""

import io
import re

import numpy as np

from kmcore.inputs.files import limits
from kmcore.inputs.files.workbooks.survey import Survey

# A record opens with two bytes for its type and two for its length.
_STRING_USE = re.compile(rb"\xfd\x00\x0a\x00.{6}(.{4})", re.DOTALL)
_ROW = re.compile(rb"\x08\x02\x10\x00(..).{10}(.)", re.DOTALL)
_HIDDEN = 0x20


class Xls:
    """The loading library reads all sheets at once, so the limit holds for them together."""

    def __init__(self, data: bytes) -> None:
        import xlrd  # type: ignore[import-untyped]

        # On demand, it reads only the shared texts and where the sheets begin.
        book = xlrd.open_workbook(
            file_contents=data,
            on_demand=True,
            logfile=io.StringIO(),
            ignore_workbook_corruption=True,
        )
        starts = book._sh_abs_posn
        stops = [min((s for s in starts if s > start), default=None) for start in starts]
        self._records = book.mem
        self._sheets = dict(zip(book.sheet_names(), map(slice, starts, stops), strict=True))
        lengths = np.array([*(len(text.encode()) for text in book._sharedstrings), 0])
        used = np.frombuffer(b"".join(_STRING_USE.findall(self._records)), "<u4")
        limits.require_unpacked(lengths[used[used < len(lengths)]].sum(), limits.MAX_BYTES)

    def survey(self, sheet: str) -> Survey:
        rows = _ROW.findall(self._records[self._sheets.get(sheet, slice(0))])
        hidden = [int.from_bytes(row, "little") for row, flags in rows if flags[0] & _HIDDEN]
        return Survey(hidden_rows=[range(row, row + 1) for row in hidden])
