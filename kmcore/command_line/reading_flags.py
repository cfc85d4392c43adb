"""A flag for each reading choice, and questions as the flags that answer them."""

import argparse
import shlex
from itertools import zip_longest
from typing import Any

from kmcore.display import counted, number, percent
from kmcore.inputs import Outcome, Question, Reading
from kmcore.inputs.choices import SPECS, Spec, flag_of


def add_to(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("how the file is read (worked out unless given)")
    for name, spec in SPECS.items():
        text = f"{spec.label}. {spec.help}"
        group.add_argument(flag_of(name), dest=name, help=text, **_parsing(name, spec))


def given(flags: argparse.Namespace) -> dict[str, Any]:
    """The choices that were made, as `Choices` takes them."""
    values = ((name, value) for name in SPECS if (value := getattr(flags, name)) is not None)
    return {name: tuple(value) if isinstance(value, list) else value for name, value in values}


def ways_to_answer(question: Question, reading: Reading) -> list[str]:
    spec = SPECS[question.field]
    offered = next((o.values for o in reading.options if o.field == question.field), ())
    ways = []
    answers = question.answers or offered[:40]
    for (label, value), outcome, problem in zip_longest(
        answers, question.outcomes, question.problems
    ):
        about = [] if value in (label, (label,)) else [label]
        about += [_gives(outcome)] if outcome else [f"no curve. {problem}"] if problem else []
        ways.append(f"  {_typed(question, value)}" + (f"  ({': '.join(about)})" if about else ""))
    repeated = ", once for each value" if spec.kind == "many" else ""
    lines = [
        f"Answer with {question.flag}{repeated}:",
        *(ways or [f"  {question.flag} {_metavar(spec)}"]),
    ]
    if question.suggested is not None:
        lines.append(f"Suggested: {_typed(question, question.suggested)}")
    return lines


def _gives(outcome: Outcome) -> str:
    middle = len(outcome.times) // 2
    heads = f"{counted(outcome.people, 'person', 'people')}, {outcome.left:,} left, "
    text = (
        f"{heads if outcome.sizes_known else ''}"
        f"{percent(outcome.survival[middle])} still there at "
        f"{outcome.unit or 'time'} {number(outcome.times[middle])}"
    )
    return f"about {text}" if outcome.approximate else text


def _typed(question: Question, value: object) -> str:
    if isinstance(value, bool):
        return question.flag if value else question.flag.replace("--", "--no-", 1)
    values = value if isinstance(value, tuple) else (value,)
    return " ".join(f"{question.flag} {shlex.quote(str(one))}" for one in values)


def _parsing(name: str, spec: Spec) -> dict[str, Any]:
    if spec.kind == "flag":
        return {"action": argparse.BooleanOptionalAction}
    parsing: dict[str, Any] = {"metavar": _metavar(spec)}
    if spec.kind in ("many", "sizes"):
        return parsing | {"action": "append", "type": _size if spec.kind == "sizes" else str}
    if spec.kind == "integer" or name == "table":
        return parsing | {"type": int}
    by_label = {label.lower(): value for label, value in spec.values} | {"\\t": "\t"}
    return parsing | {"type": lambda text: by_label.get(text, text)}


def _metavar(spec: Spec) -> str:
    if spec.values:
        names = (v if len(str(v)) > 1 else label.lower() for label, v in spec.values)
        return "{" + ",".join(map(str, names)) + "}"
    return "YYYY-MM-DD" if spec.kind == "date" else spec.metavar


def _size(text: str) -> tuple[str, int]:
    cohort, _, people = text.rpartition("=")
    if not cohort or not people.isdecimal():
        raise argparse.ArgumentTypeError(f"'{text}' is not like January=1000")
    return cohort, int(people)
