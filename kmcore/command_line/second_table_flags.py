"""The command line's flags for a second table."""

import argparse
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from kmcore.errors import DataError
from kmcore.inputs import JOIN_FIELDS, Choices, Joined, join_tables, load_table
from kmcore.inputs.choices import flag_of
from kmcore.inputs.table import Table, unique_names
from kmcore.safe_csv import to_csv


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("a second table, matched on an identifier").add_argument
    add("--second", metavar="FILE", help="cancellations, activity or traits, or the people")
    add("--second-sheet", metavar="NAME", help="its sheet; without --second, a sheet of FILE")
    add("--unmatched", metavar="FILE", help="write the rows that did not match to this CSV file")


def misuse(flags: argparse.Namespace) -> str:
    """What is wrong with the flags, if anything."""
    if not (flags.second or flags.second_sheet):
        needless = [name for name in (*JOIN_FIELDS, "unmatched") if getattr(flags, name)]
        return f"{flag_of(needless[0])} needs --second or --second-sheet" if needless else ""
    if flags.from_table:
        return "a second table cannot be joined to a database's; read a view that joins them"
    if flags.file == "-" and flags.second in (None, "-"):
        return "standard input can hold only one of the tables"
    tables = [Path(file) for file in (flags.file, flags.second) if file and Path(file).exists()]
    for target in map(Path, filter(None, [flags.unmatched, flags.set_aside])):
        if target.exists() and any(map(target.samefile, tables)):
            return f"writing {target} would overwrite the data"
    return ""


def joined(
    first: Table, flags: argparse.Namespace, choices: Choices, content: Callable[[str], bytes]
) -> Joined:
    """It holds just the first table if the flags name no second."""
    if not (flags.second or flags.second_sheet):
        return Joined(first)
    file = flags.second or flags.file
    second = load_table(content(file), file, Choices(sheet=flags.second_sheet))
    sheets = [
        next((o.value for o in t.options if o.field == "sheet"), None) for t in (first, second)
    ]
    if flags.second_sheet and sheets[1] is None:
        raise DataError(f"'{file}' is no workbook, so it has no sheet '{flags.second_sheet}'.")
    if not flags.second and sheets[0] == sheets[1]:
        raise DataError(f"Both tables are the sheet '{sheets[0]}'. Name the other with --sheet.")
    names = (Path(flags.file).name, Path(file).name) if flags.second else tuple(map(str, sheets))
    found = join_tables(first, second, choices, (names[0], names[1]))
    if flags.unmatched and found.unmatched:
        frames = [report.frame() for report in found.unmatched]
        rows = pd.concat(frames, keys=names)
        heading = unique_names([*rows.columns, "Table"])[-1]
        Path(flags.unmatched).write_bytes(to_csv(rows.droplevel(1).reset_index(names=heading)))
    return found
