"""Exports whose headers or layout could be taken for something else."""

import pytest

from tests.inputs.reading import asked, people, reading_of, survival
from tests.inputs.test_cohorts import CURVE
from tests.inputs.test_files import workbook

COHORTS = {
    "measure under each period": "Months,0,1,2\nCreated,Count,Count,Count\n"
    "2024-01,2000,1600,1400\n2024-02,1000,200,\n",
    "tabs inside quotes": '"\tSegment","\tStart","\tDay 0","\tDay 1","\tDay 2"\n'
    '"\tPaid","\tJan 01, 2024",2000,1600,1400\n"\tPaid","\tJan 02, 2024",1000,200\n',
    "long with row numbers": ",cohort,period,users\n0,Jan,0,2000\n1,Jan,1,1600\n2,Jan,2,1400\n"
    "3,Feb,0,1000\n4,Feb,1,200\n",
    "size last": "Cohort,M1,M2,Users\nJan,80%,70%,2000\nFeb,20%,,1000\n",
    "full-width digit": "Cohort,0,\uff11,2\nJan,2000,1600,1400\nFeb,1000,200,\n",
    **{
        name: f"cohort_month,cohort_index,{name}\n2024-01,0,2000\n2024-01,1,1600\n"
        "2024-01,2,1400\n2024-02,0,1000\n2024-02,1,200\n"
        for name in ("num_users", "CustomerID")
    },
}


@pytest.mark.parametrize("name", COHORTS)
def test_cohort_exports(name):
    assert survival(reading_of(COHORTS[name]), 1, 2) == CURVE


def test_a_column_among_the_periods_is_not_dropped_silently():
    reading = reading_of("Cohort,M0,M1,Mx,M3\nJan,200,160,150,140\n")
    assert "Not read as periods: 'Mx'." in reading.notes


def test_sizes_with_a_unit_are_named_and_not_ignored():
    reading = reading_of("Cohort,Users,M1,M2\nJan,2000 users,80%,70%\nFeb,1000 users,20%,\n")
    assert "row 2, column 'Users' is '2000 users'" in reading.problem


def test_thousands_typed_as_text_in_a_workbook():
    rows = {
        "A1": ["Cohort", "M0", "M1", "M2"],
        "A2": ["Jan", "2.000", "1.600", "1.400"],
        "A3": ["Feb", "1.000", 200],
    }
    assert survival(reading_of(workbook(Data=rows)), 1, 2) == CURVE
    rows = {"A1": ["years", "event"], "A2": [1.125, 1], "A3": [2, 0], "A4": [3, 0]}
    assert people(reading_of(workbook(Data=rows)))[0] == (1.125, True)


@pytest.mark.parametrize(
    "text",
    [
        "cohort,0,1,2\n2024-01,10,5,\n2024-02,10,8,4\n2024-03,10,5,\n",
        "cohort,period,users\n2024-01,0,10\n2024-01,1,5\n2024-02,0,10\n2024-02,1,8\n"
        "2024-02,2,4\n2024-03,0,10\n2024-03,1,5\n",
    ],
)
def test_a_query_omits_the_periods_in_which_nobody_is_left(text):
    assert asked(reading_of(text)) == "zeros_unreached"
    assert survival(reading_of(text, zeros_unreached=False), 2) == pytest.approx([0.6 * 4 / 13])
    assert survival(reading_of(text, zeros_unreached=True), 2) == pytest.approx([0.6 * 4 / 8])


@pytest.mark.parametrize(
    "text",
    [
        "id,start,end\n1,2024-01-01,2024-01-21\n2,2024-01-11,No\n3,2024-01-16,No\n",
        "id,From,To\n1,2024-01-01,2024-01-21\n2,2024-01-11,Present\n3,2024-01-16,Present\n",
        "id,signup,contract_end,churn_date\n1,2024-01-01,2024-01-09,2024-01-21\n"
        "2,2024-01-11,2024-01-19,\n3,2024-01-16,,\n",
        "N° client;Date de souscription;Date de résiliation\n1;01/01/2024;21/01/2024\n"
        "2;11/01/2024;\n3;16/01/2024;\n",
    ],
)
def test_date_exports(text):
    assert people(reading_of(text)) == [(5, False), (10, False), (20, True)]


def test_a_word_among_churn_dates_is_no_date():
    text = "tenure,churned\n1,2024-01-21\n2,2024-02-21\n3,No\n"
    assert people(reading_of(text, event="churned")) == [(1, True), (2, True), (3, False)]


def test_a_duration_that_the_dates_contradict_is_asked_about():
    def export(durations):
        rows = (f"2024-01-01,2024-01-{n + 12},{days},1\n" for n, days in enumerate(durations))
        return "start_date,end_date,duration,churned\n" + "".join(rows)

    assert asked(reading_of(export([30, 365, 30, 365, 30, 30]))) == "shape"
    assert reading_of(export(range(11, 17))).choices.duration == "duration"


def test_sessions_are_not_taken_for_subscriptions():
    text = "user,session_start,session_end\n" + "a,2024-01-01 09:00,2024-01-01 10:00\n" * 3
    assert asked(reading_of(text)) == "shape"


@pytest.mark.parametrize("header", ["n,visitorid", "customer_id,customer_unique_id"])
def test_who_a_log_is_about(header):
    text = f"{header},date\n1,a,2024-01-01\n2,a,2024-01-05\n3,b,2024-03-01\n"
    assert people(reading_of(text, inactive_after=30)) == [(4, True)]


def test_event_free_is_not_taken_for_the_event():
    assert asked(reading_of("time,event_free\n1,0\n2,1\n", event="event_free")) == "left"


def test_a_customers_frequency_is_no_count():
    text = "customer_id,tenure,frequency,churn\n1,3,7,1\n2,5,9,0\n"
    assert survival(reading_of(text), 3) == [0.5]
