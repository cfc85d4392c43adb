"""Synthetic people, and the published figures that the model tests share."""

import numpy as np
from scipy import special, stats

# Fader and Hardie (2007), "How to project customer retention": of 1,000, in years 0 to 12.
FADER_HARDIE = {
    "regular": [1000, 631, 468, 382, 326, 289, 262, 241, 223, 207, 194, 183, 173],
    "high_end": [1000, 869, 743, 653, 593, 551, 517, 491, 468, 445, 427, 409, 394],
}

TRUTHS = {
    "exponential": {"rate": 0.1},
    "weibull": {"shape": 0.7, "scale": 12},
    "lognormal": {"mu": 2, "sigma": 1.2},
    "loglogistic": {"shape": 1.5, "scale": 8},
    "beta-geometric": {"alpha": 0.7, "beta": 3},
    "weibull-cure": {"shape": 1.3, "scale": 5, "never_leave": 0.35},
}

SURVIVAL = {
    "exponential": lambda t, rate: np.exp(-rate * t),
    "weibull": lambda t, shape, scale: np.exp(-((t / scale) ** shape)),
    "lognormal": lambda t, mu, sigma: stats.lognorm.sf(t, sigma, scale=np.exp(mu)),
    "loglogistic": lambda t, shape, scale: 1 / (1 + (t / scale) ** shape),
    "beta-geometric": lambda t, alpha, beta: np.exp(
        special.betaln(alpha, beta + t) - special.betaln(alpha, beta)
    ),
    "weibull-cure": lambda t, shape, scale, never_leave: (
        never_leave + (1 - never_leave) * np.exp(-((t / scale) ** shape))
    ),
}


def true_curve(name):
    return lambda time: SURVIVAL[name](np.asarray(time, float), **TRUTHS[name])


def durations(rng, people, shape=0.7, never_leave=0.0):
    """Weibull lifetimes of scale 12, each followed for up to 30."""
    life = np.where(rng.random(people) < never_leave, np.inf, 12 * rng.weibull(shape, people))
    followed = rng.uniform(0, 30, people)
    return np.minimum(life, followed), life <= followed
