import math

import numpy as np
import pytest

import kmcore


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (([1, -2], [1, 0]), "duration in row 2 is -2"),
        (([1, None], [1, 0]), "duration in row 2 is missing"),
        (([1, math.inf], [1, 0]), "duration in row 2 is inf"),
        (([1, "soon"], [1, 0]), "'soon' in place 2"),
        ((np.array([1, 2], "m8[D]"), [1, 0]), "plain numbers"),
        (([1, 2], [1, 2]), "event in row 2 is 2"),
        (([1, 2], ["yes", "no"]), "Use 1 or true"),
        (([1, 2], [1, None]), "event in row 2 is missing"),
        (([1, 2], [1]), "event has 1 values"),
        (([1, 2], [1, 0], [0, 2]), "Row 2 enters at 2"),
        (([1, 2], [1, 0], None, [1, 0.5]), "whole numbers"),
        (([1, 2], [1, 0], None, [0, 0]), "nobody to count"),
        (([], []), "nobody to count"),
        (([[1, 2], [3]], [1, 0]), "flat list"),
    ],
)
def test_bad_durations_are_named(columns, message):
    with pytest.raises(kmcore.DataError, match=message):
        kmcore.from_durations(*columns)


@pytest.mark.parametrize(
    ("cohorts", "message"),
    [
        ([[10, 8], [10, 5, 6]], "Cohort 2 rises from 5 to 6 at period 2"),
        ([[10, None, 5]], "missing at period 1"),
        ([[1, 0.5]], "whole number"),
        ([[10, -1]], "-1 at period 1"),
        ([10, 8], "flat list"),
        ([], "empty"),
        ([[0, 0]], "empty"),
    ],
)
def test_bad_cohorts_are_named(cohorts, message):
    with pytest.raises(kmcore.DataError, match=message):
        kmcore.from_cohorts(cohorts)


def test_groups_sort_naturally_and_keep_the_missing():
    groups = kmcore.by_group(["Group 10", None, "Group 2", "NA"], [1, 2, 3, 4], [1, 1, 0, 0])
    assert list(groups) == ["Group 2", "Group 10", "NA", "(missing)"]
    assert groups["(missing)"].time.tolist() == [2]


def test_zero_counts_vanish():
    groups = kmcore.by_group(["a", "a", "b"], [1, 2, 3], [1, 1, 1], count=[5, 0, 0])
    assert {label: counts.time.tolist() for label, counts in groups.items()} == {"a": [1]}


@pytest.mark.parametrize("last", [3, 2.5])
def test_many_rows_of_few_times_are_counted_by_group(last):
    counts = kmcore.by_group(list("abb") * 40, [1, 1, 2] * 39 + [1, 1, last], [1, 0, 1] * 40)
    assert (counts["a"].time.tolist(), counts["a"].events.tolist()) == ([1], [40])
    assert counts["b"].time.tolist() == [1, 2, last]
    assert (counts["b"].events.tolist(), counts["b"].censored.tolist()) == ([0, 39, 1], [40, 0, 0])
