import json

import numpy as np
import pandas as pd
import pytest

import kmcore
from kmcore.construct import checked_rows
from kmcore.regression import fit_traits, newton
from kmcore.regression.design import Design, Term
from kmcore.regression.drift import drifts
from tests import cases
from tests.compare.examples import lifetimes_of

FOLDER = cases.FOLDER.parent / "regression"
NAMES = sorted(path.stem for path in FOLDER.glob("*.json"))
TRAITS = ["plan", "age", "spend"]


def case(name):
    table = pd.read_csv(FOLDER / f"{name}.csv", keep_default_na=False)
    return table, json.loads((FOLDER / f"{name}.json").read_text())


def fitted(table, columns=TRAITS):
    rest = table.get("entry"), table.get("count")
    return kmcore.cox(table[columns], table.duration, table.event, *rest)


@pytest.mark.parametrize("sample_rows", [20, 30_000], ids=["from a sample", "from zero"])
@pytest.mark.parametrize("name", NAMES)
def test_ratios_and_curves_agree_with_r(name, sample_rows, monkeypatch):
    monkeypatch.setattr(newton, "_SAMPLE_ROWS", sample_rows)
    table, answers = case(name)
    model = fitted(table)
    frame = model.to_frame()
    assert frame.label.tolist() == ["plus", "team", "", ""]
    np.testing.assert_allclose(frame.iloc[:, 2:], answers["ratios"], rtol=1e-7, atol=1e-7)
    curves = model.survival(table[:4], answers["times"])
    np.testing.assert_allclose(curves, answers["survival"], atol=1e-7)


@pytest.mark.parametrize("name", NAMES)
def test_shares_by_reason_agree_with_r(name):
    table, answers = case(name)
    rest = table.get("entry"), table.get("count")
    shares = kmcore.cumulative_incidence(table.duration, table.reason, *rest)
    found = np.array([[share.at(time) for time in answers["times"]] for share in shares.values()])
    expected = np.array([answers["shares"][part] for part in ("value", "lower", "upper")], float)
    np.testing.assert_allclose(found.transpose(2, 0, 1), expected, atol=1e-9)
    curve = kmcore.kaplan_meier(kmcore.from_durations(table.duration, table.event, *rest))
    gone = sum(share.shares(answers["times"]) for share in shares.values())
    np.testing.assert_allclose(gone + curve.points(answers["times"]).survival, 1)


@pytest.mark.parametrize("name", NAMES)
def test_the_test_of_a_changing_effect_agrees_with_r(name):
    table, answers = case(name)
    table = table[table["count"] > 0] if "count" in table else table
    rows = checked_rows(table.duration, table.event, table.get("entry"), table.get("count"))
    parts = pd.get_dummies(table.plan, drop_first=True), table[["age"]], table[["spend"]]
    design = Design([Term(part.to_numpy(float).T) for part in parts], len(table))
    found = drifts(newton.solve(design, rows), design, rows)
    np.testing.assert_allclose([drift.test.statistic for drift in found], answers["zph"], atol=1e-4)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda table: 2 * table.age - table.spend, "determined"),
        (lambda table: 0.1, "constant"),
        (lambda table: "same", "constant"),
        (lambda table: table.event, "separates"),
        (lambda table: -table.duration, "separates"),
        (lambda table: np.where(table.index == table.event.argmin(), "b", "a"), "separates"),
    ],
)
@pytest.mark.parametrize("name", ["no_ties", "late_entry"])
def test_a_column_without_a_ratio_is_named_and_left_out(name, make, reason):
    table, answers = case(name)
    model = fitted(table.assign(extra=make), [*TRAITS, "extra"])
    assert list(model.left_out) == ["extra"]
    assert reason in model.left_out["extra"]
    assert "Left out: extra" in repr(model)
    np.testing.assert_allclose(model.to_frame().iloc[:, 2:], answers["ratios"], atol=1e-7)


def test_the_scale_and_origin_of_a_number_do_not_matter():
    table, answers = case("ties")
    frame = fitted(table.assign(age=table.age * 1e6 + 1e12, spend=table.spend / 1e3)).to_frame()
    np.testing.assert_allclose(frame.p_value, np.array(answers["ratios"])[:, 3], atol=1e-7)


def test_blanks_and_unknown_labels():
    table, _ = case("ties")
    blanks = table.assign(plan=table.plan.mask(table.index < 20, "").mask(table.index > 180))
    assert fitted(blanks).to_frame().label.tolist()[:3] == ["plus", "team", "(missing)"]
    with pytest.raises(kmcore.DataError, match="'age' in row 3 is missing"):
        fitted(table.assign(age=table.age.mask(table.index == 2)))
    with pytest.raises(kmcore.DataError, match="nobody whose plan is 'gold'"):
        fitted(table).survival(table.assign(plan="gold"), [1])
    with pytest.raises(kmcore.DataError, match="Nobody left"):
        fitted(table.assign(event=0))


def test_a_model_of_a_files_columns_finds_the_true_risk_of_rows_it_has_not_seen():
    random, size = np.random.default_rng(1), 8000
    seats, age = np.ceil(random.lognormal(2, 1.3, size)), random.uniform(20, 70, size).round()
    plan = random.choice(["a", "b", "locked"], size, p=[0.5, 0.47, 0.03])
    truth = -0.5 * np.log(seats) + ((age - 45) / 20) ** 2 + 0.4 * (plan == "b")
    life = np.where(plan == "locked", np.inf, random.exponential(10 * np.exp(-truth)))
    duration = np.minimum(life, random.uniform(0, 30, size))
    columns = {
        "id": [f"c{row}" for row in range(size)],
        "seats": seats,
        "age": np.where(random.random(size) < 0.02, np.nan, age),
        "plan": np.where(np.arange(size) % 1000 == 1, "unseen", plan),
        "paid": duration * random.uniform(9, 11, size),
    }
    even = np.arange(size) % 2 == 0
    model = fit_traits(lifetimes_of(duration, life == duration, columns), kept=even)
    assert (set(model.set_aside), model.restrained) == ({"id", "paid"}, {"plan"})
    others = np.flatnonzero(~even & (plan != "locked"))
    assert np.std(model.linear_predictor(others) - truth[others]) < 0.15
    assert model.contributions(np.flatnonzero(even & (plan == "locked")))["plan"].max() < -3
