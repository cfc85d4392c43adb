"""No edit is lost or altered. The TV show's cohorts start at 1000, 500 and 500."""

import pytest

PEOPLE = "duration,event,group\n1,1,a\n2,0,a\n3,1,b\n4,0,b\n"
BESIDE = "beside the editor"


def share(visitor, group, day, expected, key=BESIDE):
    def matches(traces):
        return group in traces and traces[group]["y"][day:][:1] == pytest.approx([expected])

    assert matches(visitor.plotted(key, until=matches))


def test_two_quick_edits_both_reach_the_curve(visit):
    visitor = visit("data")
    visitor.pick_cell(0, 2)
    visitor.type_in_cell("950")
    visitor.type_in_cell("450")
    share(visitor, "Cohort 1", 1, 0.95)
    share(visitor, "Cohort 2", 1, 0.9)
    share(visitor, "Everyone", 1, (950 + 450 + 350) / 2000)


@pytest.mark.parametrize("delay", [0, 25, 60])
def test_fast_typing_puts_each_number_in_its_own_cell(visit, delay):
    visitor = visit("data")
    visitor.pick_cell(0, 2)
    visitor.page.keyboard.type("950\n450\n333\n", delay=delay)
    share(visitor, "Everyone", 1, (950 + 450 + 333) / 2000)


@pytest.mark.parametrize("then", ["Enter", None])
def test_an_edit_survives_an_immediate_page_switch(visit, then):
    visitor = visit("data")
    visitor.pick_cell(0, 2)
    visitor.type_in_cell("950", then)
    visitor.go("Curves")
    share(visitor, "Cohort 1", 1, 0.95, "curves")
    visitor.go("Data")
    visitor.pick_cell(1, 2)
    visitor.type_in_cell("450")
    share(visitor, "Everyone", 1, (950 + 450 + 350) / 2000)


def test_a_bad_cell_is_named_and_can_be_corrected(visit):
    visitor = visit("data")
    visitor.pick_cell(0, 2)
    visitor.type_in_cell("lots")
    visitor.sees("row 2, column 'Day 1'")
    visitor.pick_cell(0, 2)
    visitor.type_in_cell("850")
    share(visitor, "Cohort 1", 1, 0.85)


def test_edits_survive_a_visit_to_a_page_that_cannot_draw(visit):
    visitor = visit("data")
    visitor.pick_cell(1, 2)
    visitor.type_in_cell("450")
    visitor.type_in_cell("lots")
    visitor.go("Curves")
    visitor.go("Data")
    visitor.pick_cell(2, 2)
    visitor.type_in_cell("300")
    share(visitor, "Everyone", 1, (900 + 450 + 300) / 2000)


def test_a_paste_keeps_its_text_and_adds_rows(visit):
    visitor = visit("data")
    visitor.upload("people.csv", PEOPLE)
    visitor.pick_cell(3, 0)
    visitor.paste("3,5\t1\tb\n5\t0\t=1+1\n6\t0\t=1+1")
    assert visitor.plotted(BESIDE, until=lambda traces: "=1+1" in traces)["b"]["x"] == [0, 3, 3.5]
    lines = visitor.download("Download").decode("utf-8-sig").replace('"', "").splitlines()
    assert lines[4:] == ["3,5,1,b", "5,0,'=1+1", "6,0,'=1+1"]


def test_a_paste_too_wide_for_the_grid_is_refused_whole(visit):
    visitor = visit("data")
    visitor.upload("people.csv", PEOPLE)
    alerts = []
    visitor.page.on("dialog", lambda dialog: (alerts.append(dialog.message), dialog.accept()))
    visitor.pick_cell(0, 1)
    visitor.paste("0\tb\textra")
    assert "3 columns wide, and there is room for 2" in alerts[0]
    share(visitor, "a", 1, 0.5)


def test_add_a_period_delete_a_row_and_reset(visit):
    visitor = visit("data")
    visitor.click("Add a period")
    visitor.pick_cell(0, 8)
    visitor.type_in_cell("250")
    share(visitor, "Cohort 1", 7, 0.25)
    box = visitor.page.locator(".st-key-editor canvas").first.bounding_box()
    visitor.page.mouse.click(box["x"] + 16, box["y"] + 122)
    visitor.page.keyboard.press("Delete")
    share(visitor, "Everyone", 1, 1300 / 1500)
    visitor.click("Reset")
    visitor.click("Discard all my edits")
    share(visitor, "Everyone", 1, 0.825)


def test_the_user_is_asked_before_edits_are_discarded(visit):
    visitor = visit("data")
    visitor.pick_cell(0, 2)
    visitor.type_in_cell("950")
    share(visitor, "Cohort 1", 1, 0.95)
    visitor.upload("people.csv", PEOPLE)
    visitor.click("Keep my edits")
    share(visitor, "Cohort 1", 1, 0.95)

    with visitor.page.expect_event("dialog") as asked:
        visitor.page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()

    visitor.upload("people.csv", PEOPLE)
    visitor.click("Discard and continue")
    share(visitor, "a", 1, 0.5)


def test_typing_into_an_empty_table(visit):
    visitor = visit()
    visitor.click("Type")
    visitor.click("A row for each cohort")
    visitor.pick_cell(0, 0)
    visitor.paste("January\t100\t80\t70\nFebruary\t100\t20")
    share(visitor, "Everyone", 2, 0.4375)


def test_a_large_file_is_edited_a_page_at_a_time(visit):
    visitor = visit("data")
    visitor.upload("many.csv", "duration,event\n" + "1,1\n" * 1000 + "2,0\n" * 1000)
    visitor.page.get_by_placeholder("Go to row").fill("1002")
    visitor.page.keyboard.press("Enter")
    visitor.settle()
    visitor.pick_cell(0, 1)
    visitor.type_in_cell("1")
    share(visitor, "Everyone", 2, 0.5 * 999 / 1000)
