"""Bytes become one table of text."""

from dataclasses import replace

from kmcore.display import listed
from kmcore.errors import DataError
from kmcore.inputs.choices import NO_CHOICES, Choices, Option, Question, option
from kmcore.inputs.detect.shape import recognise
from kmcore.inputs.files import delimited, limits
from kmcore.inputs.files.grid import Grid, find_blocks
from kmcore.inputs.files.parquet import read_parquet
from kmcore.inputs.files.workbook import SIGNATURES, Workbook
from kmcore.inputs.reading import Progress, read
from kmcore.inputs.table import Table


def load_table(
    data: bytes, name: str, choices: Choices = NO_CHOICES, progress: Progress | None = None
) -> Table:
    """The file's type is told from its content; `name` is only for messages."""
    report = progress or (lambda share, step: None)
    limits.require_size(len(data))
    report(0.0, "Opening the file")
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


def _from_text(data: bytes, choices: Choices, report: Progress) -> Table | None:
    text, encoding = delimited.as_utf8(data, choices.encoding)
    delimiter = choices.delimiter or delimited.find_delimiter(text)
    report(0.2, "Splitting the rows")
    grid = delimited.read_grid(text, delimiter)
    report(0.8, "Finding the table")
    known = delimited.ENCODINGS
    encodings = known if encoding in known.values() else {encoding: encoding, **known}
    options = (option("encoding", encoding, encodings.items()), option("delimiter", delimiter))
    return _from_grid(grid, choices, options, "." if delimiter == "," else None)


def _from_workbook(data: bytes, choices: Choices, report: Progress) -> Table | None:
    """Without a choice, the first sheet of a known shape; or else the first that is not empty."""
    book = Workbook(data)
    if choices.sheet is not None and choices.sheet not in book.sheets:
        raise DataError(
            f"There is no sheet '{choices.sheet}'. There are: {listed(book.sheets, 20)}."
        )
    first = None
    for sheet in book.sheets if choices.sheet is None else [choices.sheet]:
        report(0.2, "Reading the sheet")
        options = (option("sheet", sheet, [(name, name) for name in book.sheets]),)
        grid, decimal = book.grid(sheet)
        table = _from_grid(grid, choices, options, decimal)
        if table is not None and len(book.sheets) > 1:
            note = f"The workbook has {len(book.sheets)} sheets. Read: '{sheet}'."
            table = replace(table, notes=(note, *table.notes))
        if table is not None and len(table) and recognise(table):
            return table
        first = table if first is None else first
    return first


def _from_grid(
    grid: Grid, choices: Choices, options: tuple[Option, ...], decimal: str | None
) -> Table | None:
    tables = [
        replace(block.table(choices.header), decimal=decimal, options=options)
        for block in find_blocks(grid)
    ]
    if not tables:
        return None
    table = tables[0] if len(tables) == 1 else _one_of(tables, choices.table)
    return replace(table, options=(*table.options, option("header", table.has_header)))


def _one_of(tables: list[Table], chosen: int | None) -> Table:
    titles = [(_title(table), number) for number, table in enumerate(tables, 1)]
    question = None
    if chosen is None:
        merits = [_merit(table) for table in tables]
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
    names = ", ".join(name[:20] for name in table.names[:3]) + ", …" * (len(table.names) > 3)
    if not len(table):
        return f"no rows ({names})"
    return f"rows {table.row_numbers[0]} to {table.row_numbers[-1]} ({names})"


def _merit(table: Table) -> int:
    """A table of a known shape beats others, and one of people beats the same as shares."""
    if not len(table) or recognise(table) is None:
        return min(len(table), 1)
    choices = read(table).choices
    if choices.shape == "cohorts":
        return 2 + (choices.layout == "wide") + (choices.scale == "counts")
    return 4 if choices.duration or choices.start or choices.timestamp else 1
