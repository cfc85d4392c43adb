"""The shape that a table seems to have, or what to ask or say instead."""

from typing import NamedTuple

NOTHING_ON_LEAVING = (
    "Nothing in this file says who left, or when. It needs an end date beside the start, "
    "a time stayed beside a status, dated rows for each person, or a table of cohorts. "
    "If it has one of those, choose the kind of data."
)
NOT_WHEN = (
    "'{}' says who left, but no column says when. Add an end date beside the start, or how long "
    "each person stayed. If the file has one, choose the kind of data."
)


class ShapeGuess(NamedTuple):
    sure: str | None
    """None where the user must say."""
    candidates: tuple[str, ...] = ()
    """Every shape that the table might have. Beside `sure`, they are its rivals."""
    suggested: str | None = None
    question: str = "What kind of data is this?"
    problem: str = NOTHING_ON_LEAVING
    """What to say if there are no candidates."""
