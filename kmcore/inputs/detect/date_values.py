"""What the headers and a sample of the values say about columns of dates."""

from collections.abc import Callable

import numpy as np
from propcache.api import cached_property

from kmcore.arrays import Floats
from kmcore.inputs.detect.event_column import event_guess
from kmcore.inputs.detect.statuses import evident_statuses
from kmcore.inputs.sampling import rough_days, sample_of
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.vocabulary import END, Vocabulary, plain

_ROWS_COMPARED = 1000
_FEWEST_ROWS = 5


def qualifier(name: str, role: Vocabulary) -> str:
    """What a header says besides its role: 'position' in 'Position Start Date'."""
    words = vocabulary.NEUTRAL.removed_from(name)
    rest = role.removed_from(words)
    is_of_a_leave = len(words.split()) > 1 and {"leave", "term"} & set(words.split())
    return words if is_of_a_leave else rest


def is_last_seen(name: str) -> bool:
    is_about_work = vocabulary.WORK.within(name) or plain(name) == "last day"
    return vocabulary.LAST_SEEN.within(name) and not (END.within(name) or is_about_work)


def is_follow_up(name: str) -> bool:
    """Like 'last contact', 'fu date' or a bare 'last date', and unlike 'last dose'."""
    words = vocabulary.FOLLOW_UP.removed_from(vocabulary.LAST_SEEN.removed_from(name))
    rest = set(vocabulary.NEUTRAL.removed_from(words).split()) - {"up", "alive", "seen"}
    return not rest and (
        vocabulary.LAST_SEEN.within(name) or plain(name).startswith(("fu", "foll"))
    )


class DateValues:
    """A sample of the table's dates as day numbers, NaN where there is none."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._days: dict[str, Floats] = {}

    @cached_property
    def _sample(self) -> Table:
        return sample_of(self._table, _ROWS_COMPARED)

    def __getitem__(self, name: str) -> Floats:
        if name not in self._days:
            self._days[name] = rough_days(self._sample, name)
        return self._days[name]

    def filled(self, name: str) -> float:
        return share(~np.isnan(self[name]))

    def between(self, first: str, second: str) -> Floats:
        days = self[second] - self[first]
        return days[~np.isnan(days)]

    def is_constant(self, name: str) -> bool:
        days = self[name][~np.isnan(self[name])]
        return len(days) >= _FEWEST_ROWS and self.filled(name) > 0.9 and np.ptp(days) == 0

    def is_all_ahead(self, start: str, end: str) -> bool:
        """Whether everyone has this date, and it is after the last start, as a planned one is."""
        begin = self[start][~np.isnan(self[start])]
        is_spread = len(begin) >= _FEWEST_ROWS and np.ptp(begin) > 365
        return bool(is_spread and share(self[end] >= begin.max()) > 0.98)

    def is_fixed_distance(self, start: str, end: str) -> bool:
        return are_terms(self.between(start, end), 4 if self.filled(end) > 0.9 else 1)

    def agreement(self, end: str) -> float:
        """How nearly leavers have this date and others do not. 0 without a status."""
        if self.statuses is None:
            return 0
        has_end, (left, stayed) = ~np.isnan(self[end]), self.statuses
        return min(share(has_end[left]), share(~has_end[stayed]))

    def disagrees(self, end: str) -> bool:
        return self.statuses is not None and self.agreement(end) < 0.5

    @cached_property
    def statuses(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Who has left and who has not, if a column says so."""
        if not (status := event_guess(self._table).sure):
            return None
        left, stayed = evident_statuses(self._sample, status)
        left, stayed = left if left.any() else ~stayed, stayed if stayed.any() else ~left
        return (left, stayed) if (left != stayed).any() and left.any() and stayed.any() else None


def share(flags: np.ndarray) -> float:
    return float(flags.mean()) if len(flags) else 0


def are_terms(days: Floats, kinds: int) -> bool:
    """Whether nearly all these lengths are one of a few, give or take the lengths of months."""
    if len(days) < _FEWEST_ROWS * kinds:
        return False
    others = days
    for _ in range(kinds):
        if len(others):
            lengths, rows = np.unique(others, return_counts=True)
            usual = lengths[rows.argmax()]
            others = others[np.abs(others - usual) > (3 if usual >= 28 else 0)]
    return len(others) <= len(days) / 10


def without(names: list[str], is_ruled_out: Callable[[str], object]) -> list[str]:
    """A rule that would rule out every column tells nothing."""
    if len(names) < 2:
        return names
    return [name for name in names if not is_ruled_out(name)] or names
