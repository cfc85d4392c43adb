import io
import zipfile
from datetime import datetime

import pandas as pd
import pytest
import xlsxwriter

from kmcore import DataError
from kmcore.inputs import TEMPLATES, load_table
from kmcore.inputs.files import limits
from kmcore.inputs.text import cells
from tests.inputs.reading import SAMPLES, asked, labels, people, reading_of, survival

CLEAN = "duration,event,city\n1.5,1,Zürich\n1200,0,São Paulo\n3,1,Genève\n"
PEOPLE = [(1.5, True), (3, True), (1200, False)]

SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "thousands": CLEAN.replace("1200", '"1,200"'),
    "declared separator": "sep=|\n" + CLEAN.replace(",", "|"),
    "titles": "Churn report\nExported:,2024-01-01\n\n# by the billing team\n" + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n,,\n\n"),
    "spaces": CLEAN.replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "differences of dates": CLEAN.replace("1200", "1200 days 00:00:00"),
    "after another table": "setting,value\nrows,3\nlimit,10\n\n" + CLEAN,
    "R's row names": 'duration event city\n1 1.5 1 Zürich\n2 1200 0 "São Paulo"\n3 3 1 Genève\n',
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_ways_to_save_the_same_table(content):
    reading = reading_of(content)
    assert people(reading) == PEOPLE
    assert labels(reading, "city") == ["Zürich", "São Paulo", "Genève"]


def test_the_encoding_can_be_overruled():
    content = "duration,event,city\n1,1,Київ\n".encode("cp1251")
    assert labels(reading_of(content, encoding="cp1251"), "city") == ["Київ"]
    with pytest.raises(DataError, match="not utf-8"):
        reading_of(content, encoding="utf-8")


def test_an_accent_far_down_a_file_is_decoded():
    content = "duration,event,city\n" + "1,1,Bern\n" * 60_000 + "2,0,Zürich\n"
    assert labels(reading_of(content), "city")[-1] == "Zürich"


def test_a_mark_that_could_be_either_is_asked_about():
    text = "duration;event\n1.200;1\n30;0\n45;1\n"
    assert asked(reading_of(text)) == "decimal"
    assert people(reading_of(text, decimal=","))[-1] == (1200, True)


def test_row_numbers_are_a_spreadsheets():
    table = load_table(b'Title\n\ntime,event,note\n1,1,"two\nlines"\n\n2,0\n3,1,a,b\n', "test")
    assert table.row_numbers.tolist() == [4, 6, 7]
    assert table.frame(1, 2).loc[6].tolist() == ["2", "0", "", ""]


def test_an_unclosed_quote_does_not_swallow_rows():
    with pytest.raises(DataError, match="quotation mark"):
        reading_of('time,event,note\n1,1,ok\n2,0,"oops\n3,1,ok\n4,1,ok\n')


def test_of_counts_and_their_shares_the_counts_are_read():
    shares, counts = "Cohort,0,1,2\nA,1,0.5,0.25\n", "Cohort,0,1,2\nA,40,20,10\n"
    assert reading_of(f"{shares}\n{counts}").choices.table == 2
    assert asked(reading_of(f"{counts}\n{counts}")) == "table"


def workbook(**sheets):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in rows.items():
                sheet.write_row(place, row)
    return stream.getvalue()


def test_workbook_sheets_dates_and_shares():
    content = workbook(
        Notes={"A1": ["Read me"]},
        Dates={
            "B3": ["start", "end"],
            "B4": [datetime(2024, 1, 2), datetime(2024, 1, 5, 9, 30)],
            "B5": [datetime(2024, 1, 1)],
        },
        Cohorts={"A1": ["Cohort", "Size", 1, 2], "A2": ["Jan", 200, 0.825, 0.5]},
    )
    assert people(reading_of(content)) == [(3, True), (4, False)]
    assert reading_of(content).report.table.row_numbers.tolist() == [4, 5]
    assert survival(reading_of(content, sheet="Cohorts"), 1, 2) == pytest.approx([0.825, 0.5])
    with pytest.raises(DataError, match="no sheet 'Gone'"):
        reading_of(content, sheet="Gone")


@pytest.mark.parametrize("corner", ["XFD1048576", "ZZ900000"])
def test_a_vast_sheet_is_refused_before_it_is_loaded(corner):
    with pytest.raises(DataError, match="over the limit"):
        reading_of(workbook(Data={"A1": ["time", "event"], corner: [1]}))


def test_a_workbook_that_unpacks_too_large_is_refused(monkeypatch):
    stream = io.BytesIO(workbook(Data={"A1": ["time", "event"]}))
    with zipfile.ZipFile(stream, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding.xml", bytes(3 * 2**20))
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(DataError, match="unpacked"):
        reading_of(stream.getvalue())


def test_parquet():
    assert people(reading_of(pd.read_csv(io.StringIO(CLEAN)).to_parquet())) == PEOPLE
    start = pd.to_datetime(["2024-01-01 23:30"] * 2).tz_localize("America/New_York")
    frame = pd.DataFrame({"start": start, "end": pd.to_datetime(["2024-01-04", None])})
    assert people(reading_of(frame.to_parquet())) == [(3, False), (3, True)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\n \n,,\n", "empty"),
        (b"PAR1 and no more", "Parquet"),
        (b"PK\x03\x04 and no more", "workbook"),
        (b"a," * 2001 + b"\n", "2,000"),
    ],
)
def test_unreadable_files(content, message):
    with pytest.raises(DataError, match=message):
        load_table(content, "test")


def test_too_many_rows(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    for content in (CLEAN, pd.read_csv(io.StringIO(CLEAN)).to_parquet()):
        with pytest.raises(DataError, match="3 rows, over the limit of 2"):
            reading_of(content)


def test_identifiers_encoded_in_parts_keep_their_rows(monkeypatch):
    monkeypatch.setattr(cells, "_ROWS_ENCODED_AT_ONCE", 10)
    names = [f"user {number % 49_999}" for number in range(50_100)] + [""]
    codes, distinct = cells.Cells.of(names).encoded
    assert distinct.take(codes).to_pylist() == names
    assert len(distinct) == 50_000


@pytest.mark.parametrize("shape", TEMPLATES)
def test_templates_read_as_their_shape(shape):
    reading = reading_of(TEMPLATES[shape], inactive_after=30)
    assert reading.choices.shape == shape
    assert reading.report.set_aside == 0
    assert reading.lifetimes is not None


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*.csv")), ids=lambda path: path.name)
def test_samples_need_no_choice(path):
    assert reading_of(path.read_bytes(), inactive_after=30).lifetimes is not None


def test_the_lung_sample_is_rs():
    # summary(survfit(Surv(time, status) ~ 1, lung), times = 365)
    reading = reading_of((SAMPLES / "lung.csv").read_bytes())
    assert survival(reading, 365) == pytest.approx([0.409], abs=5e-4)


def test_decimal_commas_between_commas_give_no_curve():
    assert "more cells than the header" in reading_of("time,event\n1,5,1\n2,5,0\n3,5,1\n").problem
