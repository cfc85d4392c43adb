"""What the Forecast page's amount is called, and the stretch of time that it is for."""

from dataclasses import dataclass

from kmcore.inputs.amounts import spoken_column
from kmcore.inputs.text.pay_periods import HOURS_A_WEEK, PayPeriod, days_paid_by, period_in
from kmcore.units import DAYS_IN
from kmdash.results.forecasts import Forecasts


@dataclass(frozen=True)
class Paying:
    forecasts: Forecasts

    @property
    def column(self) -> str | None:
        forecasts = self.forecasts
        return None if forecasts.revenue_column is None else forecasts.settings.revenue_column

    @property
    def name(self) -> str:
        return spoken_column(self.column) if self.column else "revenue"

    @property
    def period(self) -> PayPeriod | None:
        """The user's or the header's. With None, an amount is that of one payment."""
        if not self.column:
            return None
        return self.forecasts.settings.revenue_per or period_in(self.column)

    @property
    def per(self) -> str:
        return self.period or self.forecasts.period_name

    @property
    def to_payment(self) -> float:
        """What turns an amount into that of one payment."""
        period, days = self.period, self._payment_days
        return days / days_paid_by(period) if period and days else 1.0

    @property
    def assumption(self) -> str:
        """What a sum over time takes for granted, if anything."""
        if self.column and not (self.period and self._payment_days):
            return f"That takes {self.name} to be per {self.forecasts.period_name}."
        return (
            f"That takes a week to have {HOURS_A_WEEK} paid hours."
            if self.per == "hour" and self.column
            else ""
        )

    @property
    def _payment_days(self) -> float | None:
        forecasts = self.forecasts
        if days := DAYS_IN.get(forecasts.study.words.unit or ""):
            return days * forecasts.pay_every
        per_year = forecasts.settings.periods_per_year
        return DAYS_IN["year"] / per_year if per_year else None
