"""Each group's curve as it would be if the group had everyone's mix of traits."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from propcache.api import cached_property

from kmcore.arrays import Floats, Ints
from kmcore.at_risk import RiskSets
from kmcore.construct import Rows
from kmcore.counting import rows_by_code
from kmcore.counts import TIE_TOLERANCE, sum_by
from kmcore.estimate import UNKNOWN, Estimate, normal_interval, z_score
from kmcore.reasons.incidence import share_and_influence
from kmcore.regression.design import Design
from kmcore.regression.likelihood import Evaluation
from kmcore.regression.newton import Solution

_BINS = 1000


class AdjustedGap(NamedTuple):
    """In shares still there, of one group less another."""

    observed: float
    adjusted: Estimate
    part: Estimate
    """1 - adjusted / observed. It is unknown unless the observed gap is clear."""


@dataclass(frozen=True, eq=False)
class Standardised:
    """Adjusted curves up to a horizon."""

    horizon: float
    stratified_by: tuple[str, ...]
    _labels: list[str]
    _rows: Rows
    _groups: Ints
    _layers: Ints
    """Each row's stratum, apart from its group."""
    _design: Design
    _found: Solution
    _groups_are_strata: bool
    """Otherwise they are the design's last term."""

    def survival(self, label: str, times: ArrayLike) -> Floats:
        """The share of everyone who would be there, if they were in this group."""
        group, times = self._labels.index(label), np.atleast_1d(np.asarray(times, float))
        total = np.zeros(len(times))
        for layer, (shares, predictors) in self._binned.items():
            stratum = self._stratum(layer, group)
            seen = np.searchsorted(stratum.sets.time * (1 - TIE_TOLERANCE), times, side="right")
            hazard = np.append(0, np.cumsum(stratum.ties.inverse))[seen]
            total += shares @ np.exp(-np.outer(self._ratios(predictors, group, stratum), hazard))
        return np.where(times * (1 - TIE_TOLERANCE) <= self.horizon, total, np.nan)

    def gap(self, label: str, reference: str, level: float = 0.95) -> AdjustedGap:
        """The gap at the horizon before and after adjusting, and the part that goes."""
        own, other = self._ends(label), self._ends(reference)
        observed, adjusted = (own[0] - other[0]).tolist()
        influence = own[1] - other[1]
        covariance = (influence * self._people) @ influence.T
        part = _one_less_ratio(observed, adjusted, covariance, level)
        return AdjustedGap(
            observed, normal_interval(adjusted, covariance[1, 1] ** 0.5, level), part
        )

    def _ends(self, label: str) -> tuple[Floats, Floats]:
        """The observed and the adjusted share, and how one more person like a row moves each."""
        group = self._labels.index(label)
        members, influence = np.flatnonzero(self._groups == group), np.zeros((2, len(self._groups)))
        rows = self._rows.take(members)
        gone, moves = share_and_influence(RiskSets(rows), rows.event, self.horizon)
        influence[0, members] = -moves
        adjusted, influence[1] = self._adjusted_end(group)
        return np.array([1 - gone, adjusted]), influence

    def _adjusted_end(self, group: int) -> tuple[float, Floats]:
        """A person moves it through the mix of traits, a baseline hazard and the coefficients."""
        design, everyone = self._design, self._people.sum()
        survival, influence, direct, through_hazard = np.zeros((4, design.length))
        for layer, members in self._members.items():
            stratum = self._stratum(layer, group)
            hazard = stratum.ties.inverse @ stratum.sets.reached_by(self.horizon)
            ratios = self._ratios(self._predictor[members], group, stratum)
            survival[members] = np.exp(-hazard * ratios)
            falls = self._people[members] * survival[members] * ratios / everyone
            raised, lowered = stratum.hazard_influence(self.horizon)
            influence[stratum.members] -= falls.sum() * (raised - lowered)
            direct[members] = -hazard * falls
            through_hazard[stratum.members] = falls.sum() * stratum.sets.for_people(lowered)
        slopes = design.totals(direct)
        if not self._groups_are_strata:
            slopes[design.places[-1]] = direct.sum() * design.terms[-1].basis[:, group]
        feature = design.times(self._found.covariance @ (slopes + design.totals(through_hazard)))
        for stratum in self._found.strata.values():
            influence[stratum.members] += stratum.score_residuals(feature[stratum.members])
        share = float(self._people @ survival / everyone)
        return share, influence + (survival - share) / everyone

    def _stratum(self, layer: int, group: int) -> Evaluation:
        code = layer * len(self._labels) + group if self._groups_are_strata else layer
        return self._found.strata[code]

    def _ratios(self, predictors: Floats, group: int, stratum: Evaluation) -> Floats:
        logs = predictors + self._group_effects[group] - stratum.offset
        return np.asarray(np.exp(np.minimum(logs, 300)))

    @cached_property
    def _group_effects(self) -> Floats:
        if self._groups_are_strata:
            return np.zeros(len(self._labels))
        return self._found.coefficients[self._design.places[-1]] @ self._design.terms[-1].basis

    @cached_property
    def _predictor(self) -> Floats:
        """Without the effect of the row's own group."""
        return self._design.times(self._found.coefficients) - self._group_effects[self._groups]

    @cached_property
    def _people(self) -> Floats:
        return np.ones(len(self._groups)) if self._rows.count is None else self._rows.count

    @cached_property
    def _members(self) -> dict[int, Ints]:
        layers = rows_by_code(self._layers, int(self._layers.max()) + 1)
        return {layer: members for layer, members in enumerate(layers) if len(members)}

    @cached_property
    def _binned(self) -> dict[int, tuple[Floats, Floats]]:
        """Each layer's shares of everyone and mean predictors, in bins too narrow to matter."""
        binned = {}
        for layer, members in self._members.items():
            predictor, people = self._predictor[members], self._people[members]
            bins = ((predictor - predictor.min()) * _BINS / (np.ptp(predictor) or 1)).astype(int)
            sizes, totals = sum_by(bins, people, 0), sum_by(bins, people * predictor, 0)
            used = sizes > 0
            binned[layer] = sizes[used] / self._people.sum(), totals[used] / sizes[used]
        return binned


def _one_less_ratio(before: float, after: float, covariance: Floats, level: float) -> Estimate:
    """Fieller's interval: the ratios r for which `after - r * before` could be 0."""
    (a, b), (_, c) = np.outer([before, after], [before, after]) - z_score(level) ** 2 * covariance
    if not a > 0:
        return UNKNOWN
    reach = math.sqrt(max(b * b - a * c, 0))
    return Estimate(1 - after / before, float(1 - (b + reach) / a), float(1 - (b - reach) / a))
