"""Money in activity logs, and in rows that stand for several people."""

import json

import numpy as np
import pandas as pd
import pytest

from kmcore.grouping import Filter
from kmdash.findings.topics import applying
from kmdash.results import cohort_frames as frames
from tests.dashboard.studies import study_of, told
from tests.harness import ROOT

FILES = ROOT / "tests/reference/amount_files"
ORDERS, COUNTED = (pd.read_csv(FILES / f"{name}.csv") for name in ("orders", "counted"))


def in_money(rows, **settings):
    return study_of(rows.to_csv(index=False), in_money=True, splits=(), **settings)


def log_of(rows, unit="day", **settings):
    return in_money(rows, choices__inactive_after=30, naming__unit=unit, **settings)


def answers(name):
    return json.loads((FILES / f"{name}.json").read_text())


def assert_curve_is_rs(study, name):
    r = answers(name)
    points = study.measured.everyone.curve.points(r["time"])
    for part in ("survival", "lower", "upper"):
        np.testing.assert_allclose(getattr(points, part), r[part], rtol=1e-8)


def offers_revenue(study):
    return "revenue" in {topic.key for topic in applying(study)}


@pytest.mark.parametrize(
    "rows",
    [
        ORDERS,
        ORDERS.sample(frac=1, random_state=0),
        ORDERS.assign(price=ORDERS.price / (ORDERS.index % 4 + 1), qty=ORDERS.index % 4 + 1),
    ],
    ids=["in order", "shuffled", "unit prices"],
)
def test_an_order_log_gives_rs_curve_and_revenue_retention(rows):
    assert_curve_is_rs(log_of(rows), "orders")
    week = frames.revenue_frame(log_of(rows, "week")).loc[5]
    for name in ("net", "gross"):
        found = week[[name, f"{name}_lower", f"{name}_upper"]].tolist()
        assert found == pytest.approx(answers("orders")[name])
    assert "on their first day" in told("curves", log_of(rows)).notes[0]


def test_refunds_count_and_an_unfinished_month_does_not():
    days = ["2024-01-10", "2024-01-25", "2024-02-12", "2024-02-20", "2024-03-15"]
    rows = pd.DataFrame(
        [
            (f"{shop}{copy}", day, amount, shop)
            for copy in range(10)
            for shop, amounts in (("a", [60, 40, 150, -30, 900]), ("b", [99, 1, 20, 30, 7]))
            for day, amount in zip(days, amounts, strict=True)
        ],
        columns=["customer", "date", "amount", "shop"],
    )
    study = log_of(rows, "month", choices__shape="activity")
    table = frames.revenue_frame(study)
    assert (table.net.tolist(), table.gross.tolist()) == ([1, 170 / 200], [1, 150 / 200])
    assert frames.revenue_frame(study.having("filters", (Filter("shop", ("a",)),))).net[1] == 1.2
    assert study.measured.everyone.counts.amounts.total == 1590


def test_bills_every_30_days_do_not_double_the_first_month():
    rows = pd.DataFrame(
        [
            (first, np.datetime64("2024-01-01") + day, 20)
            for first in range(40)
            for day in range(first, 400, 30)
        ],
        columns=["customer", "date", "amount"],
    )
    table = frames.revenue_frame(log_of(rows, "month", choices__shape="activity"))
    assert table.net[:12].tolist() == [1] * 12


@pytest.mark.parametrize("name", ["mrr", "price"])
def test_a_rate_repeated_on_each_visit_is_not_added_up(name):
    first_day = ORDERS[ORDERS.date == ORDERS.groupby("customer").date.transform("min")]
    rate = ORDERS.customer.map(first_day.groupby("customer").price.sum())
    study = log_of(ORDERS.drop(columns="price").assign(**{name: rate}))
    assert_curve_is_rs(study, "orders")
    assert not offers_revenue(study)


def test_a_running_total_in_a_log_is_refused():
    study = log_of(ORDERS.assign(price=ORDERS.groupby("customer").price.cumsum()))
    assert "like a running total" in told("curves", study).notes[0]
    assert study.measured.amount is None
    assert not offers_revenue(study)


def test_a_log_followed_to_the_second_order_has_revenue_but_no_switch():
    study = log_of(ORDERS, choices__log_event="return")
    assert study.measured.amount is None
    assert offers_revenue(study)


@pytest.mark.parametrize("column", ["fee", "mrr"])
def test_counted_rows_give_rs_curve_of_their_people(column):
    rows = COUNTED[["months", "churned", "count"]].assign(revenue=COUNTED[column])
    assert_curve_is_rs(in_money(rows), "counted")


@pytest.mark.parametrize(("header", "total"), [("total mrr", 700), ("average mrr", 2700)])
def test_the_header_says_whose_amount_it_is_where_the_values_do_not(header, total):
    text = "months,churned,count,{}\n3,1,2,400\n6,0,3,100\n9,0,8,200\n"
    study = study_of(text.format(header), in_money=True)
    assert study.measured.everyone.counts.amounts.total == pytest.approx(total)
    unclear = told("curves", study_of(text.format("mrr"), in_money=True))
    assert "could be the amount of each or of all together" in unclear.notes[0]


def test_sums_of_unlike_amounts_are_known_by_growing_with_the_count():
    sums = (COUNTED["count"] * np.random.default_rng(0).uniform(40, 60, len(COUNTED))).round(2)
    study = in_money(COUNTED[["months", "churned", "count"]].assign(mrr=sums))
    assert study.measured.everyone.counts.amounts.total == pytest.approx(sums.sum())
    assert "split evenly" in told("curves", study).notes[0]
