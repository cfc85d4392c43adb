"""Adjusted figures against R, and against known truth."""

import numpy as np
import pytest

from kmcore.grouping import Split, group_rows
from kmcore.regression import adjust, adjusting, fit_traits, trait_model
from tests.compare.examples import lifetimes_of
from tests.compare.test_cox import NAMES, case


def adjusted(lifetimes, group, *columns):
    return adjust(lifetimes, group_rows(lifetimes, [Split(group)]), columns)


@pytest.mark.parametrize("name", NAMES)
def test_adjusted_curves_and_ratios_agree_with_r(name, monkeypatch):
    monkeypatch.setattr(adjusting, "_MAX_LAYERS", 0)  # R's model is not stratified on age.
    table, answers = case(name)
    columns = {"plan": table.plan, "old": table.age > 45}
    rest = table.get("count"), table.get("entry")
    found = adjusted(lifetimes_of(table.duration, table.event, columns, *rest), "plan", "old")
    assert not found.stratified_by
    curves, expected = found.standardised(7), answers["adjusted"]
    shares = [curves.survival(plan, 7)[0] for plan in ("basic", "plus", "team")]
    np.testing.assert_allclose(shares, expected["survival"], atol=1e-7)
    assert curves.gap("plus", "basic").adjusted.value == pytest.approx(shares[1] - shares[0])
    np.testing.assert_allclose(found.ratio("plus", "basic"), expected["ratio"], atol=1e-7)


def people(random, size, shape, thin=False):
    """Plan b leaves twice as fast, and has more of those on short contracts."""
    plan = random.random(size) < 0.5
    short = random.random(size) < np.where(plan, 0.7, 0.3)
    life = 10 * (random.exponential(1, size) / (1 + plan)) ** np.where(short, 1 / shape, 1)
    life = np.ceil(life * np.where(short, 0.5, 2))
    seen = random.integers(1, 30, size)
    if thin:
        seen[plan & ~short] = 3
    columns = {"plan": np.where(plan, "b", "a"), "short": short}
    return lifetimes_of(np.minimum(life, seen), life <= seen, columns)


@pytest.mark.parametrize(("shape", "thin"), [(1, False), (0.4, False), (0.4, True)])
def test_intervals_hold_the_true_gap_and_part(shape, thin):
    random, held, stratified = np.random.default_rng(5), [], 0
    short, long = (np.exp(-np.array([1, 2]) * hazard) for hazard in (1.2**shape, 0.3))
    gap = -np.diff((short + long) / 2)[0]
    part = 1 - gap / (0.3 * short[0] + 0.7 * long[0] - 0.7 * short[1] - 0.3 * long[1])
    for _ in range(200):
        curves = adjusted(people(random, 1500, shape, thin), "plan", "short").standardised(6)
        _, found, share = curves.gap("a", "b")
        held.append([found.lower < gap < found.upper, share.lower < part < share.upper])
        stratified += bool(curves.stratified_by)
    coverage = np.mean(held, axis=0)[: 1 if thin else 2]  # Thin follow-up biases the raw gap.
    assert ((coverage > 0.91) & (coverage < 0.99)).all()
    assert stratified < 10 if shape == 1 else stratified > 190


def test_groups_that_a_column_decides_cannot_be_told_apart():
    random = np.random.default_rng(2)
    plan = random.integers(3, size=900)
    columns = {"plan": plan, "price": np.where(plan == 2, 90, 10) + random.uniform(0, 20, 900)}
    lifetimes = lifetimes_of(random.exponential(1 + plan), np.ones(900), columns)
    found = adjusted(lifetimes, "plan", "price")
    assert not found.can_tell_apart("2", "0")
    assert not found.ratio("2", "0").known
    assert found.ratio("1", "0").value == pytest.approx(0.5, abs=0.1)


def test_a_label_that_two_columns_share_gets_no_ratio_in_either():
    random = np.random.default_rng(3)
    line = random.choice(["dsl", "fibre", "none"], 900, p=[0.5, 0.3, 0.2])
    extra = np.where(line == "none", "no line", random.choice(["no", "yes"], 900, p=[0.7, 0.3]))
    columns = {"line": line, "extra": extra, "copy": np.char.upper(extra)}
    model = fit_traits(lifetimes_of(random.exponential(1, 900), np.ones(900), columns), [*columns])
    assert {name: list(model.ratios(name)) for name in model.traits} == {
        "line": ["fibre"],
        "extra": ["yes"],
    }
    assert [test.df for test in model.tests.values()] == [1, 1]
    assert model.set_aside == {"copy": trait_model.REPEATS_OTHERS}


def test_rounding_very_many_times_to_a_grid_changes_next_to_nothing(monkeypatch):
    random = np.random.default_rng(4)
    plan = random.random(30_000) < 0.5
    life, entry = random.exponential(1 + plan), random.uniform(0, 1, 30_000)
    lifetimes = lifetimes_of(entry + life, np.ones(30_000), {"plan": plan}, entry=entry)
    exact = fit_traits(lifetimes).coefficients["plan"]
    monkeypatch.setattr(trait_model, "_GRID_TIMES", 2000)
    rounded = fit_traits(lifetimes).coefficients["plan"]
    assert 0 < abs(rounded - exact) < 0.003
