import numpy as np
import pandas as pd
import pytest

from kmcore import DataError, by_calendar
from kmcore.cohorts.trend import trend_of_calendar
from tests.cohorts.simulated import AS_OF, JUNE, KINDS, calendar_of, dates, hastened, struck

START = ["2024-01-01", "2024-01-31", "2024-01-15", "2024-02-01", "2024-02-10", "2024-04-01"]
END = ["2024-01-31", "2024-02-01", "2024-03-20", "2024-02-29", "2024-03-01", None]


def test_a_hand_worked_calendar():
    table = by_calendar(START, END, "2024-03-15")
    columns = ["period", "opening", "joined", "left", "closing", "left_from_opening", "unfinished"]
    assert table[columns].to_numpy().tolist() == [
        ["2024-01", 0, 3, 1, 2, 0, False],
        ["2024-02", 2, 2, 2, 2, 1, False],
        ["2024-03", 2, 0, 1, 1, 1, True],
    ]
    np.testing.assert_allclose(table.churn_rate, [np.nan, 0.5, 0.5])
    np.testing.assert_allclose(table.annual_rate, [np.nan, 1 - 0.5**12, np.nan])
    assert not table.unusual.any()


def test_the_calendar_in_money():
    table = by_calendar(START, END, "2024-03-15", weight=[1, 10, 100, 1000, 10_000, 7])
    assert table.closing.tolist() == [110, 10_100, 100]
    assert table.churn_rate[1] == pytest.approx(10 / 110)


@pytest.mark.parametrize(
    ("period", "first", "rows"),
    [("week", "2024-01-01", 11), ("quarter", "2024 Q1", 1), ("year", "2024", 1)],
)
def test_other_periods_and_kinds_of_date(period, first, rows):
    start, end = pd.to_datetime(START).tz_localize("Asia/Tokyo"), pd.to_datetime(END).date
    table = by_calendar(start, end, pd.Timestamp("2024-03-15 08:00"), period)
    assert (table.period[0], len(table), table.closing.iloc[-1]) == (first, rows, 1)


def test_expected_leavers_are_those_at_the_other_periods_rates():
    # Each cohort loses people on its tenth day: 10 of 100, 40 of 200 and 20 of 100.
    start, end = [], []
    for month, people, left in ((1, 100, 10), (2, 200, 40), (3, 100, 20)):
        start += [f"2024-0{month}-05"] * people
        end += [f"2024-0{month}-15"] * left + [None] * (people - left)
    expected = by_calendar(start, end, "2024-03-31").expected
    assert expected.tolist() == pytest.approx([100 * 60 / 300, 200 * 30 / 200, 100 * 50 / 300])


@pytest.mark.parametrize(
    ("start", "end", "period", "message"),
    [
        (["2024-02-01"], ["2024-01-01"], "month", "ends before it starts"),
        ([None], [None], "month", "no start"),
        (["03/04/2024"], [None], "month", "Give a date like"),
        (["2024-02-01"], [], "month", "end has 0 values"),
        (["2025-02-01"], [None], "month", "Nobody had started"),
        (["2024-02-01"], [None], "day", "week, month"),
        (["1024-02-01"], [None], "month", "150 years"),
    ],
)
def test_bad_input_is_named(start, end, period, message):
    with pytest.raises(DataError, match=message):
        by_calendar(start, end, "2024-12-31", period)


def test_with_nothing_there_next_to_nothing_is_claimed():
    random, months, anything = np.random.default_rng(1), [], []
    for kind in KINDS * 40:
        calendar = calendar_of(*dates(kind, random))
        trend = trend_of_calendar(calendar)
        months.append(calendar.unusual.any())
        anything.append(bool(trend.change or trend.incidents or trend.odd_cohorts.any()))
    assert np.mean(months) <= 0.05
    assert np.mean(anything) <= 0.06


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "growth"])
def test_a_month_in_which_an_extra_five_percent_leave_is_named_alone(kind):
    random, named = np.random.default_rng(2), 0
    for _ in range(20):
        start, end = dates(kind, random)
        table = calendar_of(start, struck(start, end, random)).to_frame()
        named += table.period[table.unusual].tolist() == ["2024-06"]
    assert named >= 18


def test_several_bad_months_do_not_hide_each_other():
    random = np.random.default_rng(3)
    start, end = dates("steady", random)
    table = calendar_of(start, struck(start, end, random, 0.2, days=92)).to_frame()
    assert table.period[table.unusual].tolist() == ["2024-06", "2024-07", "2024-08"]


def test_years_before_leaving_was_recorded_are_not_unusual():
    start, end = dates("steady", np.random.default_rng(4))
    calendar = calendar_of(start[end >= JUNE], end[end >= JUNE])
    assert not calendar.unusual.any()
    assert trend_of_calendar(calendar).change is None


TRUTHS = {
    "newest cohorts": (lambda s, e, r: hastened(s, e, r, s > AS_OF - 108, 300), ("cohorts", [], 0)),
    "everyone since": (
        lambda s, e, r: hastened(s, e, r, True, 1200, AS_OF - 260),
        ("calendar", [], 0),
    ),
    "this month": (lambda s, e, r: struck(s, e, r, 0.05, AS_OF - 16, 16), (None, ["2025-06"], 0)),
    "one cohort": (
        lambda s, e, r: hastened(s, e, r, abs(s - JUNE - 14.5) < 15, 300),
        (None, [], 1),
    ),
    "both": (
        lambda s, e, r: struck(s, hastened(s, e, r, s > AS_OF - 108, 300), r),
        ("cohorts", ["2024-06"], 0),
    ),
}


@pytest.mark.parametrize("name", TRUTHS)
def test_worse_cohorts_are_told_from_a_worse_time(name):
    random, (change, truth), right = np.random.default_rng(5), TRUTHS[name], 0
    for _ in range(20):
        start, end = dates("steady", random)
        trend = trend_of_calendar(calendar_of(start, change(start, end, random)))
        cause = trend.cause if trend.change else None
        right += (cause, list(trend.incidents), trend.odd_cohorts.sum()) == truth
    assert right >= 18
