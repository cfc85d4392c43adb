"""Synthetic files with the quirks of ordinary exports."""

import numpy as np
import pandas as pd
import pytest

from tests.inputs.reading import asked, people, reading_of, survival


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


def days_after(day, days):
    return np.datetime64(day) + np.asarray(days)


@pytest.mark.parametrize(
    "rows",
    [
        ["100,90,80,70", "100,90,80,0", "100,90,0,0", "100,0,0,0"],
        ["200,90%,80%,70%", "200,90%,80%,0%", "200,90%,0%,0%", "200,0%,0%,0%"],
    ],
)
def test_newest_cohort_of_only_zeros_has_not_reached_its_first_period(rows):
    lines = [f"2024-0{month},{row}" for month, row in enumerate(rows, 1)]
    reading = reading_of("\n".join(["cohort,size,month 1,month 2,month 3", *lines]))
    assert survival(reading, 1, 2, 3) == pytest.approx([0.9, 0.8, 0.7])


AS_OF = pd.Timestamp("2024-12-14")


def bills(first_days=range(330), late=lambda person, bill: 0, opens="2024-01-01"):
    """The bills up to the middle of a month, and each person's (months stayed, left)."""
    rows, truth = [], []
    for person, day in enumerate(first_days):
        start, paid = pd.Timestamp("2024-01-01") + pd.Timedelta(days=day), 1 + person % 17
        due = [d for n in range(40) if (d := start + pd.DateOffset(months=n)) <= AS_OF]
        dates = [d + pd.Timedelta(days=late(person, n)) for n, d in enumerate(due[:paid])]
        rows += [(f"C{person}", d, 20, start) for d in dates if pd.Timestamp(opens) <= d <= AS_OF]
        truth.append((min(paid, len(due) - 1), paid < len(due)))
    frame = pd.DataFrame(rows, columns=["customer_id", "invoice_date", "amount", "signup_date"])
    return frame, truth


def read_bills(frame, **choices):
    return reading_of(frame.drop(columns="signup_date").to_csv(index=False), **choices)


@pytest.mark.parametrize("beside", ["nothing", "month", "status"])
def test_bills_on_anniversaries_are_months_and_one_not_yet_due_is_not_missed(beside):
    frame, truth = bills()
    if beside == "month":
        frame["month"] = frame.invoice_date.dt.strftime("%Y-%m")
    if beside == "status":
        frame["status"] = np.where(frame.index % 13, "paid", "failed")
    reading = read_bills(frame)
    assert people(reading) == sorted(truth)
    assert (reading.lifetimes.unit, reading.summary[-10:]) == ("month", "2024-12-14")


def test_bills_that_come_a_few_days_late_give_the_same_curve():
    on_time = survival(read_bills(bills()[0]), 1, 3, 6)
    late = read_bills(bills(late=lambda person, bill: (person + bill) % 3)[0])
    assert survival(late, 1, 3, 6) == pytest.approx(on_time, abs=0.01)


def test_bills_beside_a_start_date_end_on_an_anniversary():
    frame, truth = bills(range(28))
    rows = reading_of(frame.to_csv(index=False)).lifetimes.in_unit("month").rows
    assert sorted(zip(rows.duration, rows.event, strict=True)) == sorted(truth)


def test_the_whole_first_month_of_bills_is_a_standing_base():
    frame, _ = bills(range(-150, 330))
    assert asked(read_bills(frame)) == "first_period_new"
    later = frame.groupby("customer_id").invoice_date.min() >= "2024-02-01"
    assert len(people(read_bills(frame, first_period_new=False))) == later.sum()


def test_bills_are_a_log_for_whoever_gives_the_days_without_activity():
    assert read_bills(bills()[0], inactive_after=45).choices.shape == "activity"


def test_visits_every_four_weeks_are_no_months():
    person, visit = np.divmod(np.arange(200), 5)
    log = csv(user_id=person, date=days_after("2024-01-01", 3 * person + 28 * visit))
    assert asked(reading_of(log)) == "inactive_after"


def test_a_row_for_each_product_too_is_still_a_row_for_each_period():
    rows = [
        f"C{person},P{product},2024-0{month}-01,{10 if month <= person + 2 else 0}"
        for person in range(4)
        for product in range(8)
        for month in range(1, 6)
    ]
    reading = reading_of("\n".join(["customer,product,month,mrr", *rows]))
    assert people(reading) == [(2, True), (3, True), (4, False), (4, True)]


def test_a_standing_base_is_asked_about_before_gaps():
    rows = [
        f"C{person},2024-0{month}"
        for person in range(62)
        for month in range(1, 7)
        if (month > 1 or person < 60) and not (month == 3 and person % 2)
    ]
    question = reading_of("\n".join(["customer,month", *rows])).question
    assert (question.field, question.suggested) == ("first_period_new", None)


@pytest.mark.parametrize("status", ["", ",status"])
@pytest.mark.parametrize("seen", ["last.dt", "Date of last follow-up", "last_contact"])
def test_beside_a_date_of_death_the_living_are_followed_until_last_seen(seen, status):
    rows = [
        ("2020-01-01,2020-01-11,2020-01-05", "dead"),
        ("2020-01-01,,2020-01-21", "alive"),
        ("2020-01-01,2020-01-31,", "dead"),
        ("2020-01-01,,2020-02-10", "alive"),
    ]
    lines = [f"{dates},{word}" if status else dates for dates, word in rows]
    reading = reading_of("\n".join([f"entry date,death date,{seen}{status}", *lines]))
    assert people(reading) == [(10, True), (20, False), (30, True), (40, False)]


def test_a_quit_date_is_an_end():
    reading = reading_of("join_date,quit_date\n2024-01-01,2024-01-11\n2024-01-05,\n")
    assert people(reading) == [(6, False), (10, True)]


def test_whoever_has_just_joined_has_not_left():
    reading = reading_of("tenure,status\n1,Joined\n5,Churned\n9,Stayed\n")
    assert people(reading) == [(1, False), (5, True), (9, False)]


def test_dates_are_a_rival_of_a_status_that_calls_most_leavers_active():
    person = np.arange(120)
    start = days_after("2023-01-01", 3 * person)
    end = np.where((person % 2 == 0) & (person < 100), (start + 20 + person % 37).astype(str), "")
    status = np.where((end != "") & (person % 8 == 0), "Terminated", "Active")
    question = reading_of(csv(hire_date=start, exit_date=end, status=status)).question
    assert [value for _, value in question.answers] == ["status", ""]
    assert question.suggested is None
    assert [outcome.left for outcome in question.outcomes] == [13, 50]


def test_a_status_that_is_never_updated_gives_no_flat_curve_unasked():
    ends = ["2024-02-01", "", "2024-02-09", "", "2024-02-20", "2024-03-01", ""]
    text = csv(start_date=days_after("2024-01-01", range(7)), end_date=ends, status="active")
    assert asked(reading_of(text)) == "event"


def test_a_number_that_does_not_grow_since_the_start_is_no_time_stayed():
    person = np.arange(40)
    known = {"signup_date": days_after("2024-01-01", 7 * person), "churned": person % 4 == 0}
    known["account_id"] = person
    problem = reading_of(csv(**known, licences=2 + person * 7 % 11)).problem
    assert "'churned' says who left, but no column says when" in problem
    assert asked(reading_of(csv(**known, wochenzahl=45 - person))) == "duration"


@pytest.mark.parametrize("header", ["month_start,mrr,arr", "paid_on,payment_id,invoice_id"])
def test_money_and_identifiers_are_not_offered_as_cohorts(header):
    text = f"{header}\n2024-01-01,10,120\n2024-02-01,20,240\n2024-03-01,30,360\n"
    assert "Nothing in this file says who left" in reading_of(text).problem
