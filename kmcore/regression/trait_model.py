"""A sound Cox model of a file's own columns."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.compare.ranking import CONSTANT, rank_among
from kmcore.compare.significance import ChiSquare
from kmcore.construct import Rows
from kmcore.errors import DataError
from kmcore.estimate import Estimate, normal_interval
from kmcore.immutable import Immutable
from kmcore.lifetimes import Lifetimes
from kmcore.regression.design import Design
from kmcore.regression.nesting import nested
from kmcore.regression.newton import RunawayError, Solution, solve
from kmcore.regression.traits import Trait, trait_of

TOO_FEW_LEAVERS = "Too few people have left for the model to take this column as well."
REPEATS_OTHERS = "It says next to nothing that the other columns do not."

_LEAVERS_PER_FEATURE = 5
_MAX_FEATURES = 150
_GRID_TIMES = 10_000
_FORMULA = 0.99
_RESTRAINT = 1 / 2.5**2
"""The penalty of a normal prior with a standard deviation of 2.5 on the log of a ratio."""


@dataclass(frozen=True, eq=False)
class TraitModel(Immutable):
    """A model that was fitted on some rows of a file, and applies to any of them."""

    traits: dict[str, Trait]
    coefficients: dict[str, Floats]
    covariances: dict[str, Floats]
    tests: dict[str, ChiSquare]
    """Whether each column matters when the others are held equal."""
    set_aside: dict[str, str]
    """Each column that is not in the model, and why."""
    restrained: frozenset[str]
    """Columns with a ratio that would be 0 or infinite, and is held back by a penalty."""
    _means: dict[str, float]
    _knowable: dict[str, Floats]

    def contributions(self, rows: Ints) -> dict[str, Floats]:
        """Each column's part of these rows' linear predictor. It averages 0 among those fitted."""
        return {
            name: trait.term.take(rows).times(self.coefficients[name]) - self._means[name]
            for name, trait in self.traits.items()
        }

    def linear_predictor(self, rows: Ints) -> Floats:
        """For these rows of the file, the log of the hazard ratio to the average person."""
        return sum(self.contributions(rows).values(), np.zeros(len(rows)))

    def ratios(self, name: str, level: float = 0.95) -> dict[str, Estimate]:
        """A column's hazard ratios to its reference, where the other columns leave one to tell."""
        known = self._knowable[name]
        return {
            label: ratio_of(features, self.coefficients[name], self.covariances[name], level)
            for label, features in self.traits[name].contrasts.items()
            if np.allclose(known @ (features @ known), features, atol=1e-6)
        }

    def clear_ratios(self, name: str, level: float = 0.95) -> dict[str, Estimate]:
        """Those that differ from 1 by more than chance, allowing for how many the column has."""
        strict = self.ratios(name, 1 - (1 - level) / max(len(self.traits[name].contrasts), 1))
        return {label: one for label, one in strict.items() if one.lower > 1 or one.upper < 1}


def fit_traits(
    lifetimes: Lifetimes,
    columns: Sequence[str] | None = None,
    kept: Bools | None = None,
    include: Collection[str] = (),
) -> TraitModel:
    """Fit one Cox model to a file's columns, each in the form that suits it.

    Numbers and dates enter as smooth curves, skewed ones on a log scale. Rare labels are pooled,
    and blanks get a ratio of their own, so that no row is dropped. A column that subdivides
    another, as managers do departments, is judged within it.

    Parameters
    ----------
    lifetimes
        The people and their columns, from `kmcore.inputs.read`.
    columns
        The columns, most wanted first. By default, those that `rank_columns` ranks, so not
        identifiers or results of staying or leaving.
    kept
        True for each row to fit on. By default, all.
    include
        Without `columns`, those to use even if they would be set aside.

    Returns
    -------
    The model, which has no traits if no column can be used.

    Examples
    --------
    >>> from kmcore.inputs import load_table, read
    >>> text = b"months,churned,plan\\n" + b"1,1,a\\n2,1,b\\n3,1,a\\n4,1,b\\n" * 5
    >>> model = fit_traits(read(load_table(text, "people.csv")).lifetimes)
    >>> round(model.ratios("plan")["b"].value, 2), model.linear_predictor([0, 1]).round(2).tolist()
    (0.31, [0.58, -0.58])
    """
    if kept is None:
        kept = np.ones(len(lifetimes), bool)
    set_aside: dict[str, str] = {}
    if columns is None:
        ranking = rank_among(lifetimes, kept, include)
        columns, set_aside = [entry.column for entry in ranking.ranked], dict(ranking.set_aside)
    chosen = rows_with_people(lifetimes, kept)
    rows = rows_to_fit(lifetimes, chosen)
    traits, unusable = usable_traits(lifetimes, columns, chosen, nests=True)
    for trait in _formulas(traits, chosen, rows):
        traits.remove(trait)
        unusable[trait.name] = REPEATS_OTHERS
    design = design_of(traits, chosen)
    found, restrained = restrained_solution(design, rows)
    places, repeating = {}, np.zeros(design.width, bool)
    for trait, place in zip(traits, design.places, strict=True):
        if found.estimated[place].any():
            places[trait.name] = place
        else:
            unusable[trait.name], repeating[place] = REPEATS_OTHERS, True
    people = np.ones(len(chosen)) if rows.count is None else rows.count
    mean_parts = design.totals(people / people.sum()) * found.coefficients
    return TraitModel(
        {trait.name: trait for trait in traits if trait.name in places},
        {name: found.coefficients[place] for name, place in places.items()},
        {name: found.covariance[place, place] for name, place in places.items()},
        {name: found.test(place, repeating) for name, place in places.items()},
        set_aside | unusable,
        frozenset(traits[term].name for term in restrained),
        {name: float(mean_parts[place].sum()) for name, place in places.items()},
        {name: found.knowable(place, repeating) for name, place in places.items()},
    )


def _formulas(traits: list[Trait], chosen: Ints, rows: Rows) -> list[Trait]:
    """The numbers that the other columns all but give, as services give a price, last first.

    With one of them in the model, neither it nor its parts would seem to matter.
    """
    if not any(trait.is_number for trait in traits):
        return []
    design, people = design_of(traits, chosen), rows.count
    people = np.ones(len(chosen)) if people is None else people
    totals = design.totals(people)
    scatter = design.squares(people) - np.outer(totals, totals) / people.sum()
    found, in_model = [], np.ones(design.width, bool)
    for trait, place in reversed(list(zip(traits, design.places, strict=True))):
        if trait.is_number:
            in_model[place] = False
            shared = scatter[place.start, in_model]
            weights = np.linalg.lstsq(scatter[np.ix_(in_model, in_model)], shared, rcond=1e-10)[0]
            if weights @ shared > _FORMULA * scatter[place.start, place.start]:
                found.append(trait)
            else:
                in_model[place] = True
    return found


def ratio_of(contrast: Floats, coefficients: Floats, covariance: Floats, level: float) -> Estimate:
    std_err = max(float(contrast @ covariance @ contrast), 0) ** 0.5
    logs = normal_interval(float(contrast @ coefficients), std_err, level)
    return Estimate(*np.exp(np.clip(logs, -700, 700)).tolist())


def rows_with_people(lifetimes: Lifetimes, kept: Bools) -> Ints:
    count = lifetimes.rows.count
    chosen = np.flatnonzero(kept if count is None else kept & (count > 0))
    if not len(chosen):
        raise DataError("Nobody passes the filters. Remove one, or widen it.")
    return chosen


def rows_to_fit(lifetimes: Lifetimes, chosen: Ints) -> Rows:
    """A fit's memory grows with its distinct times, so very many are rounded to a fine grid."""
    rows = lifetimes.rows.take(chosen)
    if len(chosen) <= 10 * _GRID_TIMES:
        return rows
    times = np.sort(rows.duration)
    if np.count_nonzero(np.diff(times)) <= 10 * _GRID_TIMES:
        return rows
    grid = np.unique([0, *times[:: -(len(times) // _GRID_TIMES)]]).astype(float)
    entry = rows.entry
    if entry is not None:
        entry = grid[np.searchsorted(grid, entry, side="right") - 1]
    return replace(rows, duration=grid[np.searchsorted(grid, rows.duration)], entry=entry)


def usable_traits(
    lifetimes: Lifetimes, columns: Sequence[str], chosen: Ints, nests: bool = False
) -> tuple[list[Trait], dict[str, str]]:
    """The traits that these rows' leavers can carry, and why each other column is not one."""
    count = None if lifetimes.rows.count is None else lifetimes.rows.count[chosen]
    left = lifetimes.rows.event[chosen]
    leavers = float(left.sum() if count is None else count @ left)
    room = min(leavers / _LEAVERS_PER_FEATURE, _MAX_FEATURES)
    wanted, traits, unusable = [], [], {}
    for name in dict.fromkeys(columns):
        if name not in lifetimes.columns:
            raise DataError(f"There is no column '{name}' to put in the model.")
        wanted.append(trait_of(name, lifetimes.columns[name], chosen, count, leavers))
    for trait in nested(wanted, chosen, lifetimes.rows.take(chosen)) if nests else wanted:
        if not trait.width:
            unusable[trait.name] = REPEATS_OTHERS if trait.within else CONSTANT
        elif trait.width > room or TOO_FEW_LEAVERS in map(unusable.get, trait.within):
            unusable[trait.name] = TOO_FEW_LEAVERS
        else:
            traits.append(trait)
            room -= trait.width
    return traits, unusable


def design_of(traits: Sequence[Trait], chosen: Ints) -> Design:
    return Design([trait.term.take(chosen) for trait in traits], len(chosen))


def restrained_solution(
    design: Design, rows: Rows, strata: Ints | None = None
) -> tuple[Solution, set[int]]:
    """The fit, and which terms were penalised because they would run off to infinity.

    A plan that nobody has left matters a great deal, so leaving its column out would not do.
    """
    penalty, restrained = np.zeros(design.width), set[int]()
    while True:
        try:
            return solve(design, rows, strata, penalty), restrained
        except RunawayError as runaway:
            if runaway.term in restrained:
                raise DataError(
                    "The model did not settle, because the columns tell almost exactly who left "
                    "when. Leave out any that result from staying or leaving."
                ) from None
            restrained.add(runaway.term)
            penalty[design.places[runaway.term]] = _RESTRAINT
