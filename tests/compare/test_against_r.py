import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import kmcore
from kmcore import compare
from kmcore.grouping import Split, group_rows
from tests import cases
from tests.cases import assert_close
from tests.compare.examples import lifetimes_of

Z = 1.959963984540054
FOLDER = cases.FOLDER.parent / "comparisons"
COMPARED = [name for name in cases.NAMES if "log_rank" in cases.answers(name)]


def assert_ratios(ratios, expected):
    logs, reach = np.array(expected["log_value"]), Z * np.array(expected["log_std_err"])
    found = np.log([ratios[label] for label in sorted(ratios)])
    assert_close(found.T, [logs, logs - reach, logs + reach], 1e-7)


@pytest.mark.parametrize("name", COMPARED)
def test_log_rank_and_hazard_ratios(name):
    groups, answers = cases.groups(name), cases.answers(name)
    test, expected = kmcore.log_rank(groups), answers["log_rank"]
    assert_close([*test, test.p_value], [expected[k] for k in ("statistic", "df", "p_value")], 1e-9)
    if expected := answers.get("hazard_ratio"):
        assert_ratios(kmcore.hazard_ratios(groups, expected["reference"]), expected)


@pytest.mark.parametrize("name", ["aml", "lung", "veteran"])
def test_time_gained(name):
    groups = cases.groups(name)
    means = {label: c["restricted_mean"] for label, c in cases.answers(name)["curves"].items()}
    for pair in combinations(groups, 2):
        first, second = (means[label] for label in pair)
        gain = first["value"] - second["value"]
        reach = Z * np.hypot(first["std_err"], second["std_err"])
        curves = (kmcore.kaplan_meier(groups[label]) for label in pair)
        found = compare.time_gained(*curves, first["horizon"])
        assert_close(found, [gain, gain - reach, gain + reach], 1e-9)


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.json")))
def test_strata_pairs_ties_and_proportionality(name):
    answers = json.loads((FOLDER / f"{name}.json").read_text())
    table = cases.rows(name) if name in cases.NAMES else pd.read_csv(FOLDER / f"{name}.csv")
    columns = table.filter(["group", "stratum"])
    lifetimes = lifetimes_of(
        table.duration, table.event, columns, table.get("count"), table.get("entry")
    )
    grouping = group_rows(lifetimes, [Split("group")])
    groups = grouping.counts(lifetimes)
    forms = {"plain": [groups]}
    if "stratum" in table:
        forms["stratified"] = compare.stratify(lifetimes, grouping, Split("stratum"))

    for form, strata in forms.items():
        expected = answers[form]
        assert_ratios(
            compare.stratified_hazard_ratios(strata, min(groups)), expected["hazard_ratio"]
        )
        if "entry" not in table:
            assert_close(compare.stratified_log_rank(strata).statistic, expected["log_rank"], 1e-9)
            adjusted = [pair.adjusted_p for pair in compare.stratified_pairwise_log_rank(strata)]
            np.testing.assert_allclose(adjusted, expected["holm"], rtol=1e-7)
    checks = [compare.proportionality(*pair) for pair in combinations(groups.values(), 2)]
    np.testing.assert_allclose([check.p_value for check in checks], answers["zph"], rtol=1e-6)


def test_log_p_value_in_the_far_tail():
    # R: pchisq(statistic, df, lower.tail = FALSE, log.p = TRUE)
    found = [
        compare.ChiSquare(*test).log_p_value for test in [(10, 3), (2000, 1), (1e6, 4), (4000, 999)]
    ]
    np.testing.assert_allclose(
        found, [-3.98641603173, -1004.02674196, -499986.877635, -812.672958857], rtol=1e-10
    )
