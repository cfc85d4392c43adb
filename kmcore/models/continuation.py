"""Carry the Kaplan-Meier curve on with a model's churn, and with the uncertainty of both."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kmcore.arrays import Bools, Floats
from kmcore.counts import TIE_TOLERANCE
from kmcore.curve import Curve
from kmcore.estimate import Band
from kmcore.models.fitting import Fit
from kmcore.models.intervals import joint_margin, log_log_limits


class Staying(NamedTuple):
    """By a model, the log of the share who stay on among those there at some time."""

    log: Floats
    errors: Floats
    """As `Fit.errors`."""


def is_after(times: Floats, until: float) -> Bools:
    return times > until * (1 + TIE_TOLERANCE)


def staying_on(fit: Fit, until: float, times: Floats) -> Staying:
    time = np.append(until, times)
    log, errors = fit.log_staying(time), fit.errors(time)
    return Staying(np.minimum(log[1:] - log[0], 0), errors[:, 1:] - errors[:, :1])


def continued(curve: Curve, until: float, fit: Fit, times: ArrayLike, level: float) -> Band:
    time = np.atleast_1d(np.asarray(times, float))
    points = replace(curve, level=level).points(time)
    lines = np.array([points.survival, points.lower, points.upper])
    later = is_after(time, until)
    lines[:, later] = joined(curve, until, fit, staying_on(fit, until, time[later]), level)
    return Band(*lines)


def joined(curve: Curve, until: float, fit: Fit, staying: Staying, level: float) -> Band:
    """The curve's share at `until`, times the model's share of those who stay on."""
    end = replace(curve, level=level).at(until)
    value = end.value * np.exp(staying.log)
    if not end.has_interval:
        return Band(value, value * np.nan, value * np.nan)
    std_err = np.linalg.norm(staying.errors, axis=0)
    lower, upper = log_log_limits(staying.log, std_err, level)
    end_std_err = curve.points(until).std_err[0] / end.value
    together = correlation(fit.errors(until), end_std_err, staying.errors)
    with np.errstate(all="ignore"):
        down = joint_margin(
            np.log(end.value / np.float64(end.lower)), staying.log - lower, together
        )
        up = joint_margin(np.log(end.upper / end.value), upper - staying.log, together)
        # Where the share is too small for a float, the two logs cancel to noise.
        highest = np.where(
            value > 0, value * np.exp(np.minimum(up, 700)), end.upper * np.exp(upper)
        )
        return Band(value, value * np.exp(-down), np.minimum(highest, end.upper))


def correlation(fitted: Floats, std_err: float, other: Floats) -> Floats:
    """Between a reading of the curve and a model's estimate, which rest on the same people.

    `fitted` are the errors of that reading taken from the fit, and `std_err` its own. Maximum
    likelihood is efficient, so the curve is the fit plus noise that is unrelated to the fit.
    """
    scale = max(std_err, float(np.linalg.norm(fitted))) * np.linalg.norm(other, axis=0)
    return np.asarray(np.clip(fitted @ other / np.where(scale > 0, scale, 1), -1, 1))
