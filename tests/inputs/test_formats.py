"""Archives, JSON and Parquet."""

import gzip
import io
import json
import zipfile
from datetime import date, datetime

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from kmcore import DataError
from kmcore.inputs import load_table
from kmcore.inputs.files import limits
from tests.inputs.reading import labels, people, reading_of, survival
from tests.inputs.test_files import CLEAN, PEOPLE, workbook

FRAME = pd.read_csv(io.StringIO(CLEAN))
RECORDS = FRAME.to_dict("records")


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def parquet(columns, **settings):
    stream = io.BytesIO()
    pq.write_table(pa.table(columns), stream, **settings)
    return stream.getvalue()


def column(content, name):
    return load_table(content, "test").frame()[name].tolist()


LITTER = {"out/": "", "__MACOSX/out/._a.csv": "\0", "out/.DS_Store": "\0", "README.txt": "Hello"}
ROWS = [list(FRAME), *FRAME.to_numpy().tolist()]
PACKED = {
    "gz": gzip.compress(CLEAN.encode("cp1252")),
    "zip": zipped({**LITTER, "out/a.csv": CLEAN}),
    "zip of a nameless table": zipped({"export": CLEAN}),
    "zip of a workbook": zipped(
        {"a.xlsx": workbook(Data={f"A{n}": row for n, row in enumerate(ROWS, 1)})}
    ),
    "gz of Parquet": gzip.compress(FRAME.to_parquet()),
    **{
        f"JSON {orient}": FRAME.to_json(orient=orient).encode()
        for orient in ("columns", "index", "records", "split", "table")
    },
    "JSON lines in a gz": gzip.compress(FRAME.to_json(orient="records", lines=True).encode()),
    "JSON lists": json.dumps(FRAME.to_dict("list")).encode(),
    "JSON rows": json.dumps(ROWS).encode(),
    "JSON under a key": json.dumps({"next": None, "result": {"data": RECORDS}}, indent=2).encode(),
    "JSON in UTF-16": json.dumps(RECORDS, ensure_ascii=False).encode("utf-16"),
}


@pytest.mark.parametrize("content", PACKED.values(), ids=PACKED)
def test_ways_to_pack_the_same_table(content):
    reading = reading_of(content)
    assert people(reading) == PEOPLE
    assert labels(reading, "city") == ["Zürich", "São Paulo", "Genève"]
    assert reading.report.table.row_numbers.tolist() == [2, 3, 4]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "several files: .*a.csv.*b.csv"),
        (zipped({"folder/": ""}), "holds no file"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "not a workbook"),
        (gzip.compress(CLEAN.encode())[:-12], "damaged"),
        (b'[{"a": 1},\n{"a": 2', "line 2"),
        (b"[]", "no table"),
        (b'{"a": [1, 2], "b": [1]}', "no table"),
        (b'{"old": [{"a": 1}], "new": [{"a": 1}]}', "several tables: old, new"),
        (b'[["a", "b"], [1]]', "Row 2"),
        (b"[" * 100_000, "no table"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_wrong_is_named(content, message):
    with pytest.raises(DataError, match=message):
        load_table(content, "test")


def test_json_keeps_its_text_and_opens_records():
    content = (
        b'{"id": 12345678901234567891, "plan": {"name": "NA"}, "gone": true, "tags": [1]}\n\n'
        b'{"id": "007", "plan": null, "late": 1.50}'
    )
    table = load_table(content, "test")
    assert table.frame().to_dict("list") == {
        "id": ["12345678901234567891", "007"],
        "plan.name": ["NA", ""],
        "gone": ["true", ""],
        "late": ["", "1.50"],
    }
    assert table.notes == ("Columns of lists or records are left out (1).",)


def test_json_rows_without_a_header_all_count():
    assert column(b"[[3, 1], [5, 0]]", "Column 1") == ["3", "5"]


def test_json_dates_in_milliseconds():
    content = '{"start":{"0":1704067200000,"1":1704067200000},"end":{"0":1704326400000,"1":null}}'
    assert people(reading_of(content)) == [(3, False), (3, True)]


def test_a_pivot_table_in_json_keeps_its_labels():
    pivot = pd.DataFrame({0: [100, 100], 1: [80, 60], 2: [40, 30]}, ["2024-01", "2024-02"])
    assert survival(reading_of(pivot.to_json(), scale="counts"), 1, 2) == pytest.approx([0.7, 0.35])


def test_brackets_in_a_header_are_not_json():
    assert people(reading_of("[duration],[event]\n1,1\n2,0\n")) == [(1, True), (2, False)]


@pytest.mark.parametrize("pack", [gzip.compress, lambda text: zipped({"a.csv": text})])
def test_an_archive_counts_as_unpacked(pack, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    with pytest.raises(DataError, match="over the limit of 1 MB"):
        load_table(pack(b"1,1\n" * 300_000), "test")


def test_json_counts_the_cells_that_records_lack(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 1000)
    with pytest.raises(DataError, match="10,000 cells"):
        load_table(json.dumps([{f"key {n}": 1} for n in range(100)]).encode(), "test")


@pytest.mark.parametrize(
    ("values", "settings"),
    [
        (pa.array(["x" * 2000] * 1000), {}),
        (pa.array(["x" * 2000] * 1000).dictionary_encode(), {}),
        (pa.array([b"x" * 2000] * 1000, pa.binary(2000)), {}),
        (["x" * 2000] * 1000, {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}),
    ],
)
def test_parquet_text_counts_as_expanded(values, settings, monkeypatch):
    content = parquet({"note": values}, **settings)
    monkeypatch.setattr(limits, "MAX_PARQUET_BYTES", 2**20)
    monkeypatch.delattr(pq.ParquetFile, "read")
    with pytest.raises(DataError, match="over the limit of 1 MB"):
        load_table(content, "test")


def test_one_long_text_does_not_count_for_every_row(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PARQUET_BYTES", 2**20)
    assert len(load_table(parquet({"note": ["x" * 2000] + ["y"] * 999}), "test")) == 1000


def test_sparks_last_day_does_not_wrap_round():
    ends = pa.array([datetime(9999, 12, 31), datetime(2024, 1, 4)], pa.timestamp("us"))
    content = parquet({"end": ends}, use_deprecated_int96_timestamps=True, store_schema=False)
    assert column(content, "end") == ["9999-12-31", "2024-01-04"]


@pytest.mark.parametrize("kind", ["date", "timestamp", "timestamp_ns", "timestamptz"])
def test_infinite_dates(kind, tmp_path):
    values = "('infinity'), ('-infinity'), ('2024-01-04 12:00:00'), (null)"
    duckdb.sql(f"select d::{kind} as d from (values {values}) t(d)").write_parquet(
        str(path := tmp_path / "a.parquet")
    )
    assert column(path.read_bytes(), "d") == ["9999-12-31", "0001-01-01", "2024-01-04", ""]


def test_binary_columns():
    content = parquet(
        {"hash": [b"\xff\x00", None], "city": ["Zürich".encode(), b""], "l": [[], []]}
    )
    assert load_table(content, "test").frame().to_dict("list") == {
        "hash": ["0xff00", ""],
        "city": ["Zürich", ""],
    }


@pytest.mark.parametrize(
    ("frequency", "first"),
    [("D", date(2024, 5, 15)), ("M", date(2024, 5, 1)), ("Q", date(2024, 4, 1))],
)
def test_a_pandas_period_is_its_first_day(frequency, first):
    frame = pd.DataFrame({"start": pd.PeriodIndex(["2024-05-15", None], freq=frequency)})
    assert column(frame.to_parquet(), "start") == [str(first), ""]
