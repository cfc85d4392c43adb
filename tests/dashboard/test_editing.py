from kmcore.inputs import Edits, load_table
from kmdash.analysis.editing import EditorPage

TABLE = load_table(b"duration,event\n1,1\n2,0\n3,1\n", "people.csv")


def changes(edited=None, added=(), deleted=()):
    return {"edited_rows": edited or {}, "added_rows": list(added), "deleted_rows": list(deleted)}


def rows_after(edits):
    return TABLE.edited(edits).frame().to_numpy().tolist()


def test_an_untouched_editor_changes_nothing():
    edits = Edits({2: {"event": "0"}}, added=(5,), deleted=(3,))
    assert EditorPage.of(TABLE.edited(edits), edits, 0).edits_after(changes()) == edits


def test_changes_build_on_earlier_edits_by_row_number():
    first = EditorPage.of(TABLE, Edits(), 0).edits_after(
        changes(added=[{"0": "7", "1": "0"}, {"0": "8"}], deleted=[0])
    )
    assert rows_after(first) == [["2", "0"], ["3", "1"], ["7", "0"], ["8", ""]]
    page = EditorPage.of(TABLE.edited(first), first, 0)
    second = page.edits_after(changes({0: {"0": None}, 3: {"1": "1"}}, [{"0": "1,5"}], [2]))
    assert rows_after(second) == [["", "0"], ["3", "1"], ["8", "1"], ["1,5", ""]]


def test_a_new_row_does_not_take_the_number_of_a_deleted_one():
    edits = Edits(deleted=(4,))
    edits = EditorPage.of(TABLE.edited(edits), edits, 0).edits_after(changes(added=[{"0": "9"}]))
    assert rows_after(edits) == [["1", "1"], ["2", "0"], ["9", ""]]
