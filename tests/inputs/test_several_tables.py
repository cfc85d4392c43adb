"""Sheets and tables that could each be the one that is meant."""

import pytest

from kmcore.inputs import Choices, load_table, read
from tests.inputs.reading import asked, labels, people, reading_of
from tests.inputs.test_files import workbook


def book(**sheets):
    return workbook(
        **{
            name: {f"A{number}": row.split(",") for number, row in enumerate(text.split("\n"), 1)}
            for name, text in sheets.items()
        }
    )


NORTH = "months,churned\n3,yes\n5,no\n8,yes"
SOUTH = "months,churned\n1,yes\n2,yes\n4,no\n9,no"
PIVOT = "Cohort,Month 0,Month 1\nJan,200,150\nFeb,300,"
STAFF = "Name,Start date\nAda,2024-01-01\nBo,2024-01-21"
LEAVERS = "Name,Start date,Leaving date\nCy,2024-01-01,2024-01-11\nDi,2024-01-16,2024-01-31"


def test_sheets_with_other_curves_are_asked_about_with_what_each_gives():
    content = book(North=NORTH, Notes="Read me", South=SOUTH)
    question = reading_of(content).question
    assert [value for _, value in question.answers] == ["North", "South", "[all]"]
    assert [outcome.people for outcome in question.outcomes] == [3, 4, 7]
    assert question.suggested is None
    assert labels(reading_of(content, sheet="[all]"), "Sheet") == 3 * ["North"] + 4 * ["South"]
    assert len(people(reading_of(content, sheet="South"))) == 4


def test_a_copy_or_a_summary_of_the_sheet_is_no_rival():
    assert len(people(reading_of(book(Data=NORTH, Copy=NORTH, Pivot=PIVOT)))) == 3
    assert reading_of(book(Pivot=PIVOT, Data=NORTH)).question.suggested == "Data"


def test_a_log_is_not_read_alone_beside_the_list_of_members():
    logins = "user,login\na,2024-01-02\na,2024-01-09\nb,2024-01-03\nb,2024-03-01"
    content = book(Members="user,joined\na,2024-01-01\nb,2024-01-01\nc,2024-01-05", Logins=logins)
    assert asked(reading_of(content)) == "sheet"
    assert "To count everyone in 'Members'" in reading_of(content).question.text


@pytest.mark.parametrize("staff", [STAFF, STAFF.replace("date", "date,Leaving date")])
def test_staff_and_leavers_on_two_sheets_are_read_as_one(staff):
    content = book(Staff=staff, Leavers=LEAVERS)
    assert reading_of(content).question.suggested == "[all]"
    reading = reading_of(content, sheet="[all]")
    assert people(reading) == [(10, False), (10, True), (15, True), (30, False)]
    assert reading.report.table.row_numbers.tolist() == [2, 3, 12, 13]


def test_earlier_leavers_on_a_sheet_of_their_own_are_no_mere_extract():
    everyone = f"{LEAVERS}\nAda,2024-01-01,"
    assert len(people(reading_of(book(Everyone=everyone, Extract=LEAVERS)))) == 3
    archive = "Name,Start date,Leaving date\nEd,2023-01-01,2023-02-01\nFay,2023-01-05,2023-03-01"
    assert asked(reading_of(book(Everyone=everyone, Archive=archive))) == "sheet"


def test_a_sheet_that_was_not_loaded_is_not_taken_as_read():
    table = load_table(book(North=NORTH, South=SOUTH), "staff.xlsx")
    assert "load_table" in read(table, Choices(sheet="South")).problem
    assert len(people(read(table, Choices(sheet="North")))) == 3


def test_staff_above_leavers_are_read_as_one():
    text = f"Current staff\n{STAFF}\n\nLeavers\n{LEAVERS}\n"
    assert reading_of(text).question.suggested == 0
    assert people(reading_of(text, table=0)) == [(10, False), (10, True), (15, True), (30, False)]


@pytest.mark.parametrize(
    "text",
    [
        "months,churned,,months,churned\n3,yes,,1,yes\n5,no,,2,no\n",
        "Cohort,M0,M1,,Cohort,M0,M1\nJan,200,150,,Jan,400,210\n",
    ],
)
def test_tables_side_by_side_are_not_read_in_part(text):
    assert "one under another" in reading_of(text).problem
    assert reading_of(text, overrule=True).cautions


@pytest.mark.parametrize("header", ["Name,Hire date,Leaving date", "Name,Start date,End date"])
def test_a_start_or_an_end_may_have_another_header_on_each_sheet(header):
    earlier = f"{header}\nEd,2023-12-01,2023-12-06\nFay,2023-12-02,2023-12-22"
    reading = reading_of(book(Staff=STAFF, Leavers=LEAVERS, Earlier=earlier), sheet="[all]")
    assert [time for time, left in people(reading) if left] == [5, 10, 15, 20]
    assert len(people(reading)) == 6


def test_a_sheet_of_people_that_does_not_fit_is_named():
    content = book(Staff=STAFF, Leavers=LEAVERS, Temps="tenure,churned\n3,1\n4,0\n9,1")
    assert "'Temps'" in reading_of(content, sheet="[all]").cautions[0]


def test_each_sheet_keeps_its_order_of_day_and_month():
    london = "Name,Start,End\nA,01/02/2024,21/02/2024\nB,13/02/2024,"
    boston = "Name,Start,End\nC,02/03/2024,02/13/2024\nD,02/16/2024,"
    reading = reading_of(book(London=london, Boston=boston), sheet="[all]")
    assert people(reading) == [(5, False), (8, False), (10, True), (20, True)]


def test_sheets_may_number_their_own_people():
    def branch(end):
        return "Customer ID,Start,End\n" + "\n".join(f"{n},2024-01-0{n},{end}" for n in range(1, 6))

    question = reading_of(book(A=branch(""), B=branch("2024-03-01")), sheet="[all]").question
    assert (question.field, question.suggested) == ("renewals", None)


def test_a_sheet_for_each_month():
    there = {"Jan 2024": "ab", "Feb 2024": "abc", "Mar 2024": "bcd", "Apr 2024": "bd"}
    sheets = {m: "Customer,MRR\n" + "\n".join(f"{c},9" for c in cs) for m, cs in there.items()}
    assert people(reading_of(book(**sheets))) == [(1, False), (2, True), (2, True), (3, False)]
