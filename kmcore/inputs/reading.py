"""A table and the user's choices become lifetimes, a question or a problem."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from kmcore.errors import DataError
from kmcore.inputs.choices import NO_CHOICES, SPECS, Choices, Option, Question
from kmcore.inputs.context import ReadingContext, Unsure
from kmcore.inputs.detect.shape import recognise
from kmcore.inputs.report import RowReport
from kmcore.inputs.shapes.activity import read_activity
from kmcore.inputs.shapes.cohorts.reading import read_cohorts
from kmcore.inputs.shapes.dates import read_dates
from kmcore.inputs.shapes.durations import read_durations
from kmcore.inputs.table import Table
from kmcore.lifetimes import Lifetimes

Progress = Callable[[float, str], None]

_SHAPES = {
    "cohorts": read_cohorts,
    "durations": read_durations,
    "dates": read_dates,
    "activity": read_activity,
}


@dataclass(frozen=True, eq=False)
class Reading:
    """Exactly one of `lifetimes`, `question` and `problem` is set."""

    choices: Choices
    """As resolved."""
    sentence: str
    notes: tuple[str, ...]
    cautions: tuple[str, ...]
    """Those of the notes that change what the curve means."""
    options: tuple[Option, ...]
    """Every choice that applies, those of the file included."""
    question: Question | None
    problem: str | None
    lifetimes: Lifetimes | None
    report: RowReport
    cohorts: pd.DataFrame | None
    """A cohort table as understood: people by cohort and time, NaN where not reached."""
    _pinned: Choices

    def pinned(self) -> Choices:
        """The user's choices, with the shape and the columns fixed so that no typo moves them."""
        return self._pinned


def read(table: Table, choices: Choices = NO_CHOICES, progress: Progress | None = None) -> Reading:
    """Bad content never raises: it gives a question or a problem."""
    context = ReadingContext(table, choices)
    lifetimes = question = problem = None
    try:
        lifetimes = _lifetimes(context, progress or (lambda share, step: None))
    except Unsure as unsure:
        question = unsure.question
    except DataError as error:
        problem = str(error)
    resolved: dict[str, Any] = {name: option.value for name, option in context.options.items()}
    pins = {name: value for name, value in context.pins.items() if getattr(choices, name) is None}
    return Reading(
        replace(choices, **resolved),
        context.sentence,
        tuple(context.notes),
        tuple(context.cautions),
        tuple(context.options[name] for name in SPECS if name in context.options),
        question,
        problem,
        lifetimes,
        RowReport(table, tuple(context.aside)),
        context.cohorts,
        replace(choices, **pins),
    )


def _lifetimes(context: ReadingContext, progress: Progress) -> Lifetimes:
    progress(0.0, "Recognising the columns")
    shape = context.choose("shape", None if context.given.shape else recognise(context.table))
    if context.table.question and context.given.table is None:
        raise Unsure(context.table.question)
    _refuse_misfit_header(context.table)
    if shape is None:
        context.ask("shape", "What kind of data is this?", SPECS["shape"].values)
    context.pins["shape"] = shape
    progress(0.3, "Reading the values")
    lifetimes = _SHAPES[shape](context)
    progress(1.0, "Read")
    return lifetimes


def _refuse_misfit_header(table: Table) -> None:
    """No question about the columns makes sense while most rows do not fit them."""
    for name in table.overflow[:1]:
        if (overlong := ~table[name].is_empty).sum() > max(1, len(table) / 2):
            raise DataError(
                "Most rows have more cells than the header, first row "
                f"{table.row_numbers[overlong.argmax()]}. Give each column a name, put quotes "
                "around cells that hold the separator, or choose another separator."
            )
