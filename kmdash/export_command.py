"""kmdash export: a saved analysis, refreshed with new data, as a deck, report or workbook."""

import argparse
import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from kmcore import DataError
from kmcore.command_line import database_flags, reading_flags
from kmcore.command_line.terminal import FAILED, UNSURE, content_of, exit_status, say
from kmcore.database import fetch_table
from kmdash.analysis import saved
from kmdash.analysis.settings import Source
from kmdash.exports.contents import contents
from kmdash.exports.deck.presentation import deck
from kmdash.exports.report import report
from kmdash.exports.workbook import workbook
from kmdash.refresh.changes import Changes, changes
from kmdash.refresh.doubts import FewerLeavers, Renaming
from kmdash.refresh.from_database import choices_changed, choices_to_carry, columns_to_keep
from kmdash.refresh.matching import Match, Refresh
from kmdash.results.study import Study

_MAKERS: dict[str, Callable[[Study], bytes]] = {
    ".pptx": deck,
    ".html": report,
    ".xlsx": workbook,
    saved.SUFFIX: lambda study: saved.dump(study.settled),
}


def main(arguments: Sequence[str]) -> int:
    parser = _parser()
    flags = parser.parse_args(arguments)
    for out in flags.out:
        if out.suffix.lower() not in _MAKERS:
            parser.error(f"--out must end in one of {', '.join(_MAKERS)}")
    if flags.rename and not (flags.data or flags.second):
        parser.error("--rename applies only to new data")
    database_flags.check(parser, flags, flags.data or "")
    return exit_status(_run, flags)


def _run(flags: argparse.Namespace) -> int:
    files = filter(None, [flags.from_table is None and flags.data, flags.second])
    if any(out.exists() and out.samefile(file) for file in files for out in flags.out):
        raise DataError("--out would overwrite the data. Give another file name.")
    study = Study(saved.load(content_of(flags.analysis)))
    choices = reading_flags.given(flags)
    if "sizes" in choices:
        choices["sizes"] = tuple(
            dict([*(study.data.choices.sizes or ()), *choices["sizes"]]).items()
        )
    _require_files(study, flags)
    if is_new := flags.data or flags.second:
        source, second = study.data.source, _source(flags.second) if flags.second else None
        if flags.data:
            source, choices = _new_data(flags, study, choices)
        match = Refresh(
            study, source, choices, dict(flags.rename), second, flags.fewer_leavers
        ).match()
    else:
        for name, value in choices.items():
            study = study.having(f"choices.{name}", value)
        match = Match(study, [], None if study.table_without_curve else study.reading.question)
    if match.question:
        say(match.question.text, *_ways_to_settle(match))
        return UNSURE
    if is_new:
        say(*_lines(changes(study, match)))
    made = {out: _MAKERS[out.suffix.lower()](match.study) for out in flags.out}
    for out, content in made.items():
        out.write_bytes(content)
    untold = [(n, s) for n, s in enumerate(contents(match.study).slides, 1) if not s.is_told]
    say(*(f"Error: pin {number}: {slide.finding.verdict}" for number, slide in untold))
    return FAILED if untold else 0


def _source(file: str) -> Source:
    return Source(Path(file).name, content_of(file))


def _require_files(study: Study, flags: argparse.Namespace) -> None:
    second = flags.second
    if study.data.source.is_left_out and not flags.data:
        raise DataError("This analysis was saved without its data. Give the data with --data.")
    saved_second = study.data.sources.get("second.source")
    if second and not saved_second:
        raise DataError("--second does not apply: this analysis has no second file.")
    if saved_second and saved_second.is_left_out and not second:
        raise DataError(f"This analysis also needs “{saved_second.name}”. Give it with --second.")


def _new_data(
    flags: argparse.Namespace, study: Study, choices: dict[str, Any]
) -> tuple[Source, dict[str, Any]]:
    """Also the choices to read it with, of which a reduced table needs a few more."""
    if flags.from_table is None:
        return _source(flags.data), choices
    fetched = fetch_table(
        database_flags.database_at(flags.data, flags, flags.out),
        flags.from_table,
        replace(choices_to_carry(study), **choices),
        [*columns_to_keep(study), *dict(flags.rename).values()],
    )
    say(*filter(None, [fetched.note]))
    return Source(fetched.name, fetched.data), choices | choices_changed(study, fetched)


def _ways_to_settle(match: Match) -> list[str]:
    if isinstance(doubt := match.question, Renaming):
        ways = [f"  --rename {shlex.quote(f'{doubt.name}={new}')}" for new in doubt.candidates[:40]]
        gone = f"  --rename {shlex.quote(f'{doubt.name}=')}  ({doubt.gone})"
        return ["Answer with --rename:", *ways, gone]
    if isinstance(doubt, FewerLeavers):
        return ["To use it, add --fewer-leavers."]
    assert doubt is not None
    if doubt.field == "sizes":
        return ["Answer with --sizes COHORT=PEOPLE, once for each."]
    return reading_flags.ways_to_answer(doubt, match.study.reading)


def _lines(found: Changes) -> list[str]:
    lines = [found.summary, *found.notes]
    for table in found.tables:
        lines += [table.title, *(f"  {name}: {' -> '.join(cells)}" for name, *cells in table.rows)]
    return lines


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="kmdash export",
        description="Write a saved analysis's pins to a file. What changed goes to stderr.",
        epilog="Exit status: 0 done, 1 a file or pin cannot be used, 2 a flag is needed or wrong.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("analysis", metavar="ANALYSIS", help="a .kmdash file from the Share page")
    add(
        "--data",
        metavar="FILE",
        help="a new export or a database's URL, in place of the saved data",
    )
    add("--second", metavar="FILE", help="a new export of the second table, if there is one")
    kinds = f"ends in {', '.join(_MAKERS)}; may be given more than once"
    add("--out", type=Path, action="append", required=True, metavar="FILE", help=kinds)
    database_flags.add_to(parser)
    add = parser.add_argument_group("answers to questions about the data").add_argument
    renames = "what a column or a value is called now; OLD= says that it is gone"
    add("--rename", type=_renaming, action="append", default=[], metavar="OLD=NEW", help=renames)
    add("--fewer-leavers", action="store_true", help="use a file that lacks most earlier leavers")
    reading_flags.add_to(parser)
    return parser


def _renaming(text: str) -> tuple[str, str]:
    old, equals, new = text.partition("=")
    if not (old and equals):
        raise argparse.ArgumentTypeError(f"'{text}' is not like Contract=Plan")
    return old, new
