"""People's Cox ratios, scaled to what they foretell for other people, and at each tenure."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.compare.ranking import rank_among
from kmcore.construct import Rows
from kmcore.counts import TIE_TOLERANCE
from kmcore.lifetimes import Lifetimes
from kmcore.regression import TraitModel, fit_traits
from kmcore.regression.design import Design
from kmcore.regression.newton import solve
from kmcore.regression.trait_model import rows_with_people

CLEAR = 0.05
"""A column counts below this p-value. Others would add only noise to people's chances."""

_LARGEST_LOG_RATIO = 20
_FOLDS = 4
_NEGLIGIBLE_NOISE = 0.02
_ENOUGH_LEAVERS = 20_000
_BAND_STARTS = (0.3, 0.6, 0.8, 0.92)
"""Shares of the leavers. Late bands hold few of them, but most of those who are still there."""
_PENALTIES = np.array([1e-2, 1 / 0.5**2])
"""Normal priors: next to none on the power, and one of 0.5 on its change over the bands."""
_LEAST_POWER = 0.1
"""Ratios that foretell nothing still set the order."""


class Ratios(NamedTuple):
    """In each band of tenure, a person's ratio is the model's, raised to the band's power."""

    model: TraitModel | None
    """None where no column clearly tells who leaves."""
    starts: Floats = np.zeros(1)
    powers: Floats = np.ones(1)

    def logs(self, rows: Ints) -> Floats:
        """Of the model's own ratios."""
        return _logs(self.model, rows)

    def power_at(self, age: Floats) -> Floats:
        return np.asarray(self.powers[np.searchsorted(self.starts, age, side="right") - 1])


def ratios_of(lifetimes: Lifetimes, kept: Bools, ignored: Collection[str]) -> Ratios:
    if (model := _model(lifetimes, kept, ignored)) is None:
        return Ratios(None)
    chosen = rows_with_people(lifetimes, kept)
    logs, leavers = _logs(model, chosen), np.count_nonzero(lifetimes.rows.event[chosen])
    features = sum(trait.width for trait in model.traits.values())
    # Each feature fits some noise, and so does the choice of columns, unless the signal dwarfs it.
    if lifetimes.rows.count is None and features > _NEGLIGIBLE_NOISE * leavers * logs.var():
        folds = np.random.default_rng(2).permutation(len(chosen)) % _FOLDS
        for fold in range(_FOLDS):
            others = kept.copy()
            others[chosen[folds == fold]] = False
            logs[folds == fold] = _logs(_model(lifetimes, others, ignored), chosen[folds == fold])
    thinned = np.random.default_rng(3).random(len(chosen)) * leavers < _ENOUGH_LEAVERS
    return Ratios(model, *_powers(lifetimes.rows.take(chosen[thinned]), logs[thinned]))


def _model(lifetimes: Lifetimes, kept: Bools, ignored: Collection[str]) -> TraitModel | None:
    columns = [
        entry.column
        for entry in rank_among(lifetimes, kept).ranked
        if entry.adjusted_p < CLEAR and entry.column not in ignored
    ]
    model = fit_traits(lifetimes, columns, kept) if columns else None
    return model if model and model.traits else None


def _logs(model: TraitModel | None, rows: Ints) -> Floats:
    if model is None:
        return np.zeros(len(rows))
    return model.linear_predictor(rows).clip(-_LARGEST_LOG_RATIO, _LARGEST_LOG_RATIO)


def _powers(rows: Rows, logs: Floats) -> tuple[Floats, Floats]:
    """The bands' starts and powers, by a Cox model of the logs whose slope drifts band by band."""
    duration = np.asarray(rows.duration, float)
    left_at = duration[rows.event]
    starts = np.union1d(0.0, np.quantile(left_at, _BAND_STARTS, method="lower"))
    starts = starts[(starts == 0) | (starts < left_at.max())]
    ends = np.append(starts[1:], np.inf)
    lateness = np.linspace(0, 1, len(starts))
    lateness -= lateness[np.searchsorted(ends, left_at)].mean()

    entry = np.maximum(starts[:, None], 0.0 if rows.entry is None else rows.entry)
    until = np.minimum(ends[:, None], duration)
    band, row = np.nonzero(until > entry * (1 + TIE_TOLERANCE))
    left = rows.event[row] & (duration[row] <= ends[band])
    if not left.any():
        return np.zeros(1), np.ones(1)
    count = None if rows.count is None else rows.count[row]
    spells = Rows(until[band, row], left, np.broadcast_to(entry, until.shape)[band, row], count)
    design = Design.of(np.array([logs[row], logs[row] * lateness[band]]))
    found = solve(design, spells, penalty=_PENALTIES)
    power, change = found.coefficients
    if found.covariance[1, 1] > 0:  # The part of the change that chance would give is taken off.
        noise = min(change**2, found.covariance[1, 1]) / change if change else 0.0
        power, change = found.coefficients - noise * found.covariance[1] / found.covariance[1, 1]
    return starts, np.maximum(min(power, 1) + change * lateness, _LEAST_POWER)
