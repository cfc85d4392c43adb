"""Parametric models of a curve: fitted, tested against what happened, and projected."""

from kmcore.models.definitions import MODELS
from kmcore.models.fitting import Fit, fit

__all__ = ["MODELS", "Fit", "fit"]
