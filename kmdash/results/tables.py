"""An analysis's one or two tables: as loaded, as edited, and joined."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from kmcore import DataError
from kmcore.inputs import FILE_FIELDS, Choices, Joined, Table, join_tables, load_table
from kmcore.inputs.choices import ALL_SHEETS
from kmcore.inputs.joining.join import CHOICES_USED
from kmdash.analysis.second_table import name_of_second
from kmdash.analysis.settings import Data, Source
from kmdash.results.memo import Memo


@dataclass(frozen=True)
class ProgressListener:
    """Hears how far a long stage has come. Who listens makes no difference to a result."""

    report: Callable[[float, str], None] = field(default=lambda share, text: None, compare=False)


@dataclass(frozen=True, eq=False)
class Tables:
    data: Data
    memo: Memo
    progress: ProgressListener

    @property
    def first(self) -> Table:
        """The file's table before any edit."""
        return self.memo(
            _load, self.data.source, self.data.choices.only(FILE_FIELDS), self.progress
        )

    @property
    def second(self) -> Table:
        """Likewise. Raises DataError if there is none to be had."""
        if (second := self.data.second) is None:
            raise DataError("There is no second table.")
        source = second.source or self.data.source
        if not source.data:
            raise DataError(f"“{source.name}” was not saved with this analysis. Give it again.")
        table = self.memo(_load, source, second.choices, self.progress, slot="second")
        if second.source is None and not sheets_of(table):
            raise DataError(f"“{source.name}” has no sheet “{second.choices.sheet}”.")
        return table

    @property
    def names(self) -> tuple[str, str]:
        """What messages about the join call the two."""
        first, second = self.data.source.name, self.data.second
        if second and second.source is None:
            first = self.data.choices.sheet or first
        return first, name_of_second(self.data)

    @property
    def joined(self) -> Joined:
        """With the edits. Without a second table, it holds just the first."""
        first = self.memo(Table.edited, self.first, self.data.edits)
        if self.data.second is None:
            return Joined(first)
        try:
            second = self.memo(Table.edited, self.second, self.data.second.edits, slot="second")
        except DataError as error:
            return self.memo(_not_joined, first, f"The second table cannot be read. {error}")
        choices = self.data.choices.only((*CHOICES_USED, "table"))
        return self.memo(_join, first, second, choices, self.names, self.progress)


def sheets_of(table: Table) -> list[str]:
    """All the sheets of the table's workbook, if it is from one."""
    options = (option for option in table.options if option.field == "sheet")
    return [str(name) for option in options for _, name in option.values if name != ALL_SHEETS]


def _load(source: Source, choices: Choices, progress: ProgressListener) -> Table:
    return load_table(source.data, source.name, choices, progress.report)


def _join(
    first: Table,
    second: Table,
    choices: Choices,
    names: tuple[str, str],
    progress: ProgressListener,
) -> Joined:
    progress.report(0.5, "Matching the tables")
    return join_tables(first, second, choices, names)


def _not_joined(first: Table, problem: str) -> Joined:
    return Joined(replace(first, problem=problem))
