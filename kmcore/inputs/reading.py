"""A table and the user's choices become lifetimes, a question or a problem."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd
from propcache.api import cached_property

from kmcore.curve import kaplan_meier
from kmcore.errors import DataError
from kmcore.inputs.choices import FILE_FIELDS, NO_CHOICES, SPECS, Choices, Option, Outcome, Question
from kmcore.inputs.context import ReadingContext, Unsure
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.shape import ShapeGuess, shape_guess
from kmcore.inputs.outcomes import agree, outcome_of
from kmcore.inputs.report import RowReport
from kmcore.inputs.sampling import sample_of
from kmcore.inputs.shapes.activity import read_activity
from kmcore.inputs.shapes.cohorts.reading import read_cohorts
from kmcore.inputs.shapes.dates import read_dates
from kmcore.inputs.shapes.durations import read_durations
from kmcore.inputs.shapes.life_table import read_life_table
from kmcore.inputs.shapes.snapshots import read_snapshots
from kmcore.inputs.table import Table
from kmcore.lifetimes import Lifetimes

Progress = Callable[[float, str], None]

_SHAPES = {
    "cohorts": read_cohorts,
    "durations": read_durations,
    "dates": read_dates,
    "snapshots": read_snapshots,
    "activity": read_activity,
    "life-table": read_life_table,
}
_TRIAL_ROWS = 20_000
_MOST_ROWS_TRIED_WHOLE = 200_000
_MOST_FURTHER_QUESTIONS = 5


@dataclass(frozen=True, eq=False)
class Reading:
    """Exactly one of `lifetimes`, `question` and `problem` is set."""

    choices: Choices
    """As resolved."""
    sentence: str
    summary: str
    """One short line for beside a chart: who is counted, from which columns, as of when."""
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
    """Work out what a table says about how long people stay.

    A guess that has rivals is tried against them. If they give other curves, the result is a
    question, with what each answer gives.

    Parameters
    ----------
    table
        From `load_table`.
    choices
        Whatever should not be guessed, such as the answers to earlier questions.
    progress
        Called with the share that is done and the name of the step.

    Returns
    -------
    A reading with lifetimes, a question or a problem. Bad content never raises.

    Examples
    --------
    >>> from kmcore.inputs import load_table
    >>> table = load_table(b"start,end\\n2024-01-01,2024-01-11\\n2024-01-01,2024-01-21\\n", "a.csv")
    >>> question = read(table).question
    >>> question.field, question.suggested, question.outcomes[0].left
    ('ends', 'latest-active', 1)
    >>> read(table, Choices(ends="latest-active")).summary
    "2 people, from 'start' to 'end', as of 2024-01-21"
    """
    context, lifetimes, question, problem = _settled(table, choices, progress)
    resolved: dict[str, Any] = {name: option.value for name, option in context.options.items()}
    pins = {name: value for name, value in context.pins.items() if getattr(choices, name) is None}
    return Reading(
        replace(choices, **resolved),
        context.sentence,
        context.summary or context.sentence,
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


class _Attempt(NamedTuple):
    context: ReadingContext
    lifetimes: Lifetimes | None = None
    question: Question | None = None
    problem: str | None = None


def _attempt(context: ReadingContext, progress: Progress | None = None) -> _Attempt:
    try:
        return _Attempt(context, _lifetimes(context, progress or (lambda share, step: None)))
    except Unsure as unsure:
        return _Attempt(context, question=unsure.question)
    except DataError as error:
        return _Attempt(context, problem=str(error))


def _settled(table: Table, choices: Choices, progress: Progress | None) -> _Attempt:
    """The likeliest reading, unless one of its guesses has a rival that gives another curve."""
    attempt = _attempt(ReadingContext(table, choices), progress)
    trials = _Trials(attempt.context)
    is_pinned = choices.shape is not None and not attempt.context.has_guessed_columns
    awaits_notation = attempt.question and attempt.question.field in ("day_first", "decimal")
    for doubt in [] if is_pinned or awaits_notation else attempt.context.doubts:
        if trials.disagree(doubt) or (attempt.problem and any(trials.outcomes(doubt))):
            attempt = _attempt(ReadingContext(table, choices, asking=doubt.field))
            break
    if attempt.question is None:
        return attempt
    outcomes = trials.outcomes(attempt.question)
    return attempt._replace(question=replace(attempt.question, outcomes=outcomes))


class _Trials:
    """The file read under each answer to a question, on a sample of whole people if it is large."""

    def __init__(self, context: ReadingContext) -> None:
        self._context = context
        self._tried: dict[tuple[str, object], _Attempt] = {}

    @cached_property
    def _sample(self) -> Table:
        table, pins = self._context.table, self._context.pins
        if pins.get("shape") in ("cohorts", "life-table"):
            return table
        person = pins.get("customer") or next(iter(roles.person(table).candidates), None)
        return sample_of(table, _TRIAL_ROWS, person if person in table.columns else None)

    def disagree(self, doubt: Question) -> bool:
        """An answer that cannot be read at all is no rival."""
        attempts = [self._under(doubt.field, value) for _, value in doubt.answers]
        attempts = [attempt for attempt in attempts if attempt.problem is None]
        results = [attempt.lifetimes for attempt in attempts if attempt.lifetimes is not None]
        if len(results) < len(attempts):
            return len(attempts) > 1
        return not all(agree(results[0], other) for other in results[1:])

    def outcomes(self, question: Question) -> tuple[Outcome | None, ...]:
        if not question.answers:
            return ()
        if question.field in FILE_FIELDS or len(self._sample) > _MOST_ROWS_TRIED_WHOLE:
            return (None,) * len(question.answers)
        scale = len(self._context.table) / len(self._sample) if len(self._sample) else 1
        results = [self._under(question.field, value).lifetimes for _, value in question.answers]
        return tuple(None if found is None else outcome_of(found, scale) for found in results)

    def _under(self, field: str, value: object) -> _Attempt:
        """Further questions get their suggested answers."""
        if (field, value) not in self._tried:
            pins = self._context.pins
            answers: dict[str, Any] = {
                name: pins[name] for name in ("shape", "day_first") if name in pins
            }
            answers[field] = value
            for _ in range(_MOST_FURTHER_QUESTIONS):
                choices = replace(self._context.given, **answers)
                attempt = _attempt(ReadingContext(self._sample, choices, is_trial=True))
                if attempt.question is None or attempt.question.suggested is None:
                    break
                answers[attempt.question.field] = attempt.question.suggested
            self._tried[field, value] = _with_a_curve(attempt)
        return self._tried[field, value]


def _with_a_curve(attempt: _Attempt) -> _Attempt:
    try:
        if attempt.lifetimes is not None:
            kaplan_meier(attempt.lifetimes.counts())
    except DataError as error:
        return _Attempt(attempt.context, problem=str(error))
    return attempt


def _lifetimes(context: ReadingContext, progress: Progress) -> Lifetimes:
    progress(0.0, "Recognising the columns")
    given = context.given
    guess = ShapeGuess(None) if given.shape else shape_guess(context.table, given)
    shape = context.choose("shape", guess.sure)
    if context.table.question and given.table is None:
        raise Unsure(context.table.question)
    _refuse_misfit_header(context.table)
    if shape is None and not guess.candidates:
        raise DataError(
            "Nothing in this file says who left, or when. It needs an end date beside the start, "
            "a time stayed beside a status, dated rows for each person, or a table of cohorts. "
            "If it has one of those, choose the kind of data."
        )
    if shape is None:
        labels = {value: label for label, value in SPECS["shape"].values}
        answers = [(labels[name], name) for name in guess.candidates]
        context.ask("shape", guess.question, answers, guess.suggested)
    context.pins["shape"] = shape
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
