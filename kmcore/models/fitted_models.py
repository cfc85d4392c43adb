"""Every model fitted to one curve, which of them are plausible, and their combination."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from propcache.api import cached_property

from kmcore.arrays import Floats
from kmcore.counts import Counts
from kmcore.curve import Curve, kaplan_meier
from kmcore.errors import DataError
from kmcore.follow_up import observed_until
from kmcore.immutable import Immutable, read_only
from kmcore.models.agreement import gap_that_matters, largest_gap
from kmcore.models.combination import COMBINED, Combined, combine
from kmcore.models.continuation import continued
from kmcore.models.definitions import MODELS
from kmcore.models.fitting import Fit, fit_all

_DECISIVE_AIC = 10


class Projection(NamedTuple):
    """The share still there at each time."""

    value: Floats
    lower: Floats
    upper: Floats
    """`lower` to `upper` is a single model's band; for the combined forecast, its range."""
    low: Floats
    high: Floats
    """`low` to `high` is the forecast's range, widened to hold a single model's band."""


@dataclass(frozen=True, eq=False)
class FittedModels(Immutable):
    """The models' fits by name, and the reason for each model that has none."""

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
        names = [
            name
            for name in self.fits
            if self.delta_aics[name] <= _DECISIVE_AIC or self.gaps[name] <= tolerable
        ]
        return read_only(names)

    @cached_property
    def combined(self) -> Combined:
        shapes = [self.fits[name] for name in self.plausible]
        return combine(self.curve, self.observed_until, shapes)

    def fit_of(self, name: str) -> Fit | Combined:
        """The combined forecast, or one model's fit.

        Parameters
        ----------
        name
            "combined", or a key of `MODELS`.

        Returns
        -------
        The fit. If the model has none, a `DataError` says why.

        Examples
        --------
        >>> from kmcore import from_cohorts, models
        >>> found = models.forecast(from_cohorts([[800, 400, 200, 100]]))
        >>> found.fit_of("exponential").title
        'Exponential'
        """
        if name == COMBINED:
            return self.combined
        if name not in self.fits:
            names = ", ".join([COMBINED, *self.fits])
            unknown = f"There is no model '{name}'. Choose one of: {names}."
            raise DataError(self.failures.get(name, unknown))
        return self.fits[name]

    def projection(self, name: str, times: ArrayLike, level: float = 0.95) -> Projection:
        """The curve itself up to `observed_until`, and the forecast from there on.

        Parameters
        ----------
        name
            "combined", or a key of `MODELS`.
        times
            One time or several, in the counts' unit.
        level
            The confidence level of the intervals, between 0 and 1.

        Returns
        -------
        The share at each time, with its band and its range.

        Examples
        --------
        >>> from kmcore import from_cohorts, models
        >>> found = models.forecast(from_cohorts([[800, 400, 200, 100]]))
        >>> found.projection("exponential", [3, 4]).value.round(4).tolist()
        [0.125, 0.0625]
        """
        chosen = self.fit_of(name)
        value, low, high = self.combined.projected(times, level)
        if isinstance(chosen, Combined):
            sized = self.curve.counts.if_sized
            return read_only(Projection(value, sized(low), sized(high), low, high))
        band = continued(self.curve, self.observed_until, chosen, times, level)
        lines = np.array([*band, low, high])
        return read_only(Projection(*band, np.fmin.reduce(lines), np.fmax.reduce(lines)))


def fit_models(counts: Counts) -> FittedModels:
    fits, failures = fit_all(counts)
    if not fits:
        raise DataError(failures[next(iter(MODELS))])
    curve = kaplan_meier(counts.of_people())
    least = min(each.aic for each in fits.values())
    return FittedModels(
        curve,
        observed_until(counts),
        fits,
        failures,
        {name: each.aic - least for name, each in fits.items()},
        {name: largest_gap(each, curve)[0] for name, each in fits.items()},
    )
