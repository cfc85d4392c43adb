"""How often the Cohorts page's claims are right: `python -m tests.cohorts.claims`."""

import numpy as np

from benchmarks.measure import print_table
from kmcore.cohorts.trend import trend_of_calendar
from tests.cohorts.simulated import JUNE, KINDS, calendar_of, costly_months, dates, struck

FILES = 1000
SEED = 7301
"""No threshold was chosen on the files that it gives."""


def shares(kind: str) -> list[str]:
    random, outcomes = np.random.default_rng(SEED), []
    for _ in range(FILES):
        start, end = dates(kind, random)
        calendar = calendar_of(start, end)
        trend = trend_of_calendar(calendar)
        outcomes.append(
            (
                calendar.unusual.any(),
                bool(trend.change or trend.incidents or trend.odd_cohorts.any()),
                unusual_months(start, struck(start, end, random)) == ["2024-06"],
            )
        )
    return [f"{share:.1%}" for share in np.mean(outcomes, axis=0)]


def shares_in_money(people: int, spread: float) -> list[str]:
    random, outcomes = np.random.default_rng(SEED + 1), []
    for _ in range(FILES // 2):
        start, end = dates("steady", random, people)
        amounts = random.lognormal(3, spread, people)
        ends, there = end.copy(), np.flatnonzero((start < JUNE) & (end >= JUNE + 30))
        ends[there[np.argsort(amounts[there])[-10:]]] = JUNE + 10
        named = costly_months(start, ends, amounts) or unusual_months(start, ends)
        outcomes.append((bool(costly_months(start, end, amounts)), named == ["2024-06"]))
    return [f"{share:.1%}" for share in np.mean(outcomes, axis=0)]


def unusual_months(start, end) -> list[str]:
    table = calendar_of(start, end).to_frame()
    return table["period"][table["unusual"]].tolist()


if __name__ == "__main__":
    print_table(
        "Claims on synthetic files",
        [
            "Kind of churn",
            "Nothing there: a month is named",
            "Nothing there: the trend claims anything",
            "An extra 5% leave in a month: it is named, alone",
        ],
        ([kind, *shares(kind)] for kind in KINDS),
    )
    print_table(
        "Claims in money",
        [
            "People",
            "Standard deviation of log amounts",
            "Nothing there: a month is named for its amount",
            "The ten largest leave in a month: it is named, alone",
        ],
        (
            [f"{people:,}", f"{spread}", *shares_in_money(people, spread)]
            for people in (600, 6000)
            for spread in (1, 2)
        ),
    )
