"""Synthetic subscribers whose truth is known."""

import numpy as np

from kmcore.cohorts.calendar import Calendar
from kmcore.cohorts.costly import costly_periods
from kmcore.cohorts.stays import Stays

FIRST, AS_OF = (int(np.datetime64(day).astype(int)) for day in ("2023-01-01", "2025-06-17"))
JUNE = int(np.datetime64("2024-06-01").astype(int))
KINDS = (
    "steady",
    "early churn",
    "growth",
    "monthly",
    "renewal wave",
    "30 days",
    "month end",
    "uneven months",
)


def months_later(start, months):
    days = start.astype("M8[D]")
    month = days.astype("M8[M]")
    first, following = ((month + months + more).astype("M8[D]") for more in (0, 1))
    return np.minimum(first + (days - month), following - 1).astype(int)


def dates(kind, random, people=6000):
    """Starts and ends, with nothing to find in them but what the kind says."""
    span = AS_OF - FIRST
    start = FIRST + random.integers(0, span, people)
    if kind == "growth":
        start = AS_OF - (random.exponential(150, people) % span).astype(int)
    if kind in ("monthly", "renewal wave", "30 days"):  # A third came in one campaign.
        start[: people // 3] = FIRST + random.integers(0, 500) + random.integers(0, 3, people // 3)
    if kind in ("early churn", "growth"):
        return start, start + (900 * random.weibull(0.5, people)).astype(int)
    if kind == "monthly":
        return start, months_later(start, random.geometric(random.beta(1, 9, people)).clip(max=99))
    if kind == "30 days":
        return start, start + 30 * random.geometric(0.06, people)
    if kind == "uneven months":  # Each month's rate strays by about 15%.
        month = np.arange(FIRST, AS_OF + 1).astype("M8[D]").astype("M8[M]").astype(int)
        daily = random.lognormal(0, 0.15, 31)[month - month[0]] / 1200
        risk = np.append(0, np.cumsum(daily))
        leaves_at = risk[start - FIRST] + random.exponential(size=people)
        return start, FIRST + np.searchsorted(risk, leaves_at) - 1
    end = start + random.exponential(1200, people).astype(int)
    if kind == "renewal wave":
        end = np.minimum(end, months_later(start, 12 * random.geometric(0.35, people)))
    if kind == "month end":
        end = (end.astype("M8[D]").astype("M8[M]") + 1).astype("M8[D]").astype(int) - 1
    return start, end


def struck(start, end, random, share=0.05, first=JUNE, days=30):
    """The ends, after an extra share of those who were there left within some days."""
    day = first + random.integers(0, days, len(start))
    return np.where((random.random(len(start)) < share) & (start <= day), np.minimum(end, day), end)


def hastened(start, end, random, who, mean_days, since=0):
    """The ends, with a further risk of leaving for some people, from some day on."""
    other = np.maximum(start, since) + random.exponential(mean_days, len(start)).astype(int)
    return np.where(who, np.minimum(end, other), end)


def stays_of(start, end):
    return Stays(start, start, np.minimum(end, AS_OF), end <= AS_OF, np.ones(len(start)), AS_OF)


def calendar_of(start, end, period="month"):
    return Calendar(stays_of(start, end), period)


def costly_months(start, end, amounts):
    stays, calendar = stays_of(start, end), calendar_of(start, end)
    table = calendar.to_frame(stays.weighted(amounts))
    return table["period"][costly_periods(table, calendar.edges, stays, amounts)].tolist()


def as_csv(start, end, **columns):
    first, last = (days.astype("M8[D]").astype(str) for days in (start, end.clip(max=AS_OF + 1)))
    rows = zip(
        range(len(start)), first, np.where(end <= AS_OF, last, ""), *columns.values(), strict=True
    )
    head = ",".join(["customer", "start date", "end date", *columns])
    return "\n".join([head, *(",".join(map(str, row)) for row in rows)])
