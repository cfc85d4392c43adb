"""Try a reading's guesses against their rivals, and ask where they give other curves."""

from dataclasses import replace
from typing import Any, NamedTuple

from propcache.api import cached_property

from kmcore.curve import kaplan_meier
from kmcore.errors import DataError
from kmcore.inputs.attempt import Attempt, Progress, attempt_reading
from kmcore.inputs.choices import NO_CHOICES, Choices, Question
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.shape_guess import NOTHING_ON_LEAVING
from kmcore.inputs.outcomes import agree, outcome_of
from kmcore.inputs.sampling import sample_of
from kmcore.inputs.table import Table
from kmcore.lifetimes import Lifetimes

_TRIAL_ROWS = 20_000
_MOST_ROWS_TRIED_WHOLE = 200_000
_MOST_FURTHER_QUESTIONS = 5
_ASKED_FIRST = ("day_first", "decimal", "first_period_new")
"""Until these are answered, what any rival would give is not known."""


def settled(
    table: Table, choices: Choices, progress: Progress | None, is_new: bool = False
) -> Attempt:
    """The likeliest reading, unless one of its guesses has a rival that gives another curve.

    Pinned choices were checked when they were made, unless the table `is_new` to them.
    """
    attempt = attempt_reading(ReadingContext(table, choices), progress)
    trials = _Trials(attempt.context)
    is_pinned = choices.shape is not None and not attempt.context.has_guessed_columns
    must_wait = attempt.question and attempt.question.field in _ASKED_FIRST
    for doubt in [] if (is_pinned and not is_new) or must_wait else attempt.context.doubts:
        if trials.disagree(doubt) or (
            attempt.problem and any(one.lifetimes for one in trials.previews(doubt))
        ):
            attempt = attempt_reading(ReadingContext(table, choices, asking=doubt.field))
            break
    if (question := attempt.question) is None or question.outcomes:
        return attempt
    # The answer to a question about the file or the join makes another table.
    unknown = [Attempt(attempt.context)] * len(question.answers)
    previews = unknown if question == table.question else trials.previews(question)
    if problem := _whatever_the_answer(question, previews, trials.scale):
        return Attempt(attempt.context, problem=problem)
    outcomes = tuple(
        None if one.lifetimes is None else outcome_of(one.lifetimes, trials.scale)
        for one in previews
    )
    problems = tuple((one.problem or "").partition(". ")[0].removesuffix(".") for one in previews)
    return attempt._replace(question=replace(question, outcomes=outcomes, problems=problems))


def _whatever_the_answer(question: Question, previews: list[Attempt], scale: float) -> str | None:
    """Why there is no curve, if no answer gives one and none could show anything else."""
    if not previews or not all(one.problem and not one.context.written for one in previews):
        return None
    problem = previews[0].problem
    if question.field == "shape":
        return f"{NOTHING_ON_LEAVING} Under '{question.answers[0][0]}': {problem}"
    return problem if scale == 1 and {one.problem for one in previews} == {problem} else None


class Trial(NamedTuple):
    choices: Choices
    """As far as the reading came."""
    lifetimes: Lifetimes | None
    scale: float
    """How many rows of the table each row that was read stands for."""


def trial_of(table: Table, shape: str) -> Trial:
    """The table read in this shape with the suggested answers, on a sample if it is large."""
    context = ReadingContext(table, NO_CHOICES)
    context.pins["shape"] = shape
    trials = _Trials(context)
    attempt = trials.preview("shape", shape)
    taken: dict[str, Any] = {name: one.value for name, one in attempt.context.options.items()}
    return Trial(Choices(**taken), attempt.lifetimes, trials.scale)


class _Trials:
    """The file read under each answer to a question, on a sample of whole people if it is large."""

    def __init__(self, context: ReadingContext) -> None:
        self._context = context
        self._tried: dict[tuple[str, object], Attempt] = {}

    @cached_property
    def _sample(self) -> Table:
        table, pins = self._context.table, self._context.pins
        if pins.get("shape") in ("cohorts", "life-table"):
            return table
        person = pins.get("customer") or next(iter(roles.person(table).candidates), None)
        return sample_of(table, _TRIAL_ROWS, person if person in table.columns else None)

    @property
    def scale(self) -> float:
        return len(self._context.table) / len(self._sample) if len(self._sample) else 1

    def disagree(self, doubt: Question) -> bool:
        """An answer that cannot be read at all is no rival."""
        attempts = [self.under(doubt.field, value) for _, value in doubt.answers]
        attempts = [attempt for attempt in attempts if attempt.problem is None]
        results = [attempt.lifetimes for attempt in attempts if attempt.lifetimes is not None]
        if len(results) < len(attempts):
            return len(attempts) > 1
        return not all(agree(results[0], other) for other in results[1:])

    def previews(self, question: Question) -> list[Attempt]:
        if len(self._sample) > _MOST_ROWS_TRIED_WHOLE:
            return [Attempt(self._context)] * len(question.answers)
        return [self.preview(question.field, value) for _, value in question.answers]

    def preview(self, field: str, value: object) -> Attempt:
        """As `under`, but a further guess that will not be asked about stays as it is."""
        attempt = self.under(field, value)
        further = _Trials(attempt.context)
        kept = {
            doubt.field: doubt.guess
            for doubt in attempt.context.doubts
            if doubt.suggested not in (None, doubt.guess) and not further.disagree(doubt)
        }
        return self._read({field: value} | kept) if kept else attempt

    def under(self, field: str, value: object) -> Attempt:
        if (field, value) not in self._tried:
            self._tried[field, value] = self._read({field: value})
        return self._tried[field, value]

    def _read(self, given: dict[str, Any]) -> Attempt:
        """Further questions get their suggested answers."""
        pins = self._context.pins
        answers = {name: pins[name] for name in ("shape", "day_first") if name in pins} | given
        for _ in range(_MOST_FURTHER_QUESTIONS):
            choices = replace(self._context.given, **answers)
            attempt = attempt_reading(ReadingContext(self._sample, choices, is_trial=True))
            if attempt.question is None or attempt.question.suggested is None:
                break
            answers[attempt.question.field] = attempt.question.suggested
        return _with_a_curve(attempt)


def _with_a_curve(attempt: Attempt) -> Attempt:
    try:
        if attempt.lifetimes is not None:
            kaplan_meier(attempt.lifetimes.counts())
    except DataError as error:
        return Attempt(attempt.context, problem=str(error))
    return attempt
