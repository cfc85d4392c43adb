"""Write the synthetic samples: python sample_data/generate.py"""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator

FOLDER = Path(__file__).parent
FIRST_DAY, LAST_DAY = np.datetime64("2023-01-01"), np.datetime64("2025-12-31")
SPAN = int((LAST_DAY - FIRST_DAY).astype(int))


def subscribers(random: Generator, people: int = 4000) -> pd.DataFrame:
    """Plan matters much, channel a little, region not at all. Churn slows with age."""
    plan = random.choice(3, people, p=[0.55, 0.2, 0.25])
    channel = random.choice(3, people, p=[0.45, 0.35, 0.2])
    risk = np.array([1.0, 0.6, 0.3])[plan] * np.array([1.0, 1.2, 0.85])[channel]
    lifetime = np.ceil(16 * (random.exponential(size=people) / risk) ** (1 / 0.75))
    followed = random.integers(1, 37, people)
    fee = np.array([15.0, 13.0, 11.0])[plan] + random.choice([0, 2.5, 5, 10], people)
    return pd.DataFrame(
        {
            "id": [f"S{number:04}" for number in range(1, people + 1)],
            "months": np.minimum(lifetime, followed).astype(int),
            "churned": np.where(lifetime <= followed, "yes", "no"),
            "plan": np.array(["Monthly", "Quarterly", "Annual"])[plan],
            "channel": np.array(["Search", "Social", "Referral"])[channel],
            "region": random.choice(["North", "South", "East", "West"], people),
            "monthly fee": fee,
        }
    )


def subscriptions(random: Generator, people: int = 2000) -> pd.DataFrame:
    """A row for each term of 180 days. The later someone starts, the sooner they leave."""
    rows = []
    for number, start in enumerate(np.sort(random.integers(0, SPAN + 1, people)), 1):
        plan = random.choice(["Basic", "Pro"], p=[0.65, 0.35])
        risk = (1 + 1.2 * start / SPAN) * (1 if plan == "Basic" else 0.6)
        end = start + int(np.ceil(700 * (random.exponential() / risk) ** (1 / 0.85)))
        for term in range(start, min(end, SPAN + 1), 180):
            term_end = min(term + 180, end)
            ended = str(FIRST_DAY + term_end) if term_end <= SPAN else ""
            rows.append((f"C{number:04}", str(FIRST_DAY + term), ended, plan))
    return pd.DataFrame(rows, columns=["customer", "start date", "end date", "plan"])


def cohorts_long(random: Generator, months: int = 12) -> pd.DataFrame:
    """Monthly cohorts on two platforms; everyone has a steady chance of leaving of their own."""
    rows = []
    for platform, loyalty in (("App", 3.2), ("Web", 1.9)):
        for month in range(months):
            lifetime = random.geometric(random.beta(0.8, loyalty, random.integers(400, 700)))
            rows += [
                (platform, f"2025-{month + 1:02}", age, int((lifetime > age).sum()))
                for age in range(months - month)
            ]
    return pd.DataFrame(rows, columns=["platform", "cohort", "month", "users"])


def activity(random: Generator, people: int = 900) -> pd.DataFrame:
    """Visits about once a week through 2025, until each user loses interest."""
    rows = []
    for number in range(1, people + 1):
        device = random.choice(["Phone", "Laptop"])
        start = random.integers(0, 365)
        end = min(start + random.weibull(0.8) * (150 if device == "Phone" else 80), 364)
        days = start + np.append(0, np.cumsum(random.geometric(1 / 7, 365)))
        first = np.datetime64("2025-01-01")
        rows += [(f"U{number:03}", str(first + day), device) for day in days[days <= end]]
    return pd.DataFrame(rows, columns=["user", "date", "device"]).sort_values(["date", "user"])


def billing(random: Generator, people: int = 700, months: int = 24) -> pd.DataFrame:
    """A row for each month that a customer is billed, and one for the month they cancel."""
    rows = []
    for number, first in enumerate(np.sort(random.integers(0, months, people)), 1):
        plan = random.choice(["Starter", "Team"], p=[0.6, 0.4])
        fee, loyalty = (19, 7) if plan == "Starter" else (49, 16)
        gone = first + random.geometric(random.beta(1.2, loyalty))
        for month in range(first, min(gone + 1, months)):
            status, mrr = ("active", fee) if month < gone else ("cancelled", 0)
            rows.append((f"C{number:03}", str(np.datetime64("2024-01") + month), status, mrr, plan))
    table = pd.DataFrame(rows, columns=["customer", "month", "status", "mrr", "plan"])
    return table.sort_values(["month", "customer"])


def main() -> None:
    for seed, make in enumerate((subscribers, subscriptions, cohorts_long, activity, billing)):
        path = FOLDER / f"{make.__name__}_synthetic.csv"
        make(np.random.default_rng(seed)).to_csv(path, index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
