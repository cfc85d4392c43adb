"""A forecast's leavers, shared among today's people and added up by group."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np
from propcache.api import cached_property

from kmcore import Estimate
from kmcore.arrays import Floats, Ints
from kmcore.counts import sum_by
from kmcore.lifetimes import Column
from kmcore.models.group_losses import group_losses
from kmcore.models.risks import Risks
from kmdash.results.forecasts import RANGE_LEVEL
from kmdash.results.groups import Groups
from kmdash.results.shown import ShownGroup


@dataclass(frozen=True, eq=False)
class Today:
    """Those who pass the filters and are active."""

    rows: Ints
    people: Floats
    day: int | None


@dataclass(frozen=True, eq=False)
class SharedOut:
    """Each result passes over every active person, so it is remembered."""

    groups: Groups
    today: Today
    risks: Risks
    amount: Column | float | None
    _chances: dict[tuple[float, float], Floats] = field(default_factory=dict)
    _active: dict[tuple[str, ...], Floats] = field(default_factory=dict)
    _lost: dict[Hashable, list[Estimate]] = field(default_factory=dict)

    @cached_property
    def amounts(self) -> Floats | None:
        amount, rows = self.amount, self.today.rows
        if isinstance(amount, Column):
            assert amount.numbers is not None
            return amount.numbers[amount.codes[rows]]
        return None if amount is None else np.full(len(rows), amount)

    def chances(self, ahead: float, total: float) -> Floats:
        if (found := self._chances.get((ahead, total))) is None:
            found = self._chances[ahead, total] = self.risks.chances(self.today.rows, ahead, total)
        return found

    def active(self, lines: Sequence[ShownGroup]) -> Floats:
        if (labels := tuple(line.label for line in lines)) not in self._active:
            self._active[labels] = sum_by(self._places(labels), self.today.people, len(labels) + 1)
        return self._active[labels]

    def lost(
        self, lines: Sequence[ShownGroup], ahead: float, total: Estimate, in_money: bool
    ) -> list[Estimate]:
        labels, people = tuple(line.label for line in lines), self.today.people
        if (key := (labels, ahead, total, in_money)) not in self._lost:
            left = [line.counts.left for line in lines]
            past = np.array([*left, max(self.groups.everyone.counts.left - sum(left), 0)])
            amounts = self.amounts if in_money else None
            each = np.ones(len(people)) if amounts is None else np.nan_to_num(amounts)
            chances, places = self.chances(ahead, total.value), self._places(labels)
            self._lost[key] = group_losses(total, chances, people, each, places, past, RANGE_LEVEL)
        return self._lost[key]

    def _places(self, labels: tuple[str, ...]) -> Ints:
        """For each of today's rows, the place of its group among these, or else the next one."""
        grouping, places = self.groups.grouping, {label: at for at, label in enumerate(labels)}
        by_code = np.array([places.get(label, len(labels)) for label in grouping.labels])
        return np.asarray(by_code[grouping.codes[self.today.rows]])
