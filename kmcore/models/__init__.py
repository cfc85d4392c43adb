"""Parametric models of a curve: fitted, tested against what happened, and projected."""

from kmcore.follow_up import observed_until
from kmcore.models.agreement import fits_badly, largest_gap, residuals
from kmcore.models.backtesting import BackTest, back_test, default_cut, truncated
from kmcore.models.combination import Combined
from kmcore.models.definitions import MODELS
from kmcore.models.fitted_models import Projection
from kmcore.models.fitting import Fit, fit
from kmcore.models.forecasting import Candidate, Forecast, forecast
from kmcore.models.upcoming_churn import ExpectedLeavers, expected_leavers
from kmcore.models.value import Parts, Value, lifetime_value, value_gap

__all__ = [
    "MODELS",
    "BackTest",
    "Candidate",
    "Combined",
    "ExpectedLeavers",
    "Fit",
    "Forecast",
    "Parts",
    "Projection",
    "Value",
    "back_test",
    "default_cut",
    "expected_leavers",
    "fit",
    "fits_badly",
    "forecast",
    "largest_gap",
    "lifetime_value",
    "observed_until",
    "residuals",
    "truncated",
    "value_gap",
]
