import json

import numpy as np
import pandas as pd
import pytest

import kmcore
from kmcore import DataError
from kmcore.inputs import amount_of, load_table, read
from kmcore.inputs.amounts import amount_columns
from tests.harness import ROOT

CASES = sorted((ROOT / "tests/reference/amounts").glob("*.csv"))


def lifetimes_of(frame):
    return read(load_table(frame.to_csv(index=False).encode(), "a.csv")).lifetimes


@pytest.mark.parametrize("pooled", [False, True])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_a_weighted_curve_is_rs(case, pooled):
    rows, r = pd.read_csv(case), json.loads(case.with_suffix(".json").read_text())
    counts = kmcore.from_durations(**rows)
    if pooled:
        counts = kmcore.pool(kmcore.by_group(rows.index % 3, **rows).values())
    curve = kmcore.kaplan_meier(counts)
    points = curve.points(r["time"])
    np.testing.assert_allclose(points.survival, r["survival"], atol=1e-12)
    for name in ("std_err", "lower", "upper"):
        going = points.survival > 0
        expected = np.array(r[name], float)[going]
        np.testing.assert_allclose(getattr(points, name)[going], expected, rtol=1e-8)
    np.testing.assert_allclose(curve.quantile(0.5), np.array(r["median"], float))
    assert curve.area(10) == pytest.approx((r["area"][0], r["area_std_err"][0]))


def test_the_share_is_of_the_amount_and_those_at_risk_are_people():
    counts = kmcore.from_durations([1, 2, 3, 4], [1, 1, 0, 0], weight=[50, 10, 40, 0])
    curve = kmcore.kaplan_meier(counts)
    table = curve.to_frame()
    assert table.survival.tolist()[:3] == pytest.approx([0.5, 0.4, 0.4])
    assert table.at_risk.tolist() == [4, 3, 2, 1]
    assert table.amount_at_risk.tolist() == [100, 50, 40, 0]
    assert not curve.at(4).known


def test_the_currency_does_not_matter_and_a_count_repeats_its_row():
    first = kmcore.from_durations([1, 2, 3], [1, 1, 0], count=[2, 1, 3], weight=[5, 1, 2])
    weights = 1000 * np.array([5, 5, 1, 2, 2, 2])
    second = kmcore.from_durations([1, 1, 2, 3, 3, 3], [1, 1, 1, 0, 0, 0], weight=weights)
    for time in (0.5, 1, 2):
        assert kmcore.kaplan_meier(first).at(time) == pytest.approx(
            kmcore.kaplan_meier(second).at(time)
        )


def test_tests_fits_and_forecasts_stay_on_people():
    rows = pd.read_csv(CASES[-1])
    found = []
    for given in (rows, rows.drop(columns="weight")):
        groups, counts = kmcore.by_group(rows.index % 2, **given), kmcore.from_durations(**given)
        rate = kmcore.fit(counts, "exponential").parameters["rate"]
        ranked = kmcore.models.forecast(counts).ranked
        found.append(
            (kmcore.log_rank(groups).statistic, rate, *(each.largest_gap for each in ranked))
        )
    assert found[0] == found[1]


@pytest.mark.parametrize("weight", [[1, -1], [1, None], [1], [0, 0]])
def test_bad_weights_are_refused(weight):
    with pytest.raises(DataError, match=r"weight|amount"):
        kmcore.kaplan_meier(kmcore.from_durations([1, 2], [1, 0], weight=weight))


def test_columns_that_tell_the_outcome_cannot_weight_a_curve():
    random = np.random.default_rng(0)
    months, left = random.integers(1, 40, 500), random.random(500) < 0.4
    price = random.lognormal(3, 1, 500).round()
    columns = {"paid": price * months, "mrr": price * ~left, "tier": [f"€{p}" for p in price + 1]}
    lifetimes = lifetimes_of(
        pd.DataFrame({"months": months, "churned": left, "age": 30, **columns})
    )
    assert set(amount_columns(lifetimes)) == set(columns)
    with pytest.raises(DataError, match="running total"):
        amount_of(lifetimes, "paid")
    with pytest.raises(DataError, match="0 or blank for 100% of those who left"):
        amount_of(lifetimes, "mrr")
    amount = amount_of(lifetimes, "tier")
    assert (amount.currency, amount.weights.sum()) == ("€", price.sum() + 500)
