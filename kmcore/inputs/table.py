"""A table of text, and the edits made to it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from propcache.api import cached_property

from kmcore.arrays import Ints
from kmcore.inputs.choices import FILE_FIELDS, NO_CHOICES, Choices, Option, Question
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import Cells, pick
from kmcore.safe_csv import unguarded


@dataclass(frozen=True)
class Edits:
    """Changes to a table, by row number."""

    cells: dict[int, dict[str, str]] = field(default_factory=dict)
    added: tuple[int, ...] = ()
    """The numbers of new blank rows, above any in the table."""
    deleted: tuple[int, ...] = ()
    columns: tuple[str, ...] = ()
    """New blank columns on the right."""


@dataclass(frozen=True, eq=False)
class Table:
    columns: dict[str, Cells]
    row_numbers: Ints
    """Each row's number as a spreadsheet shows it, ascending."""
    options: tuple[Option, ...] = ()
    has_header: bool = True
    overflow: tuple[str, ...] = ()
    """Columns that exist only because some rows have more cells than the header."""
    decimal: str | None = None
    """The decimal mark that the file's format suggests."""
    question: Question | None = None
    """Set where the file has several tables that could be meant."""
    titles: tuple[str, ...] = ()
    """The names of the file and the sheet, and the lines above the header."""
    sheet_column: str = ""
    """Where several sheets are read as one, the column that names them."""
    notes: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    """Notes that change what the curve means."""
    merged_names: dict[str, str] = field(default_factory=dict)
    """Where a header spans rows: from each name that one row of it gives, to the whole name."""
    implied: Choices = NO_CHOICES
    """What joining two tables has settled. The user's own choices go before it."""
    problem: str = ""
    """Why two tables could not be joined."""
    unusable: tuple[tuple[str, Ints], ...] = ()
    """Reasons for which a join leaves rows out, each with those rows' numbers."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.columns)

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __getitem__(self, name: str) -> Cells:
        return self.columns[name]

    def open_question(self, choices: Choices) -> Question | None:
        """Its question, unless the choices confirm that this is the table to read."""
        question = self.question
        if question and question.field in FILE_FIELDS:
            return None if getattr(choices, question.field) == question.guess else question
        return question

    def identities(self, name: str) -> tuple[Ints, pa.Array]:
        """Codes and names of people. A first or last name tells who is who only with the other."""
        is_half = vocabulary.FIRST_NAME.match(name) or vocabulary.LAST_NAME.match(name)
        return self._full_names.labelled if is_half and self._full_names else self[name].identities

    @cached_property
    def _full_names(self) -> Cells | None:
        halves = [
            next((self[name].labelled for name in self.names if half.match(name)), None)
            for half in (vocabulary.FIRST_NAME, vocabulary.LAST_NAME)
        ]
        if None in halves:
            return None
        texts = (labels.take(codes).cast(pa.string()) for codes, labels in filter(None, halves))
        return Cells(pa.chunked_array([pc.binary_join_element_wise(*texts, " ")]))

    def frame(self, start: int = 0, stop: int | None = None) -> pd.DataFrame:
        """A page of rows, indexed by row number."""
        return self.rows_at(np.arange(*slice(start, stop).indices(len(self))))

    def rows_at(self, rows: Ints) -> pd.DataFrame:
        """The rows at ascending positions, indexed by row number."""
        texts = {name: unguarded(pick(cells.texts, rows)) for name, cells in self.columns.items()}
        frame: pd.DataFrame = pa.table(texts).to_pandas()
        return frame.set_axis(pd.Index(self.row_numbers[rows].astype(np.int64)))

    def spelled(self, name: str | None) -> str:
        """A column may be named in another case, or by its number."""
        if not name or name in self.columns:
            return name or ""
        known = {str(place): column for place, column in enumerate(self.names, 1)}
        known |= {column.casefold(): column for column in self.names}
        return known.get(" ".join(name.split()).casefold(), name)

    def place(self, row: int, name: str) -> str:
        return f"row {self.row_numbers[row]}, column '{name}'"

    def edited(self, edits: Edits) -> "Table":
        """Columns that no edit touches keep what was parsed from them."""
        if edits == Edits():
            return self
        columns, numbers = dict(self.columns), self.row_numbers
        for name in edits.columns:
            columns.setdefault(name, Cells(pa.chunked_array([pa.repeat("", len(self))])))
        if edits.added:
            numbers = np.append(numbers, sorted(edits.added))
            blanks = pa.repeat("", len(edits.added))
            for name, cells in columns.items():
                columns[name] = Cells(pa.chunked_array([*cells.texts.chunks, blanks]))
        for name, cells in columns.items():
            if changes := {row: new[name] for row, new in edits.cells.items() if name in new}:
                columns[name] = _changed(cells, numbers, changes)
        if edits.deleted:
            kept = ~np.isin(numbers, edits.deleted)
            numbers = numbers[kept]
            columns = {name: Cells(cells.texts.filter(kept)) for name, cells in columns.items()}
        return replace(self, columns=columns, row_numbers=numbers, question=None)


def _changed(cells: Cells, numbers: Ints, changes: dict[int, str]) -> Cells:
    touched = np.isin(numbers, list(changes))
    texts = pa.array([changes[number] for number in numbers[touched].tolist()], pa.string())
    return Cells(pc.replace_with_mask(cells.texts, touched, texts))


def typed_table(columns: Sequence[tuple[str, pa.ChunkedArray]], nested: int = 0) -> Table:
    """From a format that names its columns. `nested` others were left out."""
    names = unique_names(name for name, _ in columns)
    return Table(
        {name: Cells(texts) for name, (_, texts) in zip(names, columns, strict=True)},
        np.arange(2, len(columns[0][1]) + 2, dtype=np.int32),
        decimal=".",
        notes=(f"Columns of lists or records are left out ({nested}).",) if nested else (),
    )


def unique_names(headers: Iterable[str]) -> list[str]:
    """Blank headers become 'Column 3', and a second 'Plan' becomes 'Plan (2)'."""
    names: dict[str, None] = {}
    for place, header in enumerate(headers, 1):
        name = stem = " ".join(header.split()) or f"Column {place}"
        copy = 1
        while name in names:
            name = f"{stem} ({(copy := copy + 1)})"
        names[name] = None
    return list(names)
