import numpy as np
import pytest

from tests.inputs.reading import asked, labels, reading_of, survival

# 2,000 -> 1,600 -> 1,400 and 1,000 -> 200: 1,800 of 3,000 stay, then 7 of 8.
CURVE = pytest.approx([0.6, 0.525])

LAYOUTS = {
    "wide": "Cohort,Month 0,Month 1,Month 2\nJan,2000,1600,1400\nFeb,1000,200,\n",
    "short rows": "Cohort,0,1,2\nJan,2000,1600,1400\nFeb,1000,200\n",
    "dash": "Cohort,M0,M1,M2\nJan,2000,1600,1400\nFeb,1000,200,-\n",
    "minus one": "Cohort,M0,M1,M2\nJan,2000,1600,1400\nFeb,1000,200,-1\n",
    "no header": "Jan,2000,1600,1400\nFeb,1000,200,\n",
    "size column": "Cohort,Users,Week_1,Week_2\nJan,2000,1600,1400\nFeb,1000,200,\n",
    "percents": "Cohort,Size,Day 0,Day 1,Day 2\nJan,2000,100%,80%,70%\nFeb,1000,100%,20%,\n",
    "bare percents": "Cohort,Size,0,1,2\nJan,2000,100,80,70\nFeb,1000,100,20,\n",
    "three decimals": "Cohort,Size,M1,M2\nJan,2000,80.000,70.000\nFeb,1000,20.001,\n",
    "fractions": "Cohort;Size;1;2\nJan;2000;0,8;0,7\nFeb;1000;0,2;\n",
    "size as period 0": "Cohort,0,1,2\nJan,2000,80%,70%\nFeb,1000,20%,\n",
    "both in a cell": "Cohort,0,1,2\nJan,2000 (100%),1600 (80%),1400 (70%)\nFeb,1000,200 (20%),\n",
    "thousands": "Kohorte;Monat 0;Monat 1;Monat 2\nJan;2.000;1.600;1.400\nFeb;1.000;200;\n",
    "from one": "Cohort,Size,1,2,3\nJan,2000,2000,1600,1400\nFeb,1000,1000,200,\n",
    "pivot table": "Sum of users,Column Labels\nRow Labels,0,1,2,Grand Total\n"
    "Jan,2000,1600,1400,5000\nFeb,1000,200,,1200\nGrand Total,3000,1800,1400,6200\n",
    "unnamed total": "Cohort,0,1,2\nJan,2000,1600,1400\nFeb,1000,200,\n,3000,1800,1400\n",
    "calendar": "Cohort,2024-01,2024-02,2024-03\n2024-01,2000,1600,1400\n2024-02,,1000,200\n",
    "transposed": "Month,Jan,Feb,Total\n0,2000,1000,3000\n1,1600,200,1800\n2,1400,,1400\n",
    "transposed sizes": ",Jan,Feb\nSize,2000,1000\nMonth 1,1600,200\nMonth 2,1400,\n",
    "long": "cohort,period,users\nFeb,1,200\nJan,0,2000\nJan,2,1400\nJan,1,1600\nFeb,0,1000\n",
    "long with rates": "cohort_month,month_number,cohort_size,retained,retention_rate\n"
    "2024-01-01,1,2000,1600,0.8\n2024-01-01,2,2000,1400,0.7\n2024-02-01,1,1000,200,0.2\n",
    "long by date": "cohort,activity_month,active_users\n2024-01,2024-01,2000\n"
    "2024-01,2024-02,1600\n2024-01,2024-03,1400\n2024-02,2024-02,1000\n2024-02,2024-03,200\n",
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts_give_the_same_curve(text):
    reading = reading_of(text)
    assert survival(reading, 1, 2) == CURVE
    assert reading.lifetimes.whole_periods
    assert reading.lifetimes.sizes_known
    assert reading.lifetimes.suggested_group in reading.lifetimes.columns
    assert np.nansum(reading.cohorts[0]) == 3000


def test_shares_without_sizes_weigh_alike_until_sizes_are_entered():
    text = "Cohort,0,1,2\nJan,1,0.8,0.7\nFeb,1,0.2,\n"
    reading = reading_of(text)
    assert survival(reading, 1, 2) == pytest.approx([0.5, 0.4375])
    assert not reading.lifetimes.sizes_known
    sized = reading_of(text, sizes=(("Jan", 2000), ("Feb", 1000)))
    assert survival(sized, 1, 2) == CURVE
    assert sized.lifetimes.sizes_known


def test_uneven_steps_land_on_their_times():
    reading = reading_of("date,installs,D1,D7,D30\n2024-01-01,1000,40%,20%,10%\n")
    assert survival(reading, 1, 6, 7, 29, 30) == pytest.approx([0.4, 0.4, 0.2, 0.2, 0.1])
    assert reading.lifetimes.unit == "day"


def test_fewer_at_period_0_than_started_is_a_first_drop():
    reading = reading_of("Cohort,Size,Week 0,Week 1\nJan,1000,900,450\n")
    assert survival(reading, 0, 1) == pytest.approx([0.9, 0.45])


def test_a_group_column_pools_cohorts():
    reading = reading_of("Plan,Cohort,0,1\nA,Jan,50,40\n,Feb,50,30\nB,Jan,20,5\n")
    assert reading.lifetimes.suggested_group == "Plan"
    assert labels(reading, "Plan")[:3] == ["A", "A", "B"]
    assert list(reading.cohorts.index) == ["A · Jan", "A · Feb", "B · Jan"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_staircase_of_zeros_is_not_reached(order):
    rows = ["A,200,100,50,25", "B,200,100,50,0", "C,200,100,0,0"][::order]
    reading = reading_of("\n".join(["Cohort,0,1,2,3", *rows]))
    assert survival(reading, 1, 2, 3) == pytest.approx([0.5, 0.25, 0.125])


def test_other_zeros_are_data():
    assert survival(reading_of("Cohort,0,1,2\nA,20,10,0\nB,20,10,10\nC,20,10,\n"), 2) == [0.25]


def test_zeros_in_only_the_newest_cohort_are_asked_about():
    text = "Cohort,0,1,2\nJan,2000,1600,1400\nFeb,1000,200,0\n"
    assert asked(reading_of(text)) == "zeros_unreached"
    assert survival(reading_of(text, zeros_unreached=True), 1, 2) == CURVE
    assert survival(reading_of(text, zeros_unreached=False), 2) == pytest.approx([14 / 30])


def test_a_staircase_of_repeats_is_asked_about():
    text = "Cohort,0,1,2,3\nA,200,100,50,25\nB,200,100,50,50\nC,200,100,100,100\n"
    assert asked(reading_of(text)) == "repeats_unreached"
    assert survival(reading_of(text, repeats_unreached=True), 3) == pytest.approx([0.125])


def test_an_unfinished_period_is_asked_about():
    text = "Cohort,0,1,2,3\nA,800,400,200,100\nB,800,400,200,195\nC,800,400,390,\nD,800,790,,\n"
    assert asked(reading_of(text)) == "drop_last_period"
    dropped = reading_of(text, drop_last_period=True)
    assert survival(dropped, 1, 2, 3) == pytest.approx([0.5, 0.25, 0.125])
    assert survival(reading_of(text, drop_last_period=False), 1) == pytest.approx([1990 / 3200])


def test_rises_are_named_and_can_be_capped():
    text = "Cohort,Week 0,Week 1,Week 2,Week 3\nA,50,20,30,10\n"
    assert "row 2, column 'Week 2' (20 to 30)" in reading_of(text).question.text
    capped = reading_of(text, cap_rises=True)
    assert survival(capped, 1, 2, 3) == pytest.approx([0.4, 0.4, 0.2])
    assert capped.lifetimes.upper_bound


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("Cohort,1,2,3\nJan,2000,1600,1400\nFeb,1000,200,\n", {"first_is_start": True}),
        ("Cohort,Size,1,2\nJan,2000,80,70\nFeb,1000,20,\n", {"scale": "percents"}),
        (
            "cohort,size,month,churned\nJan,2000,1,400\nJan,2000,2,200\nFeb,1000,1,800\n",
            {"tally": "leaving"},
        ),
    ],
)
def test_what_a_table_does_not_tell_is_asked(text, choices):
    assert asked(reading_of(text)) in choices
    assert survival(reading_of(text, **choices), 1, 2) == CURVE


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("500,4oo,300", "'4oo' in row 3, column 'Day 1' is not a number"),
        ("$500,$400,", "'$500' in row 3, column 'Day 0' is an amount of money"),
        ("500,-4,", "'-4' in row 3, column 'Day 1'"),
        ("500,400.5,300", "'400.5' in row 3, column 'Day 1' is not a whole number"),
        ("500,,300", "row 3, column 'Day 1' is empty"),
        ("500,400,300,200", "Row 3 has more cells than the header"),
    ],
)
def test_a_bad_cell_is_named(cells, message):
    assert message in reading_of(f"Cohort,Day 0,Day 1,Day 2\nA,900,800,700\nB,{cells}\n").problem


def test_a_repeated_period_is_named():
    problem = reading_of("cohort,period,users\nJan,0,20\nJan,1,10\nJan,1,12\n").problem
    assert "Rows 3 and 4" in problem
