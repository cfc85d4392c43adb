"""Columns, events and cells that could mean two things. Curves are worked out by hand."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from kmcore.inputs import Edits, load_table
from tests.inputs.disturbances import DAYS, day
from tests.inputs.reading import asked, people, reading_of, survival
from tests.inputs.test_disturbances import verdict
from tests.inputs.test_rivals import BEGIN, CHANCE, END, ID, LEFT, SOME_DAYS, START, STAY, TRUTH


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


def judged(text, **choices):
    return verdict(replace(TRUTH, choices=choices), text.encode(), tolerance=1e-9)


def test_a_few_rows_may_be_counted_under_any_header():
    text = "policy,months_in_force,lapsed,policies\na,6,Y,30\nb,6,N,20\nc,12,Y,25\nd,24,N,75\n"
    question = reading_of(text).question
    assert [outcome.people for outcome in question.outcomes] == [4, 150]
    assert survival(reading_of(text, count="policies"), 6, 12) == pytest.approx([0.8, 0.6])


@pytest.mark.parametrize(("header", "said"), [("kpl", "asked"), ("Count of Customer ID", "right")])
def test_rows_that_never_tie_are_counted(header, said):
    rows = pd.DataFrame({"days": STAY, "churned": LEFT}).value_counts().reset_index(name=header)
    assert judged(rows.to_csv(index=False)) == said


def test_even_seats_may_count_the_rows_of_a_summary():
    rows = pd.DataFrame({"days": STAY, "churned": LEFT}).value_counts().reset_index(name="seats")
    text = rows.to_csv(index=False)
    assert asked(reading_of(text)) == "count"
    assert "500 people counted in 'seats'" in reading_of(text, count="seats").summary


def test_an_answer_that_gives_no_curve_says_why():
    tally = reading_of("tenure,churned,active\n1,10,20\n2,14,26\n3,3,27\n").question
    assert tally.problems == ("Row 2 does not add up", "")


def test_a_number_about_each_person_is_no_count():
    assert judged(csv(days=STAY, churned=LEFT, laitteet=SOME_DAYS % 9 + 1)) == "right"
    assert len(people(reading_of("months,churned,age\n3,1,25\n5,0,61\n8,1,40\n"))) == 3


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("tenure,churned,active\n1,10,20\n2,14,26\n3,3,27\n", "stayers-with-time"),
        ("tenure,customers,churned\n1,30,10\n2,40,14\n3,30,3\n", "all-with-time"),
        ("tenure,resigned,dismissed,active\n1,6,4,20\n2,9,5,26\n3,3,0,27\n", "stayers-with-time"),
    ],
)
def test_leavers_counted_by_time_stayed(text, meaning):
    assert reading_of(text).question.suggested == meaning
    reading = reading_of(text, at_risk_means=meaning)
    assert survival(reading, 1, 2, 3) == pytest.approx([0.9, 0.72, 0.648])


def test_falling_customers_may_be_at_risk_or_each_have_that_tenure():
    text = "tenure,customers,churned\n1,50,10\n2,30,5\n3,20,5\n"
    assert [outcome.people for outcome in reading_of(text).question.outcomes] == [50, 100]
    assert survival(reading_of(text.replace("customers", "at risk")), 1) == pytest.approx([0.8])


def test_a_row_of_dashes_in_a_life_table_is_reported():
    reading = reading_of("month,at risk,left\n1,100,10\n-,-,-\n2,80,8\n3,70,7\n")
    assert survival(reading, 2) == pytest.approx([0.81])
    assert reading.report.set_aside == 1


@pytest.mark.parametrize("ways", [["Cancelled", "Lapse"], ["Poistettu", "Suljettu"]])
def test_events_that_nothing_follows_may_be_leaving(ways):
    joined = pd.DataFrame({"member": ID, "date": START, "action": "Joined"})
    gone = joined.assign(date=END, action=np.where(CHANCE < 0.5, *ways))[LEFT]
    text = pd.concat([joined, gone]).to_csv(index=False)
    assert reading_of(text).question
    answer = {} if "Cancelled" in ways else {"event": "action"}
    assert judged(text, **answer) == ("right" if answer else "asked")


def test_an_order_log_with_each_customers_present_status_is_no_log_of_leaving():
    rows = [
        f"{person},{day(person + 17 * order):%F},{'churned' if person % 2 else 'active'}"
        for person in range(40)
        for order in range(4)
    ]
    assert asked(reading_of("\n".join(["customer,date,status", *rows]))) == "inactive_after"


@pytest.mark.parametrize(("made", "customers"), [("Create Date", 1), ("Lead Date", 0.3)])
def test_a_record_may_be_made_before_the_stay(made, customers):
    leads = int(len(ID) / customers) - len(ID)
    frame = pd.DataFrame({made: day(BEGIN - SOME_DAYS), "Close Date": START, "Churn Date": END})
    text = pd.concat([frame, pd.DataFrame({made: day(np.arange(leads) % DAYS)})])
    text = text.to_csv(index=False)
    assert (asked(reading_of(text)), reading_of(text).question.suggested) == ("start", None)
    assert judged(text, start="Close Date") == "right"


def test_the_date_of_a_status_does_not_end_a_stayers_time():
    status = np.where(LEFT, "Lapsed", "Active")
    changed = END.where(LEFT, day(BEGIN + STAY * SOME_DAYS // 300))
    assert judged(csv(start=START, status=status, updated_at=changed), end="updated_at") == "right"
    unknown = csv(start=START, status=status, pvm=changed)
    assert asked(reading_of(unknown, end="pvm")) == "active_to_as_of"
    assert judged(unknown, end="pvm", active_to_as_of=True) == "right"


def test_terms_under_way_show_when_the_file_was_made():
    paid_until = END.where(LEFT, day(DAYS + SOME_DAYS))
    status = np.where(LEFT | (CHANCE < 0.6), "canceled", "active")
    assert judged(csv(start=START, end=paid_until, status=status)) == "asked"


def test_first_and_last_names_name_a_person_together():
    names = {
        "First Name": np.char.add("F", (np.arange(len(ID)) % 20).astype(str)),
        "Last Name": np.char.add("L", (np.arange(len(ID)) // 20).astype(str)),
    }
    promoted = day(BEGIN + STAY // 2)
    jobs = [names | {"Start": START, "End": promoted}, names | {"Start": promoted, "End": END}]
    assert judged(pd.concat(map(pd.DataFrame, jobs)).to_csv(index=False)) == "right"


def test_the_day_on_which_a_bill_is_paid_is_no_end():
    rows = [
        (person, billed := pd.Timestamp(2024, month, 1 + person), billed + pd.Timedelta(days=late))
        for person in range(20)
        for month in range(1, 7 if person < 15 else 4)
        for late in [(person * month) % 11 + 2]
    ]
    frame = pd.DataFrame(rows, columns=["Customer", "Invoice Date", "Paid Date"])
    frame.loc[::9, "Paid Date"] = None
    reading = reading_of(frame.to_csv(index=False), first_period_new=True)
    assert survival(reading, 2, 3) == pytest.approx([1, 0.75])


@pytest.mark.parametrize(("converted", "said"), [("%Y-%d-%m", "right"), ("%m/%d/%Y", "asked")])
def test_dates_that_a_spreadsheet_half_converted(converted, said):
    def written(dates):
        return dates.strftime("%d/%m/%Y").where(dates.day > 12, dates.strftime(converted))

    assert judged(csv(start=written(START), end=written(END))) == said


def test_a_date_typed_among_half_converted_ones_stays_as_typed():
    ends = END.strftime("%d/%m/%Y").where(END.day > 12, END.strftime("%Y-%d-%m"))
    table = load_table(csv(start=START, end=ends).encode(), "test")
    edited = table.edited(Edits(cells={2: {"end": "2024-01-06"}, 3: {"end": "2024-03-20"}}))
    assert edited["end"].days.read(True).tolist()[:2] == [date(2024, 1, 6), date(2024, 3, 20)]
    assert np.array_equal(edited["end"].days.read(True)[2:], END[2:].to_numpy("M8[D]"), True)


def test_dates_in_two_formats_are_not_swapped():
    def written(dates):
        return dates.strftime("%d/%m/%Y").where(CHANCE < 0.5, dates.strftime("%Y-%m-%d"))

    assert judged(csv(start=written(START), end=written(END))) == "right"


def test_an_entry_that_often_comes_after_the_duration_is_no_late_entry():
    assert judged(csv(entry_day=BEGIN, duration_days=STAY, event=LEFT * 1)) == "right"


def test_a_cohorts_month_is_no_rival_of_the_day_of_the_start():
    columns = {"Acquisition Cohort": START.strftime("%Y-%m"), "Subscription Date": START}
    assert judged(csv(**columns, cancelled=END)) == "right"


def test_blank_may_mean_left():
    text = csv(days=STAY, active=np.where(LEFT, "", "Yes"))
    assert judged(text) == "asked"
    also_no = csv(days=STAY, active=np.where(LEFT, np.where(CHANCE < 0.5, "", "No"), "Yes"))
    assert judged(also_no, left=("No", "")) == "right"
    assert "'active' is blank" in reading_of(text, left=("",)).sentence


@pytest.mark.parametrize(
    "values", [{"Vigente": ["Sí", "No"]}, {"status": ["Active", "Lapsed", "Not Taken Up"]}]
)
def test_statuses_that_are_not_understood_get_no_suggestion(values):
    ((header, kinds),) = values.items()
    text = csv(days=STAY, **{header: np.resize(kinds, len(STAY))})
    question = reading_of(text, event=header).question
    assert (question.field, question.suggested) == ("left", None)


def test_lengths_of_service_in_words():
    text = 'Length of service,Left\n2 years 3 months,yes\n11 months,no\n"1 yr, 1 mo",yes\n'
    reading = reading_of(text)
    assert people(reading) == [(11, False), (13, True), (27, True)]
    assert reading.lifetimes.unit == "month"


def test_school_years_are_periods():
    years = {"A": (18, 19, 20), "B": (19,), "C": (19, 20), "D": (20,)}
    rows = [f"{name},20{year}-{year + 1}" for name, theirs in years.items() for year in theirs]
    reading = reading_of("\n".join(["Customer,School Year", *rows]))
    assert people(reading) == [(0, False), (1, False), (1, True), (2, False)]


FALLING = "Cohort,Signups,Month 1,Month 2,Month 3\nJan,1000,300,140,110\nFeb,1000,300,140,\n"


def test_cells_that_add_up_to_less_than_the_cohort_may_be_leavers():
    assert (asked(reading_of(FALLING)), reading_of(FALLING).question.suggested) == ("tally", None)
    assert reading_of(f"Cancellations by month\n\n{FALLING}").question.suggested == "leaving"
    assert survival(reading_of(FALLING, tally="leaving"), 1, 2) == pytest.approx([0.7, 0.56])
    assert survival(reading_of(f"Still active\n\n{FALLING}"), 1) == pytest.approx([0.3])


@pytest.mark.parametrize(
    ("cells", "tally"),
    [("80%,90%,85%,95%", "staying-of-previous"), ("20%,10%,15%,5%", "leaving-of-previous")],
)
def test_rates_out_of_the_period_before(cells, tally):
    text = f"Cohort,Customers,M1,M2,M3,M4\nJan,10000,{cells}\nFeb,20000,{cells}\n"
    assert tally in dict(reading_of(text).question.answers).values()
    shares = survival(reading_of(text, tally=tally), 1, 2, 3, 4)
    assert shares == pytest.approx([0.8, 0.72, 0.612, 0.5814])


@pytest.mark.parametrize(
    ("headers", "times"),
    [
        ("30 days,90 days,6 months,1 year", (30, 90, 183, 365)),
        ("1 month,6 months,1 year,2 years", (1, 6, 12, 24)),
        ("W1,W2,M1,M2", (7, 14, 30, 61)),
    ],
)
def test_periods_may_go_on_in_a_longer_unit(headers, times):
    reading = reading_of(f"Cohort,New hires,{headers}\nJan,200,180,160,140,120\n")
    assert survival(reading, *times) == pytest.approx([0.9, 0.8, 0.7, 0.6])


def test_a_title_that_speaks_of_money_is_asked_about():
    text = "Cohort,M0,M1,M2\nJan,100%,90%,85%\nFeb,100%,92%,\n"
    assert asked(reading_of(f"Gross revenue retention\n\n{text}")) == "money"
    assert survival(reading_of(text), 1) == pytest.approx([0.91])


def test_what_an_answer_gives_has_no_head_count_without_sizes():
    text = "Cohort,M1,M2,M3,M4\nJan,80%,90%,85%,95%\nFeb,80%,90%,85%,95%\n"
    assert not any(
        outcome.sizes_known for outcome in filter(None, reading_of(text).question.outcomes)
    )


def months_billed(status):
    """Ten join in each month. Two of each ten leave after two months."""
    return "\n".join(
        [
            "customer,month,status",
            *(
                f"{first}-{person},2024-{month:02},{status(person < 2 and first + 2 <= 6)}"
                for first in range(1, 7)
                for person in range(10)
                for month in range(first, min(first + 1 if person < 2 else 6, 6) + 1)
            ),
        ]
    )


def test_todays_status_on_every_row_does_not_say_when():
    text = months_billed(lambda has_left: "Cancelled" if has_left else "Active")
    assert survival(reading_of(text), 0, 1, 2) == pytest.approx([1, 1, 0.8])
    rows = [f"{n},2024-0{month},{n % 2}" for n in range(8) for month in (1, 2, 3)]
    assert "in which period" in reading_of("\n".join(["customer,month,churned", *rows])).problem


def test_a_last_period_with_few_rows_may_be_unfinished():
    late = [f"{first}-5,2024-07,x" for first in range(1, 7)]
    text = "\n".join([months_billed(lambda has_left: "x"), *late])
    assert asked(reading_of(text)) == "drop_last_period"
    assert survival(reading_of(text, drop_last_period=True), 1, 2, 5) == pytest.approx(
        [1, 0.8, 0.8]
    )


def test_a_flag_for_one_way_of_leaving_does_not_overrule_the_other_ends():
    died = LEFT & (CHANCE < 0.3)
    columns = {"Cancelled": END.where(~died), "Deceased": died, "Date of Death": END.where(died)}
    assert judged(csv(start=START, **columns)) == "right"


@pytest.mark.parametrize("of_stayers", [STAY, np.nan])
def test_an_accounts_age_goes_on_after_it_is_closed(of_stayers):
    name = "days_active" if of_stayers is STAY else "days_to_churn"
    times = {"account_age_days": DAYS - BEGIN, name: np.where(LEFT, STAY, of_stayers)}
    assert judged(csv(**times, churned=LEFT)) == "asked"
    assert reading_of(csv(**times, churned=LEFT)).question.suggested == name


def test_a_reinstated_policy_may_not_have_left():
    undone = ~LEFT & (CHANCE < 0.5) & (STAY > 20)
    lapsed = END.where(~undone, day(BEGIN + 10))
    text = csv(start=START, lapsed=lapsed, reinstated=day(BEGIN + 15).where(undone))
    assert asked(reading_of(text)) == "return_undoes_end"
    assert judged(text, return_undoes_end=True) == "right"


@pytest.mark.parametrize(
    "columns",
    [
        {"Policy Number": np.arange(len(ID)) + 1000, "Inception Date": START, "Lapse Date": END},
        {"Name": ID, "Manager Employee ID": SOME_DAYS, "Hired": START, "Left": END},
        {"Member": LEFT ^ (CHANCE < 0.5), "Joined": START, "Left": END},
        {"Start": START.strftime("%m/%d/%y"), "End": END.strftime("%m/%d/%y").fillna("12/31/99")},
    ],
    ids=["numbered policies", "a manager", "a flag named like a person", "a placeholder"],
)
def test_plain_lists_of_stays(columns):
    assert judged(csv(**columns)) == "right"


@pytest.mark.parametrize("beside", ["cohort_size", "Target"])
def test_a_size_or_a_target_beside_one_cohort_is_no_cohort(beside):
    reading = reading_of(f"month,{beside},active_users\n0,200,200\n1,200,150\n2,200,120\n")
    assert survival(reading, 1, 2) == pytest.approx([0.75, 0.6])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("month,eligible,retained\n0,300,300\n1,270,240\n2,250,190\n", "is a part of"),
        (
            "cohort,period,metric,value\nJan,0,users,9\nJan,0,seats,30\nJan,1,users,7\n"
            "Jan,1,seats,22\n",
            "different measures",
        ),
    ],
)
def test_measures_of_the_same_people_are_not_added_up(text, cause):
    assert cause in reading_of(text).problem


def test_the_second_year_may_come_one_year_after_the_start():
    text = "Cohort,Students started,2nd Yr,3rd Yr,4th Yr\n2020,500,400,350,300\n"
    assert reading_of(text).question.suggested is True
    assert survival(reading_of(text, first_is_start=True), 1, 2, 3) == pytest.approx(
        [0.8, 0.7, 0.6]
    )


def test_visitors_may_not_be_the_cohort():
    text = "Cohort,Visitors,Subscribed,M1,M2\nJan,9000,200,80%,70%\nFeb,8000,300,80%,\n"
    assert [outcome.people for outcome in reading_of(text).question.outcomes] == [17_000, 500]


@pytest.mark.parametrize(
    ("statuses", "said"),
    [(("active", "trialing"), "nobody in this file has left"), (("actif", "inactif"), "says when")],
)
def test_a_list_of_subscriptions_without_ends_is_no_log(statuses, said):
    status = np.where(CHANCE < 0.7, *statuses)
    text = csv(customer=np.arange(len(ID)) % 450, start=START, status=status)
    assert said in reading_of(text).problem


def test_a_car_that_passes_from_one_person_to_the_next_is_no_customer():
    car, turn = np.divmod(np.arange(90), 3)
    begin = car + 100 * turn
    ends = day(begin + 100).where(turn < 2)
    text = csv(CarId=car, start=day(begin), end=ends)
    assert (asked(reading_of(text)), reading_of(text).question.suggested) == ("customer", None)
    assert len(people(reading_of(text, customer=""))) == 90


def test_a_post_and_its_holder_are_rivals():
    post, month = np.divmod(np.arange(240), 6)
    holder = post + 100 * ((post < 20) & (month >= 3))
    text = csv(post_no=post, badge_no=holder, month=[f"2024-0{m + 1}" for m in month])
    assert asked(reading_of(text, first_period_new=True)) == "customer"
    reading = reading_of(text, customer="badge_no", first_period_new=True)
    assert survival(reading, 3) == [0.5]


def test_dates_of_leaving_go_before_columns_for_periods():
    checks = {f"{n}-Day Retention": day(BEGIN + n) for n in (30, 60, 90)}
    assert judged(csv(user_id=ID, signup_date=START, churn_date=END, **checks)) == "right"


def test_a_kind_of_data_that_gives_no_curve_is_not_asked_about():
    rows = "".join(f"{n},{-n % 7 - 9},{n % 5 or ''}\n" for n in range(40))
    assert reading_of(f"a,b,c\n{rows}").problem.startswith("Nothing in this file says who left")


def test_blanks_beside_yes_and_no_may_be_still_there():
    text = csv(days=STAY, churned=np.where(LEFT, "Yes", np.where(CHANCE < 0.5, "", "No")))
    assert (asked(reading_of(text)), reading_of(text).question.suggested) == ("blank_stayed", None)
    assert judged(text, blank_stayed=True) == "right"
    assert len(people(reading_of(text, blank_stayed=False))) == (LEFT | (CHANCE >= 0.5)).sum()


def test_blanks_stay_whichever_ways_of_leaving_are_chosen():
    text = csv(days=STAY, status=np.where(LEFT, np.where(CHANCE < 0.5, "Cancelled", "Expired"), ""))
    question = reading_of(text).question
    assert [outcome.people for outcome in question.outcomes] == [len(ID)] * 3
    assert judged(text, left=question.answers[-1][1]) == "right"


def test_beside_blanks_an_unknown_status_need_not_mean_still_there():
    status = np.where(LEFT, np.where(CHANCE < 0.5, "Expelled", "Withdrawn"), "")
    assert reading_of(csv(days=STAY, status=status)).question.suggested is None


def test_a_bill_that_is_paid_says_nothing_of_leaving():
    rows = ["a,2024-01-01,2024-01-31", "a,2024-02-01,2024-02-29", "b,2024-01-01,2024-01-31"]
    text = "customer,start,end,status\n" + "".join(f"{row},Paid\n" for row in rows)
    assert people(reading_of(text, ends="latest-active")) == [(30, True), (59, False)]


@pytest.mark.parametrize("last", ["customer.subscription.deleted", "customer.plan.removed"])
def test_a_last_event_among_monthly_bills_is_no_bill(last):
    rows = []
    for person in range(60):
        events = ["invoice.paid"] * (2 if person < 30 else 5) + [last] * (person < 30)
        rows += [f"c{person},2024-0{m}-{person % 25 + 1:02},{e}" for m, e in enumerate(events, 1)]
    text = "\n".join(["customer,created,type", *rows])
    reading = reading_of(text, first_period_new=True)
    if reading.question:
        assert reading.question.answers[0] == ("type", "type")
        reading = reading_of(text, first_period_new=True, event="type")
    rows = reading.lifetimes.in_unit("month").rows
    assert rows.duration[rows.event].tolist() == [2] * 30


def test_left_and_right_are_sides_but_failed_and_right_are_statuses():
    side, code = np.where(CHANCE < 0.5, "Left", "Right"), np.where(LEFT, "Failed", "Right")
    question = reading_of(csv(days=STAY, side=side, kind=code)).question
    assert question.suggested == "kind"


def test_a_tenure_does_not_hide_that_early_leavers_are_missing():
    since = DAYS * 3 // 4
    rows = pd.DataFrame({"hired": START, "terminated": END, "tenure_days": STAY, "left": LEFT})
    text = rows[~LEFT | (since <= BEGIN + STAY)].to_csv(index=False)
    assert asked(reading_of(text)) == "recorded_since"


def test_a_plain_end_is_an_end_though_some_names_recur():
    names = [f"n{n % 430}" for n in range(len(ID))]
    text = csv(id=ID, quando=START, cancelled_at=END, quem=names, active=~LEFT)
    assert judged(text) in ("right", "asked")
    assert "'cancelled_at'" in reading_of(text).summary


def test_times_of_leavers_alone_get_a_warning():
    reading = reading_of(csv(days=STAY[LEFT], churned=1))
    assert reading.cautions[0].startswith("Nearly everyone")


def test_annual_passes_that_all_end_after_the_last_start():
    begin = np.arange(300)
    text = csv(start=day(begin), end=day(begin + 365))
    question = reading_of(text).question
    assert (question.field, question.outcomes[0].left) == ("as_of", 0)
    assert question.suggested == str(day(begin)[-1].date())


def test_an_end_that_the_cancellations_of_a_log_lack_is_no_end():
    joined = pd.DataFrame({"member": ID, "date": START, "event": "Signed up"})
    gone = pd.DataFrame({"member": ID, "date": END, "event": "Cancelled"})[LEFT]
    assert judged(pd.concat([joined, gone]).assign(cancelled_at="").to_csv(index=False)) == "right"
