"""Synthetic staff, whose managers each belong to one department."""

import numpy as np
import pandas as pd
import pytest

from kmcore.grouping import Split
from kmdash.findings.ranking import _forest_rows
from kmdash.results.comparison import compare
from kmdash.results.next_to_leave import next_to_leave
from kmdash.results.ranking import held_equal
from tests.dashboard.studies import study_of, told


def staff(seed, effect=2.5, moved=0.0, people=3000, **settings):
    """Department 0 leaves twice as fast, and manager 4, of department 1, `effect` times."""
    random = np.random.default_rng(seed)
    manager = random.integers(12, size=people)
    team = np.where(random.random(people) < moved, random.integers(4, size=people), manager // 3)
    life = random.exponential(40 / np.where(team == 0, 2, 1) / np.where(manager == 4, effect, 1))
    seen = random.uniform(1, 50, people)
    frame = pd.DataFrame(
        {
            "months": np.minimum(life, seen).round(2),
            "churned": (life < seen).astype(int),
            "manager": [f"m{code}" for code in manager],
            "department": [f"d{code}" for code in team],
            "office": [f"o{code}" for code in team],
        }
    )
    return study_of(frame.to_csv(index=False), **settings)


def flagged_managers(study):
    rows = _forest_rows(held_equal(study), study.words)
    return [row for row in rows if row.is_clear and row.name.startswith("manager")]


@pytest.mark.parametrize("moved", [0, 0.03])
def test_only_the_manager_with_an_effect_of_their_own_stands_out(moved):
    study = staff(1, moved=moved)
    (row,) = flagged_managers(study)
    assert row.name == "manager: m4"
    assert row.against in ("m3", "m5")
    assert row.ratio.lower < 2.5 < row.ratio.upper
    assert "department" in held_equal(study).clear


def test_managers_are_seldom_blamed_for_their_department():
    held = [held_equal(staff(seed, effect=1, people=1200)) for seed in range(20)]
    assert sum("manager" in each.clear for each in held) <= 2
    assert all({"department", "office"} & set(each.clear) for each in held)


def test_the_finding_names_a_column_that_the_model_leaves_out():
    finding = told("ranking", staff(1))
    assert finding.verdict.endswith("The model leaves out office.")
    assert finding.notes[0].startswith("Each manager is set against a typical one with the same")


def test_the_list_names_the_department_and_no_ordinary_manager():
    raised = set("; ".join(next_to_leave(staff(1))["raised_by"]).split("; "))
    assert {text for text in raised if text.startswith("manager")} == {"manager: m4"}
    assert "department: d0" in raised


def test_adjusting_for_department_compares_the_manager_with_a_peer():
    study = staff(1, splits=(Split("manager"),), comparing__adjust_by=("department",))
    assert compare(study).reference.label in ("m3", "m5")
    assert "“m4” are" in told("comparison", study).verdict
