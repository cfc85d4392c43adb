"""Find the coefficients of a Cox model, and the features that can have none."""

import math
from dataclasses import dataclass

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.at_risk import RiskSets
from kmcore.compare.significance import ChiSquare
from kmcore.construct import Rows
from kmcore.counting import rows_by_code
from kmcore.regression.design import Design
from kmcore.regression.likelihood import Evaluation, Stratum

_MAX_STEPS = 80
_MAX_HALVINGS = 30
_SETTLED = 1e-6
"""Newton's last step moves no predictor further than this, which leaves about its square."""
_REFRESH_BEYOND = 0.5
"""The information is costly, and steers well until the predictors have moved this far."""
_FLAT = 1e-8
_COLLINEAR = 1e-9
_SAMPLE_ROWS = 30_000


class RunawayError(Exception):
    """The likelihood keeps rising as the coefficient of a term's feature goes to infinity."""

    def __init__(self, term: int, feature: int) -> None:
        self.term, self.feature = term, feature


@dataclass(frozen=True, eq=False)
class Solution:
    coefficients: Floats
    covariance: Floats
    estimated: Bools
    """False for a feature that the earlier ones determine. Its coefficient and variance are 0."""
    strata: dict[int, Evaluation]
    unknowable: Floats
    """A column for each feature that is not estimated: a change that would fit equally well."""

    def knowable(self, features: slice, ignoring: Bools | None = None) -> Floats:
        """Columns that span the combinations of these coefficients that the data determines.

        Features marked in `ignoring` count as absent from the model.
        """
        changes = self.unknowable[features]
        if ignoring is not None:
            changes = changes[:, ~ignoring[~self.estimated]]
        directions, sizes, _ = np.linalg.svd(changes)
        return np.asarray(directions[:, np.count_nonzero(sizes > 1e-6) :], float)

    def test(self, features: slice, ignoring: Bools | None = None) -> ChiSquare:
        """Wald's test that these features have no effect that others could not have."""
        known = self.knowable(features, ignoring)
        values = self.coefficients[features] @ known
        covariance = known.T @ self.covariance[features, features] @ known
        return ChiSquare(float(values @ np.linalg.solve(covariance, values)), len(values))


def solve(
    design: Design, rows: Rows, strata: Ints | None = None, penalty: Floats | None = None
) -> Solution:
    """Maximise the partial likelihood, less half of each `penalty` times its coefficient squared.

    Every row must stand for someone. Rows with the same code in `strata` share a baseline hazard.
    """
    if penalty is None:
        penalty = np.zeros(design.width)
    if strata is None:
        parts = {0: Stratum(RiskSets(rows), design)}
    else:
        members = enumerate(rows_by_code(strata, int(strata.max()) + 1))
        parts = {
            code: Stratum(RiskSets(rows.take(own)), design.take(own), own)
            for code, own in members
            if len(own)
        }
    with np.errstate(all="ignore"):  # A step too far gives NaN, and is shortened.
        if design.length > 4 * _SAMPLE_ROWS:
            # Most of the steps can be taken on a sample. If that misleads, start from 0 after all.
            sample = np.arange(0, design.length, design.length // _SAMPLE_ROWS)
            layers = None if strata is None else strata[sample]
            try:
                rough = solve(design.take(sample), rows.take(sample), layers, penalty)
                found = _climb(design, parts, penalty, rough.coefficients)
                if not found.coefficients[~found.estimated].any():
                    return found
            except RunawayError:
                pass
        return _climb(design, parts, penalty, np.zeros(design.width))


def _climb(design: Design, parts: dict[int, Stratum], penalty: Floats, start: Floats) -> Solution:
    coefficients, step = start, np.zeros(design.width)
    strata, score = _evaluate(parts, coefficients, penalty)
    information, squares = _information(strata, penalty)
    estimated = independent(information, squares)
    covariance = _inverse(information, estimated)
    unknowable = (np.eye(design.width) - covariance @ information)[:, ~estimated]
    moved, flat_steps = 0.0, 0
    for _ in range(_MAX_STEPS):
        if not np.isfinite(covariance).all():
            break
        step = covariance @ score
        distance = max(float(np.ptp(part.design.times(step))) for part in parts.values())
        gain = float(step @ score)
        if distance < _SETTLED or abs(gain) < _FLAT**2:
            if moved < _SETTLED:
                return Solution(coefficients + step, covariance, estimated, strata, unknowable)
            covariance, moved = _inverse(_information(strata, penalty)[0], estimated), 0
            continue
        flat_steps = flat_steps + 1 if gain < _FLAT and distance > 0.5 else 0
        if flat_steps > 1:
            break
        for share in 0.5 ** np.arange(_MAX_HALVINGS):
            del strata  # Its arrays are as long as the file.
            strata, score = _evaluate(parts, coefficients + share * step, penalty)
            # The likelihood is concave, so it has risen if it still rises, or if the step is short.
            if np.isfinite(score).all() and (score @ step >= 0 or share * distance <= 1):
                break
        else:
            break
        coefficients = coefficients + share * step
        moved += share * distance
        if moved > _REFRESH_BEYOND:
            covariance, moved = _inverse(_information(strata, penalty)[0], estimated), 0
    raise _runaway(design, step)


def independent(information: Floats, squares: Floats) -> Bools:
    """Which features vary among those at risk in a way that the earlier ones do not."""
    remaining, kept = information.copy(), np.zeros(len(squares), bool)
    for place, square in enumerate(squares):
        if remaining[place, place] > _COLLINEAR * square:
            kept[place] = True
            remaining -= np.outer(remaining[place], remaining[place] / remaining[place, place])
    return kept


def _evaluate(
    parts: dict[int, Stratum], coefficients: Floats, penalty: Floats
) -> tuple[dict[int, Evaluation], Floats]:
    strata = {
        code: Evaluation(part, part.design.times(coefficients)) for code, part in parts.items()
    }
    score = np.sum([stratum.score() for stratum in strata.values()], axis=0)
    return strata, score - penalty * coefficients


def _information(strata: dict[int, Evaluation], penalty: Floats) -> tuple[Floats, Floats]:
    information, squares = zip(*(stratum.information() for stratum in strata.values()), strict=True)
    return np.sum(information, axis=0) + np.diag(penalty), np.sum(squares, axis=0)


def _inverse(information: Floats, estimated: Bools) -> Floats:
    covariance, kept = np.zeros_like(information), np.ix_(estimated, estimated)
    try:
        covariance[kept] = np.linalg.inv(information[kept])
    except np.linalg.LinAlgError:
        covariance[kept] = math.nan
    return covariance


def _runaway(design: Design, step: Floats) -> RunawayError:
    """Blame the feature that the last step moved furthest."""
    feature = int(np.argmax(np.abs(step) * [np.ptp(values) for values in design.features()]))
    term = next(term for term, place in enumerate(design.places) if feature < place.stop)
    return RunawayError(term, feature - design.places[term].start)
