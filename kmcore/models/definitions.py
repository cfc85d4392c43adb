"""The models. Each is a survival function and a density of free, unbounded numbers, `theta`.

`theta[i]` may be a column, to evaluate many parameter sets against a row of times at once.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from kmcore.arrays import Floats
from kmcore.display import about_percent

_LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)
_SLOWS = "churn slows with age"
_PEAKS = "churn rises at first, then slows"

Formula = Callable[[Floats, Floats], Floats]


@dataclass(frozen=True)
class Model:
    title: str
    log_survival: Formula
    log_density: Formula
    start: Callable[[float], list[float]]
    """Where the search for theta begins, given the log of a constant churn rate."""
    parameters: Callable[[Floats, float], dict[str, float]]
    """The usual parameters, from theta and the length of the model's unit of time."""
    meaning: Callable[[Mapping[str, float], float], str]
    """Plain words, from the parameters and the share who outlast time 0."""
    log_shapes: tuple[float, float] = (-5, math.inf)
    """Limits for theta[1]. Beyond them a seeming peak is rounding, on a rise that never ends."""
    discrete: bool = False
    """It counts whole periods, and its density is the chance of leaving in one."""
    reduces_to: str | None = None
    """The simpler model that it becomes where the data has no use for its last parameter."""
    unsupported: str = "the data does not settle its shape"
    """Why it has no best fit, when it has none."""

    @property
    def size(self) -> int:
        return len(self.start(0.0))


def _score(theta: Floats, time: Floats) -> Floats:
    """Log time, stretched and shifted. Unlike shape and scale, these two barely interact."""
    return np.asarray(np.exp(theta[1]) * np.log(time) + theta[0])


def _log_slope(theta: Floats, time: Floats) -> Floats:
    return np.asarray(theta[1] - np.log(time))


def _shape_and_scale(theta: Floats, unit: float) -> dict[str, float]:
    shape = np.exp(theta[1])
    return {"shape": float(shape), "scale": float(unit * np.exp(-theta[0] / shape))}


def _softplus(x: Floats) -> Floats:
    """log(1 + exp(x)), several times faster than np.logaddexp."""
    return np.asarray(np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x))))


def _weibull_survival(theta: Floats, time: Floats) -> Floats:
    return -np.exp(_score(theta, time))


def _weibull_density(theta: Floats, time: Floats) -> Floats:
    score = _score(theta, time)
    return score - np.exp(score) + _log_slope(theta, time)


def _weibull_meaning(parameters: Mapping[str, float], _: float) -> str:
    if abs(parameters["shape"] - 1) < 0.05:
        return "churn hardly changes with age"
    return _SLOWS if parameters["shape"] < 1 else "churn speeds up with age"


def _lognormal_survival(theta: Floats, time: Floats) -> Floats:
    from scipy.special import log_ndtr  # Here, because scipy is slow to load.

    return np.asarray(log_ndtr(-_score(theta, time)))


def _lognormal_density(theta: Floats, time: Floats) -> Floats:
    return _log_slope(theta, time) - _score(theta, time) ** 2 / 2 - _LOG_ROOT_TWO_PI


def _lognormal_parameters(theta: Floats, unit: float) -> dict[str, float]:
    sigma = math.exp(-theta[1])
    return {"mu": math.log(unit) - float(theta[0]) * sigma, "sigma": sigma}


def _loglogistic_density(theta: Floats, time: Floats) -> Floats:
    score = _score(theta, time)
    return score - 2 * _softplus(score) + _log_slope(theta, time)


def _plateau_survival(theta: Floats, time: Floats) -> Floats:
    hazard = np.exp(_score(theta, time))
    gone = -np.expm1(-hazard) / (1 + np.exp(theta[2]))
    staying = np.logaddexp(theta[2], -hazard) - _softplus(theta[2])
    # Each form is exact where the other is not.
    return np.asarray(np.where(gone < 0.5, np.log1p(-gone), staying))


def _plateau_meaning(parameters: Mapping[str, float], start: float) -> str:
    return f"{about_percent(start * parameters['never_leave'])} never leave"


def _stirling_remainder(x: Floats) -> Floats:
    """What Stirling's formula leaves out of log(gamma(x))."""
    from scipy.special import gammaln

    square = 1 / (x * x)
    remainder = (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square / 1680))) / x
    small = x[is_small := x < 20]
    remainder[is_small] = gammaln(small) - (small - 0.5) * np.log(small) + small - _LOG_ROOT_TWO_PI
    return np.asarray(remainder)


def _alpha_and_beta(theta: Floats) -> tuple[Floats, Floats]:
    """Theta is the log odds of leaving in the first period, and the log of alpha."""
    return np.exp(theta[1]), np.exp(theta[1] - theta[0])


def _beta_geometric_survival(theta: Floats, time: Floats) -> Floats:
    """log B(alpha, beta + time) - log B(alpha, beta), without the large terms that cancel."""
    alpha, beta = _alpha_and_beta(theta)
    ends = beta + np.append(0.0, time)
    terms = (ends - 0.5) * np.log1p(alpha / ends)
    terms += _stirling_remainder(ends + alpha) - _stirling_remainder(ends)
    return np.asarray(terms[..., :1] - terms[..., 1:] - alpha * np.log1p(time / (alpha + beta)))


def _beta_geometric_density(theta: Floats, time: Floats) -> Floats:
    alpha, beta = _alpha_and_beta(theta)
    return _beta_geometric_survival(theta, time - 1) - np.log1p((beta + (time - 1)) / alpha)


MODELS = {
    "exponential": Model(
        "Exponential",
        log_survival=lambda theta, time: -np.exp(theta[0]) * time,
        log_density=lambda theta, time: theta[0] - np.exp(theta[0]) * time,
        start=lambda log_rate: [log_rate],
        parameters=lambda theta, unit: {"rate": float(np.exp(theta[0]) / unit)},
        meaning=lambda *_: "churn is the same at every age",
    ),
    "weibull": Model(
        "Weibull",
        log_survival=_weibull_survival,
        log_density=_weibull_density,
        start=lambda log_rate: [log_rate, 0.0],
        parameters=_shape_and_scale,
        meaning=_weibull_meaning,
    ),
    "lognormal": Model(
        "Log-normal",
        log_survival=_lognormal_survival,
        log_density=_lognormal_density,
        start=lambda log_rate: [0.5 * log_rate + 0.2, -0.4],
        parameters=_lognormal_parameters,
        # From this sigma on, the peak is over before about one in twenty has left.
        meaning=lambda parameters, _: _SLOWS if parameters["sigma"] > 1.75 else _PEAKS,
    ),
    "loglogistic": Model(
        "Log-logistic",
        log_survival=lambda theta, time: -_softplus(_score(theta, time)),
        log_density=_loglogistic_density,
        start=lambda log_rate: [log_rate + 0.3, 0.1],
        parameters=_shape_and_scale,
        meaning=lambda parameters, _: _SLOWS if parameters["shape"] < 1.05 else _PEAKS,
    ),
    "beta-geometric": Model(
        "Beta-geometric",
        log_survival=_beta_geometric_survival,
        log_density=_beta_geometric_density,
        start=lambda log_rate: [log_rate + 0.5, 0.0],
        parameters=lambda theta, _: dict(
            zip(("alpha", "beta"), map(float, _alpha_and_beta(theta)), strict=True)
        ),
        meaning=lambda *_: "churn slows with age, as those likeliest to leave go first",
        log_shapes=(-math.inf, 9),
        discrete=True,
        reduces_to="exponential",
        unsupported="it needs churn that slows gradually with age, and the data does not show that",
    ),
    "weibull-cure": Model(
        "Weibull with a plateau",
        log_survival=_plateau_survival,
        log_density=lambda theta, time: _weibull_density(theta, time) - _softplus(theta[2]),
        # As if all who will ever leave had left: the search then lowers the plateau.
        start=lambda log_rate: [-0.7, 0.0, -0.7 - log_rate],
        parameters=lambda theta, unit: {
            **_shape_and_scale(theta, unit),
            "never_leave": float(1 / (1 + np.exp(-theta[2]))),
        },
        meaning=_plateau_meaning,
        reduces_to="weibull",
        unsupported="the data does not show at what level the curve would flatten",
    ),
}
