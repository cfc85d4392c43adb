import pytest

from tests.inputs.reading import reading_of, survival


@pytest.mark.parametrize(
    "text",
    [
        "rownames,age,deaths,number\n1,1,200,1000\n2,2,200,800\n3,3,300,600\n4,4,150,300\n",
        "year,at risk,left\n4,300,150\n3,600,300\n2,800,200\n1,1000,200\nTotal,2700,850\n",
        "year,churned,remaining\n1,200,800\n2,200,600\n3,300,300\n4,150,150\n",
        "vuosi,a,b\n1,1000,200\n2,800,200\n3,600,300\n4,300,150\n5,150,20\n",
    ],
)
def test_life_tables(text):
    reading = reading_of(text)
    assert survival(reading, 1, 2, 3, 4) == pytest.approx([0.8, 0.6, 0.3, 0.15])
    assert reading.lifetimes.whole_periods


def test_those_missing_at_the_next_time_are_censored():
    reading = reading_of("month,at risk,left\n1,100,10\n2,60,30\n3,20,5\n")
    assert survival(reading, 1, 2, 3) == pytest.approx([0.9, 0.45, 0.3375])
    assert (reading.lifetimes.unit, reading.lifetimes.counts().people) == ("month", 100)


def test_stacked_groups_are_pooled():
    reading = reading_of(
        "strata,time,n.risk,n.event\nA,1,10,2\nA,3,8,4\nA,6,4,2\nB,2,30,3\nB,3,20,3\nB,7,5,2\n"
    )
    assert survival(reading, 1, 2, 3) == pytest.approx([0.95, 0.95 * 35 / 38, 0.875 * 21 / 28])
    assert reading.lifetimes.suggested_group == "strata"


def test_numbers_at_risk_that_rise_are_refused():
    assert "Row 2 does not add up" in reading_of("month,at risk,left\n1,10,2\n2,60,30\n").problem


def test_a_row_that_cannot_be_read_is_not_skipped():
    problem = reading_of("month,at risk,left\n1,100,10\n2,?,30\n3,20,5\n4,9,2\n").problem
    assert "In row 3, 'at risk'" in problem


def test_counted_durations_are_no_life_table():
    rows = "".join(f"{month},1,{80 - 10 * month}\n" for month in range(1, 8))
    assert reading_of(f"months,churned,count\n{rows}7,0,5\n").choices.shape == "durations"


def test_an_empty_column_of_leavers_is_not_nobody():
    assert "'left' is empty" in reading_of("month,at risk,left\n1,90,\n2,60,\n3,40,\n").problem
