"""Compare groups with other columns held equal."""

from collections.abc import Sequence

import numpy as np
from propcache.api import cached_property

from kmcore.arrays import Bools, Floats, Ints
from kmcore.compare.cox import finite_against
from kmcore.compare.significance import ChiSquare
from kmcore.construct import Rows
from kmcore.counting import rows_by_code
from kmcore.counts import TIE_TOLERANCE, sum_by
from kmcore.errors import DataError
from kmcore.estimate import UNKNOWN, Estimate
from kmcore.follow_up import HANDFUL, enough_at_risk
from kmcore.grouping import Grouping
from kmcore.lifetimes import Lifetimes
from kmcore.regression.design import Design, Term
from kmcore.regression.drift import drifts
from kmcore.regression.newton import Solution
from kmcore.regression.standardising import Standardised
from kmcore.regression.trait_model import (
    design_of,
    ratio_of,
    restrained_solution,
    rows_to_fit,
    rows_with_people,
    usable_traits,
)
from kmcore.regression.traits import Trait

MAX_ADJUSTED_GROUPS = 200

_MAX_LAYERS = 50
_LEAVERS_PER_LAYER = 20
_INSEPARABLE = 0.9
"""Where the columns tell this much of who is in which group, hardly anyone has a counterpart."""


class Adjustment:
    """Cox models of the groups and of the columns that are held equal. `adjust` makes one."""

    def __init__(self, lifetimes: Lifetimes, grouping: Grouping, columns: Sequence[str]) -> None:
        self._counts = grouping.counts(lifetimes)
        self._labels = list(grouping.labels)
        self._chosen = rows_with_people(lifetimes, grouping.codes >= 0)
        self._rows = rows_to_fit(lifetimes, self._chosen)
        self._groups: Ints = grouping.codes[self._chosen].astype(np.intp)
        self._traits, self.set_aside = usable_traits(lifetimes, columns, self._chosen)
        self.columns = tuple(trait.name for trait in self._traits)
        """Those that could be used. `set_aside` says why any other could not."""

    @property
    def stratified_by(self) -> tuple[str, ...]:
        """The columns whose effect plainly changes with time."""
        return tuple(trait.name for trait in self._drifting)

    @property
    def test(self) -> ChiSquare:
        """Wald's test that the groups do not differ."""
        found, place, _ = self._ratio_model
        return found.test(place)

    def can_tell_apart(self, label: str, reference: str) -> bool:
        """False where the columns all but decide which of the two groups someone is in."""
        first, second = (self._moments[self._labels.index(name)] for name in (label, reference))
        both, people, own = first + second, first[0, 0] + second[0, 0], first[0, 0]
        weights, _, rank, _ = np.linalg.lstsq(both, first[0], rcond=1e-11)
        unexplained = (own - weights @ first[0]) / max(people - rank, 1)
        return bool(unexplained > (1 - _INSEPARABLE) * own * (people - own) / people**2)

    def ratio(self, label: str, reference: str, level: float = 0.95) -> Estimate:
        """How many times as fast a group leaves as the reference. Unknown if it cannot be told."""
        if (contrast := self._contrast(label, reference)) is None:
            return UNKNOWN
        found, place, _ = self._ratio_model
        return ratio_of(contrast, found.coefficients[place], found.covariance[place, place], level)

    def pair_test(self, label: str, reference: str) -> ChiSquare:
        if (contrast := self._contrast(label, reference)) is None:
            return ChiSquare(0, 0)
        found, place, _ = self._ratio_model
        variance = contrast @ found.covariance[place, place] @ contrast
        return ChiSquare(float((contrast @ found.coefficients[place]) ** 2 / variance), 1)

    def standardised(self, horizon: float) -> Standardised:
        """The adjusted curves of the groups that have enough people at risk at the horizon."""
        for most in range(len(self._drifting), 0, -1):
            if curves := self._stratified(self._drifting[:most], horizon):
                return curves
        one_layer = np.zeros_like(self._groups)
        return Standardised(horizon, (), *self._people, one_layer, *self._by_group, True)

    def _stratified(self, traits: list[Trait], horizon: float) -> Standardised | None:
        """A baseline for each group in each layer or, if those are too thin, for each layer."""
        layers, size = self._layers(traits), len(self._labels)
        known = horizon, tuple(trait.name for trait in traits), *self._people, layers
        design = self._design_within(traits)
        wanted = [
            self._labels.index(label)
            for label, counts in self._counts.items()
            if enough_at_risk(counts, horizon)
        ]
        cells, used = layers * size + self._groups, np.unique(layers)
        if self._are_followed(
            cells, np.add.outer(used * size, np.array(wanted, int)).ravel(), horizon
        ):
            found = restrained_solution(design, self._rows, cells)[0]
            return Standardised(*known, design, found, True)
        if self._are_followed(layers, used, horizon):
            design = Design([*design.terms, Term(np.eye(size)[1:], self._groups)], design.length)
            found, restrained = restrained_solution(design, self._rows, layers)
            if not restrained and not drifts(found, design, self._rows)[-1].is_plain:
                return Standardised(*known, design, found, False)
        return None

    def _are_followed(self, codes: Ints, wanted: Ints, horizon: float) -> bool:
        """Whether each wanted stratum has a handful of people, and a curve up to the horizon."""
        rows, size = self._rows, (int(codes.max()) // len(self._labels) + 1) * len(self._labels)
        last = np.zeros(size)
        np.maximum.at(last, codes, np.asarray(rows.duration, float))
        stayed_to_last = sum_by(codes[(rows.duration == last[codes]) & ~rows.event], None, size) > 0
        has_curve = (last >= horizon * (1 - TIE_TOLERANCE)) | ~stayed_to_last
        return bool((has_curve & (sum_by(codes, rows.count, size) >= HANDFUL))[wanted].all())

    @property
    def _people(self) -> tuple[list[str], Rows, Ints]:
        return self._labels, self._rows, self._groups

    @cached_property
    def _by_group(self) -> tuple[Design, Solution]:
        """With a baseline for each group, nothing is assumed of how the groups differ."""
        design = design_of(self._traits, self._chosen)
        return design, restrained_solution(design, self._rows, self._groups)[0]

    @cached_property
    def _drifting(self) -> list[Trait]:
        if not self._traits:
            return []
        design, found = self._by_group
        tested = zip(self._traits, drifts(found, design, self._rows), strict=True)
        leavers = sum(counts.left for counts in self._counts.values())
        room, drifting = min(_MAX_LAYERS, leavers / _LEAVERS_PER_LAYER), list[Trait]()
        for trait, drift in sorted(tested, key=lambda pair: pair[1].test.log_p_value):
            if drift.is_plain and self._layers([*drifting, trait]).max() < room:
                drifting.append(trait)
        return drifting

    def _design_within(self, layered: list[Trait]) -> Design:
        """A number goes on mattering within its thirds."""
        traits = [trait for trait in self._traits if trait.is_number or trait not in layered]
        return design_of(traits, self._chosen)

    def _layers(self, traits: Sequence[Trait]) -> Ints:
        layers = np.zeros_like(self._groups)
        for trait in traits:
            crossed = layers * (int(trait.classes.max()) + 1) + trait.classes[self._chosen]
            layers = (np.cumsum(np.bincount(crossed) > 0) - 1)[crossed]
        return layers

    @cached_property
    def _ratio_model(self) -> tuple[Solution, slice, dict[str, Floats]]:
        """The fit with the groups as its last term, their place, and each one's features."""
        busiest = max(self._counts, key=lambda label: self._counts[label].left)
        sizeable = {
            label: counts
            for label, counts in self._counts.items()
            if counts.people >= HANDFUL or label == busiest
        }
        others = finite_against([sizeable], busiest) if len(sizeable) > 1 else []
        codes = [self._labels.index(label) for label in (busiest, *others)]
        basis = np.eye(len(self._labels))[codes[1:]]
        kept: Bools = np.isin(self._groups, codes)
        rows, layers = np.flatnonzero(kept), self._layers(self._drifting)
        terms = [*self._design_within(self._drifting).terms, Term(basis, self._groups)]
        design = Design(terms, len(kept)).take(rows)
        found, restrained = restrained_solution(design, self._rows.take(rows), layers[rows])
        features = {self._labels[code]: basis[:, code] for code in codes}
        return found, design.places[-1], {} if len(terms) - 1 in restrained else features

    def _contrast(self, label: str, reference: str) -> Floats | None:
        found, place, features = self._ratio_model
        if not (label in features and reference in features):
            return None
        contrast, known = features[label] - features[reference], found.knowable(place)
        is_known = np.allclose(known @ (contrast @ known), contrast, atol=1e-6)
        return contrast if is_known and self.can_tell_apart(label, reference) else None

    @cached_property
    def _moments(self) -> list[Floats]:
        """For each group, the sums of the products of a constant and the features."""
        constant = Term(np.ones((1, 1)), np.zeros(len(self._groups), np.int8))
        design = Design([constant, *design_of(self._traits, self._chosen).terms], len(self._groups))
        people = np.ones(design.length) if self._rows.count is None else self._rows.count
        groups = rows_by_code(self._groups, len(self._labels))
        return [design.take(members).squares(people[members]) for members in groups]


def adjust(lifetimes: Lifetimes, grouping: Grouping, columns: Sequence[str]) -> Adjustment:
    """Compare groups with several other columns held equal.

    Parameters
    ----------
    lifetimes
        The people and their columns, from `kmcore.inputs.read`.
    grouping
        The groups to compare.
    columns
        The columns to hold equal. Each enters in the form that `fit_traits` gives it, and one
        whose effect plainly changes with time is stratified on.

    Returns
    -------
    Adjusted hazard ratios and tests and, through `standardised`, adjusted curves and gaps.

    Examples
    --------
    >>> from kmcore.grouping import Split, group_rows
    >>> from kmcore.inputs import load_table, read
    >>> text = b'''months,churned,plan,area,count
    ... 3,1,a,N,90\\n12,0,a,N,810\\n3,1,a,S,50\\n12,0,a,S,50
    ... 3,1,b,N,10\\n12,0,b,N,90\\n3,1,b,S,450\\n12,0,b,S,450'''
    >>> lifetimes = read(load_table(text, "people.csv")).lifetimes
    >>> found = adjust(lifetimes, group_rows(lifetimes, [Split("plan")]), ["area"])
    >>> gap = found.standardised(12).gap("a", "b")
    >>> round(gap.observed, 2), round(gap.part.value, 1), round(found.ratio("a", "b").value, 2)
    (0.32, 1.0, 1.0)
    """
    if not 2 <= len(grouping.labels) <= MAX_ADJUSTED_GROUPS:
        raise DataError(
            f"Adjusting takes from 2 to {MAX_ADJUSTED_GROUPS} groups, and there are "
            f"{len(grouping.labels):,}. Group by another column, or change the filters."
        )
    return Adjustment(lifetimes, grouping, columns)
