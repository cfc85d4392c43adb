"""The derivatives of Cox's partial likelihood, for people who share a baseline hazard."""

from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.at_risk import RiskSets
from kmcore.compare.ties import TieSums, tie_sums
from kmcore.regression.design import Design


class Stratum(NamedTuple):
    risk_sets: RiskSets
    design: Design
    members: Ints | slice = slice(None)
    """Its rows among all that were fitted."""


class Evaluation:
    """A stratum at given coefficients. A `clock` weights each event time."""

    def __init__(self, stratum: Stratum, predictor: Floats) -> None:
        self.sets, self.design, self.members = stratum
        self.offset = float(predictor.max())
        """Taken from every predictor, so that no risk overflows."""
        self.ratio: Floats = np.exp(predictor - self.offset)
        self.risk = self.sets.for_people(self.ratio)
        at_risk, left = self.sets.sums(self.risk)
        at_risk[at_risk <= 0] = np.nan  # The ratios are too far apart for a float's digits.
        tied = self.sets.tied
        self.ties = tie_sums(at_risk, tied, left[tied], self.sets.events[tied])
        self.expected = self.risk * self.sets.gathered(self.ties.inverse, -self.ties.gone)
        """How many of each row the model expects to have left."""

    def score(self, clock: Floats | None = None) -> Floats:
        left = self.sets.rows.event if clock is None else self.sets.on_leaving(clock)
        return self.design.totals(self._observed(left) - self._expected(clock))

    def information(self, clock: Floats | None = None) -> tuple[Floats, Floats]:
        """The summed covariance of the features among those at risk, and their summed squares."""
        ties = self.ties if clock is None else TieSums(*(sums * clock for sums in self.ties))
        tied = self.sets.tied
        at_risk = np.empty((self.design.width, len(self.sets.time)))
        left = np.empty((self.design.width, len(tied)))
        for place, feature in enumerate(self.design.features()):
            at_risk[place], leavers = self.sets.sums(feature * self.risk)
            left[place] = leavers[tied]
        mixed = (at_risk[:, tied] * ties.gone_square[tied]) @ left.T
        means = Design.of(at_risk).squares(ties.square) - mixed - mixed.T
        means += (left * ties.both_gone_square[tied]) @ left.T
        squares = self.design.squares(self._expected(clock))
        return squares - means, np.diag(squares)

    def hazard_influence(self, until: float) -> tuple[Floats, Floats]:
        """How much one more person like each row raises the cumulative hazard, and lowers it."""
        counts, ties = self.sets.reached_by(until), self.ties
        raised = self.sets.on_leaving(counts * ties.inverse / self.sets.events)
        lowered = self.sets.gathered(counts * ties.square, -ties.gone_square * counts)
        return raised, self.ratio * lowered

    def score_residuals(self, feature: Floats) -> Floats:
        """What one more person like each row adds to this feature's score."""
        sets, ties = self.sets, self.ties
        at_risk, left = sets.sums(feature * self.risk)
        mean = (at_risk * ties.inverse - left * ties.gone) / sets.events
        means_met = sets.gathered(
            at_risk * ties.square - left * ties.gone_square,
            left * ties.both_gone_square - at_risk * ties.gone_square,
        )
        exposure = sets.gathered(ties.inverse, -ties.gone)
        observed = feature * sets.rows.event - sets.on_leaving(mean)
        return observed - self.ratio * (feature * exposure - means_met)

    def _observed(self, left: Floats | Bools) -> Floats | Bools:
        count = self.sets.rows.count
        return left if count is None else left * count

    def _expected(self, clock: Floats | None) -> Floats:
        if clock is None:
            return self.expected
        return self.risk * self.sets.gathered(self.ties.inverse * clock, -self.ties.gone * clock)
