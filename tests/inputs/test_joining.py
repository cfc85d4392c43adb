"""Two tables give the curve that was worked out by hand, or that of the same people in one file."""

import numpy as np
import pandas as pd
import pytest

from kmcore.inputs import Choices, join_tables, load_table, read
from kmcore.inputs.choices import SPECS
from kmcore.inputs.files import limits
from tests.inputs.reading import asked, labels, people, reading_of

CUSTOMERS = """customer_id,signup date,plan
001,2024-01-01,Basic
002,2024-01-11,Pro
003,2024-01-21,Pro
004,2024-01-31,Basic
"""
CANCELLED = "customer_id,cancelled on\n001,2024-01-06\n002,2024-02-10\n"
BY_HAND = [(5, True), (10, False), (20, False), (30, True)]  # As of 10 February.
TENURES = "id,tenure months\nA,3\nB,5\nC,8\nD,13\n"


def joined(first, second, names=("a.csv", "b.csv"), **choices):
    tables = [load_table(text.encode(), "test") for text in (first, second)]
    return join_tables(*tables, Choices(**choices), names)


def both(first, second, names=("a.csv", "b.csv"), **choices):
    return read(joined(first, second, names, **choices).table, Choices(**choices))


@pytest.fixture(params=["people first", "people second"])
def either(request):
    """Reads the people and the other table, in one order or the other."""

    def reading(main, other, name="b.csv", **choices):
        if request.param == "people first":
            return both(main, other, ("a.csv", name), **choices)
        return both(other, main, (name, "a.csv"), **choices)

    return reading


def test_no_cancellation_means_still_there(either):
    reading = either(CUSTOMERS, CANCELLED)
    assert people(reading) == BY_HAND
    assert labels(reading, "plan") == ["Basic", "Pro", "Pro", "Basic"]
    assert not reading.cautions


@pytest.mark.parametrize(
    ("one", "two"), [("1", "2"), ("1.0", "2.00"), (" 001 ", "0002"), ("'001", '"=""002"""')]
)
def test_what_spreadsheets_do_to_identifiers(either, one, two):
    cancelled = f"Cust No,cancelled on\n{one},2024-01-06\n{two},2024-02-10\n"
    assert people(either(CUSTOMERS, cancelled)) == BY_HAND


def test_case_and_spaces_in_identifiers_under_unrelated_headers(either):
    customers = CUSTOMERS.replace("\n00", "\nAB-").replace("customer_id", "Reference")
    assert (
        people(either(customers, "who,cancelled on\nab-1,2024-01-06\nAb- 2,2024-02-10\n"))
        == BY_HAND
    )


@pytest.mark.parametrize(("ids", "stranger"), [(("aB", "Ab"), "AB"), (("07", "7"), "007")])
def test_identifiers_that_differ_only_in_spelling_stay_different_people(ids, stranger):
    customers = CUSTOMERS.replace("001", ids[0]).replace("003", ids[1])
    cancelled = CANCELLED.replace("001", ids[0]) + f"{stranger},2024-02-01\n"
    assert people(both(customers, cancelled)) == BY_HAND
    assert joined(customers, cancelled).unmatched[1].frame()["customer_id"].tolist() == [stranger]


def test_rounded_and_blank_identifiers_match_nobody_and_are_set_aside():
    customers = CUSTOMERS + "1.2E+15,2024-01-02,Pro\n,2024-01-02,Pro\n"
    cancelled = CANCELLED + "1.2E+15,2024-01-03\n,2024-01-03\n"
    reading = both(customers, cancelled)
    assert people(reading) == BY_HAND
    assert reading.report.frame()["Row"].tolist() == [6, 7]
    assert list(joined(customers, cancelled).unmatched[1].reasons.values()) == [1, 1]


def test_those_who_did_not_match_are_counted_and_listed_on_both_sides():
    found = joined(CUSTOMERS, CANCELLED + "009,2024-01-20\n")
    assert "2 of the 4 people" in found.sentence
    assert "1 of the 3 rows" in found.sentence
    lists = [report.frame()[["Row", "customer_id"]].values.tolist() for report in found.unmatched]
    assert lists == [[[4, "003"], [5, "004"]], [[4, "009"]]]
    assert "matched nobody" in read(found.table).cautions[0]


def test_a_tables_own_row_id_is_not_the_person(either):
    customers = CUSTOMERS.replace("customer_id", "id")
    cancelled = "id,customer_id,cancelled on\n3,1,2024-01-06\n4,2,2024-02-10\n"
    assert people(either(customers, cancelled)) == BY_HAND


def test_ids_that_may_only_number_the_rows_are_asked_about():
    customers = CUSTOMERS.replace("customer_id", "id")
    cancelled = "id,ref,cancelled on\n1,4,2024-02-06\n2,1,2024-02-10\n3,2,2024-02-10\n"
    assert asked(both(customers, cancelled)) == "match_second"
    assert people(both(customers, cancelled, match_second="ref"))[0] == (6, True)


@pytest.mark.parametrize("choices", [{}, {"match": "plan", "match_second": "customer_id"}])
def test_nothing_in_common_is_told_with_examples(choices):
    reading = both(CUSTOMERS, CANCELLED.replace("\n00", "\nC-"), **choices)
    assert "C-1" in reading.problem
    assert {"match", "match_second"} <= {option.field for option in reading.options}


def test_several_cancellations_are_asked_about_and_multiply_nobody(either):
    cancelled = CANCELLED + "001,2024-01-09\n002,2024-02-10\n"
    assert asked(either(CUSTOMERS, cancelled)) == "repeated"
    assert people(either(CUSTOMERS, cancelled, repeated="first")) == BY_HAND
    assert people(either(CUSTOMERS, cancelled, repeated="last")) == [(8, True), *BY_HAND[1:]]


def test_each_stay_of_someone_who_came_back_gets_its_own_cancellation():
    customers = CUSTOMERS + "001,2024-01-20,Pro\n002,2024-02-01,Basic\n"
    cancelled = CANCELLED.replace("02-10", "01-13") + "001,2024-02-10\n"
    stays = [(2, True), (5, True), (9, False), (10, False), (20, False), (21, True)]
    assert people(both(customers, cancelled)) == stays


def test_a_leaver_without_a_date_is_not_taken_to_be_still_there():
    reading = both(
        CUSTOMERS, CANCELLED + "003,\n", ("a.csv", "cancellations.csv"), join_as="cancellations"
    )
    assert people(reading) == [(5, True), (10, False), (30, True)]
    assert "too high" in reading.cautions[0]


def test_a_bare_date_is_the_day_of_leaving_if_the_files_name_says_so(either):
    cancelled = CANCELLED.replace("cancelled on", "date")
    assert people(either(CUSTOMERS, cancelled, "Cancellations 2024.csv")) == BY_HAND
    assert asked(either(CUSTOMERS, cancelled)) == "join_as"
    assert people(either(CUSTOMERS, cancelled, join_as="cancellations")) == BY_HAND


@pytest.mark.parametrize("listing", ["id\nB\nD\n", "B\nD\n", "id,exit reason\nB,Pay\nD,\nB,Pay\n"])
def test_a_list_of_identifiers_says_who_left(either, listing):
    expected = [(3, False), (5, True), (8, False), (13, True)]
    assert people(either(TENURES, listing, "leavers.csv")) == expected


def test_a_file_of_customers_may_be_named_for_churn():
    names = ("cancellations.csv", "churn analysis.csv")
    assert people(both(CANCELLED, CUSTOMERS, names)) == BY_HAND
    assert people(both(CUSTOMERS, CANCELLED, names[::-1])) == BY_HAND


def test_a_list_that_does_not_say_what_it_is_is_asked_about(either):
    assert asked(either(TENURES, "id\nB\nD\n")) == "join_as"


def test_identifiers_without_any_time_are_refused():
    reading = both(CUSTOMERS, "customer_id\n001\n", ("a.csv", "cancelled.csv"))
    assert "not how long" in reading.problem


def test_each_table_has_its_own_order_of_day_and_month(either):
    customers = "id,joined\na,01/01/2024\nb,01/11/2024\nc,01/21/2024\nd,01/31/2024\n"
    cancelled = "id,left on\na,06/01/2024\nb,10/02/2024\nz,25/01/2024\n"
    assert people(either(customers, cancelled)) == BY_HAND


def test_leavers_of_either_table_count():
    customers = (
        "id,start,end\na,2024-01-01,2024-01-06\nb,2024-01-11,\nc,2024-01-21,\nd,2024-01-31,\n"
    )
    assert people(both(customers, "id,cancelled on\nb,2024-02-10\n")) == BY_HAND


def test_names_and_managers_do_not_pass_for_the_employee(either):
    staff = "Employee ID,Name,Manager ID,Hire Date\n1,Jo,1,2024-01-01\n2,Al,1,2024-01-11\n"
    staff += "3,Jo,1,2024-01-21\n4,Al,1,2024-01-31\n"
    left = "Emp #,Name,Manager ID,Exit Date\n1,Jo,1,2024-01-06\n2,Al,1,2024-02-10\n"
    assert people(either(staff, left)) == BY_HAND


def test_a_request_after_which_the_person_stayed_is_no_leaving():
    requests = "customer_id,date,status\n001,2024-01-03,retained\n001,2024-01-06,cancelled\n"
    requests += "002,2024-02-10,cancelled\n003,2024-01-30,retained\n"
    assert people(both(CUSTOMERS, requests, join_as="cancellations")) == BY_HAND


@pytest.mark.parametrize("stale", ["", "001,2024-01-01\n"])
def test_leavers_beside_the_current_staff_are_added_to_them(either, stale):
    current = f"Employee ID,Hire Date\n003,2024-01-21\n004,2024-01-31\n{stale}"
    left = "employee id,hire date,Exit Date\n001,01/01/2024,06/01/2024\n002,11/01/2024,10/02/2024\n"
    left += "005,13/01/2024,14/01/2024\n"
    assert either(current, left).question.suggested == "people"
    assert people(either(current, left, join_as="people")) == [(1, True), *BY_HAND]


def test_leavers_with_their_times_are_added_to_the_active(either):
    reading = either(TENURES, "id,tenure months\nE,1\n", "churned.csv", join_as="people")
    assert people(reading) == [(1, True), (3, False), (5, False), (8, False), (13, False)]


STAYS = "id,months,churned,plan\nA,3,0,x\nB,5,1,x\nC,8,0,y\nD,13,1,y\n"


def test_traits_with_clashing_names_and_missing_people(either):
    reading = either(STAYS, "ID,plan,region\nd,p,North\nb,q,South\nb,q,\ne,r,East\n")
    assert people(reading) == [(3, False), (5, True), (8, False), (13, True)]
    assert labels(reading, "region") == ["", "South", "", "North"]
    assert labels(reading, "plan") == ["x", "x", "y", "y"]
    assert labels(reading, "plan (2)") == ["", "q", "", "p"]


@pytest.mark.parametrize(
    ("rule", "region"), [("first", "North"), ("last", "East"), ("neither", "")]
)
def test_traits_that_conflict(either, rule, region):
    traits = "id,region,size\nA,North,\nA,East,Big\nB,West,Big\nC,West,Big\nD,West,Big\n"
    assert asked(either(STAYS, traits)) == "repeated"
    reading = either(STAYS, traits, repeated=rule)
    assert labels(reading, "region") == [region, "West", "West", "West"]
    assert labels(reading, "size") == ["Big"] * 4


LOG = """user,event time,device
1,2024-01-03 10:00,phone
1,2024-01-08 11:00,laptop
3,2024-01-25 09:00,laptop
3,2024-02-02 09:00,phone
3,2024-02-10 09:00,phone
3,2024-02-19 09:00,phone
3,2024-02-28 09:00,phone
3,2024-01-02 09:00,tablet
"""


def test_people_without_activity_count_from_their_sign_up(either):
    # Ten days of silence are known up to 18 February. 002 and 004 never came, and 001 stopped.
    reading = either(CUSTOMERS, LOG, inactive_after=10)
    assert people(reading) == [(0, True), (0, True), (7, True), (28, False)]
    assert labels(reading, "plan") == ["Basic", "Pro", "Pro", "Basic"]
    assert labels(reading, "device") == ["phone", "", "laptop", ""]


def test_the_joined_table_is_under_the_limits(monkeypatch):
    tables = [load_table(text.encode(), "test") for text in (CUSTOMERS, LOG)]
    monkeypatch.setattr(limits, "MAX_ROWS", 10)
    assert "over the limit" in read(join_tables(*tables).table).problem


@pytest.fixture(scope="module")
def simulated():
    random = np.random.default_rng(1)
    start = pd.Series(np.datetime64("2023-01-01") + random.integers(0, 730, 1500))
    end = start + pd.to_timedelta(random.geometric(1 / 300, 1500), "D")
    return pd.DataFrame(
        {
            "id": random.permutation(1500) + 1,
            "email": [f"p{number}@example.com" for number in range(1500)],
            "created_at": start,
            "plan": random.choice(["Basic", "Pro"], 1500),
            "canceled_at": end.where(end <= "2024-12-30"),
        }
    )


def csv(frame):
    return frame.to_csv(index=False)


def cancellations_of(frame):
    left = frame.dropna().sort_values("canceled_at").rename(columns={"id": "customer_id"})
    return left.assign(id=np.arange(len(left)) + 1, email=left["email"].str.upper())


@pytest.mark.parametrize(
    "columns",
    [
        ["id", "customer_id", "canceled_at"],
        ["email", "canceled_at", "plan"],
        ["customer_id", "created_at", "canceled_at", "email"],
    ],
)
def test_split_in_two_is_the_same_as_one_file(either, simulated, columns):
    reading = either(
        csv(simulated.drop(columns="canceled_at")), csv(cancellations_of(simulated)[columns])
    )
    assert people(reading) == people(reading_of(csv(simulated)))
    assert not reading.cautions


def test_an_end_for_everyone_with_blanks_is_one_more_column(either, simulated):
    reading = either(
        csv(simulated.drop(columns="canceled_at")), csv(simulated[["id", "canceled_at"]])
    )
    assert people(reading) == people(reading_of(csv(simulated)))


def test_an_older_export_of_cancellations_ends_the_data(simulated):
    left = cancellations_of(simulated).query("canceled_at <= '2024-10-31'")
    reading = both(csv(simulated.drop(columns="canceled_at")), csv(left[["email", "canceled_at"]]))
    day = str(left["canceled_at"].max().date())
    assert people(reading) == people(reading_of(csv(simulated), as_of=day))
    assert day in reading.cautions[0]


def visits_of(frame):
    """Everyone comes each fifth day, from sign-up until they leave."""
    ends = frame["canceled_at"].fillna(pd.Timestamp("2024-12-30"))
    days = [pd.date_range(*span, freq="5D") for span in zip(frame["created_at"], ends, strict=True)]
    return pd.DataFrame({"user_id": frame["id"], "date": days}).explode("date")


@pytest.mark.parametrize("period", [("2023-01-01", "2024-12-31"), ("2024-03-01", "2024-09-30")])
def test_only_the_time_that_the_log_covers_is_judged(either, simulated, period):
    some = simulated.head(400)
    log = visits_of(some)
    log = log[pd.to_datetime(log["date"]).between(*period)]
    covered = log[log["user_id"].isin(some["id"][some["created_at"].between(*period)])]
    reading = either(csv(some.drop(columns="canceled_at")), csv(log), inactive_after=30)
    expected = reading_of(csv(covered), inactive_after=30, as_of=str(log["date"].max().date()))
    assert people(reading) == people(expected)


def test_traits_of_a_log_without_sign_ups(either, simulated):
    some = simulated.head(100)
    log = csv(visits_of(some))
    reading = either(log, csv(some[["id", "plan"]]), inactive_after=30)
    assert people(reading) == people(reading_of(log, inactive_after=30))
    assert set(labels(reading, "plan")) == {"Basic", "Pro"}


def test_damaged_tables_give_a_reading_or_a_sentence():
    random = np.random.default_rng(2)
    tables = [CUSTOMERS, CANCELLED, TENURES, STAYS, LOG, "id\n1\n", "id,x\n", "a,b\n,\n,1\n"]
    junk = ["", "1", "001", "A", "n/a", "2024-01-05", "03/04/2024", "9999-12-31", "x,y", "1E+9"]
    kinds = [None, None, *(value for _, value in SPECS["join_as"].values)]

    def damaged():
        rows = [line.split(",") for line in random.choice(tables).splitlines()]
        share = random.choice([0, 0.1, 0.6])
        cells = [
            [random.choice(junk) if random.random() < share else c for c in r] for r in rows[1:]
        ]
        return "\n".join(map(",".join, [rows[0], *cells]))

    for _ in range(60):
        choices = {
            "join_as": random.choice(kinds),
            "match": random.choice([None, "1"]),
            "match_second": random.choice([None, "1"]),
            "repeated": random.choice([None, "last"]),
        }
        reading = both(damaged(), damaged(), inactive_after=5, **choices)
        assert reading.lifetimes is not None or reading.problem or asked(reading)


def test_pinned_choices_give_the_same_reading():
    for second, choices in ((CANCELLED, Choices()), (LOG, Choices(inactive_after=10))):
        reading = both(CUSTOMERS, second, **vars(choices))
        for again in (reading.pinned(), reading.choices):
            assert people(both(CUSTOMERS, second, **vars(again))) == people(reading)
