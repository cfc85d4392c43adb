"""Fetch a table whole, or have the engine reduce one that is too large."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from propcache.api import cached_property

from kmcore.database import sql
from kmcore.database.connection import Database
from kmcore.database.planning import Plan, Unsettled, merges_rows, plan_for
from kmcore.database.running import Rows, run
from kmcore.display import listed
from kmcore.errors import DataError
from kmcore.inputs import Choices, Table, load_table
from kmcore.inputs.choices import NO_CHOICES
from kmcore.inputs.reading import Progress
from kmcore.inputs.sampling import may_repeat

__all__ = ["Fetched", "RemoteTable", "Unsettled", "fetch_table"]

_SAMPLE_ROWS = 20_000
_USUAL_COLUMNS = 20
"""A wider table is reduced from fewer rows on."""


@dataclass(frozen=True)
class Fetched:
    """A table as a file."""

    name: str
    data: bytes
    """Parquet, for `load_table`."""
    choices: Choices
    """For `read`: those that were given, fitted to the columns of a reduced table."""
    note: str = ""
    """How the table was reduced, if it was."""


def fetch_table(
    database: Database,
    table: str,
    choices: Choices = NO_CHOICES,
    columns: Iterable[str] = (),
    progress: Progress | None = None,
) -> Fetched:
    """Get a table or a view as the bytes of a file. It only reads.

    A table over `database.max_rows` is reduced by the engine. People are counted by start day, end
    day and `columns`, and a log is cut to distinct people and days.

    Parameters
    ----------
    database
        Where the table is.
    table
        Its name, which may have a schema before a dot.
    choices
        How it is to be read. Those of an earlier fetch give the same columns again.
    columns
        What a reduced table must keep, to be grouped or filtered by.
    progress
        Called with the share that is done and the name of the step.

    Returns
    -------
    A name and bytes for `load_table`, and the choices for `read`.

    Raises
    ------
    DataError
        If the table cannot be had, or counting it would change the answer. No message holds a
        credential. `Unsettled` is the kind that has a question about the columns.

    Examples
    --------
    >>> import sqlite3, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     shop = sqlite3.connect(f"{folder}/shop.db")
    ...     _ = shop.execute("CREATE TABLE people AS SELECT 3 AS months, 'yes' AS churned")
    ...     shop.close()
    ...     fetched = fetch_table(Database.at(f"sqlite:///{folder}/shop.db"), "people")
    >>> load_table(fetched.data, fetched.name).names
    ('months', 'churned')
    """
    return RemoteTable(database, table).fetch(choices, columns, progress)


class RemoteTable:
    """One look at a table. What it learns of the table's size and columns is kept."""

    def __init__(self, database: Database, name: str) -> None:
        self.database, self.name = database, name

    @cached_property
    def _columns(self) -> tuple[str, ...]:
        everything = f"SELECT * FROM {self.database.spelling.table(self.name)}"
        return run(self.database, f"{everything} WHERE 1 = 0").names

    @property
    def most_rows(self) -> int:
        """How many rows are fetched as they are."""
        return self.database.max_rows * _USUAL_COLUMNS // max(len(self._columns), _USUAL_COLUMNS)

    @cached_property
    def _rows(self) -> int:
        """Counted no further than it matters."""
        ones = f"SELECT 1 AS one FROM {self.database.spelling.table(self.name)}"
        first = self.database.limited(ones, self.most_rows + 1)
        counted = self._table(run(self.database, f"SELECT COUNT(*) AS n FROM ({first}) counted"))
        return int(counted.frame().iloc[0].item())

    @property
    def is_large(self) -> bool:
        return self._rows > self.most_rows

    @cached_property
    def sample(self) -> Table:
        """The first rows."""
        query = self.database.limited(self._all_rows, _SAMPLE_ROWS)
        return self._table(run(self.database, query))

    @property
    def _all_rows(self) -> str:
        return sql.rows_query(self.database.spelling, self.name, self._columns)

    def fetch(
        self, choices: Choices, columns: Iterable[str] = (), progress: Progress | None = None
    ) -> Fetched:
        report = progress or (lambda share, step: None)
        report(0.0, "Looking at the table")
        if not self._rows:
            raise DataError(f"'{self.name}' has no rows.")
        if was_counted := self.was_counted(choices):
            choices = replace(choices, count=None, customer=choices.customer or None)
        if not (self.is_large or was_counted):
            rows = run(
                self.database,
                self._all_rows,
                lambda done: report(min(done / self._rows, 1), "Fetching the rows"),
            )
            return Fetched(self.name, rows.parquet, choices)
        plan = plan_for(self.sample, choices, columns)
        if plan.person:
            self._require_one_stay_a_row(plan, report)
        return self._reduced(plan, report)

    def was_counted(self, choices: Choices) -> bool:
        """Whether the choices are those of a counted result, and so name a column that we add."""
        is_ours = choices.count in ("count", "count (2)") and choices.count not in self._columns
        return is_ours and choices.customer is not None

    def _reduced(self, plan: Plan, report: Progress) -> Fetched:
        def on_wait(done: int) -> None:
            report(0.5, f"Fetched {done:,} rows" if done else "The database is reducing the table")

        kept = plan.reduction
        reduction = sql.Reduction(
            tuple(map(self._own_name, kept.columns)),
            tuple(map(self._own_name, kept.days)),
            kept.count,
            kept.weight and self._own_name(kept.weight),
        )
        query = sql.reducing_query(self.database.spelling, self.name, reduction)
        rows = run(self.database, query, on_wait)
        names = listed(kept.columns, len(kept.columns))
        note = (
            f"The database counted the table's rows by {names}, so a row here stands for as many "
            f"people as '{kept.count}' says."
            if kept.count
            else f"The database cut the log to one row for each {names}, with times cut to days."
        )
        return Fetched(self.name, rows.parquet, plan.of_result, note)

    def _require_one_stay_a_row(self, plan: Plan, report: Progress) -> None:
        """The reader itself judges the rows of those who have several."""
        person = self.sample[plan.person]
        reason = "some of those rows continue or repeat one another, as renewals do"
        if not (may_repeat(person) and merges_rows(self.sample, plan)):
            query = sql.rows_of_repeats_query(
                self.database.spelling,
                self.name,
                self._columns,
                self._own_name(plan.person),
                any_case=person.mostly(lambda text: "@" in text),
            )
            rows = run(
                self.database,
                self.database.limited(query, self.most_rows + 1),
                lambda done: report(0.2, "Looking for renewals"),
            )
            if not (rows.number and merges_rows(self._table(rows), plan)):
                if rows.number <= self.most_rows:
                    return
                reason = "there are too many such rows to check them for renewals"
        raise DataError(
            f"'{self.name}' is too large to fetch, and counting it could give a wrong curve: a "
            f"'{plan.person}' can have several rows, and {reason}. Read a view with one row for "
            "each stay, or raise the connection's max_rows. If each row should count on its own, "
            "choose no column for the person."
        )

    def _own_name(self, name: str) -> str:
        """The reader tidies the spaces in names."""
        return self._columns[self.sample.names.index(name)]

    def _table(self, rows: Rows) -> Table:
        return load_table(rows.parquet, self.name)
