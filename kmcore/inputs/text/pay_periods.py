"""The stretch of time that an amount is for, as its header tells."""

from typing import Literal

from kmcore.inputs.text.vocabulary import Vocabulary
from kmcore.units import DAYS_IN

PayPeriod = Literal["hour", "day", "week", "month", "quarter", "year"]

HOURS_A_WEEK = 40
"""Pay by the hour is for the hours worked, which a file does not give."""

_NAMED: dict[PayPeriod, Vocabulary] = {
    "hour": Vocabulary("hourly (per|an)_(hour|hr) hour_rate stunden*"),
    "day": Vocabulary("daily (per|a)_day day_rate"),
    "week": Vocabulary("weekly (per|a)_(week|wk)"),
    "month": Vocabulary("monthly c?mrr (per|a)_(month|mo) pcm monat* mensu* mensal* mensile"),
    "quarter": Vocabulary("quarterly qrr (per|a)_(quarter|qtr) trimestr*"),
    "year": Vocabulary("annual* yearly arr acv (per|a)_(year|yr|annum) jahres* annuel* anual"),
}
_LAST_WORD: dict[PayPeriod, Vocabulary] = {
    "hour": Vocabulary("[a-z]+_(hour|hr)"),
    "week": Vocabulary("[a-z]+_(week|wk)"),
    "month": Vocabulary("[a-z]+_(month|mo)"),
    "year": Vocabulary("[a-z]+_(year|yr)"),
}
"""As in "Salary / month"."""
_SALARY = Vocabulary("salary salaries")
_OTHER_LENGTH = Vocabulary("bi semi half biweekly fortnight* semimonthly semiannual* biannual*")


def period_in(header: str) -> PayPeriod | None:
    """None where the header names no period, several, or one of another length."""
    named = [period for period, words in _NAMED.items() if words.within(header)]
    named = named or [period for period, words in _LAST_WORD.items() if words.match(header)]
    if len(named) > 1 or _OTHER_LENGTH.within(header):
        return None
    return named[0] if named else "year" if _SALARY.within(header) else None


def days_paid_by(period: PayPeriod) -> float:
    return 7 / HOURS_A_WEEK if period == "hour" else DAYS_IN[period]
