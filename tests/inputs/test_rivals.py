"""Synthetic exports in the manner of billing, HR, CRM and clinic systems, with known curves."""

import numpy as np
import pandas as pd
import pytest

from kmcore.inputs import Edits, load_table, read
from tests.inputs.disturbances import DAYS, File, day
from tests.inputs.reading import asked, reading_of
from tests.inputs.test_disturbances import verdict

PEOPLE = 500
RANDOM = np.random.default_rng(11)
BEGIN = np.append(RANDOM.integers(0, DAYS, PEOPLE - 1), DAYS)
LIFE = np.ceil(RANDOM.exponential(400, PEOPLE)).astype(int)
LEFT, STAY = BEGIN + LIFE <= DAYS, np.minimum(LIFE, DAYS - BEGIN)
TRUTH = File("dates", None, STAY, LEFT, (30, 180, 365))
ID = np.array([f"x{number:04}" for number in range(PEOPLE)])
START, UNTIL = day(BEGIN), day(BEGIN + STAY)
END = UNTIL.where(LEFT)
CHANCE, SOME_DAYS = RANDOM.random(PEOPLE), RANDOM.integers(1, 300, PEOPLE)
BIRTH = day(-RANDOM.integers(7000, 20_000, PEOPLE))
NEXT_BILL = day(DAYS + SOME_DAYS % 30 + 1)


def status(left, stayed):
    return np.where(LEFT, left, stayed)


def within_stay(share):
    return day(BEGIN + SOME_DAYS * STAY // 300).where(share > CHANCE)


def extracts():
    """Those employed at each month's end, and those who left in that month."""
    staff = pd.DataFrame({"Worker ID": ID, "Hire Date": START, "Termination Date": END})
    parts = []
    for last in [*pd.date_range("2022-01-31", "2024-05-31", freq="ME"), day(DAYS)]:
        part = staff[(last >= START) & ~(last.replace(day=1) > END)].assign(**{"Report Date": last})
        parts.append(
            part.assign(**{"Termination Date": part.iloc[:, 2].where(lambda d, t=last: d <= t)})
        )
    return pd.concat(parts)


EXPORTS = {
    "card subscriptions": {
        "id": np.char.add("sub_", ID),
        "Customer ID": ID,
        "Customer Email": np.char.add(ID, "@shop.example"),
        "Quantity": 1,
        "Status": status("canceled", np.where(CHANCE < 0.1, "past_due", "active")),
        "Created (UTC)": START,
        "Start Date (UTC)": START,
        "Current Period Start (UTC)": NEXT_BILL - pd.Timedelta(days=31),
        "Current Period End (UTC)": NEXT_BILL.where(~LEFT, END),
        "Trial Start (UTC)": START.where(CHANCE < 0.5),
        "Trial End (UTC)": day(BEGIN + 14).where(CHANCE < 0.5),
        "Cancel At Period End": CHANCE < 0.2,
        "Canceled At (UTC)": day(BEGIN + np.maximum(STAY - SOME_DAYS % 30, 0)).where(LEFT),
        "Ended At (UTC)": END,
    },
    "scheduled cancellations": {
        "subscriptions.id": ID,
        "subscriptions.status": status(
            "Cancelled", np.where(CHANCE < 0.2, "Non Renewing", "Active")
        ),
        "subscriptions.started_at": START,
        "subscriptions.next_billing_at": NEXT_BILL.where(~LEFT),
        "subscriptions.cancelled_at": END.where(LEFT, day(DAYS + SOME_DAYS).where(CHANCE < 0.2)),
    },
    "scheduled cancellations without a status": {
        "Mitglied": ID,
        "Eintritt": START,
        "Austritt": END.where(LEFT, day(DAYS + SOME_DAYS).where(CHANCE < 0.1)),
    },
    "workers": {
        "Employee ID": ID,
        "Manager Employee ID": ID[SOME_DAYS % 20],
        "Date of Birth": BIRTH,
        "Position Start Date": within_stay(1),
        "Hire Date": START,
        "Last Promotion Date": within_stay(0.3),
        "Leave of Absence End Date": within_stay(0.1),
        "Termination Date": END,
        "Length of Service": np.round(STAY / 365, 1) * LEFT,
        "Active Status": status("", "Yes"),
    },
    "staff list": {
        "Employee #": ID,
        "Status": status("Inactive", "Active"),
        "Employment Status": status("Terminated", np.where(CHANCE < 0.3, "Part-Time", "Full-Time")),
        "Employment Status: Date": UNTIL.where(LEFT, START),
        "Hire Date": START,
        "Termination Date": END.strftime("%Y-%m-%d").fillna("0000-00-00"),
        "Termination Type": status("Resignation (Voluntary)", ""),
    },
    "companies": {
        "Record ID": ID,
        "Create Date": day(BEGIN - SOME_DAYS),
        "Customer Since": START,
        "Last Activity Date": within_stay(1),
        "Renewal Date": day(DAYS + SOME_DAYS).where(~LEFT),
        "Churn Date": END,
        "Lifecycle Stage": status("Former Customer", "Customer"),
    },
    "gym": {
        "Member No": ID,
        "Joined": START,
        "Minimum Term End": day(BEGIN + 365),
        "Freeze Start": within_stay(0.2),
        "Freeze End": within_stay(0.2) + pd.to_timedelta(SOME_DAYS % 60, "D"),
        "Last Visit": within_stay(0.9),
        "Leaving Date": END,
    },
    "clinic": {
        "patient": ID,
        "dob": BIRTH,
        "diagnosis_date": START,
        "surgery_date": within_stay(0.7),
        "last_follow_up": UNTIL,
        "vital_status": status("Dead", "Alive"),
    },
    "clinic with a date of death": {
        "patient": ID,
        "enrolled": START,
        "relapse_date": within_stay(0.3),
        "last_contact": UNTIL,
        "date_of_death": END,
    },
    "paid through": {
        "Subscriber": ID,
        "Start": START,
        "Expires": END.where(LEFT, NEXT_BILL),
        "State": status("expired", "active"),
    },
    "headers in an unknown language": {
        "Azonosito": ID,
        "Szuletes": BIRTH,
        "Belepes": START,
        "Probaido": day(BEGIN + 90),
        "Kilepes": END,
        "Status": status("inactive", "active"),
    },
    "a status in an unknown language": {
        "Customer": ID,
        "Start": START,
        "End": END,
        "Status": status(np.where(CHANCE < 0.5, "felmondta", "lejart"), "el"),
    },
    "zeros for no end": {
        "Customer": ID,
        "Start": START.strftime("%m/%d/%Y"),
        "End": END.strftime("%m/%d/%Y").fillna("1/0/1900"),
    },
    "monthly extracts": extracts(),
    "events": pd.concat(
        [
            pd.DataFrame({"customer": ID, "date": START, "event": "subscribed"}),
            pd.DataFrame({"customer": ID, "date": END, "event": "cancelled"}).dropna(),
        ]
    ),
    "a planned end for everyone": {
        "Start": START,
        "End Date": day(DAYS + SOME_DAYS),
        "Early Termination Date": END,
    },
}
NEEDING_A_QUESTION = {
    "a tenure counted up to today": {
        "Start": START,
        "End": END,
        "Tenure (days)": np.where(LEFT, STAY, STAY + 600),
        "Churned": LEFT,
    },
    "paid through, without a status": {
        "Subscriber": ID,
        "Start": START,
        "End": END.where(LEFT, NEXT_BILL),
    },
    "several products at once": pd.concat(
        [
            pd.DataFrame({"Customer": ID, "Start": START, "End": END, "Product": "Base"}),
            pd.DataFrame(
                {"Customer": ID, "Start": within_stay(0.4), "End": END, "Product": "Extra"}
            ).dropna(subset="Start"),
        ]
    ),
}


def csv(columns):
    return pd.DataFrame(columns).to_csv(index=False).encode()


@pytest.mark.parametrize("name", EXPORTS)
def test_exports_that_need_no_question(name):
    assert verdict(TRUTH, csv(EXPORTS[name]), tolerance=0.005) == "right"


@pytest.mark.parametrize("name", NEEDING_A_QUESTION)
def test_exports_whose_suggested_answer_is_right(name):
    reading = reading_of(csv(NEEDING_A_QUESTION[name]))
    assert reading.question.suggested is not None
    assert verdict(TRUTH, csv(NEEDING_A_QUESTION[name]), tolerance=0.005) == "asked"


TWO_ENDS = {"Start": START, "End Date": within_stay(0.2), "Termination Date": END}


def test_rival_ends_that_give_other_curves_are_asked_about():
    reading = reading_of(csv(TWO_ENDS))
    assert (asked(reading), reading.question.suggested) == ("end", "Termination Date")
    gives = [(outcome.people, outcome.left) for outcome in reading.question.outcomes]
    assert gives == [(PEOPLE, LEFT.sum()), (PEOPLE, (CHANCE < 0.2).sum())]
    assert reading.pinned().end is None


def test_rival_ends_that_agree_are_not():
    columns = TWO_ENDS | {"End Date": END - pd.to_timedelta((STAY > 1).astype(int), "D")}
    assert verdict(TRUTH, csv(columns), tolerance=0.005) == "right"


def test_a_large_file_is_tried_on_a_sample():
    outcome = reading_of(csv(pd.concat([pd.DataFrame(TWO_ENDS)] * 60))).question.outcomes[0]
    assert outcome.approximate
    assert len(outcome.times) <= 60
    assert (outcome.people, outcome.left) == pytest.approx((60 * PEOPLE, 60 * LEFT.sum()), rel=0.03)


def test_edits_to_a_pinned_reading_raise_no_rival():
    table = load_table(csv(TWO_ENDS | {"End Date": END}), "test")
    edits = Edits({row: {"End Date": ""} for row in range(2, 300)})
    assert asked(read(table.edited(edits))) == "end"
    assert read(table.edited(edits), read(table).pinned()).lifetimes.counts().left == LEFT.sum()


def test_a_side_date_alone_is_not_taken_for_the_end():
    reading = reading_of(csv({"Start": START, "Discount End": within_stay(0.3)}))
    assert reading.lifetimes is None


def test_a_stray_date_is_called_out_and_does_not_move_the_as_of_date():
    columns = {"Customer": ID, "Start": START, "End": END.where(ID[3] != ID, day(DAYS + 400))}
    reading = reading_of(csv(columns))
    assert reading.summary == "500 customers, from 'Start' to 'End', as of 2024-06-19"
    assert "ignoring 1 later date" in reading.cautions[0]


@pytest.mark.parametrize("seed", range(8))
def test_the_thin_tail_of_a_closed_cohort_is_not_stray(seed):
    random = np.random.default_rng(seed)
    begin = random.integers(0, 90, 200)
    end = begin + np.ceil(random.weibull(random.uniform(0.5, 1.2), 200) * 250)
    reading = reading_of(csv({"Start": day(begin), "End": day(end).where(end < 1200)}), ends="left")
    assert reading.lifetimes.counts().left == (end < 1200).sum()


def test_a_status_that_contradicts_the_dates_is_reported():
    one_wrong = np.where(ID[LEFT.argmax()] == ID, "Active", status("Cancelled", "Active"))
    reading = reading_of(csv({"Start": START, "End": END, "Status": one_wrong}))
    assert reading.cautions == ("'Status' contradicts 'End' in 1 row; the dates decide.",)


def test_an_upgrade_is_not_leaving():
    reading = reading_of(
        "status,start,end\nUpgraded,2024-01-01,2024-02-01\nCancelled,2024-01-05,2024-04-05\n"
        "Active,2024-06-01,\n"
    )
    assert reading.lifetimes.counts().left == 1
    assert "did not leave" in reading.cautions[0]


def test_many_ends_before_their_starts_are_asked_about():
    text = csv({"Start": START, "End": END.where(LEFT, day(BEGIN - 50).where(CHANCE < 0.3))})
    assert asked(reading_of(text)) == "rehired"
    assert reading_of(text, rehired=True).lifetimes.counts().people == PEOPLE


def test_someone_hired_again_is_still_there():
    reading = reading_of(
        "Hire Date,Termination Date,Active\n2024-03-01,2023-06-01,Yes\n2024-01-01,2024-03-11,No\n"
    )
    assert reading.lifetimes.rows.duration.tolist() == [10, 70]
