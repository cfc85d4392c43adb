from dataclasses import replace

import numpy as np
import pytest

import kmcore
from kmcore.grouping import Filter, Split, group_rows, natural_split, values_of
from tests.compare.examples import lifetimes_of


def table(count=None, **columns):
    size = len(next(iter(columns.values())))
    return lifetimes_of(range(size), [1] * size, columns, count)


def days(*texts):
    return np.array(texts, "M8[D]")


def members(lifetimes, *splits, filters=()):
    """Each group's rows, in the groups' order: a row's duration is its number."""
    groups = group_rows(lifetimes, splits, filters).counts(lifetimes)
    return [(label, counts.time.tolist()) for label, counts in groups.items()]


def test_values_sort_naturally_with_the_missing_last():
    found = members(table(g=["g10", "", "g2", "g10"]), Split("g"))
    assert found == [("g2", [2]), ("g10", [0, 3]), ("(missing)", [1])]
    assert values_of(table(x=[1.5, np.nan, -3, 10]), "x") == ["-3.0", "1.5", "10.0", "(missing)"]


def test_ordered_labels_keep_their_order():
    lifetimes = table(g=["Nov", "Dec", "Jan"])
    ordered = replace(lifetimes, columns={"g": replace(lifetimes.columns["g"], ordered=True)})
    assert values_of(ordered, "g") == ["Nov", "Dec", "Jan"]


def test_each_edge_starts_a_group_and_empty_groups_vanish():
    found = members(table(x=[1, 5, 9.5, np.nan, 30]), Split("x", edges=(20, 5, 10)))
    assert found == [
        ("Under 5", [0]),
        ("5 to under 10", [1, 2]),
        ("20 or more", [4]),
        ("(missing)", [3]),
    ]


def test_quantiles_count_people_who_pass_the_filters():
    halves = Split("x", quantiles=2)
    assert members(table(x=[1, 2, 3, 4]), halves) == [("Under 3", [0, 1]), ("3 or more", [2, 3])]
    assert members(table([1, 1, 1, 3], x=[1, 2, 3, 4]), halves)[1] == ("4 or more", [3])
    filtered = members(table(x=[1, 2, 3, 4]), halves, filters=[Filter("x", high=2)])
    assert filtered == [("Under 2", [0]), ("2 or more", [1])]
    assert members(table(x=[0, 0, 0, 0, 7]), halves)[1] == ("7 or more", [4])
    assert members(table(x=[3, 3]), halves) == [("Any", [0, 1])]


@pytest.mark.parametrize(
    ("period", "labels"),
    [
        ("week", ["Week of 2023-12-25", "Week of 2024-01-01", "Week of 2024-04-01"]),
        ("month", ["2023-12", "2024-01", "2024-04"]),
        ("quarter", ["2023 Q4", "2024 Q1", "2024 Q2"]),
        ("year", ["2023", "2024"]),
    ],
)
def test_calendar_periods(period, labels):
    lifetimes = table(d=days("2024-04-01", "2023-12-31", "NaT", "2024-01-01"))
    assert group_rows(lifetimes, [Split("d", period=period)]).labels == [*labels, "(missing)"]


def test_dates_cut_at_a_day():
    found = members(table(d=days("1970-01-10", "1970-01-11")), Split("d", edges=(10,)))
    assert found == [("Before 1970-01-11", [0]), ("From 1970-01-11", [1])]


def test_two_columns():
    found = members(table(a=list("xyxx"), b=list("qppq")), Split("a"), Split("b"))
    assert found == [("x · p", [2]), ("x · q", [0, 3]), ("y · p", [1])]


def test_filters_combine_and_include_their_ends():
    lifetimes = table(g=["a", "", "b", "a", "a"], x=[1, 2, 2, 3, np.nan])
    filters = [Filter("g", ("a", "(missing)")), Filter("x", low=2, high=3)]
    assert members(lifetimes, filters=filters) == [("Everyone", [1, 3])]


def test_natural_split():
    start = np.datetime64("2020-01-01") + 10 * np.arange(20)
    lifetimes = table(few=np.arange(20) % 3, many=np.arange(20), start=start)
    splits = [natural_split(lifetimes, name) for name in lifetimes.columns]
    assert splits == [Split("few"), Split("many", quantiles=4), Split("start", period="month")]


@pytest.mark.parametrize(
    ("splits", "filters", "message"),
    [
        ([Split("nope")], [], "no column 'nope'"),
        ([Split("id")], [], "1,001 groups"),
        ([Split("a"), Split("b")], [], "'a' and 'b' gives 1,001 groups"),
        ([Split("id", quantiles=2)], [], "no numbers or dates"),
        ([], [Filter("a", low=99)], "Nobody passes"),
        ([Split("a"), Split("b", quantiles=2)], [Filter("a", low=99)], "Nobody passes"),
        ([Split("d", period="month")], [Filter("a", low=99)], "Nobody passes"),
    ],
)
def test_refusals(splits, filters, message):
    row = np.arange(1001)
    lifetimes = table(id=[f"c{n}" for n in row], a=row % 40, b=row // 40, d=row.astype("M8[D]"))
    with pytest.raises(kmcore.DataError, match=message):
        members(lifetimes, *splits, filters=filters)
