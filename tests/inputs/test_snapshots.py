import numpy as np
import pandas as pd
import pytest

from kmcore.inputs import TEMPLATES
from tests.inputs.reading import SAMPLES, asked, labels, people, reading_of, survival

MONTHS = [f"2024-{month:02}" for month in range(1, 13)]


def table(header, *histories, periods=MONTHS):
    """Each history has a cell for each period, or None for no row."""
    rows = [
        f"P{person},{period},{cell}"
        for person, history in enumerate(histories)
        for period, cell in zip(periods, history, strict=False)
        if cell is not None
    ]
    return "\n".join([header, *rows])


THREE = [(1, True), (2, True), (3, False)]


@pytest.mark.parametrize(
    ("header", "live", "gone"),
    [
        ("status", "active", "canceled"),
        ("is_active", 1, 0),
        ("churned", "no", "yes"),
        ("Status", "läuft", "beendet"),
        ("mrr", 10, 0),
        ("mrr", 10, -10),
        ("plan", "Pro", None),
    ],
)
def test_ways_to_be_gone(header, live, gone):
    histories = [live] * 4, [live, gone, gone, gone], [None, live, live, gone]
    reading = reading_of(table(f"customer,month,{header}", *histories))
    assert people(reading) == THREE
    assert (reading.lifetimes.unit, reading.lifetimes.whole_periods) == ("month", True)
    assert labels(reading, reading.lifetimes.cohort_column) == ["2024-01", "2024-01", "2024-02"]


@pytest.mark.parametrize(
    ("periods", "unit"),
    [
        (["2024-01-31", "2024-02-29", "2024-03-31", "2024-04-30"], "month"),
        (["Nov 2023", "Dec 2023", "Jan 2024", "Feb 2024"], "month"),
        (["202311", "202312", "202401", "202402"], "month"),
        (["2023-Q3", "2023-Q4", "2024-Q1", "2024-Q2"], "quarter"),
        (["2020", "2021", "2022", "2023"], "year"),
        (["2024-01-22", "2024-01-29", "2024-02-05", "2024-02-12"], "week"),
    ],
)
def test_ways_to_name_periods(periods, unit):
    histories = [5] * 4, [5], [None, 5, 5]
    reading = reading_of(table("customer,period,mrr", *histories, periods=periods))
    assert (people(reading), reading.lifetimes.unit) == (THREE, unit)


def test_a_year_and_a_month_in_columns_of_their_own():
    periods = ["2023,11", "2023,12", "2024,1", "2024,2"]
    text = table("customer,year,month,mrr", [5] * 4, [5], [None, 5, 5], periods=periods)
    assert people(reading_of(text)) == THREE


def test_quarterly_billing_is_asked_about():
    quarterly = [30, None, None] * 4
    text = table("customer,month,amount", quarterly, quarterly[:4], [10] * 12, [10] * 2)
    assert (asked(reading_of(text)), reading_of(text).question.suggested) == ("gaps", "final")
    assert people(reading_of(text, gaps="final")) == [(2, True), (6, True), *[(11, False)] * 2]
    assert people(reading_of(text, gaps="first")) == [(1, True), (1, True), (2, True), (11, False)]


def test_a_standing_base_is_asked_about():
    text = table("customer,month,mrr", *[[5] * 4] * 30, [None, 5, 5], [None, 5, 5, 5])
    assert asked(reading_of(text)) == "first_period_new"
    assert people(reading_of(text, first_period_new=False)) == [(2, False), (2, True)]
    assert len(reading_of(text, first_period_new=True).lifetimes) == 32


def test_a_tenure_makes_the_standing_base_enter_late():
    text = table("customer,month,tenure", [10, 11], [10, 11, 12, 13], [None, 0, 1, 2], [None, 0])
    assert survival(reading_of(text), 1, 12) == [0.5, 0.25]


def test_those_who_started_before_the_first_period_enter_late():
    old, new = "2023-01-01", "2024-02-01"
    text = table("customer,month,signup", [old] * 2, [old] * 4, [None, *[new] * 3], [None, new])
    assert survival(reading_of(text), 29, 425) == [0.5, 0.25]


def test_dates_on_the_rows_win():
    reading = reading_of(
        "EmployeeID,RecordDate,HireDate,TerminationDate\n"
        "1,2020-12-31,2020-01-01,\n1,2021-12-31,2020-01-01,\n1,2022-12-31,2020-01-01,\n"
        "2,2020-01-31,2020-01-01,2020-01-31\n"
        "3,2020-12-31,2020-01-01,\n3,2021-01-11,2020-01-01,2021-01-11\n"
    )
    assert people(reading) == [(30, True), (376, True), (1095, False)]


def test_the_template():
    assert people(reading_of(TEMPLATES["snapshots"])) == [(1, True), (2, False), (2, True)]


def test_the_sample_follows_its_model():
    # Chances of leaving are Beta(1.2, 7) for 60% of people and Beta(1.2, 16) for the others.
    stay = [np.prod([(b + n) / (1.2 + b + n) for n in range(6)]) for b in (7, 16)]
    reading = reading_of((SAMPLES / "billing_synthetic.csv").read_bytes())
    assert survival(reading, 6) == pytest.approx([0.6 * stay[0] + 0.4 * stay[1]], abs=0.05)


def test_months_may_be_a_spreadsheets_day_numbers():
    days = [45292, 45323, 45352, 45383]  # The firsts of January to April 2024.
    rows = [f"c{n},{day},active" for n in range(8) for day in days[: 4 if n % 2 else 2]]
    rows += [f"c{n},{days[2]},churned" for n in range(0, 8, 2)]
    reading = reading_of("\n".join(["customer,month,status", *rows]), first_period_new=True)
    assert survival(reading, 1, 2, 3) == pytest.approx([1, 0.5, 0.5])


def test_the_thin_first_months_of_a_growing_business_count():
    months = pd.period_range("2022-01", periods=24, freq="M")
    rows = [f"c{n},{month}" for age, month in enumerate(months) for n in range(1 + age**2)]
    reading = reading_of("\n".join(["customer,month", *rows]))
    assert (reading.report.used, people(reading)[-1]) == (len(rows), (23, False))


@pytest.mark.parametrize(
    "periods",
    [
        ["2009-2010", "2010-2011", "2011-2012", "2012-2013"],
        ["2009-10", "2010-11", "2011-12", "2012-13"],
        ["44927", "44958", "44986", "45017"],
    ],
)
def test_seasons_and_day_numbers_are_periods(periods):
    stays = {"a": periods[:2], "b": periods[1:], "c": periods[2:3], "d": periods}
    rows = [f"{name},{period}" for name, theirs in stays.items() for period in theirs]
    text = "\n".join(["customer,season", *rows])
    reading = reading_of(text, shape="snapshots", period="season")
    assert people(reading) == [(1, True), (2, False), (2, True), (3, False)]
