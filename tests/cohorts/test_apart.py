"""Cohorts that lie apart from the rest, in synthetic tables and logs."""

import re

import numpy as np
import pandas as pd
import pytest

from kmcore.cohorts.apart import cohorts_apart
from kmcore.cohorts.triangle import Triangle
from kmcore.grouping import Filter
from kmdash.results.revenue import revenue_table
from tests.dashboard.studies import study_of, told

MONTHS = pd.period_range("2023-01", periods=18, freq="M").strftime("%b %Y")


def noisy(seed, young_growth=1.0, by_size=False):
    random = np.random.default_rng(seed)
    sizes = random.lognormal(6, 0.7, 18)
    noise = random.normal(0, 0.015, (18, 18)) * (np.sqrt(400 / sizes)[:, None] if by_size else 1)
    steps = np.where(np.arange(18) < 12, 1, young_growth)[:, None] + noise
    steps[:, 0] = 1
    shares = np.where(np.add.outer(range(18), range(18)) < 18, steps.cumprod(axis=1), np.nan)
    return Triangle(list(MONTHS), sizes, np.arange(18.0), shares)


@pytest.mark.parametrize("by_size", [False, True])
def test_alike_cohorts_are_seldom_set_apart(by_size):
    assert sum(bool(cohorts_apart(noisy(seed, by_size=by_size))) for seed in range(300)) <= 15


@pytest.mark.parametrize("order", [np.arange(18), np.arange(18)[::-1]])
def test_shrinking_young_cohorts_are_named_in_either_order(order):
    found = [cohorts_apart(noisy(seed, 0.94).take(order)) for seed in range(50)]
    assert sum(bool(each) and each.own.cohorts[0] == "Jan 2024" for each in found) >= 45


def test_a_large_account_seldom_sets_its_cohort_apart():
    def lumpy(seed):
        random = np.random.default_rng(seed)
        amounts, lives = random.lognormal(0, 1.3, (18, 50, 1)), random.exponential(12, (18, 50, 1))
        kept = (amounts * (lives > np.arange(18))).sum(axis=1)
        shares = np.where(np.isnan(noisy(0).shares), np.nan, kept / kept[:, :1])
        return Triangle(list(MONTHS), kept[:, 0], np.arange(18.0), shares)

    assert sum(bool(cohorts_apart(lumpy(seed))) for seed in range(200)) <= 10


def test_one_young_cohort_that_collapses_is_named():
    usual = noisy(0)
    shares = usual.shares.copy()
    shares[15, 1:] -= 0.3
    found = cohorts_apart(Triangle(usual.cohorts, usual.sizes, usual.times, shares))
    assert found.own.cohorts == [MONTHS[15]]


def revenue_by_cohort(**settings):
    """Each month, cohorts gain 1 point; those since November 2023 lose 3."""
    rows = [
        [month, *(f"${1000 + age * (10 if at < 10 else -30)}" for age in range(18 - at))]
        + [""] * at
        for at, month in enumerate(MONTHS)
    ]
    frame = pd.DataFrame(rows, columns=["Cohort", *(f"Month {age}" for age in range(18))])
    return study_of(frame.to_csv(index=False), **settings)


@pytest.mark.parametrize("topic", ["triangle", "revenue"])
def test_the_sentence_names_young_cohorts_and_follows_the_milestones(topic):
    young = "Cohorts since Nov 2023 do worse: at {} months, {}% of starting revenue is kept, net, against {}% in earlier ones."  # noqa: E501
    assert told(topic, revenue_by_cohort()).verdict == young.format(4, 88, 104)
    assert told(topic, revenue_by_cohort(display__milestones=(6,))).verdict == young.format(
        6, 82, 106
    )
    late = told(topic, revenue_by_cohort(display__milestones=(15,))).verdict
    assert "115%" in late.partition(". ")[0]
    assert late.endswith(young.format(4, 88, 104))


def orders(**settings):
    """Each month of 2023, 40 join and pay 10. They buy monthly: half, or from August a tenth."""
    rows = [
        (f"c{month}-{person}", f"2023-{later:02}-01", 10 + person % 2, "ab"[person % 2])
        for month in range(1, 13)
        for person in range(40)
        for later in range(month, 13 if person < (20 if month < 8 else 4) else month + 1)
    ]
    frame = pd.DataFrame(rows, columns=["customer_id", "order_date", "amount", "channel"])
    chosen = {
        "choices__inactive_after": 100,
        "choices__as_of": "2023-12-31",
        "naming__unit": "month",
    }
    return study_of(frame.to_csv(index=False), **chosen, **settings)


@pytest.mark.parametrize(
    "topic", ["revenue", "revenue by cohort", "activity", "activity by cohort"]
)
def test_a_log_names_its_young_cohorts(topic):
    verdict = told(topic, orders()).verdict
    assert re.search("Cohorts since (August 2023|2023-08-01) do worse", verdict)
    assert "10% " in verdict
    assert "against 50% in earlier ones" in verdict


def test_revenue_counts_those_too_new_to_have_gone_silent():
    assert len(orders().as_read) == 9 * 40
    assert revenue_table(orders())["people"].tolist()[:2] == [12 * 40, 11 * 40]
    some = orders(filters=(Filter("channel", ("a",)),))
    assert revenue_table(some)["people"].tolist()[:2] == [12 * 20, 11 * 20]


def test_time_to_a_second_purchase_starts_without_fits():
    assert orders().display.shows("fits")
    assert not orders(choices__log_event="return").display.shows("fits")
