import numpy as np
import pytest

from tests.inputs.reading import asked, labels, people, reading_of, survival

THREE = [(1, True), (2, False), (3, True)]


def three(header, left, stayed):
    return f"{header}\n1,{left}\n2,{stayed}\n3,{left}\n"


@pytest.mark.parametrize(
    ("header", "left", "stayed"),
    [
        ("duration,event", "1", "0"),
        ("T,E", "1.0", "0.0"),
        ("tenure,Churn", "Yes", " no "),
        ("days_active,is_active", "FALSE", "true"),
        ("time,censored", "0", "1"),
        ("time,status", "1", "0"),
        ("Survival Months,Status", "Dead", "Alive"),
        ("months,state", "cancelled", "active"),
        ("Months_on_book,Attrition_Flag", "Attrited Customer", "Existing Customer"),
        ("tenure,outcome", "churned", "not churned"),
        ("Laufzeit,Gekündigt", "ja", "nein"),
    ],
)
def test_spellings_of_the_event(header, left, stayed):
    assert people(reading_of(three(header, left, stayed))) == THREE


@pytest.mark.parametrize(
    ("header", "left", "stayed"),
    [
        ("time,status", "2", "1"),
        ("tenure,status", "1", "0"),
        ("time,cens", "1", "0"),
        ("time,event", "A", "B"),
        ("tenure,churned", "yes", ""),
    ],
)
def test_codes_that_could_mean_either_are_asked_about(header, left, stayed):
    text = three(header, left, stayed)
    assert asked(reading_of(text)) == "left"
    assert people(reading_of(text, left=(left,))) == THREE


def test_three_statuses_are_asked_about():
    text = "months,status\n1,cancelled\n2,active\n3,expired\n"
    assert reading_of(text).question.suggested == ("cancelled", "expired")
    assert people(reading_of(text, left=("cancelled", "expired"))) == THREE


def test_the_right_columns_are_found_among_look_alikes():
    reading = reading_of(
        "Age,Attrition,MaritalStatus,IsActiveMember,TotalWorkingYears,YearsAtCompany,"
        "YearsInCurrentRole\n41,Yes,Single,1,8,1,0\n49,No,Married,0,10,2,1\n37,Yes,Single,1,7,3,2\n"
    )
    assert people(reading) == THREE
    assert reading.lifetimes.unit == "year"
    assert reading.lifetimes.outcome_columns == ("YearsAtCompany", "Attrition")


@pytest.mark.parametrize(
    ("text", "field"),
    [
        ("age,spend,churn\n30,5,1\n40,7,0\n", "duration"),
        ("time,relapse,death\n3,1,0\n4,0,1\n", "left_by"),
        ("duration\n3\n4\n", "event"),
        ("id,duration,event,count\na,3,1,5\nb,4,0,2\n", "count"),
    ],
)
def test_unclear_columns_are_asked_about(text, field):
    assert asked(reading_of(text)) == field


@pytest.mark.parametrize("count", ["count(*)", "count_star()", "n", "f0_", "users"])
def test_counted_rows_from_sql(count):
    reading = reading_of(f"group,duration,event,{count}\na,1,1,30\na,2,1,20\nb,3,0,50\n")
    assert survival(reading, 1, 2) == pytest.approx([0.7, 0.5])
    assert reading.lifetimes.suggested_group == "group"


def test_late_entry():
    reading = reading_of("entry,time,event\n0,2,1\n,4,0\n3,5,1\n0,6,0\n7,7,1\n")
    assert survival(reading, 2, 5) == pytest.approx([2 / 3, 1 / 3])
    assert reading.report.reasons == {"'entry' is not before 'time'": 1}


def test_every_row_is_accounted_for():
    good = "1,1\n2,0\n3,1\n4,0\n5,1\n6,0\n"
    report = reading_of(f"duration,event\n{good}\n-1,1\nsoon,1\n,0\n7,\n8,1,extra\n").report
    assert (report.read, report.used, report.set_aside) == (11, 6, 5)
    assert report.frame()[["Row", "Reason"]].to_numpy().tolist() == [
        [9, "'duration' is negative: -1"],
        [10, "'duration' is not a number: soon"],
        [11, "'duration' is empty"],
        [12, "'event' is empty"],
        [13, "The row has more cells than the header: extra"],
    ]
    assert report.frame(limit=2)["duration"].tolist() == ["-1", "soon"]


def test_mostly_bad_rows_are_a_problem():
    reading = reading_of("duration,event\n1,1\n-2,0\n-3,1\n")
    assert "'duration' is negative in 2 of 3, first in row 3" in reading.problem


def test_a_total_row_is_not_a_person():
    reading = reading_of("name,duration,event\nA,1,1\nB,2,0\nC,3,1\nTotal,6,2\n")
    assert people(reading) == THREE


def test_snapshots_of_the_same_people_are_asked_about():
    text = "customer_id,month,churned\na,1,1\nb,1,0\nb,2,0\nc,1,0\nc,2,0\nc,3,1\n"
    assert asked(reading_of(text)) == "longest_row"
    assert people(reading_of(text, longest_row=True)) == THREE


@pytest.mark.parametrize(
    "text",
    [
        "colour,taste\nred,sweet\n",
        "customer_id,signup_date,plan,seats\n1,2024-01-05,Pro,3\n2,2024-02-07,Basic,12\n",
        "id,birth date,hire date\n1,1980-03-04,2015-01-05\n2,1975-07-19,2016-02-01\n",
    ],
)
def test_a_file_with_nothing_about_leaving_is_told_so(text):
    assert "Nothing in this file says who left" in reading_of(text).problem


@pytest.mark.parametrize(
    "times",
    [
        ("0 days 02:00:00", "0 days 20:30:00", "1 days 06:00:00"),
        ("2:00", "20:30", "30:00"),
        ("2:00:00", "20:30:00", "1 day, 6:00:00"),
    ],
)
def test_short_times_with_a_clock_are_hours(times):
    reading = reading_of('duration,event\n"{}",1\n"{}",1\n"{}",0\n'.format(*times))
    assert people(reading) == [(2, True), (20.5, True), (30, False)]
    assert reading.lifetimes.unit == "hour"


def test_long_times_with_a_clock_keep_their_fractions_of_a_day():
    reading = reading_of("duration,event\n0 days 12:00:00,1\n40 days,0\n")
    assert people(reading) == [(0.5, True), (40, False)]


def test_a_time_that_only_leavers_have_gives_no_curve():
    text = "days to churn,churned\n" + "5,yes\n9,yes\n,no\n" * 4
    assert "those who are still there" in reading_of(text).problem


def test_a_row_that_sums_the_others_is_no_person_whatever_its_label():
    rows = "".join(f"P{n},{n},{int(n == 2)}\n" for n in range(1, 7))
    reading = reading_of(f"name,duration,event\n{rows}Yhteensä,21,1\n")
    assert reading.report.reasons == {"A total of other rows": 1}


def test_subtotals_are_no_people():
    run = "a,2,1\nb,7,0\nc,4,0\nd,5,0\ne,9,0\nTeam,27,1\n"
    reading = reading_of(f"team,duration,event\n{run}{run}Alle,54,2\n")
    assert reading.report.reasons == {"A total of other rows": 3}


def test_two_durations_are_asked_about_with_what_each_gives():
    question = reading_of("spell,event,tenure\n5,1,3\n13,1,6\n21,0,1\n").question
    assert [value for _, value in question.answers] == ["spell", "tenure"]
    assert question.suggested is None
    assert question.outcomes[0].times.tolist() == [0, 5, 13, 21]
    assert question.outcomes[1].survival.tolist() == [1, 1, 0.5, 0]


def test_a_column_with_a_cryptic_name_is_offered_and_an_identifier_is_not():
    question = reading_of("id,ttr,relapse,yearsSmoking\n1,90,0,20\n2,10,1,31\n3,4,1,8\n").question
    assert {value for _, value in question.answers} == {"ttr", "yearsSmoking"}
    assert question.suggested is None


@pytest.mark.parametrize(
    "header", ["Tenureinmonths,Customerstatus,x", "account_length,churn,number_customer_calls"]
)
def test_headers_that_need_no_question(header):
    assert people(reading_of(three(header, "churned,1", "stayed,1"))) == THREE


def test_a_chosen_column_that_is_gone_is_named():
    question = reading_of(three("tenure,churn", 1, 0), duration="months").question
    assert "no column 'months'" in question.text


def test_other_columns_are_encoded():
    reading = reading_of(
        "time,event,plan,paid\n1,1,Pro,1.5\n2,0, pro , \n3,1,Pro,20\n4,0,NA,3\n5,1,None,4\n"
    )
    assert labels(reading, "plan") == ["Pro", "Pro", "Pro", "NA", "None"]
    paid = reading.lifetimes.columns["paid"]
    np.testing.assert_array_equal(paid.numbers[paid.codes], [1.5, np.nan, 20, 3, 4])
    assert reading.lifetimes.columns["plan"].numbers is None


@pytest.mark.parametrize(("delimiter", "mark"), [(",", "."), (";", ",")])
def test_many_fractional_times_with_a_few_faults(delimiter, mark):
    times = np.random.default_rng(1).exponential(100, 6000)
    rows = [f"{time!r}".replace(".", mark) + f"{delimiter}1" for time in times.tolist()]
    rows += [f"{delimiter}1", f"inf{delimiter}1", delimiter.join("11x")]
    reading = reading_of("\n".join([f"time{delimiter}event", *rows]))
    np.testing.assert_array_equal(reading.lifetimes.rows.duration, times)
    assert reading.report.set_aside == 3


def test_a_stray_code_is_pointed_out():
    reading = reading_of("months,churned\n1,1\n2,0\n3,11\n4,1\n5,0\n")
    assert "'11' is only in row 4, column 'churned'" in reading.question.text
    assert [fault[:2] for fault in reading.report.faults] == [(4, "churned")]


def test_every_way_out_of_a_job_is_suggested():
    text = "years,status\n1,Active\n2,Dismissed\n3,Resigned\n4,Retired\n5,Active\n"
    assert reading_of(text).question.suggested == ("Dismissed", "Resigned", "Retired")


@pytest.mark.parametrize(
    ("start", "end", "first"),
    [("diag", "death", 9500), ("joined", "end_year", 2010), ("start", "end", 2010)],
)
def test_a_start_and_an_end_on_one_clock_give_the_time_between(start, end, first):
    stays = [("NSW", 0, 2, "dead"), ("QLD", 3, 7, "dead"), ("VIC", 1, 4, "alive")]
    stays += [("WA", 2, 8, "alive")]
    rows = [f"{state},{first + a},{first + b},{status},40" for state, a, b, status in stays]
    reading = reading_of("\n".join([f"state,{start},{end},status,age", *rows]))
    assert survival(reading, 2, 4) == pytest.approx([0.75, 0.375])
    assert f"'{end}' less '{start}'" in reading.summary
