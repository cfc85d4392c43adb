"""How far a fit lies from the Kaplan-Meier curve, where enough people are at risk to tell."""

import numpy as np
from numpy.typing import ArrayLike

from kmcore.arrays import Floats, Ints
from kmcore.curve import Curve
from kmcore.follow_up import needed_for_models, observed_until
from kmcore.models.fitting import Fit

_BEYOND_NOISE = 3.0  # Standard errors. More than the usual two, since the worst time is picked.
_LEVELS = 2000
_RESIDUALS = 300


def gap_that_matters(curve: Curve) -> float:
    """Three points; where few leave, a fifth of the share who did."""
    return min(0.03, (1 - float(curve.survival[_end(curve) - 1])) / 5)


def fitted_share(fit: Fit, curve: Curve, times: ArrayLike) -> Floats:
    """The fit on the curve's terms: if all entered late, among those who lasted so long."""
    if curve.counts.at_risk[0]:
        return np.asarray(fit.survival(times))
    return np.exp(fit.log_staying(times) - fit.log_staying(curve.time[0]))


def largest_gap(fit: Fit, curve: Curve) -> tuple[float, float]:
    """The largest distance between a fit and the curve, where enough are at risk.

    Parameters
    ----------
    fit
        A model fitted to the curve's counts.
    curve
        A group's Kaplan-Meier curve.

    Returns
    -------
    The distance as a share, and the time at which it occurs.

    Examples
    --------
    >>> from kmcore import fit, from_cohorts, kaplan_meier
    >>> counts = from_cohorts([[100, 50, 40]])  # The exponential gives 60% and 36%.
    >>> gap, time = largest_gap(fit(counts, "exponential"), kaplan_meier(counts))
    >>> round(gap, 2), time
    (0.1, 1.0)
    """
    steps, gaps = _gaps(fit, curve)
    return float(gaps.max()), float(curve.time[steps[gaps.argmax()]])


def fits_badly(fit: Fit, curve: Curve) -> bool:
    """Whether at some time the gap both matters and is more than chance would give.

    Parameters
    ----------
    fit
        A model fitted to the curve's counts.
    curve
        A group's Kaplan-Meier curve.

    Returns
    -------
    True if a gap is over both `gap_that_matters` and three standard errors.

    Examples
    --------
    >>> from kmcore import fit, from_cohorts, kaplan_meier
    >>> counts = from_cohorts([[1000, 500, 400]])  # The exponential gives 60% and 36%.
    >>> fits_badly(fit(counts, "exponential"), kaplan_meier(counts))
    True
    """
    steps, gaps = _gaps(fit, curve)
    observed, fitted = curve.survival[steps], fitted_share(fit, curve, curve.time[steps])
    # Shares are judged with the same weights that they were fitted with.
    greenwood = np.where(observed > 0, curve.counts.product_limit.greenwood[steps], 0)
    # Greenwood's variance is 0 before anyone has left and once all have; the fit's is not.
    variance = np.maximum(
        observed**2 * greenwood, fitted * (1 - fitted) / curve.counts.at_risk.max()
    )
    tolerable = np.maximum(gap_that_matters(curve), _BEYOND_NOISE * np.sqrt(variance))
    return bool((gaps > tolerable).any())


def residuals(fit: Fit, curve: Curve) -> tuple[Floats, Floats]:
    """How far the curve lies above a fit, where enough are at risk.

    Parameters
    ----------
    fit
        A model fitted to the curve's counts.
    curve
        A group's Kaplan-Meier curve.

    Returns
    -------
    Up to 300 observed times, and the observed minus the fitted share at each.

    Examples
    --------
    >>> from kmcore import fit, from_cohorts, kaplan_meier
    >>> counts = from_cohorts([[100, 50, 40]])  # The exponential gives 60% and 36%.
    >>> time, gap = residuals(fit(counts, "exponential"), kaplan_meier(counts))
    >>> time.tolist(), gap.round(2).tolist()
    ([1.0, 2.0], [-0.1, 0.04])
    """
    end = _end(curve)
    steps: Ints = np.arange(min(end, _RESIDUALS))
    if end > _RESIDUALS:
        evenly = np.linspace(curve.time[0], curve.time[end - 1], _RESIDUALS // 2)
        steps = np.union1d(
            np.searchsorted(curve.time, evenly), _steps_by_fall(curve, end, _RESIDUALS // 2)
        )
    steps = _with_enough_at_risk(curve, steps)
    time = curve.time[steps]
    return time, curve.survival[steps] - fitted_share(fit, curve, time)


def _gaps(fit: Fit, curve: Curve) -> tuple[Ints, Floats]:
    """Both lines only fall, so steps between which the curve barely moves can be skipped."""
    counts, end = curve.counts, _end(curve)
    if end > 2 * _LEVELS:
        falls = _steps_by_fall(curve, end, _LEVELS)
        steps = np.unique(np.concatenate([falls, np.maximum(falls - 1, 0), [end - 1]]))
    else:
        steps = np.arange(end)
    steps = _with_enough_at_risk(curve, steps)
    time = curve.time[steps]
    fitted = fitted_share(fit, curve, time)
    gaps = np.abs(curve.survival[steps] - fitted)
    if counts.whole_periods or counts.has_whole_times:
        return steps, gaps
    # The top of a step counts too, unless people tie there, which shows that times were rounded.
    top = np.where(steps > 0, curve.survival[steps - 1], 1.0)
    is_exact = (counts.events[steps] == 1) & (time > 0)
    return steps, np.maximum(gaps, np.abs(top - fitted) * is_exact)


def _end(curve: Curve) -> int:
    return int(np.searchsorted(curve.time, observed_until(curve.counts))) + 1


def _steps_by_fall(curve: Curve, end: int, levels: int) -> Ints:
    """The steps before `end` at which the curve first reaches each of evenly spaced levels."""
    rising = curve.survival[:end][::-1]
    return end - np.searchsorted(rising, np.linspace(rising[0], rising[-1], levels), side="right")


def _with_enough_at_risk(curve: Curve, steps: Ints) -> Ints:
    return steps[curve.counts.at_risk[steps] >= needed_for_models(curve.counts)]
