import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.optimize import brentq

import kmcore
from kmcore import compare
from kmcore.grouping import Filter, Split, group_rows
from tests import cases
from tests.cases import assert_close
from tests.compare.examples import lifetimes_of

PEOPLE = st.lists(
    st.tuples(st.integers(0, 4), st.integers(0, 6), st.booleans(), st.integers(0, 5)).map(
        lambda row: (*row[:3], row[3] if row[3] < row[1] else 0)
    ),
    min_size=2,
    max_size=30,
)


def risk_sets(group, duration, event, entry):
    members = group[:, None] == np.unique(group)
    for time in np.unique(duration[event]):
        at_risk = (duration >= time) & ((entry < time) | (entry == 0))
        yield members[at_risk].sum(axis=0), members[event & (duration == time)].sum(axis=0)


def naive_log_rank(*columns):
    size = len(set(columns[0]))
    excess, covariance = np.zeros(size), np.zeros((size, size))
    for at_risk, left in risk_sets(*columns):
        n, d = at_risk.sum(), left.sum()
        share = at_risk / n
        excess += left - d * share
        covariance += d * (n - d) / max(n - 1, 1) * (np.diag(share) - np.outer(share, share))
    return excess @ np.linalg.pinv(covariance, 1e-10) @ excess, np.linalg.matrix_rank(
        covariance, 1e-9
    )


def naive_cox(*columns, ridge):
    """A faint ridge keeps infinite ratios finite, with a huge variance that gives them away."""
    size = len(set(columns[0]))
    logs, steps = np.zeros(size), list(risk_sets(*columns))
    for _ in range(60):
        score, information = -ridge * logs, ridge * np.eye(size)
        for at_risk, left in steps:
            score += left
            for gone in range(left.sum()):
                risk = np.exp(logs) * (at_risk - left * gone / left.sum())
                share = risk / risk.sum()
                score -= share
                information += np.diag(share) - np.outer(share, share)
        covariance = np.linalg.inv(information[1:, 1:])
        step = covariance @ score[1:]
        logs[1:] += step / max(1, abs(step).max())
    return logs[1:], np.sqrt(np.diag(covariance))


def assert_matches_naive(*columns):
    groups = kmcore.by_group(*columns)
    assert_close(kmcore.log_rank(groups), naive_log_rank(*columns), 1e-8)
    logs, std_err = naive_cox(*columns, ridge=1e-10)
    logs[std_err > 100] = np.nan
    found = np.log(list(kmcore.hazard_ratios(groups, min(groups)).values()))
    assert_close(found[:, 0], logs, 1e-5)
    assert_close(found[:, 2], logs + 1.959964 * std_err, 1e-5)


@given(PEOPLE, st.booleans())
def test_agrees_with_naive_loops(people, late):
    group, duration, event, entry = map(np.array, zip(*people, strict=True))
    assume(len(set(group)) > 1)
    assert_matches_naive(group, duration, event, entry * late)


@pytest.mark.parametrize(("size", "rows"), [(3, 600_000), (60, 9_000)])
def test_long_fractional_files_agree_with_a_table_of_groups_by_times(size, rows):
    random = np.random.default_rng(1)
    group, event = random.integers(size, size=rows), random.random(rows) < 0.7
    members = group[:, None] == np.arange(size)
    at_risk = np.cumsum(members[::-1], axis=0)[::-1][event]
    share = at_risk / at_risk.sum(axis=1, keepdims=True)
    excess = (members[event] - share).sum(axis=0)[1:]
    covariance = (np.diag(share.sum(axis=0)) - share.T @ share)[1:, 1:]
    test = kmcore.log_rank(kmcore.by_group(group, np.sort(random.random(rows)), event))
    assert_close(test, [excess @ np.linalg.solve(covariance, excess), size - 1], 1e-9)


def test_count_column():
    groups = kmcore.by_group(
        list("aaabbb"), [1, 2, 3] * 2, [1, 1, 0] * 2, count=[30, 20, 50, 10, 10, 80]
    )
    assert kmcore.log_rank(groups).statistic == pytest.approx(20.22991, abs=1e-5)


def test_times_equal_but_for_rounding_are_tied_across_groups():
    near, exact = (
        kmcore.by_group(list("aabb"), [0.3, 1, time, 2], [0, 1, 1, 1]) for time in (0.1 + 0.2, 0.3)
    )
    assert kmcore.log_rank(near) == kmcore.log_rank(exact)
    assert kmcore.hazard_ratios(near, "a") == kmcore.hazard_ratios(exact, "a")


def test_a_million_tied_rows():
    count = [300_000, 200_000, 100_000, 400_000]
    groups = kmcore.by_group(list("aabb"), [1] * 4, [1, 0, 1, 0], count=count)
    test = kmcore.log_rank(groups)
    assert test.statistic == pytest.approx(100_000**2 / (0.25 * 400_000 * 600_000 / 999_999))
    assert test.p_value == 0
    assert test.log_p_value == pytest.approx(-test.statistic / 2, rel=1e-3)

    gone = np.arange(400_000) / 400_000
    first, second = 500_000 - 300_000 * gone, 500_000 - 100_000 * gone
    ratio = brentq(lambda r: (r * second / (first + r * second)).sum() - 100_000, 0.1, 1)
    assert kmcore.hazard_ratios(groups, "a")["b"].value == pytest.approx(ratio, rel=1e-8)


@pytest.mark.parametrize(
    ("duration", "event", "df"), [([500, 600], [0, 0], 2), ([1], [0], 1), ([1], [1], 2)]
)
def test_a_degenerate_group_has_no_ratio_and_leaves_the_others_theirs(duration, event, df):
    groups = cases.groups("lung") | {"odd": kmcore.from_durations(duration, event)}
    ratios = kmcore.hazard_ratios(groups, "female")
    assert kmcore.log_rank(groups).df == df
    assert np.isnan(ratios["odd"]).all()
    expected = cases.answers("lung")["hazard_ratio"]["log_value"][0]
    assert math.log(ratios["male"].value) == pytest.approx(expected, abs=1e-7)
    assert not any(ratio.known for ratio in kmcore.hazard_ratios(groups, "odd").values())


def test_pairs_with_nothing_to_test_do_not_count_in_the_correction():
    groups = cases.groups("aml") | {"new": kmcore.from_durations([1], [0])}
    pairs = compare.pairwise_log_rank(groups)
    assert [(pair.second, pair.test.df) for pair in pairs] == [
        ("Nonmaintained", 1),
        ("new", 0),
        ("new", 0),
    ]
    expected = cases.answers("aml")["log_rank"]["p_value"]
    assert [pair.adjusted_p for pair in pairs] == pytest.approx([expected, 1, 1])


def test_refusals():
    groups = cases.groups("aml")
    shares = {label: replace(counts, sizes_known=False) for label, counts in groups.items()}
    for attempt, message in [
        (lambda: kmcore.log_rank(shares), "sizes"),
        (lambda: kmcore.hazard_ratios(shares, "Maintained"), "sizes"),
        (lambda: compare.proportionality(*shares.values()), "sizes"),
        (lambda: kmcore.log_rank({"a": groups["Maintained"]}), "two groups"),
        (lambda: kmcore.hazard_ratios(groups, "x"), "no group 'x'"),
        (lambda: compare.pairwise_log_rank(dict.fromkeys(range(51), groups["Maintained"])), "50"),
    ]:
        with pytest.raises(kmcore.DataError, match=message):
            attempt()


def test_strata_hold_only_those_who_pass_the_filters():
    lifetimes = lifetimes_of(range(5), [1] * 5, {"g": list("abaab"), "s": list("xxyzz")})
    grouping = group_rows(lifetimes, [Split("g")], [Filter("s", ("x", "y"))])
    strata = compare.stratify(lifetimes, grouping, Split("s"))
    times = [{label: part.time.tolist() for label, part in groups.items()} for groups in strata]
    assert times == [{"a": [0], "b": [1]}, {"a": [2]}]
