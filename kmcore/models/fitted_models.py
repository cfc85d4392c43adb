"""Every model fitted to one curve, and which of them the data leaves standing."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from propcache.api import cached_property

from kmcore.arrays import Floats
from kmcore.counts import Counts
from kmcore.curve import Curve, kaplan_meier
from kmcore.errors import DataError
from kmcore.models.agreement import gap_that_matters, largest_gap, observed_until
from kmcore.models.continuation import continued
from kmcore.models.definitions import MODELS
from kmcore.models.fitting import Fit, fit, fit_all

_DECISIVE_AIC = 10
_LATEST_SHARE = 0.25


class Projection(NamedTuple):
    """The share still there at each time."""

    value: Floats
    lower: Floats
    upper: Floats
    """`lower` to `upper` is the chosen model's band."""
    low: Floats
    high: Floats
    """`low` to `high` spans that band and the bands of `FittedModels.rivals`."""


@dataclass(frozen=True, eq=False)
class FittedModels:
    curve: Curve
    observed_until: float
    """The last time with enough people at risk. Models take over from the curve there."""
    fits: dict[str, Fit]
    failures: dict[str, str]
    delta_aics: dict[str, float]
    gaps: dict[str, float]

    @cached_property
    def plausible(self) -> list[str]:
        """All but those with decisive evidence against them and a gap that is clearly worse.

        On a large file AIC alone would leave one model, though none of them is the truth.
        """
        tolerable = max(gap_that_matters(self.curve), 2 * min(self.gaps.values()))
        return [
            name
            for name in self.fits
            if self.delta_aics[name] <= _DECISIVE_AIC or self.gaps[name] <= tolerable
        ]

    @cached_property
    def rivals(self) -> list[Fit]:
        """What the range spans: the plausible models, and churn staying as it was at the end.

        Every model answers to the whole curve, so an early cliff can bend all their tails alike.
        """
        fits = [self.fits[name] for name in self.plausible]
        latest = _since(self.curve.counts, (1 - _LATEST_SHARE) * self.observed_until)
        try:
            return [*fits, fit(latest, "exponential")]
        except DataError:
            return fits

    def fit_of(self, name: str) -> Fit:
        if name not in self.fits:
            unknown = f"There is no model '{name}'. Choose one of: {', '.join(self.fits)}."
            raise DataError(self.failures.get(name, unknown))
        return self.fits[name]

    def projection(self, name: str, times: ArrayLike, level: float = 0.95) -> Projection:
        """The curve itself up to `observed_until`, and the model's churn from there on."""
        chosen = self.fit_of(name)
        bands = {
            each: continued(self.curve, self.observed_until, each, times, level)
            for each in {chosen, *self.rivals}
        }
        lines = np.concatenate([np.array(band) for band in bands.values()])
        return Projection(*bands[chosen], np.fmin.reduce(lines), np.fmax.reduce(lines))


def fit_models(counts: Counts) -> FittedModels:
    fits, failures = fit_all(counts)
    if not fits:
        raise DataError(failures[next(iter(MODELS))])
    curve = kaplan_meier(counts)
    least = min(each.aic for each in fits.values())
    return FittedModels(
        curve,
        observed_until(counts),
        fits,
        failures,
        {name: each.aic - least for name, each in fits.items()},
        {name: largest_gap(each, curve)[0] for name, each in fits.items()},
    )


def _since(counts: Counts, time: float) -> Counts:
    """The counts as if everyone had entered at the last step up to `time`."""
    step = int(np.searchsorted(counts.time, time, side="right"))
    if not 0 < step < len(counts.time):
        return counts
    return replace(
        counts,
        time=counts.time[step - 1 :],
        entered=np.append(counts.at_risk[step], counts.entered[step:]),
        events=np.append(0.0, counts.events[step:]),
        censored=np.append(0.0, counts.censored[step:]),
    )
