"""The field: every model fitted to one curve, and which of them the data leaves standing."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kmcore.arrays import Floats
from kmcore.counts import Counts
from kmcore.curve import Curve, kaplan_meier
from kmcore.errors import DataError
from kmcore.models.agreement import GAP_THAT_MATTERS, largest_gap, observed_until
from kmcore.models.continuation import Band, continued
from kmcore.models.definitions import MODELS
from kmcore.models.fitting import Fit, fit_all

_DECISIVE_AIC = 10


class Projection(NamedTuple):
    """The share still there at each time."""

    value: Floats
    lower: Floats
    upper: Floats
    """`lower` to `upper` is the chosen model's band."""
    low: Floats
    high: Floats
    """`low` to `high` spans that band and the bands of all plausible models."""


@dataclass(frozen=True, eq=False)
class Field:
    curve: Curve
    observed_until: float
    """The last time with enough people at risk. Models take over from the curve there."""
    fits: dict[str, Fit]
    failures: dict[str, str]
    delta_aics: dict[str, float]
    gaps: dict[str, float]

    @property
    def plausible(self) -> list[str]:
        """All but those with decisive evidence against them and a gap that is clearly worse.

        On a large file AIC alone would leave one model, though none of them is the truth.
        """
        tolerable = max(GAP_THAT_MATTERS, 2 * min(self.gaps.values()))
        return [
            name
            for name in self.fits
            if self.delta_aics[name] <= _DECISIVE_AIC or self.gaps[name] <= tolerable
        ]

    def fit_of(self, name: str) -> Fit:
        if name not in self.fits:
            unknown = f"There is no model '{name}'. Choose one of: {', '.join(self.fits)}."
            raise DataError(self.failures.get(name, unknown))
        return self.fits[name]

    def projection(self, name: str, times: ArrayLike, level: float = 0.95) -> Projection:
        """The curve itself up to `observed_until`, and the model's churn from there on."""
        bands: dict[str, Band] = {
            each: continued(self.curve, self.observed_until, self.fit_of(each), times, level)
            for each in {name, *self.plausible}
        }
        lines = np.concatenate([np.array(band) for band in bands.values()])
        return Projection(*bands[name], np.fmin.reduce(lines), np.fmax.reduce(lines))


def fit_field(counts: Counts) -> Field:
    fits, failures = fit_all(counts)
    if not fits:
        raise DataError(failures[next(iter(MODELS))])
    curve = kaplan_meier(counts)
    least = min(fit.aic for fit in fits.values())
    return Field(
        curve,
        observed_until(counts),
        fits,
        failures,
        {name: fit.aic - least for name, fit in fits.items()},
        {name: largest_gap(fit, curve)[0] for name, fit in fits.items()},
    )
