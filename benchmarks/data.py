"""Synthetic data for the benchmarks. $BENCH_SEED draws other data."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parent / ".data"
SEED = int(os.environ.get("BENCH_SEED", "7"))


def people(rows: int, fractional: bool, groups: int, draw: int = 0) -> pd.DataFrame:
    """Weibull lifetimes that differ by group, each followed for up to two years."""
    random = np.random.default_rng([SEED, rows, groups, draw])
    group = random.integers(0, groups, rows)
    life = random.weibull(0.85, rows) * (200 + 400 * group / groups + 10 * draw)
    followed = random.uniform(0, 730, rows)
    duration = np.minimum(life, followed)
    return pd.DataFrame(
        {
            "duration": duration.round(7) + 1e-7 if fractional else np.ceil(duration).astype(int),
            "event": (life <= followed).astype(int),
            "group": pd.Series([f"plan {n + 1}" for n in range(groups)]).take(group).array,
        }
    )


def people_file(rows: int, fractional: bool, groups: int, draw: int = 0) -> Path:
    name = f"people-{rows}-{'fractional' if fractional else 'whole'}-{groups}-{draw}.csv"
    return _kept(name, lambda: people(rows, fractional, groups, draw))


def wide_file(rows: int, fractional: bool, groups: int) -> Path:
    """With ten more columns to filter, group and rank by."""

    def make() -> pd.DataFrame:
        random = np.random.default_rng(SEED)
        traits = {f"trait {n}": random.choice(list("abcdef"[:n]), rows) for n in range(2, 7)}
        amounts = {f"amount {n}": random.gamma(n, 20, rows).round(2) for n in range(1, 6)}
        return people(rows, fractional, groups).assign(**traits, **amounts)

    return _kept(f"wide-{rows}-{fractional}-{groups}.csv", make)


def shape_files(rows: int) -> dict[str, Path]:
    """A file of each shape and type. Workbooks are read at a tenth of the rows."""

    def plain() -> pd.DataFrame:
        return people(rows, False, 4)

    return {
        "durations, CSV": people_file(rows, False, 4),
        "durations, Parquet": _kept(f"people-{rows}.parquet", plain),
        f"durations, xlsx ({rows // 10:,} rows)": _kept(
            f"people-{rows}.xlsx", lambda: plain()[: rows // 10]
        ),
        "durations, JSON": _kept(f"people-{rows}.json", plain),
        "start and end dates": _kept(f"dates-{rows}.csv", lambda: _dates(plain())),
        "activity log": _kept(f"log-{rows}.csv", lambda: _log(rows)),
        "cohort table (365 by 365)": _kept("cohorts.csv", _cohorts),
    }


def two_tables(rows: int) -> dict[str, tuple[Path, Path]]:
    """Customers, and a second table about them."""

    def dated() -> pd.DataFrame:
        return _dates(people(rows, False, 4))

    def left(digits: int) -> pd.DataFrame:
        frame = dated().dropna()[["customer_id", "end_date"]]
        return frame.assign(customer_id=frame["customer_id"].astype(str).str.zfill(digits))

    customers = _kept(f"customers-{rows}.csv", lambda: dated().drop(columns="end_date"))
    return {
        "cancellations": (customers, _kept(f"cancellations-{rows}.csv", lambda: left(0))),
        "cancellations, with leading zeros": (
            customers,
            _kept(f"cancellations-padded-{rows}.csv", lambda: left(9)),
        ),
    }


def cohort_files(rows: int) -> dict[str, Path]:
    """The shapes that the Cohorts page has questions for."""

    def priced() -> pd.DataFrame:
        fees = np.random.default_rng(SEED).gamma(2, 20, rows).round(2)
        return _dates(people(rows, False, 4)).assign(mrr=fees)

    def orders() -> pd.DataFrame:
        return _log(rows).assign(price=np.random.default_rng(SEED).gamma(2, 20, rows).round(2))

    return {
        "dates": _kept(f"priced-{rows}.csv", priced),
        "log": _kept(f"orders-{rows}.csv", orders),
        "billing": _kept(f"billing-{rows}.csv", lambda: _billing(rows)),
    }


def _billing(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(SEED)
    first = random.integers(0, 36, rows // 5)
    months = np.minimum(random.geometric(0.05, len(first)), 36 - first)
    customer = np.repeat(np.arange(len(first)), months)[:rows]
    age = pd.Series(customer).groupby(customer).cumcount().to_numpy()
    month = (np.datetime64("2023-01") + first[customer] + age).astype(str)
    return pd.DataFrame({"customer": customer, "month": month, "mrr": 20 + customer % 50 + age})


def _dates(table: pd.DataFrame) -> pd.DataFrame:
    stay = table.duration.to_numpy()
    left = table.event.to_numpy() == 1
    since = np.random.default_rng(SEED).integers(0, 731 - stay) * left
    end = np.datetime64("2025-12-31") - since
    return pd.DataFrame(
        {
            "customer_id": np.arange(len(table)),
            "start_date": end - stay,
            "end_date": np.where(left, end, np.datetime64("NaT", "D")),
            "group": table.group,
        }
    )


def _log(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(SEED)
    user = random.integers(0, rows // 10, rows)
    seconds = (user % 600 + random.exponential(40, rows)).clip(max=700) * 86_400
    return pd.DataFrame(
        {"user_id": user, "timestamp": np.datetime64("2024-01-01T00:00:00") + seconds.astype(int)}
    )


def _cohorts() -> pd.DataFrame:
    day = np.arange(365)
    stayed = np.random.default_rng(SEED).uniform(0.985, 0.995, (365, 365)).cumprod(axis=1)
    still_there = np.where(day[:, None] + day < 365, np.floor(50_000 * stayed), np.nan)
    table = pd.DataFrame(still_there, columns=[f"Day {n}" for n in day]).astype("Int64")
    table.insert(0, "Cohort", np.datetime64("2025-01-01") + day)
    return table


def _kept(name: str, make: Callable[[], pd.DataFrame]) -> Path:
    path = FOLDER / f"{SEED}-{name}"
    if not path.exists():
        FOLDER.mkdir(exist_ok=True)
        partial, table = path.with_stem("partial"), make()
        if path.suffix == ".csv":
            table.to_csv(partial, index=False, float_format="%.10g")
        elif path.suffix == ".json":
            table.to_json(partial, orient="records")
        elif path.suffix == ".xlsx":
            table.to_excel(partial, index=False)
        else:
            table.to_parquet(partial)
        partial.rename(path)
    return path


def people_with_traits(rows: int, fractional: bool) -> pd.DataFrame:
    """Five numbers and five flags, each of which bears on the pace of leaving."""
    random = np.random.default_rng(0)
    traits = np.vstack([random.normal(size=(5, rows)), random.random((5, rows)) < 0.3])
    life = random.exponential(400 * np.exp(np.linspace(-0.4, 0.4, 10) @ traits))
    time = np.minimum(life, seen := random.uniform(0, 1000, rows))
    columns = {f"trait {place}": values for place, values in enumerate(traits, 1)}
    outcome = {"duration": time if fractional else np.ceil(time), "event": life <= seen}
    return pd.DataFrame(columns | outcome)
