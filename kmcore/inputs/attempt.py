"""One pass through a table, which goes on with the likeliest of every guess."""

from collections.abc import Callable
from typing import NamedTuple

from kmcore.display import listed
from kmcore.errors import DataError
from kmcore.inputs.choices import FILE_FIELDS, SPECS, Question
from kmcore.inputs.context import STACK_THEM, ReadingContext, Unsure
from kmcore.inputs.detect.period_columns import calendar_of_people
from kmcore.inputs.detect.shape import shape_guess
from kmcore.inputs.detect.shape_guess import ShapeGuess
from kmcore.inputs.shapes.activity import read_activity
from kmcore.inputs.shapes.cohorts.reading import read_cohorts
from kmcore.inputs.shapes.dates import read_dates
from kmcore.inputs.shapes.durations import read_durations
from kmcore.inputs.shapes.life_table import read_life_table
from kmcore.inputs.shapes.period_columns import read_period_columns
from kmcore.inputs.shapes.snapshots import read_snapshots
from kmcore.inputs.table import Table
from kmcore.lifetimes import Lifetimes

Progress = Callable[[float, str], None]


def _read_by_period(context: ReadingContext) -> Lifetimes:
    calendar = None if context.given.period else calendar_of_people(context.table)
    return read_period_columns(context, calendar) if calendar else read_snapshots(context)


_SHAPES = {
    "cohorts": read_cohorts,
    "durations": read_durations,
    "dates": read_dates,
    "snapshots": _read_by_period,
    "activity": read_activity,
    "life-table": read_life_table,
}


class Attempt(NamedTuple):
    context: ReadingContext
    lifetimes: Lifetimes | None = None
    question: Question | None = None
    problem: str | None = None


def attempt_reading(context: ReadingContext, progress: Progress | None = None) -> Attempt:
    try:
        return Attempt(context, _lifetimes(context, progress or (lambda share, step: None)))
    except Unsure as unsure:
        return Attempt(context, question=unsure.question)
    except DataError as error:
        return Attempt(context, problem=str(error))


def _lifetimes(context: ReadingContext, progress: Progress) -> Lifetimes:
    progress(0.0, "Recognising the columns")
    given = context.given
    guess = ShapeGuess(None) if given.shape else shape_guess(context.table, given)
    shape = context.choose("shape", guess.sure)
    if question := context.table.open_question(given):
        if question.field in FILE_FIELDS and getattr(given, question.field) is not None:
            raise DataError(f"To read another {question.field}, give that choice to load_table.")
        raise Unsure(question)
    if context.table.problem:
        raise DataError(context.table.problem)
    _refuse_misfit_header(context.table)
    if shape is None and not guess.candidates:
        raise DataError(guess.problem)
    if shape is None:
        labels = {value: label for label, value in SPECS["shape"].values}
        answers = [(labels[name], name) for name in guess.candidates]
        context.ask("shape", guess.question, answers, guess.suggested)
    context.pins["shape"] = shape
    if shape != "cohorts":  # There, the same periods may come again as shares.
        _object_to_side_by_side(context)
    progress(0.3, "Reading the values")
    lifetimes = _SHAPES[shape](context)
    context.caution_about_faults()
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


def _object_to_side_by_side(context: ReadingContext) -> None:
    names = context.table.names
    copies = [name for name in names if name.endswith(" (2)")]
    first = [name.removesuffix(" (2)") for name in copies]
    if len(first) > 1 and names[: 2 * len(first)] == (*first, *copies):
        context.object_to(
            f"The columns {listed(first, 4)} come again on the right, so the file seems to hold "
            "tables side by side, of which only one is read.",
            STACK_THEM,
        )
