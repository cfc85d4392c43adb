import numpy as np
import pytest

from tests.inputs.reading import asked, labels, people, reading_of, survival

# A leaves after 10 days. B is followed to the latest date, 25 January.
TWO = [(10, True), (20, False)]


def two(a_start, a_end, b_start, b_end=""):
    return f'start date,end date\n"{a_start}","{a_end}"\n"{b_start}","{b_end}"\n'


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-01-15", "2024-01-25", "2024-01-05"),
        ("2024-01-15T23:30:00-05:00", "2024-01-25 01:00:00.5 UTC", "2024-01-05T10:00Z"),
        ("15/01/2024", "25/01/2024", "05/01/2024"),
        ("1/15/24 8:26 PM", "1/25/24 9:00 AM", "1/5/24 11:00 PM"),
        ("15.01.2024", "25.01.2024", "5.1.2024"),
        ("Jan 15, 2024", "Thursday, 25 January 2024", "05-Jan-24"),
        ("20240115", "20240125", "20240105"),
        ("45306", "45316", "45296"),
        ("1705312800", "1706176800000", "1704448800"),
    ],
)
def test_ways_to_write_a_date(dates):
    reading = reading_of(two(*dates))
    assert people(reading) == TWO
    assert reading.choices.as_of == "2024-01-25"


@pytest.mark.parametrize(
    "end",
    [
        "NULL",
        "9999-12-31",
        "0000-00-00",
        "1900-01-01",
        "2090-01-01",
        "1/0/1900",
        "1899-12-31",
        "00:00:00",
    ],
)
def test_ways_to_say_still_active(end):
    choices = {"ends": "left"} if end == "2090-01-01" else {}
    assert people(reading_of(two("2024-01-15", "2024-01-25", "2024-01-05", end), **choices)) == TWO


def test_day_or_month_first_is_asked_where_no_date_tells():
    text = two("01/02/2024", "01/03/2024", "01/01/2024")
    assert asked(reading_of(text)) == "day_first"
    assert people(reading_of(text, day_first=True)) == [(29, True), (60, False)]
    assert people(reading_of(text, day_first=False)) == [(1, True), (2, False)]


def test_one_late_date_settles_the_order():
    text = "start,end\n" + "01/02/2024,01/03/2024\n" * 5000 + "13/01/2024,\n"
    assert reading_of(text).choices.day_first is True


def test_two_digit_years_in_front_are_not_misread():
    rows = "".join(f"24-01-{day:02},\n" for day in range(1, 20))
    assert "two-digit year" in reading_of(f"start,end\n{rows}").problem


def test_an_earlier_as_of_date_censors_and_sets_aside():
    reading = reading_of(two("2024-01-05", "2024-01-25", "2024-01-15"), as_of="2024-01-10")
    assert people(reading) == [(5, False)]
    assert reading.report.reasons == {"Starts after the as-of date": 1}


RENEWALS = (
    "customer,start,end,plan\n"
    "a,2024-01-11,2024-01-21,Pro\n"
    "a,2024-01-01,2024-01-10,Basic\n"
    "a,2024-01-23,,Pro\n"
    "b,2024-01-01,2024-01-31,Pro\n"
)


def test_renewals_are_one_spell_with_the_first_rows_traits():
    reading = reading_of(RENEWALS)
    assert people(reading) == [(8, False), (20, True), (30, True)]
    assert labels(reading, "plan") == ["Basic", "Pro", "Pro"]
    assert len(reading_of(RENEWALS, renewals=False).lifetimes) == 4


def test_overlapping_rows_stand_alone():
    reading = reading_of(RENEWALS + "b,2024-01-05,2024-01-07,Pro\n")
    assert reading.choices.renewals is False
    assert len(reading.lifetimes) == 5


def test_where_every_row_has_an_end_nobody_is_silently_a_leaver():
    text = two("2024-01-05", "2024-01-15", "2024-01-05", "2024-01-25")
    assert asked(reading_of(text)) == "ends"
    assert people(reading_of(text, ends="latest-active")) == TWO
    assert people(reading_of(text, ends="left")) == [(10, True), (20, True)]
    assert people(reading_of(text, ends="last-seen", inactive_after=7)) == [(10, True), (13, False)]


def test_a_status_says_who_left():
    text = "signup,last seen,status\n2024-01-15,2024-01-25,churned\n2024-01-05,2024-01-22,active\n"
    assert people(reading_of(text)) == TWO


def test_a_leaver_without_a_date_is_not_counted_as_active():
    reading = reading_of(
        "start,end,churned\n2024-01-15,2024-01-25,1\n2024-01-05,,0\n2024-01-07,,1\n"
    )
    assert people(reading) == TWO
    assert reading.report.frame()["Row"].tolist() == [4]


def test_billing_dates_are_not_mistaken_for_the_start_or_end():
    reading = reading_of(
        "id,Created,Start Date,Current Period End,Trial End,Canceled At,Ended At\n"
        "1,2024-01-14,2024-01-15,2024-02-15,2024-01-16,2024-01-20,2024-01-25\n"
        "2,2024-01-04,2024-01-05,2024-02-05,,,\n"
    )
    assert people(reading) == TWO


def test_recorded_since_gives_late_entry():
    text = "start,end\n2024-01-01,2024-01-31\n2024-01-21,2024-01-26\n2024-01-21,\n"
    # On day 5 only the two later starters are at risk: the first was recorded from day 20.
    assert survival(reading_of(text, recorded_since="2024-01-21"), 5) == [0.5]
    assert survival(reading_of(text), 5) == pytest.approx([2 / 3])


def test_an_export_without_its_early_leavers_is_noticed_and_corrected():
    random = np.random.default_rng(3)
    start = np.datetime64("2020-01-01") + random.integers(0, 1400, 8000)
    end = start + random.geometric(1 / 200, 8000)
    since, last = np.datetime64("2022-06-01"), np.datetime64("2023-12-31")
    rows = [f"{s},{e if e <= last else ''}" for s, e in zip(start, end, strict=True) if e >= since]
    text = "\n".join(["start,end", *rows])
    assert asked(reading_of(text)) == "recorded_since"
    corrected = survival(reading_of(text, recorded_since=str(since)), 100, 300)
    assert corrected == pytest.approx([0.995**100, 0.995**300], abs=0.02)


@pytest.mark.parametrize(
    ("written", "zero"),
    [
        (lambda day: str(day).replace("-", ""), "00000000"),
        (lambda day: day.astype("M8[ms]").astype(int), "0"),
        (lambda day: day.astype("M8[s]").astype(int), "0.0"),
    ],
)
def test_an_end_of_zero_is_no_end(written, zero):
    starts = np.datetime64("2024-01-01") + np.arange(60)
    rows = (f"{written(d)},{zero if n % 3 else written(d + 2)}" for n, d in enumerate(starts))
    lifetimes = reading_of("\n".join(["start date,cancel date", *rows])).lifetimes
    assert (len(lifetimes), lifetimes.rows.event.sum()) == (60, 20)


def test_scheduled_ends_in_a_recent_export_do_not_move_its_last_day():
    exported = np.datetime64("today") - 30
    starts = exported - np.arange(600)
    rows = (f"{start},{start + 100 if n % 2 else ''}" for n, start in enumerate(starts))
    reading = reading_of("\n".join(["start date,end date", *rows]))
    assert (reading.choices.as_of, reading.lifetimes.rows.event.sum()) == (str(exported), 250)
