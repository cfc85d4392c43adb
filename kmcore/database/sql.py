"""The text of every query, whether it is run or copied. None of them does date arithmetic."""

import csv
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from kmcore.errors import DataError


@dataclass(frozen=True)
class Reduction:
    """How the engine makes a large table small."""

    columns: tuple[str, ...]
    days: tuple[str, ...]
    """Those of the columns that are cut to their day."""
    count: str = ""
    """The name of the column of counts. Without one, each distinct row is given once."""
    weight: str = ""
    """The table's own column of counts, which is added up."""


@dataclass(frozen=True)
class Spelling:
    """What differs in SQL from one engine to the next."""

    title: str
    quote: Callable[[str], str]
    text: str = ""
    """Makes text of a value of any type."""
    exact: str = ""
    """Tells values apart that the engine's collation takes for the same, like 'u1' and 'U1'."""
    fetches_text: bool = False

    def table(self, name: str) -> str:
        """Dots separate the catalogue, the schema and the table, except within double quotes."""
        parts = next(csv.reader([" ".join(name.splitlines())], delimiter="."), [])
        if not (parts and all(parts)):
            raise DataError(f"'{name}' is no table's name. Give one like sales.subscriptions.")
        return ".".join(map(self.quote, parts))

    def value(self, name: str) -> str:
        return self.text.format(self.quote(name)) if self.fetches_text else self.quote(name)

    def day(self, name: str) -> str:
        """The day that a timestamp shows. Any other value is left for the reader to judge.

        A cast to DATE gives the year on SQLite, and NULL for a mistyped date on MySQL. SQLite's
        own date() moves a time with an offset to its day in UTC.
        """
        if not self.text:
            return f"CAST({self.quote(name)} AS DATE)"
        text = self.text.format(self.quote(name))
        return (
            f"CASE WHEN {text} LIKE '____-__-__%'\n"
            f"         THEN SUBSTR({text}, 1, 10)\n"
            f"         ELSE {text} END"
        )


def _quoted(mark: str, name: str) -> str:
    return mark + name.replace(mark, 2 * mark) + mark


def _quoted_unless_plain(name: str) -> str:
    """Some engines keep plain names in capitals, where quotes would not find them."""
    return name if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else _quoted('"', name)


_DOUBLE_QUOTED, _BACK_QUOTED = partial(_quoted, '"'), partial(_quoted, "`")
SPELLINGS = {
    # Its drivers cannot make a Python date of 'infinity'.
    "postgresql": Spelling("PostgreSQL", _DOUBLE_QUOTED, "CAST({} AS TEXT)", fetches_text=True),
    "mysql": Spelling("MySQL or MariaDB", _BACK_QUOTED, "CAST({} AS CHAR)", "CAST({} AS BINARY)"),
    # In double quotes, SQLite would take a mistyped name for a text.
    "sqlite": Spelling("SQLite", _BACK_QUOTED, "CAST({} AS TEXT)", "{} COLLATE BINARY"),
    "trino": Spelling("Trino", _DOUBLE_QUOTED, "CAST({} AS VARCHAR)"),
    "other": Spelling("Another engine", _quoted_unless_plain),
}


def rows_query(spelling: Spelling, table: str, columns: Iterable[str]) -> str:
    selected = [_named(spelling.value(name), spelling.quote(name)) for name in columns]
    return f"SELECT {', '.join(selected)} FROM {spelling.table(table)}"


def reducing_query(spelling: Spelling, table: str, reduction: Reduction) -> str:
    quote = spelling.quote
    values = [
        _named(spelling.day(name) if name in reduction.days else spelling.value(name), quote(name))
        for name in reduction.columns
    ]
    names = selected = ", ".join(map(quote, reduction.columns))
    for name in reduction.columns if spelling.exact else ():
        if name not in reduction.days:
            names += f", {spelling.exact.format(quote(name))}"
    if reduction.weight:
        values.append(quote(reduction.weight))
        selected += f", SUM({quote(reduction.weight)}) AS {quote(reduction.count)}"
    elif reduction.count:
        selected += f", COUNT(*) AS {quote(reduction.count)}"
    inner = ",\n    ".join(values)
    return (
        f"SELECT {selected}\n"
        f"FROM (\n  SELECT\n    {inner}\n  FROM {spelling.table(table)}\n) by_day\n"
        f"GROUP BY {names}"
    )


def repeats_query(spelling: Spelling, table: str, person: str, any_case: bool = False) -> str:
    """The people who have several rows."""
    key = _person_key(spelling, person, any_case)
    return (
        f"SELECT {key} AS repeated_person\nFROM {spelling.table(table)}\n"
        f"WHERE {key} IS NOT NULL\nGROUP BY {key}\nHAVING COUNT(*) > 1"
    )


def rows_of_repeats_query(
    spelling: Spelling, table: str, columns: Iterable[str], person: str, any_case: bool
) -> str:
    return (
        f"{rows_query(spelling, table, columns)}\n"
        f"JOIN ({repeats_query(spelling, table, person, any_case)}) repeats\n"
        f"ON {_person_key(spelling, person, any_case)} = repeats.repeated_person"
    )


def _named(value: str, name: str) -> str:
    return name if value == name else f"{value} AS {name}"


def _person_key(spelling: Spelling, person: str, any_case: bool) -> str:
    return f"LOWER({spelling.quote(person)})" if any_case else spelling.quote(person)
