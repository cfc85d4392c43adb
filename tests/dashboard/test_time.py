"""Calendar months, units and whole periods."""

import numpy as np
import pandas as pd
import pytest

from kmdash.analysis.settings import Forecasting
from kmdash.findings.summary import summary_table
from kmdash.results.triangle import triangle
from kmdash.results.worth import Worth
from tests.dashboard.studies import counted, study_of


def billed_monthly(leavers=(30, 15, 10), stayers=45, day=15):
    """Nine cohorts alike, whose leavers go on their first, second and third anniversaries."""
    rows = ["start date,end date"]
    for start in pd.date_range("2024-01-01", periods=9, freq="MS") + pd.Timedelta(days=day - 1):
        for months, people in enumerate(leavers, 1):
            rows += [f"{start.date()},{(start + pd.DateOffset(months=months)).date()}"] * people
        rows += [f"{start.date()},"] * stayers
    return "\n".join(rows)


def test_cohorts_that_are_billed_alike_read_alike():
    study = study_of(billed_monthly())
    assert study.words.unit == "month"
    found = triangle(study)
    assert found.times[:4].tolist() == [0, 1, 2, 3]
    np.testing.assert_allclose(found.shares[:, 1:4], [[0.7, 0.55, 0.45]] * 9)


@pytest.mark.parametrize("unit", ["day", "week", "month", "quarter", "year"])
def test_monthly_payments_fall_on_anniversaries_in_any_unit(unit):
    settings = Forecasting(revenue=10, horizon=6, discount_rate=0)
    worth = Worth(study_of(billed_monthly(), forecasting=settings).in_unit(unit))
    paid = worth.value(worth.forecasts.focus).value
    assert paid == pytest.approx(10 * (1 + 0.7 + 0.55 + 3 * 0.45))


@pytest.mark.parametrize(
    ("end", "unit"), [("2010-03-01", "day"), ("2012-01-01", "month"), ("2024-01-01", "year")]
)
def test_dates_open_in_a_unit_that_suits_them(end, unit):
    assert study_of(f"start,end\n2010-01-01,{end}\n2010-01-02,\n").words.unit == unit


def test_the_unit_converts_where_the_file_tells_its_own():
    study = study_of("days,churned\n90,1\n400,0\n", display__horizon=365.25).in_unit("month")
    assert study.everyone.counts.time[0] == pytest.approx(90 * 12 / 365.25)
    assert study.view.display.horizon == 12


def test_the_unit_is_only_a_name_where_the_file_tells_none():
    study = study_of("tenure,churned\n90,1\n400,0\n", display__horizon=100.0)
    named = study.in_unit("day").in_unit("month")
    assert (named.words.unit, named.everyone.counts.time[0]) == ("month", 90)
    assert named.view.display.horizon == 100


@pytest.mark.parametrize("unit", ["month", "year"])
def test_constant_monthly_churn_fits_the_exponential(unit):
    there = [round(100_000 * 0.8**month) for month in range(13)]
    rows = [("a", month, 1, there[month - 1] - there[month]) for month in range(1, 13)]
    study = study_of(counted(*rows, ("a", 12, 0, there[12]))).in_unit(unit)
    rate = -np.log(0.8) * (12 if unit == "year" else 1)
    assert summary_table(study).rows[0][-2] == f"{rate:.3g}"


@pytest.mark.parametrize("unit", ["day", "week"])
def test_a_finer_unit_reads_monthly_counts_at_the_ends_of_months(unit):
    study = study_of("Cohort,M0,M1,M2,M3,M4,M5,M6\nA,1000,900,800,700,600,500,400\n").in_unit(unit)
    assert study.everyone.curve.at(study.headline_time).value == pytest.approx(0.4)


def test_fine_whole_numbers_stay_exact_times():
    assert not study_of("days,churned\n90,1\n400,0\n").everyone.counts.whole_periods


def test_the_triangle_leaves_blank_what_was_not_reached():
    text = "Cohort,M0,M1,M2,M3\n2024-01,10,0,0,0\n2024-02,10,8,4,\n2024-03,10,0,,\n"
    shares = triangle(study_of(text)).shares
    np.testing.assert_allclose(shares, [[1, 0, 0], [1, 0.8, 0.4], [1, 0, np.nan]])


def test_bare_years_open_as_whole_years():
    lifetimes = study_of("name,start,end\nA,2019,2020\nB,2019,\nC,2020,2021\nD,2021,").lifetimes
    assert (lifetimes.unit, lifetimes.whole_periods) == ("year", True)
    assert lifetimes.rows.duration.tolist() == [1, 2, 1, 0]
