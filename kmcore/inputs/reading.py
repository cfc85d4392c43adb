"""A table and the user's choices become lifetimes, a question or a problem."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from kmcore.cohorts.triangle import WrittenTable
from kmcore.inputs.attempt import Progress
from kmcore.inputs.choices import JOIN_FIELDS, NO_CHOICES, SPECS, Choices, Option, Question
from kmcore.inputs.report import RowReport
from kmcore.inputs.rivals import settled
from kmcore.inputs.table import Table
from kmcore.lifetimes import Lifetimes

__all__ = ["Progress", "Reading", "read"]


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
    written: WrittenTable | None
    """A cohort table of revenue, or one whose rows rise, as it is. It needs no lifetimes."""
    _pinned: Choices
    _has_doubts: bool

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
    context, lifetimes, question, problem = settled(table, _with_implied(choices, table), progress)
    resolved: dict[str, Any] = {name: option.value for name, option in context.options.items()}
    of_join = {name: resolved.get(name) for name in JOIN_FIELDS if name != "repeated"}
    pins = {
        name: value
        for name, value in (of_join | context.pins).items()
        if getattr(choices, name) is None
    }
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
        RowReport(
            table, tuple(context.aside), () if lifetimes is not None else tuple(context.faults)
        ),
        context.cohorts,
        context.written,
        replace(choices, **pins),
        bool(context.doubts),
    )


def question_about_new_file(reading: Reading, choices: Choices) -> Question | None:
    """Choices that were pinned on another file settle its columns, but not, say, its last day."""
    if reading.question or not reading._has_doubts:
        return reading.question
    table = reading.report.table
    return settled(table, _with_implied(choices, table), None, is_new=True).question


def _with_implied(choices: Choices, table: Table) -> Choices:
    implied = {name: value for name, value in vars(table.implied).items() if value is not None}
    if choices.shape not in (None, implied.get("shape", choices.shape)):
        return choices
    if choices.end or choices.left_by:  # Each takes the place of the other.
        implied = {name: value for name, value in implied.items() if name not in ("end", "left_by")}
    return replace(choices, **{n: v for n, v in implied.items() if getattr(choices, n) is None})
