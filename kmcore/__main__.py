"""python -m kmcore FILE: read a file or a database's table, and print its curve as CSV."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap
from pathlib import Path
from typing import get_args

import pandas as pd

from kmcore.command_line import database_flags, reading_flags, second_table_flags
from kmcore.command_line.terminal import UNSURE, content_of, exit_status, say
from kmcore.curve import Curve, kaplan_meier
from kmcore.database import fetch_table
from kmcore.display import counted
from kmcore.errors import DataError
from kmcore.grouping import CalendarPeriod, Split, group_rows, natural_split
from kmcore.inputs import FILE_FIELDS, Choices, Reading, load_table, read
from kmcore.inputs.choices import SPECS, flag_of, may_apply
from kmcore.lifetimes import Lifetimes
from kmcore.safe_csv import csv_pieces, to_csv
from kmcore.units import DAYS_IN

_OF_SOME_DATES = ("inactive_after", "period")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    flags = parser.parse_args(arguments)
    if len(flags.group) > 2:
        parser.error("--group can be given at most twice")
    database_flags.check(parser, flags, flags.file)
    if misuse := second_table_flags.misuse(flags):
        parser.error(misuse)
    return exit_status(_run, flags)


def _run(flags: argparse.Namespace) -> int:
    choices = Choices(**reading_flags.given(flags))
    reading = _reading(flags, choices)
    if misfits := _misfits(choices, reading):
        say(*misfits)
        return UNSURE
    _account(reading, flags)
    if reading.question:
        say(reading.question.text, *reading_flags.ways_to_answer(reading.question, reading))
        return UNSURE
    if reading.lifetimes is None:
        raise DataError(reading.problem)
    lifetimes = reading.lifetimes
    if flags.unit:
        try:
            lifetimes = lifetimes.in_unit(flags.unit)
        except DataError as error:
            say(f"Error: --unit does not apply. {error}")
            return UNSURE
    curves = _curves(lifetimes, flags)
    sys.stdout.buffer.writelines(csv_pieces(starmap(_frame, curves.items())))
    sys.stdout.buffer.flush()
    return 0


def _reading(flags: argparse.Namespace, choices: Choices) -> Reading:
    if flags.from_table is None:
        table = load_table(content_of(flags.file), flags.file, choices)
        joined = second_table_flags.joined(table, flags, choices, content_of)
        say(*filter(None, [joined.sentence]))
        return read(joined.table, choices)
    database = database_flags.database_at(flags.file, flags, [flags.set_aside or ""])
    fetched = fetch_table(database, flags.from_table, choices, flags.group)
    say(*filter(None, [fetched.note]))
    return read(load_table(fetched.data, fetched.name), fetched.choices)


def _misfits(choices: Choices, reading: Reading) -> list[str]:
    """A flag that could do nothing to this file shows that it is not read as the user expects."""
    shape, used = reading.choices.shape or "", {option.field for option in reading.options}
    if shape not in (kinds := {value: label for label, value in SPECS["shape"].values}):
        return []
    unused = [name for name in SPECS if getattr(choices, name) is not None and name not in used]
    misfits = [name for name in unused if not may_apply(name, shape)]
    if reading.lifetimes is None:
        # A reading that stops early has not come to every choice.
        misfits = [name for name in misfits if shape != "dates" or name not in _OF_SOME_DATES]
    elif "left" in unused and "left" not in misfits:
        misfits.append("left")
    return [
        f"Error: {flag_of(name)} does not apply to this file, which is read as "
        f"'{kinds[shape]}'. Leave it out, or choose another --shape."
        for name in misfits
    ]


def _account(reading: Reading, flags: argparse.Namespace) -> None:
    report = reading.report
    if not (reading.question and reading.question.field in FILE_FIELDS):  # Nothing is read yet.
        say(*filter(None, (reading.sentence, *reading.notes)))
    if reading.lifetimes is not None:
        say(f"{counted(report.read, 'row')} read, {report.used:,} used.")
        for reason, _, rows in report.parts:
            numbers = ", ".join(map(str, report.table.row_numbers[rows[:5]]))
            where = f"row {numbers}{', ...' if len(rows) > 5 else ''}"
            say(f"Set aside {counted(len(rows), 'row')}: {reason} ({where}).")
    if flags.set_aside and not reading.question:
        target = Path(flags.set_aside)
        is_file = flags.file != "-" and flags.from_table is None
        if is_file and target.exists() and target.samefile(flags.file):
            raise DataError("--set-aside would overwrite the data. Give another file name.")
        target.write_bytes(to_csv(report.frame()))


def _curves(lifetimes: Lifetimes, flags: argparse.Namespace) -> dict[str, Curve]:
    curves = {}
    grouping = group_rows(lifetimes, _splits(lifetimes, flags.group, flags.cut))
    for label, counts in grouping.counts(lifetimes).items():
        about = f"{label}: " if flags.group else ""
        try:
            curve = kaplan_meier(counts, flags.level)
        except DataError as error:
            raise DataError(f"{about}{error}") from None
        if curve.note:
            say(about + curve.note)
        curves[label] = curve
    return curves


def _frame(label: str, curve: Curve) -> pd.DataFrame:
    frame = curve.to_frame()
    frame.insert(0, "group", pd.Series(label, frame.index, "category"))
    return frame


def _splits(lifetimes: Lifetimes, names: list[str], period: CalendarPeriod | None) -> list[Split]:
    if period and not names and lifetimes.cohort_column:
        names = [lifetimes.cohort_column]
    spelled = {name.casefold(): name for name in lifetimes.columns}
    names = [n if n in lifetimes.columns else spelled.get(n.casefold(), n) for n in names]
    splits = [Split(name) for name in names]
    dated = [n for n in names if n in lifetimes.columns and lifetimes.columns[n].dates is not None]
    if period and not dated:
        raise DataError("--period needs dates to cut. Add --group with a column of dates.")
    return [
        split
        if split.column not in dated
        else replace(split, period=period)
        if period
        else natural_split(lifetimes, split.column)
        for split in splits
    ]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m kmcore",
        description="Print a file's Kaplan-Meier curve as CSV. How it was read goes to stderr.",
        epilog="Exit status: 0 done, 1 the file cannot be used, 2 a flag is needed or wrong.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add(
        "file",
        metavar="FILE",
        help="CSV, TSV, Excel, ods, JSON or Parquet, also in a gz or zip; - for standard input; "
        "or a database's SQLAlchemy URL",
    )
    add("--group", action="append", default=[], metavar="COLUMN", help="split by it (up to twice)")
    add("--period", dest="cut", choices=get_args(CalendarPeriod), help="group dates by this")
    add("--unit", choices=DAYS_IN, help="give times in this unit (dates otherwise give days)")
    add("--level", type=float, default=0.95, help="confidence level (default 0.95)")
    add("--set-aside", metavar="FILE", help="write the rows that were not used to this CSV file")
    database_flags.add_to(parser)
    second_table_flags.add_flags(parser)
    reading_flags.add_to(parser)
    return parser


if __name__ == "__main__":
    sys.exit(main())
