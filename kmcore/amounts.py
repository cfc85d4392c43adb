"""People weighted by an amount: the share of it that stays, and its robust variance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from propcache.api import cached_property

from kmcore.arrays import Bools, Floats, Ints
from kmcore.errors import DataError
from kmcore.immutable import Immutable, read_only


@dataclass(frozen=True, eq=False)
class Amounts(Immutable):
    """The rows that have an amount. The variance needs each one's own entry and exit."""

    steps: int
    entry: Ints
    """The first step at which each row is at risk."""
    exit: Ints
    event: Bools
    weight: Floats
    """Of one person."""
    count: Floats

    @classmethod
    def pooled(cls, parts: Sequence["Amounts"], places: Sequence[Ints], steps: int) -> "Amounts":
        """`places` say where each part's steps lie among the pooled ones."""
        pairs = list(zip(parts, places, strict=True))
        entries = [np.where(part.entry > 0, place[part.entry - 1] + 1, 0) for part, place in pairs]
        return cls(
            steps,
            np.concatenate(entries),
            np.concatenate([place[part.exit] for part, place in pairs]),
            np.concatenate([part.event for part in parts]),
            np.concatenate([part.weight for part in parts]),
            np.concatenate([part.count for part in parts]),
        )

    @cached_property
    def total(self) -> float:
        return float(self._held.sum())

    @cached_property
    def lost(self) -> Floats:
        """The amount of those who left at each step."""
        return read_only(self._by_exit(self._held * self.event))

    @cached_property
    def at_risk(self) -> Floats:
        return read_only(self._stayed + self.lost)

    @cached_property
    def share_kept(self) -> Floats:
        """At each step, of the amount at risk."""
        shares = np.ones(self.steps)
        return read_only(np.divide(self._stayed, self.at_risk, shares, where=self.at_risk > 0))

    @cached_property
    def effective_people(self) -> Floats:
        """How many people of equal amounts would tell as much as those at risk (Kish)."""
        squares = self._over_those_at_risk(self._squares)
        return np.divide(self.at_risk**2, squares, np.zeros(self.steps), where=squares > 0)

    @cached_property
    def survival(self) -> Floats:
        if not self.total:
            raise DataError("Nobody here has an amount above 0, so there is no share of it.")
        survival = np.cumprod(self.share_kept)
        if self.at_risk[1:][survival[:-1] == 0].any():
            raise DataError(
                "The whole amount at risk was lost before late entrants came, so the curve would "
                "stay at 0 whatever they did. Pool these people with more."
            )
        return read_only(np.asarray(survival, float))

    @cached_property
    def variance(self) -> Floats:
        """Of log(survival): the sum of each person's squared influence on it.

        That is the infinitesimal jackknife. Whoever is at risk pulls the curve up by their weight
        times the growth of `drift` since their entry, and pulls it down once if they leave.
        """
        drift = np.cumsum(self._pull_of_staying)
        at_entry = np.append(0, drift)[self.entry]
        final = drift[self.exit] - at_entry - self.event * self._pull_of_leaving[self.exit]
        variance = np.cumsum(self._by_exit(self._squares * final**2))
        variance += drift**2 * self._over_those_remaining(self._squares)
        if self._has_late_entry:
            variance -= 2 * drift * self._over_those_remaining(self._squares * at_entry)
            variance += self._over_those_remaining(self._squares * at_entry**2)
        return read_only(np.where(self.survival > 0, variance.clip(0), np.inf))

    def variance_of_sum(self, terms: Floats) -> float:
        """Of a sum of weighted heights of the curve at its first steps, such as its area."""
        from_here_on = np.zeros(self.steps)
        from_here_on[: len(terms)] = np.cumsum(terms[::-1])[::-1]
        drift = np.append(0, np.cumsum(from_here_on * self._pull_of_staying))
        influence = drift[self.exit + 1] - drift[self.entry]
        influence -= self.event * (from_here_on * self._pull_of_leaving)[self.exit]
        return float(self._squares @ influence**2)

    @cached_property
    def _held(self) -> Floats:
        return self.weight * self.count

    @cached_property
    def _squares(self) -> Floats:
        return self.weight * self._held

    @cached_property
    def _has_late_entry(self) -> bool:
        return bool(self.entry.any())

    @cached_property
    def _stayed(self) -> Floats:
        stayed = self._over_those_remaining(self._held) + self._by_exit(self._held * ~self.event)
        if self._has_late_entry:  # Amounts do not cancel exactly, but people do.
            stayed[
                self._over_those_at_risk(self.count) == self._by_exit(self.count * self.event)
            ] = 0
        return stayed

    @cached_property
    def _pull_of_leaving(self) -> Floats:
        return np.divide(1, self._stayed, np.zeros(self.steps), where=self._stayed > 0)

    @cached_property
    def _pull_of_staying(self) -> Floats:
        return (1 - self.share_kept) * self._pull_of_leaving

    def _by_exit(self, values: Floats) -> Floats:
        return np.bincount(self.exit, values, self.steps).astype(float, copy=False)

    def _over_those_at_risk(self, values: Floats) -> Floats:
        return self._over_those_remaining(values) + self._by_exit(values)

    def _over_those_remaining(self, values: Floats) -> Floats:
        """At each step, the sum over those at risk at it who are followed further."""
        net = self._by_exit(values)
        if self._has_late_entry:
            net -= np.bincount(self.entry, values, self.steps)
        return np.append(np.cumsum(net[:0:-1])[::-1], 0)
