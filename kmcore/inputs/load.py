"""Bytes become one table of text."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from enum import IntEnum

from kmcore.display import counted, listed
from kmcore.errors import DataError
from kmcore.inputs.choices import NO_CHOICES, Choices, Option, Question, option
from kmcore.inputs.detect.shape import recognise
from kmcore.inputs.files import archives, decoding, delimited, limits
from kmcore.inputs.files.blocks import find_blocks
from kmcore.inputs.files.grid import Grid
from kmcore.inputs.files.json_tables import is_json, read_json
from kmcore.inputs.files.parquet import read_parquet
from kmcore.inputs.files.workbooks.book import RECALCULATE, SIGNATURES, Workbook
from kmcore.inputs.files.workbooks.formulas import with_formulas_checked
from kmcore.inputs.reading import Progress, read
from kmcore.inputs.table import Table


class _Merit(IntEnum):
    """Which of several tables in a file is likelier to be the one that is meant."""

    EMPTY = 0
    UNKNOWN = 1
    LONG_SHARES = 2
    WIDE_SHARES = 3
    LONG_COUNTS = 4
    PEOPLE = 5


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
        What messages call the file.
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
    return table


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
    if choices.sheet is not None and choices.sheet not in book.sheets:
        raise DataError(
            f"There is no sheet '{choices.sheet}'. There are: {listed(book.sheets, 20)}."
        )

    def tables() -> Iterator[Table]:
        for sheet in book.sheets if choices.sheet is None else [choices.sheet]:
            report(0.2, "Reading the sheet")
            table = _from_sheet(book, sheet, choices)
            if table is not None and len(book.sheets) > 1:
                note = f"The workbook has {len(book.sheets)} sheets. Read: '{sheet}'."
                table = replace(table, notes=(note, *table.notes))
            if table is not None:
                yield table

    table = _likeliest_sheet(tables())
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


def _likeliest_sheet(tables: Iterator[Table]) -> Table | None:
    """The first of a known shape, but counts before shares; or else the first of all."""
    first = None
    for table in tables:
        shape = recognise(table) if len(table) else None
        if shape == "cohorts":
            with suppress(DataError):  # A later sheet that cannot be loaded is no rival.
                for other in tables if _merit(table) < _Merit.LONG_COUNTS else ():
                    is_rival = len(other) and recognise(other) == "cohorts"
                    if is_rival and _merit(other) >= _Merit.LONG_COUNTS:
                        return other
        if shape:
            return table
        first = table if first is None else first
    return first


def _from_grid(grid: Grid, choices: Choices, options: tuple[Option, ...]) -> Table | None:
    tables = [replace(block.table(choices.header), options=options) for block in find_blocks(grid)]
    if not tables:
        return None
    table = tables[0] if len(tables) == 1 else _one_of(tables, choices.table)
    return replace(table, options=(*table.options, option("header", table.has_header)))


def _one_of(tables: list[Table], chosen: int | None) -> Table:
    titles = [(_title(table), number) for number, table in enumerate(tables, 1)]
    question = None
    if chosen is None:
        # Judging a table means reading it, which takes too long for hundreds of wide ones.
        is_quick = sum(len(table.names) for table in tables) <= limits.MAX_COLUMNS
        merits = [_merit(table) if is_quick else _Merit.UNKNOWN for table in tables]
        likely = [
            title for title, merit in zip(titles, merits, strict=True) if merit == max(merits)
        ]
        chosen = likely[0][1]
        if len(likely) > 1:
            text = f"The file holds {len(tables)} tables. Which one should be read?"
            question = Question(text, "table", tuple(likely) if len(likely) <= 4 else (), chosen)
    if not 1 <= chosen <= len(tables):
        raise DataError(f"There is no table {chosen}. Choose one from 1 to {len(tables)}.")
    table = tables[chosen - 1]
    return replace(
        table,
        options=(*table.options, option("table", chosen, titles)),
        question=question,
        notes=(f"The file holds {len(tables)} tables. Read: {titles[chosen - 1][0]}.",),
    )


def _title(table: Table) -> str:
    names = ", ".join(name[:20] for name in table.names[:3])
    if len(table.names) > 3:
        names += ", …"
    if not len(table):
        return f"no rows ({names})"
    return f"rows {table.row_numbers[0]} to {table.row_numbers[-1]} ({names})"


def _merit(table: Table) -> _Merit:
    if not len(table):
        return _Merit.EMPTY
    if recognise(table) is None:
        return _Merit.UNKNOWN
    choices = read(replace(table, question=None)).choices
    if choices.shape != "cohorts":
        has_times = choices.duration or choices.start or choices.timestamp
        return _Merit.PEOPLE if has_times else _Merit.UNKNOWN
    if choices.scale == "counts":
        return _Merit.PEOPLE if choices.layout == "wide" else _Merit.LONG_COUNTS
    return _Merit.WIDE_SHARES if choices.layout == "wide" else _Merit.LONG_SHARES
