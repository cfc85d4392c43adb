import io
from datetime import date

import openpyxl
import pytest
import xlsxwriter
import xlwt

from kmcore import DataError
from kmcore.inputs import load_table
from kmcore.inputs.files import limits
from tests.inputs.reading import people, reading_of, survival
from tests.inputs.test_files import workbook
from tests.inputs.test_formats import column, zipped


def xlsx(rows, merged=(), hidden=(), formats=None):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    for row in hidden:
        book.active.row_dimensions[row].hidden = True
    for letter, number_format in (formats or {}).items():
        for cell in book.active[letter]:
            cell.number_format = number_format
    book.save(stream)
    return stream.getvalue()


def xls(rows, merged=(), hidden=()):
    book, stream = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Data")
    for number, row in enumerate(rows):
        for place, cell in enumerate(row):
            if cell is not None:
                sheet.write(number, place, cell)
    for cells in merged:
        sheet.merge(*cells)
    for row in hidden:
        sheet.row(row - 1).hidden = True
    book.save(stream)
    return stream.getvalue()


def ods(*rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Data">{"".join(rows)}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": content,
        }
    )


def ods_row(*cells, how=""):
    cells = (cell if str(cell).startswith("<") else ods_cell(cell) for cell in cells)
    return f"<table:table-row {how}>{''.join(cells)}</table:table-row>"


def ods_cell(value, how="", kind="string"):
    stored = "" if kind == "string" else f'office:{kind}-value="{value}"'
    tag = f'table:table-cell office:value-type="{kind}" {stored} {how}'
    return f"<{tag}><text:p>{value}</text:p></table:table-cell>"


HEADER = ods_row("duration", "event")


def test_ods_repeats_and_the_blank_rest_of_the_sheet():
    blanks = '<table:table-cell table:number-columns-repeated="16000"/>'
    content = ods(
        HEADER,
        ods_row(ods_cell(1, 'table:number-columns-repeated="2"'), blanks),
        ods_row(5, 0, how='table:number-rows-repeated="2"'),
        ods_row(blanks, how='table:number-rows-repeated="1048000"'),
    )
    assert people(reading_of(content)) == [(1, True), (5, False), (5, False)]


MERGED_ROWS = [["Churn", None, None], ["plan", "months", "churned"], ["A", 1, 1], [None, None, 0]]
MERGED_ROWS += [[None, 2, 1], ["B", 3, 1], [None, 4, 0]]
COVERED = "<table:covered-table-cell/>"


@pytest.mark.parametrize(
    "content",
    [
        xlsx(MERGED_ROWS, ["A1:C1", "A3:A5", "B3:B4"]),
        xls(MERGED_ROWS, [(0, 0, 0, 2), (2, 4, 0, 0), (2, 3, 1, 1)]),
        ods(
            ods_row(ods_cell("Churn", 'table:number-columns-spanned="3"')),
            ods_row("plan", "months", "churned"),
            ods_row(
                ods_cell("A", 'table:number-rows-spanned="3"'),
                ods_cell(1, 'table:number-rows-spanned="2"'),
                1,
            ),
            ods_row(COVERED, COVERED, 0),
            ods_row(COVERED, 2, 1),
            ods_row("B", 3, 1),
            ods_row("<table:table-cell/>", 4, 0),
        ),
    ],
    ids=["xlsx", "xls", "ods"],
)
def test_a_merged_cell_applies_to_each_of_its_rows(content):
    assert column(content, "plan") == ["A", "A", "A", "B", ""]
    assert column(content, "months") == ["1", "1", "2", "3", "4"]


@pytest.mark.parametrize(
    ("top", "merged"),
    [
        ([["count", "Outcome"], [None, "months", "churned", "plan"]], ["A1:A2", "B1:D1"]),
        ([["count", "Outcome", None, "plan"], [None, "months", "churned"]], ["A1:A2", "D1:D2"]),
        ([["count", "months", "churned", "plan"], []], ["A1:A2", "B1:B2", "C1:C2", "D1:D2"]),
    ],
)
def test_a_header_of_two_rows(top, merged):
    table = load_table(xlsx([*top, [10, 1, 1, "A"], [20, 2, 0, "B"]], merged), "test")
    assert table.names == ("count", "months", "churned", "plan")
    assert table.row_numbers.tolist() == [3, 4]


def test_merged_titles_and_notes_are_not_data():
    rows = [["Churn report"], [], [], ["months", "churned"], [1, 1], [2, 0]]
    table = load_table(xlsx(rows, ["A1:B3"]), "test")
    assert table.frame().to_dict("list") == {"months": ["1", "2"], "churned": ["1", "0"]}


def test_a_zero_formatted_as_a_date_is_no_end():
    rows = [["start", "end"], [date(2024, 1, 1), date(2024, 1, 4)], [date(2024, 1, 2), 0]]
    assert people(reading_of(xlsx(rows, formats={"B": "dd/mm/yyyy"}))) == [(2, False), (3, True)]


@pytest.mark.parametrize(
    "content",
    [
        xlsx([["hours", "event"], [0.25, 1], [1.5, 0]], formats={"A": "[h]:mm"}),
        ods(
            ods_row("hours", "event"),
            ods_row(ods_cell("PT06H00M00S", kind="time"), 1),
            ods_row(ods_cell("PT36H00M00S", kind="time"), 0),
        ),
    ],
    ids=["xlsx", "ods"],
)
def test_elapsed_times_carry_their_unit(content):
    assert column(content, "hours") == ["0 days 06:00:00", "1 days 12:00:00"]


FORMULAS = [["start", "end"], [date(2024, 1, 1), "=A2+3"], [date(2024, 1, 2), "=A3+9"]]


@pytest.mark.parametrize(
    "content",
    [
        xlsx(FORMULAS),
        workbook(Data={f"A{number}": row for number, row in enumerate(FORMULAS, 1)}),
        ods(
            ods_row("start", "end"),
            ods_row("2024-01-01", '<table:table-cell table:formula="of:=[.A2]+3"/>'),
        ),
    ],
    ids=["no value", "0 for a value", "ods"],
)
def test_formulas_without_values_are_not_blanks(content):
    with pytest.raises(DataError, match=r"formulas .* row 2, column 'end'.* save it again"):
        load_table(content, "test")


def test_formulas_that_the_curve_does_not_need_are_only_mentioned():
    reading = reading_of(xlsx([["months", "churned", "tax"], [1, 1, "=A2*2"], [2, 0, "=A3*2"]]))
    assert people(reading) == [(1, True), (2, False)]
    assert "row 2, column 'tax'" in reading.cautions[0]


def test_formulas_with_values_are_those_values():
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["months", "churned"])
        sheet.write_column(1, 0, [1, 2])
        sheet.write_formula(1, 1, "=2-A2", None, 1)
        sheet.write_formula(2, 1, "=2-A3", None, 0)
    reading = reading_of(stream.getvalue())
    assert (people(reading), reading.cautions) == ([(1, True), (2, False)], ())


HIDDEN_ROWS = [["Title"], ["duration", "event"], [1, 1], [2, 1], [2, 1]]


@pytest.mark.parametrize(
    "content",
    [
        xlsx(HIDDEN_ROWS, hidden=[1, 4, 5, 9]),
        xls(HIDDEN_ROWS, hidden=[1, 4, 5, 9]),
        ods(
            HEADER,
            ods_row(1, 1),
            ods_row(2, 1, how='table:visibility="filter" table:number-rows-repeated="2"'),
        ),
    ],
    ids=["xlsx", "xls", "ods"],
)
def test_hidden_rows_count_and_are_mentioned(content):
    table = load_table(content, "test")
    assert len(table) == 3
    assert table.cautions == ("This includes 2 rows hidden or filtered out in the sheet.",)


def test_of_sheets_the_counts_are_read_before_the_shares():
    header = ["Cohort", "Month 0", "Month 1", "Month 2"]
    content = workbook(
        Shares={"A1": header, "A2": ["Jan", 1, 0.5, 0.25]},
        Staff={"A1": ["months", "churned"], "A2": [1, 1], "A3": [2, 0]},
        Counts={"A1": header, "A2": ["Jan", 400, 200, 100]},
    )
    assert reading_of(content).choices.sheet == "Counts"
    assert survival(reading_of(content, sheet="Shares"), 2) == pytest.approx([0.25])


LONG = "x" * 20_000


@pytest.mark.parametrize(
    "content",
    [
        workbook(Data={f"A{row}": [row, LONG] for row in range(1, 60)}),
        xls([[row, LONG] for row in range(60)]),
        xlsx([["id", "note"], [0, LONG], *([row] for row in range(60))], ["B2:B62"]),
        ods(HEADER, ods_row(1, LONG, how='table:number-rows-repeated="60"')),
        ods(ods_row(ods_cell(LONG, 'table:number-columns-repeated="60"'))),
        ods(ods_row(ods_cell('<text:s text:c="2000000"/>'))),
    ],
    ids=["xlsx", "xls", "merged", "ods rows", "ods columns", "ods spaces"],
)
def test_repeated_text_counts_each_time(content, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    with pytest.raises(DataError, match="over the limit of 1 MB"):
        load_table(content, "test")


def test_one_long_text_does_not_count_for_every_cell(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    rows = {f"A{row}": [row, "short" if row > 1 else LONG] for row in range(1, 200)}
    assert load_table(workbook(Data=rows), "test").row_numbers[-1] == 199


def test_repeated_ods_cells_count_each_time():
    wide = ods_cell(1, 'table:number-columns-repeated="1000"')
    with pytest.raises(DataError, match="cells, over the limit"):
        load_table(ods(ods_row(wide, how='table:number-rows-repeated="1000000"')), "test")


def test_counts_that_are_formulas_without_values_are_not_passed_over():
    with pytest.raises(DataError, match="column 'count'"):
        reading_of(xlsx([["months", "churned", "count"], [1, 1, "=5*2"], [2, 0, "=5*8"]]))


def test_a_total_row_of_formulas_does_not_stop_a_cohort_table():
    rows = [["Cohort", "Month 0", "Month 1"], ["Jan", 400, 200], ["Feb", 600, 500]]
    content = xlsx([*rows, ["Total", "=B2+B3", "=C2+C3"]])
    assert survival(reading_of(content), 1) == pytest.approx([0.7])
