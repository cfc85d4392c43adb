"""Bytes become one table of text."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

from kmcore.display import counted, listed
from kmcore.errors import DataError
from kmcore.inputs.choices import ALL_SHEETS, NO_CHOICES, Choices, Option, option
from kmcore.inputs.detect.shape import recognise
from kmcore.inputs.files import archives, decoding, delimited, limits
from kmcore.inputs.files.blocks import find_blocks
from kmcore.inputs.files.grid import Grid
from kmcore.inputs.files.half_converted import with_dates_as_typed
from kmcore.inputs.files.json_tables import is_json, read_json
from kmcore.inputs.files.parquet import read_parquet
from kmcore.inputs.files.workbooks.book import RECALCULATE, SIGNATURES, Workbook
from kmcore.inputs.files.workbooks.formulas import with_formulas_checked
from kmcore.inputs.reading import Progress
from kmcore.inputs.several_tables import chosen_sheet, chosen_table, sheets_as_one
from kmcore.inputs.table import Table
from kmcore.inputs.table_candidates import Candidate


def load_table(
    data: bytes, name: str, choices: Choices = NO_CHOICES, progress: Progress | None = None
) -> Table:
    r"""Find the table in a file, and keep its cells as text.

    The type of file is told from its content: delimited text, JSON, Parquet or a workbook (.xlsx,
    .xls or .ods), as it is or inside a .gz or .zip.

    Parameters
    ----------
    data
        The file's content.
    name
        What messages call the file. A word in it like 'revenue' may prompt a question.
    choices
        Its `encoding`, `delimiter`, `sheet`, `table` and `header` overrule what is detected.
    progress
        Called with the share of the work that is done, and the name of the step.

    Returns
    -------
    The table, for `read`. Its rows have the numbers that a spreadsheet would show.

    Raises
    ------
    DataError
        If the file is empty, damaged, over a limit or not a table.

    Examples
    --------
    >>> table = load_table(b"Churn report\n\nmonths;churned\n3;yes\n12;no\n", "report.csv")
    >>> table.names
    ('months', 'churned')
    >>> table.row_numbers.tolist()
    [4, 5]
    """
    report = progress or (lambda share, step: None)
    limits.require_size(len(data))
    report(0.0, "Opening the file")
    data = archives.unpacked(data)
    if data.startswith(b"PAR1"):
        table: Table | None = read_parquet(data)
    elif data.startswith(SIGNATURES):
        table = _from_workbook(data, choices, report)
    else:
        table = _from_text(data, choices, report)
    if table is None:
        raise DataError(f"'{name}' is empty. Give a table with a header and a row of data.")
    report(1.0, "Opened")
    return replace(table, titles=(PurePath(name).stem, *table.titles))


def first_known_sheet(data: bytes, choices: Choices) -> Table | None:
    """The table on a workbook's chosen sheet, or on the first with a known shape."""
    if not data.startswith(SIGNATURES):
        return None
    book = Workbook(data)
    for sheet in [name for name in book.sheets if choices.sheet in (None, name)]:
        table = _from_sheet(book, sheet, choices)
        if table is not None and (choices.sheet or (len(table) and recognise(table))):
            return table
    return None


def _from_text(data: bytes, choices: Choices, report: Progress) -> Table | None:
    text, encoding = decoding.as_utf8(data, choices.encoding)
    known = decoding.ENCODINGS
    encodings = known if encoding in known.values() else {encoding: encoding, **known}
    options = (option("encoding", encoding, encodings.items()),)
    report(0.2, "Splitting the rows")
    if is_json(text):
        return replace(read_json(text), options=options)
    delimiter = choices.delimiter or delimited.find_delimiter(text)
    grid = delimited.read_grid(text, delimiter)
    report(0.8, "Finding the table")
    return _from_grid(grid, choices, (*options, option("delimiter", delimiter)))


def _from_workbook(data: bytes, choices: Choices, report: Progress) -> Table | None:
    book = Workbook(data)
    if choices.sheet not in (None, ALL_SHEETS, *book.sheets):
        raise DataError(
            f"There is no sheet '{choices.sheet}'. There are: {listed(book.sheets, 20)}."
        )

    def sheets() -> Iterator[Candidate]:
        for sheet in [choices.sheet] if choices.sheet in book.sheets else book.sheets:
            report(0.2, "Reading the sheet")
            table = _from_sheet(book, sheet, choices)
            if table is not None and len(book.sheets) > 1:
                note = f"The workbook has {len(book.sheets)} sheets. Read: '{sheet}'."
                table = replace(table, notes=(note, *table.notes))
            if table is not None:
                yield Candidate(sheet, sheet, replace(table, titles=(sheet, *table.titles)))

    choose = sheets_as_one if choices.sheet == ALL_SHEETS else chosen_sheet
    table = choose(sheets(), book.hidden)
    return None if table is None else with_formulas_checked(table)


def _from_sheet(book: Workbook, sheet: str, choices: Choices) -> Table | None:
    grid = book.grid(sheet, marks_formulas=not choices.overrule)
    sheets = option("sheet", sheet, [(name, name) for name in book.sheets])
    table = _from_grid(grid, choices, (sheets,))
    if table is None or not (choices.overrule and grid.uncalculated):
        return table
    caution = (
        f"{counted(grid.uncalculated, 'formula has', 'formulas have')} no stored value, and such "
        f"cells are read as blank or 0. {RECALCULATE}"
    )
    options = (*table.options, option("overrule", True))
    return replace(table, options=options, cautions=(*table.cautions, caution))


def _from_grid(grid: Grid, choices: Choices, options: tuple[Option, ...]) -> Table | None:
    tables = [replace(block.table(choices.header), options=options) for block in find_blocks(grid)]
    if not tables:
        return None
    table = tables[0] if len(tables) == 1 else chosen_table(tables, choices.table)
    table = with_dates_as_typed(table)
    return replace(table, options=(*table.options, option("header", table.has_header)))
