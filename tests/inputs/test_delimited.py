import pandas as pd
import pytest

from kmcore import DataError
from kmcore.inputs import Choices, load_table
from tests.inputs.reading import reading_of


def cells(text):
    table = load_table(text.encode(), "test")
    return [list(table.names), *table.frame().to_numpy().tolist()]


def test_a_windows_apostrophe():
    content = ("months,churned,group\n" + "1,0,Men’s\n2,1,Basic\n" * 10).encode("cp1252")
    assert load_table(content, "test").frame()["group"].iloc[0] == "Men’s"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16", "utf-16-le", "utf-16-be"])
def test_the_whole_file_decides_its_encoding(encoding):
    content = "duration,event,city\n" + "1,1,Bern\n" * 60_000 + "2,0,Zürich\n"
    assert load_table(content.encode(encoding), "test").frame(60_000)["city"].item() == "Zürich"


def test_comments_as_wide_as_the_table():
    text = "#Patient\tMonths\n#STRING\tNUMBER\n#1\t1\nID\tOS_MONTHS\nP1\t2.5\nP2\t3\n"
    assert cells(text) == [["ID", "OS_MONTHS"], ["P1", "2.5"], ["P2", "3"]]


@pytest.mark.parametrize("text", ["#,months\n1,5\n2,6\n", "#id,months\n#1,5\n#2,6\nC3,7\n"])
def test_a_header_or_a_row_may_begin_with_a_hash(text):
    assert cells(text) == [line.split(",") for line in text.splitlines()]


ALIGNED = {
    "to the right": (
        "   id     schooling    years\n    1    9-12 years      4.5\n"
        "    2     < 9 years     12.1\n    3          none      7.0\n"
    ),
    "to the left, under a title and a rule": (
        "Survey of May\n\nid  schooling   years\n--  ----------  -----\n1   9-12 years  4.5\n"
        "2   < 9 years   12.1\n3   none        7.0\n"
    ),
    "two apart": "id  schooling  years\n1  9-12 years  4.5\n2  < 9 years  12.1\n3  none  7.0",
    "as R prints": "id  schooling years\n 1 9-12 years   4.5\n 2  < 9 years  12.1\n"
    " 3       none   7.0\n",
}


@pytest.mark.parametrize("text", ALIGNED.values(), ids=ALIGNED)
def test_aligned_columns_whose_labels_hold_spaces(text):
    assert cells(text) == [
        ["id", "schooling", "years"],
        ["1", "9-12 years", "4.5"],
        ["2", "< 9 years", "12.1"],
        ["3", "none", "7.0"],
    ]


def test_a_frame_as_pandas_prints_it():
    rows = [["1", "Yes", "Basic plan"], ["22", "No", "Pro"], ["3", "Yes", "Very big team"]]
    names = ["months stayed", "churned", "plan"]
    assert cells(pd.DataFrame(rows, columns=names).to_string(index=False)) == [names, *rows]


def test_a_blank_among_aligned_columns_moves_nothing():
    text = "start date  end date    plan\n2024-01-01              A\n2024-01-02  2024-02-01  B\n"
    assert cells(text) == [
        ["start date", "end date", "plan"],
        ["2024-01-01", "", "A"],
        ["2024-01-02", "2024-02-01", "B"],
    ]


def test_spaces_that_line_nothing_up_each_separate():
    assert cells("t e note\n1 1  a\n100 0\n25 1 b\n")[1:] == [
        ["1", "1", "a"],
        ["100", "0", ""],
        ["25", "1", "b"],
    ]


@pytest.mark.parametrize(
    "address",
    ["Depot\n1 Main St, Floor 2, Suite 3\nTown, Region, 10000", "Depot\n12, Main St, Town", "a\nb"],
)
def test_a_cell_of_several_lines_stays_whole(address):
    text = f'months,churned,address\n1,1,"{address}"\n4,0,"He said, ""no"""\n'
    assert cells(text)[1:] == [["1", "1", address], ["4", "0", 'He said, "no"']]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "text",
    [
        'months,churned,note\n1,1,ok\n2,0,"big\n3,1,"small\n4,1,ok\n',
        'months,churned,note\n1,1,ok\n2,0,"big\n3,1,5 inch"\n4,1,ok\n',
        'months,churned,note\n1,1,ok\n2,0,"\n3,NA,"\n',
        'months,churned,note\n1,1,ok\n2,0,"big\n3,1,ok',
        'months,churned,note,more\n1,1,ok,x\n2,0,"big\n3,1,"small\n4,1,ok,x\n',
        '"months","churned"\n"1","1"\n"2","0\n"3","1"\n',
        'name,months,churned\nAl,1,1\n"Bo,2,0\n"Cy,3,1\nDi,4,1\n',
        'start,name,end\n2024-01-01,Al,\n2024-01-02,"Bo,Present\n2024-01-03,Cy",2024-02-01\n',
    ],
)
def test_stray_quotes_on_adjacent_rows_are_named(text, line_end):
    with pytest.raises(DataError, match="quotation mark opens a cell in row 3"):
        load_table(text.replace("\n", line_end).encode(), "test")


def test_of_very_many_wide_tables_the_user_chooses():
    header = ",".join(["Cohort", *(f"Day {n}" for n in range(110))])
    tables = [f"{header}\nJan,{100 + n},50\nFeb,80" for n in range(20)]
    assert reading_of("\n\n".join(tables)).question.field == "table"
    assert reading_of("\n\n".join(tables), table=20).lifetimes.rows.count.sum() == 119 + 80


def test_a_wide_table_after_a_double_spaced_one_is_found():
    def table(stem):
        rows = [[f"{stem} {n}" for n in range(100, 300)], *[["500"] * 200] * 3]
        return "".join(",".join(row) + "\n\n" for row in rows)

    content = (table("left") + table("right")).encode()
    second = load_table(content, "test", Choices(table=2))
    assert (second.names[-1], second.row_numbers.tolist()) == ("right 299", [11, 13, 15])
