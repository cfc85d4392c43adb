import numpy as np
import pandas as pd
import pytest

import kmcore
from kmcore import compare
from kmcore.compare import ranking, screening
from kmcore.grouping import Filter
from tests.compare.examples import lifetimes_of


def customers(size):
    """Names say nothing about which columns leak, except for the churn score's."""
    random = np.random.default_rng(3)
    term, price = random.choice([1, 12, 24], size), random.uniform(20, 100, size).round(2)
    life = np.ceil(random.exponential(20 * term**0.9 * (60 / price) ** 0.5))
    age = random.integers(1, 73, size)
    duration, left = np.minimum(life, age), life <= age
    start = np.datetime64("2024-01-01") - 30 * age
    reason = random.choice(["price", "moved", "service"], size)
    usable = {
        "term": term,
        "price": price,
        "start": start,
        "region": random.choice(list("NESW"), size),
    }
    usable["income"] = random.integers(20_000, 900_000, size)
    reasons = {
        ranking.MADE_THE_OUTCOME: {"tenure": duration},
        ranking.CONSTANT: {"country": ["UK"] * size, "odd": np.arange(size) == np.argmin(life)},
        ranking.TOO_MANY_VALUES: {"town": [f"t{n % 55}" for n in range(size)]},
        screening.IDENTIFIER: {"a": [f"c{n}" for n in range(size)], "b": np.arange(size)},
        screening.RESTATES_OUTCOME: {
            "c": np.where(left, reason, ""),
            "d": np.where(left & (random.random(size) < 0.5), reason, "n/a"),
            "e": np.where(left, start + 30 * duration.astype(int), np.datetime64("NaT", "D")),
            "f": np.where(left ^ (random.random(size) < 0.01), "gone", "here"),
            "g": left + random.normal(0, 0.15, size),
            "churn score": np.where(
                left, random.uniform(65, 100, size), random.uniform(5, 80, size)
            ),
        },
        screening.FOLLOWS_TIME: {
            "h": duration * price,
            "i": random.poisson(duration / 15),
            "j": np.where(duration > 24, "long", "short"),
        },
    }
    columns = usable | {name: v for named in reasons.values() for name, v in named.items()}
    expected = {name: why for why, named in reasons.items() for name in named}
    facts = {"outcome_columns": ("tenure", "start"), "cohort_column": "start"}
    return lifetimes_of(duration, left, columns, **facts), expected


@pytest.mark.parametrize("size", [400, 40_000])
def test_the_real_cause_wins_and_leaks_are_set_aside(size):
    lifetimes, expected = customers(size)
    ranked, set_aside = compare.rank_columns(lifetimes)
    assert set_aside == expected
    assert ranked[0].column == "term"
    assert ranked[0].adjusted_p == pytest.approx(5 * ranked[0].test.p_value, rel=1e-9, abs=0)
    for entry in ranked:
        assert 2 <= len(entry.curves) <= 6
        for time, survival in entry.curves.values():
            assert len(time) == len(survival) <= 61
            assert (time[0], survival[0]) == (0, 1)
            assert (np.diff(survival) <= 0).all()


def test_columns_can_be_put_back_and_filters_hold():
    (lifetimes, _), seen = customers(2000), []
    ranked, set_aside = compare.rank_columns(
        lifetimes, [Filter("region", ("N",))], ["c", "country"], lambda *told: seen.append(told)
    )
    assert ranked[0].column == "c"
    assert set_aside["region"] == set_aside["country"] == ranking.CONSTANT
    assert [name for _, name in seen] == list(lifetimes.columns)
    with pytest.raises(kmcore.DataError, match="Nobody passes"):
        compare.rank_columns(lifetimes, [Filter("region", ())])


def test_order_survives_p_values_that_round_to_zero():
    table = pd.DataFrame(
        [
            (weak, strong, left, 10_000 * (share if left else 10 - share))
            for weak in (0, 1)
            for strong in (0, 1)
            for left in (0, 1)
            for share in [2 + 2 * weak + 4 * strong]
        ],
        columns=["weak", "strong", "left", "count"],
    )
    lifetimes = lifetimes_of(2 - table.left, table.left, table[["weak", "strong"]], table["count"])
    ranked = compare.rank_columns(lifetimes).ranked
    assert [(entry.column, entry.adjusted_p) for entry in ranked] == [("strong", 0), ("weak", 0)]


def test_a_very_strong_predictor_stays():
    random = np.random.default_rng(5)
    usage, trial = random.lognormal(0, 1, 5000), random.random(5000) < 0.3
    life = random.exponential(30 * usage * np.where(trial, 0.05, 1))
    seen = random.uniform(0, 72, 5000)
    lifetimes = lifetimes_of(np.minimum(life, seen), life < seen, {"usage": usage, "trial": trial})
    assert compare.rank_columns(lifetimes).set_aside == {}
