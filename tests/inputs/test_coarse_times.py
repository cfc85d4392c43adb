"""Starts and ends that are periods, and times that are bounds. Curves are worked out by hand."""

import pandas as pd
import pytest

from kmcore import kaplan_meier
from tests.inputs.reading import asked, lifetimes_of, people, reading_of, survival

STAYS = [
    ("2022-01", "2022-04"),
    ("2022-10", "2023-04"),
    ("2022-10", None),
    ("2023-07", None),
    ("2023-10", None),
]


def written(form, still_there=""):
    def text(month):
        return pd.Period(month).strftime(form) if month else still_there

    return [f"{text(start)},{text(end)}" for start, end in STAYS]


def in_months(header, rows):
    lifetimes = lifetimes_of(reading_of("\n".join([header, *rows]))).in_unit("month")
    return sorted(zip(lifetimes.rows.duration.tolist(), lifetimes.rows.event.tolist(), strict=True))


BY_HAND = [(0, False), (3, False), (3, True), (6, True), (12, False)]


@pytest.mark.parametrize("still_there", ["", "present"])
@pytest.mark.parametrize("form", ["%Y%m", "%Y%m.0", "Q%q %Y", "%Y-Q%q", "%b '%y", "%b ’%y"])
def test_periods_as_start_and_end(form, still_there):
    assert in_months("joined,left", written(form, still_there)) == BY_HAND


@pytest.mark.parametrize("form", ["%Y,%m", "%Y,%B", "%Y.0,%m.0", " %Y, %m"])
def test_a_year_and_a_month_in_two_columns(form):
    rows = [f"{row},{'active' if row[-1] == ',' else 'left'}" for row in written(form, ",")]
    assert in_months("start_year,start_month,end_year,end_month,status", rows) == BY_HAND


def test_months_as_numbers_are_not_subtracted():
    rows = ["202211,202302,1", "202212,202301,1", "202212,202304,0"]
    assert in_months("start,end,churned", rows) == [(1, True), (3, True), (4, False)]


def test_years_with_no_end_for_those_still_there():
    rows = ["A,2015,2017", "B,2016,present", "C,2018,2021", "D,2020,present"]
    found = in_months("name,term start,term end", rows)
    assert found == [(12, False), (24, True), (36, True), (60, False)]


@pytest.mark.parametrize("form", ["%b %y", "%m/%y", "Fall %Y"])
def test_a_start_that_is_no_sure_date_is_named(form):
    problem = reading_of("\n".join(["joined,left", *written(form)])).problem
    assert problem.startswith(f"'joined' holds '{written(form)[0].split(',')[0]}'")


@pytest.mark.parametrize("header", ["weeks", "time"])
def test_a_plus_marks_those_still_there(header):
    """Freireich's 6-MP arm, as Gehan (1965) writes it."""
    times = "6 6 6 6+ 7 9+ 10 10+ 11+ 13 16 17+ 19+ 20+ 22 23 25+ 32+ 32+ 34+ 35+"
    reading = reading_of(
        "\n".join([f"{header},ward", *(f"{t},{len(t) + 4}" for t in times.split())])
    )
    assert survival(reading, 6, 10, 23) == pytest.approx([0.857, 0.753, 0.448], abs=5e-4)
    assert people(reading)[-1] == (35, False)


@pytest.mark.parametrize("cap", ["3+", ">2", "3 or more"])
def test_capped_times_stay_in_the_curve_up_to_the_cap(cap):
    rows = ["<1,1", "1,1", "1,0", "2,1", "2,0", "2,0", f"{cap},1", f"{cap},0"]
    reading = reading_of("\n".join(["years,churned", *rows]))
    assert survival(reading, 0, 1, 2) == pytest.approx([7 / 8, 6 / 8, 6 / 8 * 4 / 5])
    assert kaplan_meier(lifetimes_of(reading).counts()).time[-1] == 2


def test_one_cap_does_not_say_that_everyone_else_left():
    assert asked(reading_of("tenure\n1\n2\n2\n3\n5+\n5+")) == "event"


def test_ranges_among_times_are_not_just_left_out():
    rows = ["<6,1", "<6,1", "7,0", "8,1", "9,0", "12,0"]
    assert "a range in 'months'" in reading_of("\n".join(["months,churned", *rows])).problem


def test_years_that_are_all_filled_in_need_no_status():
    text = "name,start,end\nA,2015,2017\nB,2016,2021\nC,2018,2021"
    assert asked(reading_of(text)) == "ends"


def test_a_time_of_day_is_no_time_stayed():
    rows = ["2024-01-01,09:30,2024-01-11,yes", "2024-01-06,14:05,,no", "2024-01-21,11:45,,no"]
    reading = reading_of("\n".join(["start,time,end,churned", *rows]))
    assert people(reading) == [(0, False), (10, True), (15, False)]
    assert reading_of("time,churned\n09:30,yes\n14:05,no\n11:45,no").lifetimes is None
