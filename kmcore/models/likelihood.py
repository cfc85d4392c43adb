"""The likelihood of counts after time 0, for any model."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from propcache.api import cached_property

from kmcore.arrays import Floats
from kmcore.counts import Counts
from kmcore.models.condensing import condensed
from kmcore.models.definitions import Model

_BRIEF = 20_000
"""From this period on, one period's chance is its density: subtracting would lose more."""


class Weighted(NamedTuple):
    time: Floats
    weight: Floats


class Terms(NamedTuple):
    events: Weighted
    censored: Weighted
    """The censored, less the late entrants, whose time before entry is taken as given."""


@dataclass(frozen=True, eq=False)
class Likelihood:
    """Prepared once, and shared by all the models fitted to the same counts."""

    counts: Counts

    @property
    def first(self) -> int:
        """The first step after time 0."""
        return int(self.counts.time[0] == 0)

    @cached_property
    def events(self) -> float:
        return float(self.counts.events[self.first :].sum())

    @cached_property
    def exposure(self) -> float:
        """All the time that people were seen to stay."""
        counts = self.counts
        ended = sum(np.einsum("t,t", counts.time, n) for n in (counts.events, counts.censored))
        unseen = np.einsum("t,t", counts.time, counts.entered) if counts.has_late_entry else 0
        return float(ended - unseen)

    @cached_property
    def terms(self) -> Terms:
        counts, rows = self.counts, np.s_[self.first :]
        censored = counts.censored - counts.entered if counts.has_late_entry else counts.censored
        columns = [counts.events[rows], censored[rows]]
        # Where periods are skipped, a leaver's chance is not smooth in time.
        time, weights = (
            (counts.time[rows], columns)
            if counts.periods
            else condensed(counts.time[rows], columns)
        )
        return Terms(*(Weighted(time[row != 0], row[row != 0]) for row in weights))

    def unit_for(self, model: Model) -> float:
        """A typical leaver's time. Measured in it, data in any unit gives the same search."""
        time, weight = self.terms.events
        return 1.0 if model.discrete else float(np.exp(np.log(time) @ weight / self.events))

    def log(self, model: Model, theta: Floats, unit: float) -> Floats:
        """The log-likelihood of each parameter set, with densities taken per `unit`."""
        events, censored = self.terms
        if periods := self.counts.periods:
            look_before = np.take(periods, np.searchsorted(periods, events.time) - 1)
            log_events = _log_chance_between(model, theta, look_before / unit, events.time / unit)
        elif self.counts.whole_periods and not model.discrete:
            log_events = _log_chance_in_period(model, theta, events.time, unit)
        else:
            log_events = model.log_density(theta, events.time / unit)
        log_censored = model.log_survival(theta, censored.time / unit)
        return log_events @ events.weight + log_censored @ censored.weight


def _log_chance_between(model: Model, theta: Floats, start: Floats, end: Floats) -> Floats:
    both = model.log_survival(theta, np.concatenate([start, end]))
    before, after = both[..., : len(end)], both[..., len(end) :]
    return np.asarray(before + np.log(-np.expm1(after - before)))


def _log_chance_in_period(model: Model, theta: Floats, period: Floats, unit: float) -> Floats:
    """Of leaving in (period - 1, period]."""
    chance = _log_chance_between(model, theta, (period - 1) / unit, period / unit)
    if period[-1] < _BRIEF:
        return chance
    density = model.log_density(theta, (period - 0.5) / unit) - np.log(unit)
    return np.where(period < _BRIEF, chance, density)
