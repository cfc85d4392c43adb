"""Cohorts stand in the order of what their labels mean."""

import random

import pytest

from kmcore.grouping import values_of
from tests.inputs.reading import asked, reading_of, survival

TIMES = [
    "2023-11|2023-12|2024-01",
    "Nov|Dec|Jan",
    "novembre|décembre|janvier",
    "Okt.|Dez.|Mär.",
    "ноябрь|декабрь|январь",
    "diciembre de 2023|enero de 2024|abril de 2024",
    "Nov 23|Dec 23|Jan 24",
    "Jun-22|Jan-23|Mar-24",
    "Jan 29|Feb 5|Feb 12",
    "01/11/2023|01/12/2023|01/01/2024",
    "11/01/2023|12/01/2023|01/01/2024",
    "11/23|12/23|01/24",
    "2023 Q4|2024 Q1|2024 Q2",
    "Q3 2023|Q4 2023|Q1 2024",
    "FY23 Q4|FY24 Q1|FY24 Q2",
    "4Q23|1Q24|2Q24",
    "T4 2023|T1 2024|T2 2024",
    "H2 2023|H1 2024|H2 2024",
    "Q4|Q1|Q2",
    "2023-W52|2024-W01|2024-W05",
    "Week 3|Week 9|Week 10",
    "KW 51|KW 52|KW 1",
    "2019|2020|2021",
    "FY22|FY23|FY24",
    "2010/11|2011/12|2012/13",
    "202311|202312|202401",
    "2023M12|2024M1|2024M10",
    "2023年12月|2024年1月|2024年10月",
    "Dec 21 - Dec 27|Dec 28 - Jan 3|Jan 4 - Jan 10",
    "Dec 21 - Dec 27, 2025|Dec 28 - Jan 3, 2026|Jan 4 - Jan 10, 2026",
    "2023-12-25/2023-12-31|2024-01-01/2024-01-07|2024-01-08/2024-01-14",
    "20231201-20231231|20240101-20240131|20240201-20240229",
    "Oct-Dec 2023|Jan-Mar 2024|Apr-Jun 2024",
    "Week of Dec 25, 2023|Week of Jan 1, 2024|Week of Jan 8, 2024",
    "Dec 2023 (n=90)|Jan 2024 cohort|Feb 2024*",
    "Before 2024|Jan 2024|Feb 2024",
    "Cohort 2|Cohort 9|Cohort 10",
    "2|9|10",
]
NOT_TIMES = [
    "Tier 1|Tier 2|Tier 3",
    "Age 18-24|Age 25-34|Age 50+",
    "18-24|25-34|35-49",
    "Regular|High end|Trial",
    "1 month|3 months|12 months",
    "Marketing|Decision makers|Novices",
    "Junior 2024|Marketing 2024|Separated 2024",
    "1000-1999|2000-2999|3000-3999",
    "v1.9|v1.10|v2.0",
    "A|B|C",
]
FULL, STAIRS = ("900,700,600", "800,650,500", "750,500,420"), ("900,700,600", "800,650,", "750,,")


def table(labels, cells, corner="Cohort", order=(1, 2, 0)):
    rows = [f'"{labels[place]}",{cells[place]}' for place in order]
    return "\n".join([f"{corner},Month 0,Month 1,Month 2", *rows])


def column_of(text):
    lifetimes = reading_of(text).lifetimes
    name = lifetimes.cohort_column
    return lifetimes.columns[name], values_of(lifetimes, name)


@pytest.mark.parametrize("labels", TIMES)
def test_times_stand_oldest_first(labels):
    labels = labels.split("|")
    column, groups = column_of(table(labels, FULL))
    assert column.ordered
    assert column.labels.to_pylist() == groups == labels


@pytest.mark.parametrize("labels", NOT_TIMES)
def test_other_labels_are_no_time_order_even_on_a_staircase(labels):
    assert not column_of(table(labels.split("|"), STAIRS))[0].ordered


def test_numbers_are_a_time_order_only_on_a_staircase():
    labels = ["Wave 1", "Wave 2", "Wave 3"]
    assert not column_of(table(labels, FULL, "Name"))[0].ordered
    assert column_of(table(labels, STAIRS, "Name"))[1] == labels
    assert column_of(table(["3", "2", "1"], STAIRS))[1] == ["3", "2", "1"]


def test_the_staircase_tells_where_a_whole_year_begins():
    months = ["Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec", "Jan", "Feb", "Mar"]
    rows = [
        ",".join([month, *(str(900 - 20 * period + age) for period in range(12 - age))])
        for age, month in enumerate(months)
    ]
    header = ",".join(["Cohort", *map(str, range(12))])
    assert column_of("\n".join([header, *sorted(rows)]))[1] == months


@pytest.mark.parametrize(
    ("cells", "choices"),
    [
        (("800,400,200,100", "800,400,200,0", "800,400,0,0", "800,0,0,0"), {}),
        (
            ("800,400,200,100", "800,400,200,200", "800,400,400,400", "800,800,800,800"),
            {"repeats_unreached": True},
        ),
    ],
)
def test_shuffled_rows_keep_their_staircase(cells, choices):
    rows = [
        f"{label},{row}" for label, row in zip(("Nov", "Dec", "Jan", "Feb"), cells, strict=True)
    ]
    for seed in range(4):
        text = "\n".join(["Cohort,0,1,2,3", *random.Random(seed).sample(rows, 4)])
        assert survival(reading_of(text, **choices), 1, 2, 3) == pytest.approx([0.5, 0.25, 0.125])


def test_shuffled_rows_lose_the_same_unfinished_cells():
    text = (
        "Cohort,0,1,2,3\nMar,800,400,390,\nFeb,800,400,200,195\nApr,800,790,,\nJan,800,400,200,100"
    )
    assert asked(reading_of(text)) == "drop_last_period"
    dropped = reading_of(text, drop_last_period=True)
    assert survival(dropped, 1, 2, 3) == pytest.approx([0.5, 0.25, 0.125])


def test_weekly_cohorts_share_a_step_of_monthly_zeros():
    cells = ["80,40,20"] * 2 + ["80,40,0"] * 4 + ["80,0,0"] * 4
    rows = [f"2024-W{week:02},{row}" for week, row in enumerate(cells, 1)]
    assert survival(reading_of("\n".join(["Cohort,M0,M1,M2", *rows])), 1, 2) == [0.5, 0.25]


def test_a_cohort_that_died_out_within_a_staircase_keeps_its_zero():
    text = "Cohort,0,1,2,3,4\nJan,16,8,4,2,1\nFeb,16,0,0,0,0\nMar,16,8,4,0,0\nApr,16,8,0,0,0\n"
    assert survival(reading_of(text + "May,16,0,0,0,0\n"), 1) == [24 / 64]
