"""Synthetic files in which people leave in several ways, or only seem to leave."""

import numpy as np
import pandas as pd
import pytest

from kmcore.inputs import load_table, read
from tests.inputs.reading import asked, lifetimes_of, people, reading_of, survival

PEOPLE = 120
NUMBER = np.arange(PEOPLE)
EXPORT = np.datetime64("2024-06-30")
STARTS = EXPORT - 7 * NUMBER
ENDS = STARTS + (NUMBER * 37) % 100 * 7 * NUMBER // 100
FIRST_WAY, SECOND_WAY = NUMBER % 4 == 1, NUMBER % 4 == 2


def csv(columns):
    return pd.DataFrame(columns).to_csv(index=False)


def where(rows, dates=ENDS):
    return np.where(rows, dates.astype(str), "")


def two_ends(first, second, **others):
    ends = {first: where(FIRST_WAY), second: where(SECOND_WAY)}
    return csv({"ID": NUMBER, "Hire Date": STARTS, **ends, **others})


def two_flags(first, second, **others):
    flags = {first: FIRST_WAY.astype(int), second: SECOND_WAY.astype(int)}
    return csv({"tenure": NUMBER + 1, **flags, **others})


def left(reading):
    return lifetimes_of(reading).counts().left


@pytest.mark.parametrize(
    "text",
    [
        two_ends("Resignation Date", "Dismissal Date"),
        two_ends("cancelled_at", "expired_at"),
        two_ends("Termination Date", "Retirement Date"),
        two_ends(
            "Resignation Date",
            "TUPE Date",
            Status=np.where(FIRST_WAY | SECOND_WAY, "Left", "Active"),
        ),
        two_flags("Voluntary Termination", "Involuntary Termination"),
        two_flags("Resigned", "Retired"),
    ],
    ids=lambda text: text.partition("\n")[0],
)
def test_people_leave_by_any_of_the_columns(text):
    reading = reading_of(text)
    assert left(reading) == 60
    assert "' or '" in reading.summary
    assert left(read(load_table(text.encode(), "a.csv"), reading.pinned())) == 60


@pytest.mark.parametrize("make", [two_ends, two_flags])
def test_a_column_of_unknown_meaning_is_asked_about(make):
    reading = reading_of(make("Resigned", "TUPE"))
    assert asked(reading) == "left_by"
    assert reading.question.suggested == ("Resigned", "TUPE")
    assert [outcome.left for outcome in reading.question.outcomes] == [60, 30, 30]


def test_one_column_can_be_chosen_alone():
    assert left(reading_of(two_ends("Resigned", "Dismissed"), end="Dismissed")) == 30
    assert left(reading_of(two_flags("Resigned", "Dismissed"), event="Resigned")) == 30
    assert "no column 'Fired'" in reading_of(two_flags("Quit", "Died"), left_by=("Fired",)).problem


def test_other_columns_are_no_ways_of_leaving():
    assert left(reading_of(two_flags("Churned", "Auto renew"))) == 30
    assert left(reading_of(two_ends("Resignation Date", "Next Review"))) == 30


@pytest.mark.parametrize("has_end", [FIRST_WAY | SECOND_WAY, NUMBER >= 0])
def test_flags_beside_dates_count_together(has_end):
    flags = {"Voluntary Termination": FIRST_WAY * 1, "Involuntary Termination": SECOND_WAY * 1}
    assert left(reading_of(csv({"Start": STARTS, "End": where(has_end), **flags}))) == 60


def log(side, final, has_side):
    rows = [(n, STARTS[n] - 20, "subscribed") for n in NUMBER]
    rows += [(n, STARTS[n] - 9, side) for n in NUMBER[has_side]]
    rows += [(n, ENDS[n], final) for n in NUMBER[FIRST_WAY | SECOND_WAY]]
    return pd.DataFrame(rows, columns=["user_id", "timestamp", "event"]).to_csv(index=False)


@pytest.mark.parametrize("has_side", [NUMBER % 3 == 0, NUMBER >= 0])
def test_an_event_that_people_outlive_is_not_leaving(has_side):
    reading = reading_of(log("discount_ended", "plan_cancelled", has_side))
    assert left(reading) == 60
    assert "plan_cancelled" in reading.summary
    assert "discount_ended" not in reading.summary


def test_two_final_events_both_count():
    assert left(reading_of(log("payment_lapsed", "plan_cancelled", NUMBER % 4 == 3))) == 90


def test_a_plain_cancellation_that_something_follows_is_asked_about():
    reading = reading_of(log("cancelled", "account_closed", NUMBER % 4 > 0))
    assert asked(reading) == "left"
    assert [outcome.left for outcome in reading.question.outcomes] == [60, 90]


def life_table(**columns):
    return csv({"Year": [1, 2, 3], "At risk": [1000, 800, 680], **columns})


SOME, REST, BOTH = [120, 70, 40], [80, 50, 28], [200, 120, 68]


@pytest.mark.parametrize(
    "columns",
    [
        {"Left - voluntary": SOME, "Left - involuntary": REST},
        {"Voluntary": SOME, "Involuntary": REST},
        {"Resigned": SOME, "Dismissed": REST, "Total": BOTH},
        {"Resigned": SOME, "Dismissed": REST, "Leavers": BOTH},
        {"Leavers": BOTH, "of which resigned": SOME},
    ],
    ids=" ".join,
)
def test_a_life_table_counts_every_leaver_once(columns):
    assert survival(reading_of(life_table(**columns)), 1, 3) == pytest.approx([0.8, 0.612])


@pytest.mark.parametrize("names", [("Deaths", "Lost"), ("Leavers", "Still employed")])
def test_the_censored_of_a_life_table_have_not_left(names):
    text = life_table(**dict(zip(names, (SOME, REST), strict=True)))
    assert survival(reading_of(text), 1) == pytest.approx([0.88])


def test_an_unknown_column_that_explains_the_falls_is_asked_about():
    reading = reading_of(life_table(Resigned=SOME, TUPE=REST))
    assert (asked(reading), reading.question.suggested) == ("left_by", ("Resigned", "TUPE"))


@pytest.mark.parametrize(
    ("times", "ends"),
    [
        (["0-1", "1-2", "2-3"], (1, 2)),
        (["<1", "1 to 2", "2+"], (1, 2)),
        (["0-11", "12-23", "24-35"], (12, 24)),
        (["1–3", "4–6", "7–9"], (3, 6)),
    ],
)
def test_leavers_are_gone_by_the_end_of_their_interval(times, ends):
    reading = reading_of(life_table(Year=times, Leavers=BOTH))
    assert survival(reading, ends[0] - 0.5, *ends) == pytest.approx([1, 0.8, 0.68])


def export(scheduled, **others):
    """A third leave each year, and `scheduled` of the others have an end in the next 150 days."""
    random = np.random.default_rng(1)
    starts = EXPORT - np.append(0, random.integers(0, 1400, 799))
    ends = starts + 1 + random.exponential(900, 800).astype(int)
    has_left = ends <= EXPORT
    has_end = ends <= EXPORT + 150
    if scheduled:
        has_end = has_left | (random.random(800) < scheduled)
        ends = np.where(has_left, ends, EXPORT + random.integers(1, 150, 800))
    return csv({"Start": starts, "End": where(has_end, ends), **others}), has_left.sum()


def test_ends_that_come_too_fast_after_the_last_start_are_asked_about():
    reading = reading_of(export(0.35)[0])
    assert (asked(reading), reading.question.suggested) == ("as_of", "2024-06-30")


def test_ends_at_about_the_usual_rate_are_asked_about_if_they_move_the_curve():
    reading = reading_of(export(0.2)[0])
    assert (asked(reading), reading.question.suggested) == ("as_of", None)


def test_a_closed_cohort_is_not_asked_about():
    assert lifetimes_of(reading_of(export(0)[0])).as_of > EXPORT.astype(int) + 140


def test_the_date_of_the_export_is_the_as_of_date():
    text, leavers = export(0.15, **{"Report Date": EXPORT})
    assert left(reading_of(text)) == leavers


def fees(label, headers, cells=lambda n: [0] * (n % 3) + [49 + n] * (1 + n % 2) + [0] * 4):
    rows = [[f"Firm {chr(65 + n)}", *cells(n)[:4]] for n in range(12)]
    return pd.DataFrame(rows, columns=[label, *headers]).to_csv(index=False)


@pytest.mark.parametrize("label", ["Customer", "Firma"])
def test_fees_across_the_months_are_people(label):
    reading = reading_of(fees(label, ["Jan-24", "Feb-24", "Mar-24", "Apr-24"]))
    # Six pay once and four twice. Two start in March and still pay in April.
    assert people(reading) == [(1, False)] * 2 + [(1, True)] * 6 + [(2, True)] * 4
    assert lifetimes_of(reading).unit == "month"


def test_months_are_a_header_beside_a_column_of_traits():
    header, *rows = fees("Customer", ["Jan-24", "Feb-24", "Mar-24", "Apr-24"]).splitlines()
    text = "\n".join([f"{header},Plan", *(f"{row},Basic" for row in rows)])
    assert left(reading_of(text)) == 10


def test_fees_since_the_start_are_people():
    months = [f"Month {n}" for n in range(4)]
    reading = reading_of(fees("Customer", months, lambda n: [49 + n] * (1 + n % 4) + [0] * 3))
    assert lifetimes_of(reading).counts().people == 12
    assert survival(reading, 1, 2, 3) == pytest.approx([0.75, 0.5, 0.25])


def test_numbered_leavers_are_no_cohorts():
    text = csv(
        {
            "Employee ID": NUMBER,
            "Hire Date": STARTS - STARTS.astype(int) % 10,
            "Termination Date": ENDS + NUMBER % 3,
        }
    )
    assert asked(reading_of(text)) == "ends"
    reading = reading_of(text, ends="left")
    assert left(reading) == PEOPLE
    assert "omits those who are still there" in reading.cautions[-1]


def test_a_leave_of_absence_is_not_leaving():
    dates = {"Last Review": where(FIRST_WAY), "Parental Leave End Date": where(SECOND_WAY)}
    text = csv({"Employee ID": NUMBER, "Hire Date": STARTS, **dates})
    assert reading_of(text).problem.startswith("Nothing in this file says who left")
    text = "Service (months),On Leave,Current Employee\n3,N,Y\n4,N,N\n5,Y,Y\n"
    assert people(reading_of(text)) == [(3, False), (4, True), (5, False)]


def test_no_question_has_only_one_answer():
    unknown = reading_of(csv({"入会日": STARTS, "退会日": where(FIRST_WAY)}))
    assert left(unknown) == 30
    assert "退会日" in unknown.cautions[0]
    text = csv({"Hire Date": STARTS, "Bonus Date": where(FIRST_WAY)})
    assert [value for _, value in reading_of(text).question.answers] == ["Bonus Date", ""]
    assert "no curve without" in reading_of(text, end="").problem


def test_years_and_months_are_added_up():
    text = "Tenure Years,Tenure Months,Left\n0,6,1\n2,3,0\n1,0,1\n"
    assert people(reading_of(text)) == [(0.5, True), (1, True), (2.25, False)]


def test_the_summary_says_that_people_leave_by_having_no_row():
    rows = [(f"2024-0{m}", f"E{n}", "Active") for n in range(6) for m in range(1, 3 + n)]
    text = pd.DataFrame(rows, columns=["month", "employee", "status"]).to_csv(index=False)
    assert "gone when their rows stop" in reading_of(text).summary
