"""Remember each stage's last result, so that it runs again only when its own inputs change."""

from collections.abc import Callable, Hashable
from threading import RLock
from typing import Any, TypeVar, TypeVarTuple

from kmcore import DataError

Result = TypeVar("Result")
Inputs = TypeVarTuple("Inputs")


class Memo:
    """One visitor's results. Inputs are compared with ==, which for bulky values is identity."""

    def __init__(self) -> None:
        self._last: dict[Hashable, tuple[tuple[Any, ...], Any]] = {}
        self._locks: dict[Hashable, RLock] = {}
        self._parts: dict[Hashable, Memo] = {}

    def __len__(self) -> int:
        return len(self._last)

    def part(self, key: Hashable) -> "Memo":
        """A memo within this one, whose results push out no others."""
        return self._parts.setdefault(key, Memo())

    def copy(self) -> "Memo":
        """One that starts with the same results, and goes its own way."""
        other = Memo()
        other._last = self._last.copy()
        other._parts = {key: part.copy() for key, part in self._parts.copy().items()}
        return other

    def hand_on(self, part: Hashable, to: Hashable) -> None:
        """Spares a pin the work that was done for the open view, or the other way round."""
        self._parts[to] = self.part(part).copy()

    def forget(self, part: Hashable) -> None:
        self._parts.pop(part, None)

    def __call__(
        self, stage: Callable[[*Inputs], Result], *inputs: *Inputs, slot: Hashable = None
    ) -> Result:
        """`stage(*inputs)`. Calls in different slots do not push each other out."""
        key = (stage, slot)
        # A quick second click, or a download, waits for the result instead of making it twice.
        with self._locks.setdefault(key, RLock()):
            if key not in self._last or self._last[key][0] != inputs:
                self._last.pop(key, None)
                self._last[key] = (inputs, attempt(stage, *inputs))
            outcome: Result | DataError = self._last[key][1]
        if isinstance(outcome, DataError):
            raise DataError(*outcome.args)
        return outcome


def attempt(stage: Callable[[*Inputs], Result], *inputs: *Inputs) -> Result | DataError:
    """The result, or the refusal without the traceback that would keep its data alive."""
    try:
        return stage(*inputs)
    except DataError as error:
        return DataError(*error.args)
