from dataclasses import replace

from kmcore.inputs import Edits, load_table, read
from kmdash.analysis.editing import marks_within, patched, spans_of, table_key, texts_within
from kmdash.analysis.settings import Source

TABLE = load_table(b"duration,event\n1,1\n2,0\n3,1\n", "people.csv")
PATCHES = [
    {"cells": [(2, "event", "0"), (3, "duration", "20")]},
    {"rows": [(5, True), (6, True)], "cells": [(5, "duration", "7"), (6, "duration", "1,5")]},
    {"rows": [(4, False), (5, False)], "cells": [(5, "duration", None), (3, "duration", None)]},
    {"columns": ["group"], "cells": [(6, "group", "a")]},
]


def rows_after(edits):
    return TABLE.edited(edits).frame().to_numpy().tolist()


def test_patches_build_on_each_other_by_row_number():
    edits = patched(Edits(), PATCHES, TABLE)
    assert rows_after(edits) == [["1", "0", ""], ["2", "0", ""], ["1,5", "", "a"]]


def test_patches_that_are_sent_again_change_nothing():
    edits = patched(Edits(), PATCHES, TABLE)
    for first in range(len(PATCHES)):
        assert patched(edits, PATCHES[first:], TABLE) == edits


def test_taking_everything_back_leaves_no_edits():
    edits = Edits({2: {"event": "0"}}, added=(5,), deleted=(3,), columns=("group",))
    back = {"cells": [(2, "event", None)], "rows": [(5, False), (3, True)], "columns": []}
    assert patched(edits, [back], TABLE) == Edits()
    assert edits.cells == {2: {"event": "0"}}


def test_a_typed_value_brings_its_row_and_column():
    edits = patched(Edits(), [{"cells": [(5, "group", "a")]}], TABLE)
    assert rows_after(edits)[3] == ["", "", "a"]


def test_rows_are_told_and_fetched_by_spans_of_their_numbers():
    table = TABLE.edited(Edits(added=(5, 9), deleted=(3,)))
    assert spans_of(TABLE) == [[2, 4]]
    assert spans_of(table) == [[2, 2], [4, 5], [9, 9]]
    assert texts_within(table, [[0, 2], [2, 4], [70, 80]]) == [(2, ("1", "1")), (4, ("3", "1"))]
    assert texts_within(TABLE, []) == []


def test_a_table_is_known_by_its_content_and_how_it_is_opened():
    source = Source("a.csv", b"1,2")
    assert table_key(source, ",") == table_key(Source("b.csv", b"1,2"), ",")
    assert table_key(source, ",") != table_key(source, ";")
    assert table_key(source, ",") != table_key(replace(source, data=b"1,3"), ",")


def test_only_faults_in_the_rows_asked_for_are_marked():
    table = load_table(b"duration,event\n1,1\n-2,0\n3,1\n4,0\n5,1\n-6,0\n", "people.csv")
    assert [mark[:2] for mark in marks_within(read(table).report, [[2, 6]])] == [(3, "duration")]


def test_every_cell_that_stands_in_the_way_of_a_curve_is_marked():
    table = load_table(b"Cohort,Day 0,Day 1,Day 10\nA,100,9o,80\nB,100,90,lots\n", "cohorts.csv")
    marks = marks_within(read(table).report, [[2, 3]])
    assert [mark[:2] for mark in marks] == [(2, "Day 1"), (3, "Day 10")]
    assert all("not a number" in reason for *_, reason in marks)
