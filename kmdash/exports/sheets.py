"""Cells of a spreadsheet, written so that text is never a formula or a link."""

import math
from typing import Any

from xlsxwriter.worksheet import Worksheet


def write_cell(sheet: Worksheet, row: int, column: int, value: object, style: Any = None) -> None:
    """What is unknown or infinite stays blank."""
    if isinstance(value, bool):
        sheet.write_string(row, column, "yes" if value else "no", style)
    elif isinstance(value, int | float):
        if math.isfinite(value):
            sheet.write_number(row, column, value, style)
    elif isinstance(value, str):
        if value.startswith("<r>") and value.endswith("</r>"):
            # XlsxWriter would take this for its own markup, unless it comes in pieces.
            sheet.write_rich_string(row, column, "<", "r", value[2:], *filter(None, [style]))
        else:
            sheet.write_string(row, column, value, style)
