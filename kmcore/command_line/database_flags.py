"""The flags with which a command reads from a database."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from kmcore.database.connection import (
    DEFAULT_MAX_ROWS,
    DEFAULT_TIMEOUT,
    PASSWORD_VARIABLE,
    Database,
)
from kmcore.errors import DataError


def add_to(parser: argparse.ArgumentParser) -> None:
    about = f"${PASSWORD_VARIABLE} gives the password, if the URL has none."
    add = parser.add_argument_group("reading from a database", about).add_argument
    add("--from", dest="from_table", metavar="TABLE", help="the table or view to read")
    add("--timeout", type=float, metavar="SECONDS", help=f"for a query (default {DEFAULT_TIMEOUT})")
    add("--max-rows", type=int, help=f"reduce a larger table first (default {DEFAULT_MAX_ROWS})")


def check(parser: argparse.ArgumentParser, flags: argparse.Namespace, data: str) -> None:
    """A URL must not be taken for a file, whose name an error would repeat."""
    if ("://" in data) != (flags.from_table is not None):
        parser.error("a database's URL and --from go together: sqlite:///shop.db --from TABLE")


def database_at(url: str, flags: argparse.Namespace, outputs: Iterable[str | Path]) -> Database:
    database = Database.at(url, timeout=flags.timeout, max_rows=flags.max_rows)
    for output in outputs:
        if database.is_in_file(Path(output)):
            raise DataError(f"Writing {output} would overwrite the database. Give another name.")
    return database
