"""How often the Cohorts page's claims are right: `python -m tests.cohorts.claims`."""

import numpy as np

from benchmarks.measure import print_table
from kmcore.cohorts.trend import trend_of_calendar
from tests.cohorts.simulated import KINDS, calendar_of, dates, struck

FILES = 500


def shares(kind: str) -> list[str]:
    random, outcomes = np.random.default_rng(0), []
    for _ in range(FILES):
        start, end = dates(kind, random)
        calendar = calendar_of(start, end)
        trend = trend_of_calendar(calendar)
        table = calendar_of(start, struck(start, end, random)).to_frame()
        outcomes.append(
            (
                calendar.unusual.any(),
                bool(trend.change or trend.incidents or trend.odd_cohorts.any()),
                table["period"][table["unusual"]].tolist() == ["2024-06"],
            )
        )
    return [f"{share:.1%}" for share in np.mean(outcomes, axis=0)]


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
