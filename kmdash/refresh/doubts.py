"""What a refresh may have to ask, besides the reader's own questions."""

from dataclasses import dataclass

from kmcore.inputs import Question


@dataclass(frozen=True)
class Renaming:
    """The question of what became of a column or a value. The answer "" says that it is gone."""

    text: str
    name: str
    candidates: list[str]
    gone: str
    """That answer, in words."""


@dataclass(frozen=True)
class FewerLeavers:
    """The question of whether to use a file from which most leavers have vanished."""

    text: str


class Doubt(Exception):
    def __init__(self, question: Question | Renaming | FewerLeavers) -> None:
        self.question = question
