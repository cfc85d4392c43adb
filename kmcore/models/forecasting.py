"""The forecast of one group, and the single models in order of merit."""

import math
from dataclasses import dataclass, fields

import numpy as np
from propcache.api import cached_property

from kmcore.counts import Counts
from kmcore.errors import DataError
from kmcore.immutable import read_only
from kmcore.models.backtesting import DEFAULT_SHARE, cut_near, misses_at, truncated
from kmcore.models.combination import COMBINED
from kmcore.models.definitions import MODELS
from kmcore.models.fitted_models import FittedModels, fit_models
from kmcore.models.fitting import Fit, fit_all

_CUT_SHARES = (0.45, DEFAULT_SHARE, 0.75)
_SMALLEST_LEAD = 0.005


@dataclass(frozen=True, eq=False)
class Candidate:
    """A fitted model, with what it is ranked by."""

    fit: Fit
    delta_aic: float
    largest_gap: float
    back_test_miss: float
    """The mean size of its miss over the cuts, as a share; NaN if there are no cuts."""
    plausible: bool


@dataclass(frozen=True, eq=False)
class Forecast(FittedModels):
    """The combined forecast, and the fitted models that it draws on."""

    @property
    def recommended(self) -> str:
        """The name of the combined forecast, which did better on real curves than any choice."""
        return COMBINED

    @property
    def cuts(self) -> list[float]:
        """Where the back-tests behind `ranked` were cut."""
        return read_only(list(self._misses))

    @cached_property
    def ranked(self) -> list[Candidate]:
        """The single models: plausible ones first, by back-test miss, or if close by AIC."""
        trials = self._misses.values()
        candidates = [
            Candidate(
                fit,
                self.delta_aics[name],
                self.gaps[name],
                float(np.mean([trial[name] for trial in trials])) if trials else math.nan,
                name in self.plausible,
            )
            for name, fit in self.fits.items()
        ]
        least = min(each.back_test_miss for each in candidates if each.plausible)
        noise = np.fmax(self.curve.points(self.observed_until).std_err[0], _SMALLEST_LEAD)
        candidates.sort(
            key=lambda each: (
                not each.plausible,
                max(each.back_test_miss, least + noise) if trials else 0,
                each.delta_aic,
            )
        )
        return read_only(candidates)

    @cached_property
    def _misses(self) -> dict[float, dict[str, float]]:
        return _trials(self)


def forecast(counts: Counts) -> Forecast:
    """Fit every model, and combine the plausible ones with the recent churn rate and its trend.

    Parameters
    ----------
    counts
        The people of one group.

    Returns
    -------
    The combined forecast and the single fits. It is a `DataError` if no model can be fitted.

    Examples
    --------
    >>> from kmcore import from_cohorts
    >>> found = forecast(from_cohorts([[800, 400, 200, 100]]))  # Half leave each period.
    >>> found.projection(found.recommended, [2, 5]).value.round(2).tolist()
    [0.25, 0.03]
    """
    models = fit_models(counts)
    return Forecast(**{field.name: getattr(models, field.name) for field in fields(models)})


def _trials(models: FittedModels) -> dict[float, dict[str, float]]:
    """For each cut at which all the models can be tried, the size of each one's miss."""
    counts, time, trials = models.curve.counts, models.observed_until, {}
    for cut in sorted({cut_near(counts, share * time) for share in _CUT_SHARES}):
        try:
            misses = misses_at(time, fit_all(truncated(counts, cut))[0], models.curve)
        except DataError:
            continue
        # Where the early data has no use for its extra part, a model forecasts as its simpler form.
        acts_as = {
            name: name if name in misses else MODELS[name].reduces_to for name in models.fits
        }
        trial = {name: abs(misses[form]) for name, form in acts_as.items() if form in misses}
        if len(trial) == len(models.fits):
            trials[cut] = trial
    return trials
