import io
import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from kmcore.inputs import Edits, load_table, next_period_name, read
from kmcore.safe_csv import to_csv
from tests.inputs.reading import people, survival


def after(text, edits):
    table = load_table(text.encode(), "test")
    return read(table.edited(edits), read(table).pinned())


def test_edits_go_by_row_number_and_leave_the_original():
    table = load_table(b"time,event\n1,1\n\n2,0\n3,1\n", "test")
    edited = table.edited(Edits({4: {"time": "9"}, 7: {"event": "1"}}, added=(7,), deleted=(2,)))
    assert edited.frame().to_dict("split") == {
        "index": [4, 5, 7],
        "columns": ["time", "event"],
        "data": [["9", "0"], ["3", "1"], ["", "1"]],
    }
    assert table.frame()["time"].tolist() == ["1", "2", "3"]
    assert table.edited(Edits({2: {"time": "5"}}))["event"] is table["event"]


@pytest.mark.parametrize(
    ("header", "name"),
    [("Cohort,Day 5,Day 6", "Day 7"), ("c,W08,W09,Total", "W10"), ("time,event", None)],
)
def test_next_period_name(header, name):
    assert next_period_name(load_table(header.encode(), "test")) == name


def test_typing_into_an_empty_cohort_table():
    cells = {2: {"Cohort": "A", "Size": "200", "Month 1": "150"}}
    reading = after("Cohort,Size,Month 1,Month 2\n", Edits(cells, added=(2, 3)))
    assert survival(reading, 1) == [0.75]


def test_typing_into_an_empty_table_of_people():
    reading = after("duration,event,group\n", Edits({2: {"duration": "4", "event": "no"}}, (2, 3)))
    assert people(reading) == [(4, False)]
    assert reading.report.reasons == {"The row is blank": 1}


def test_an_added_period():
    text = "Cohort,Day 0,Day 1\nA,200,100\n"
    assert survival(after(text, Edits(columns=("Day 2",))), 1) == [0.5]
    assert survival(after(text, Edits({2: {"Day 2": "50"}}, columns=("Day 2",))), 2) == [0.25]


def test_a_deleted_cohort_does_not_turn_padding_into_leavers():
    text = "c,0,1,2,3,4\nA,16,8,4,2,1\nB,16,8,4,2,0\nC,16,8,4,0,0\nD,16,8,0,0,0\nE,16,0,0,0,0\n"
    assert survival(after(text, Edits(deleted=(4,))), 4) == [1 / 16]


def test_a_typo_cannot_move_the_columns():
    reading = after("tenure,churn,months\n1,1,7\n2,0,8\n", Edits({2: {"tenure": "x"}}))
    assert people(reading) == [(2, False)]


def test_the_as_of_date_follows_an_edit():
    text = "start,end\n2024-01-01,2024-01-05\n2024-01-01,\n"
    reading = after(text, Edits({2: {"end": "2024-01-11"}}))
    assert people(reading) == [(10, False), (10, True)]
    assert json.loads(json.dumps(asdict(reading.choices)))["as_of"] == "2024-01-11"


def test_csv_never_holds_a_formula():
    frame = pd.DataFrame(
        {
            "=head": ["=1+1", "-1", "-5%", "-", "@a;b", "-2+3"],
            "n": [1.0, np.nan, 0.25, 1e12, -0.0, -3.0],
        }
    )
    assert to_csv(frame).decode().splitlines() == [
        "'=head,n",
        "'=1+1,1",
        "-1,",
        "-5%,0.25",
        "-,1000000000000",
        '"\'@a;b",0',
        "'-2+3,-3",
    ]


def test_a_download_reopens_unchanged():
    texts = ["=A1", "+x", "'=kept", "'plain", 'say "hi", twice', "two\nlines", "NA"]
    frame = pd.DataFrame({"time": list("1234567"), "@group": texts})
    assert load_table(to_csv(frame), "test").frame().to_dict("list") == frame.to_dict("list")


def test_a_period_added_to_a_table_without_headings():
    edits = Edits({1: {"Column 4": "35"}}, columns=("Column 4",))
    assert survival(after("100,80,70\n100,20,\n", edits), 3) == pytest.approx([0.4375 / 2])


def test_a_long_csv_has_every_number_in_order_and_text_stays_text():
    shares = np.append([0, 1, 0.5, 1e-10, 0.0100000001], np.random.default_rng(0).random(500_000))
    frame = pd.DataFrame({"group": pd.Categorical(["=1+1"] * len(shares)), "exact": shares})
    frame["short"] = shares.round(10)
    content = to_csv(frame)
    assert content.splitlines()[1:4] == [b"'=1+1,0,0", b"'=1+1,1,1", b"'=1+1,0.5,0.5"]
    back = pd.read_csv(io.BytesIO(content), float_precision="round_trip")
    pd.testing.assert_frame_equal(
        back[["exact", "short"]], frame[["exact", "short"]], check_exact=True
    )
