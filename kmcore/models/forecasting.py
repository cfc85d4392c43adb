"""Rank the models by how well they would have forecast, and recommend one."""

import math
from dataclasses import dataclass, fields

import numpy as np

from kmcore.counts import Counts
from kmcore.display import counted
from kmcore.errors import DataError
from kmcore.models.agreement import fits_badly
from kmcore.models.backtesting import DEFAULT_SHARE, cut_near, misses_at, truncated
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
    """The fitted models in order of merit, the back-tests' cuts, and why the first is first."""

    ranked: list[Candidate]
    """Best first."""
    cuts: list[float]
    reason: str

    @property
    def recommended(self) -> str:
        return self.ranked[0].fit.name


def forecast(counts: Counts) -> Forecast:
    """Fit every model, and rank them by how well they would have forecast.

    Plausible models come first, in order of their back-test miss. AIC decides where that is too
    close.

    Parameters
    ----------
    counts
        The people of one group.

    Returns
    -------
    The fits, their ranking and the recommended model. It is a `DataError` if no model can be
    fitted.

    Examples
    --------
    >>> from kmcore import from_cohorts
    >>> forecast(from_cohorts([[800, 400, 200, 100]])).recommended  # Half leave each period.
    'exponential'
    """
    models = fit_models(counts)
    trials = _trials(models)
    candidates = [
        Candidate(
            fit,
            models.delta_aics[name],
            models.gaps[name],
            float(np.mean([trial[name] for trial in trials.values()])) if trials else math.nan,
            name in models.plausible,
        )
        for name, fit in models.fits.items()
    ]
    least = min(each.back_test_miss for each in candidates if each.plausible)
    noise = np.fmax(models.curve.points(models.observed_until).std_err[0], _SMALLEST_LEAD)
    ranked = sorted(
        candidates,
        key=lambda each: (
            not each.plausible,
            max(each.back_test_miss, least + noise) if trials else 0,
            each.delta_aic,
        ),
    )
    reason = _reason(ranked, len(trials))
    if fits_badly(ranked[0].fit, models.curve):
        reason += " Even so it strays from the observed curve, so take the forecast as rough."
    inherited = {field.name: getattr(models, field.name) for field in fields(models)}
    return Forecast(**inherited, ranked=ranked, cuts=list(trials), reason=reason)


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


def _reason(ranked: list[Candidate], tests: int) -> str:
    best, title = ranked[0], ranked[0].fit.title
    rivals = [each for each in ranked[1:] if each.plausible]
    if len(ranked) == 1:
        return f"{title} is the only model that can be fitted to this data."
    if not tests:
        return (
            f"{title} fits the data best for its simplicity. There is too little history to "
            "test it on what came later."
        )
    points = f"{100 * best.back_test_miss:.1f} points"
    miss = f"{points} on average" if tests > 1 else points
    record = f"it missed by {miss} in {counted(tests, 'back-test')}"
    if not rivals:
        return f"{title} follows the observed curve far better than any other model, and {record}."
    if all(best.back_test_miss <= rival.back_test_miss for rival in rivals):
        return f"{title} forecast best among the plausible models: {record}."
    return (
        f"{title} is among the best forecasters ({record}). Those are too close to call, so the "
        "one that fits best, allowing for its number of parameters, was taken."
    )
