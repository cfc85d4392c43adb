"""No edit is lost or altered. The TV show's cohorts start at 1000, 500 and 500."""

import csv
import io

import pytest
from playwright.sync_api import expect

from tests.browser.dashboard import PATIENCE_MS

PEOPLE = "duration,event,group\n1,1,a\n2,0,a\n3,1,b\n4,0,b\n"
BESIDE = "beside the editor"
BLOCK = "{ const end = performance.now() + 400; while (performance.now() < end); }"
DROP_MESSAGES = """() => {
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = () => (window.dropped = true);
  window.mend = () => { WebSocket.prototype.send = send; };
}"""


def share(visitor, group, day, expected, key=BESIDE):
    def matches(traces):
        return group in traces and traces[group]["y"][day:][:1] == pytest.approx([expected])

    assert matches(visitor.plotted(key, until=matches))


def on_server(visitor):
    """The table's rows as the download has them, the header first."""
    return list(csv.reader(io.StringIO(visitor.download("Download").decode("utf-8-sig"))))


def shows(visitor, row, column, text):
    expect(visitor.cell(row, column)).to_have_text(text, timeout=PATIENCE_MS)
    expect(visitor.cell(row, column)).to_be_in_viewport(ratio=0.9, timeout=PATIENCE_MS)


def people(visit, content=PEOPLE):
    visitor = visit("data")
    visitor.upload("people.csv", content)
    shows(visitor, 0, 0, content.splitlines()[1].split(",")[0])
    return visitor


def empty_cohort_table(visit):
    visitor = visit()
    visitor.click("Type")
    visitor.click("A row for each cohort")
    visitor.pick_cell(0, 0)
    return visitor


def test_200_cells_typed_at_speed_on_a_busy_page_all_arrive(visit):
    visitor = people(visit)
    visitor.pick_cell(0, 0)
    rows = [[str(100 + row), str(row % 2)] for row in range(100)]
    visitor.page.evaluate(f"window.busy = setInterval(() => {BLOCK}, 1000)")
    for duration, event in rows:
        visitor.type_in_cell(duration, "Tab")
        visitor.type_in_cell(event, "Enter")
    visitor.page.evaluate("clearInterval(busy)")
    assert [row[:2] for row in on_server(visitor)[1:]] == rows


def test_keys_pressed_while_the_page_is_blocked_reach_their_cells(visit):
    visitor = visit("data")
    visitor.pick_cell(0, 2)
    for start in ("95", "45"):
        visitor.type_in_cell(start, None)
        visitor.page.evaluate(f"setTimeout(() => {BLOCK})")
        visitor.type_in_cell("0")
    share(visitor, "Everyone", 1, (950 + 450 + 350) / 2000)


@pytest.mark.parametrize("then", ["Enter", None])
def test_an_edit_survives_an_immediate_page_switch(visit, then):
    visitor = visit("data")
    visitor.pick_cell(0, 2)
    visitor.type_in_cell("950", then)
    visitor.go("Curves")
    share(visitor, "Cohort 1", 1, 0.95, "curves")
    visitor.go("Data")
    visitor.pick_cell(1, 2)
    visitor.type_in_cell("450", then)
    assert [row[2] for row in on_server(visitor)] == ["Day 1", "950", "450", "350"]


def test_a_lost_message_is_sent_again_from_another_page(visit):
    visitor = visit("data")
    visitor.pick_cell(0, 2)
    visitor.page.evaluate(DROP_MESSAGES)
    visitor.type_in_cell("950")
    visitor.sees("Waiting for the server")
    visitor.page.evaluate("mend()")
    visitor.go("Curves")
    share(visitor, "Cohort 1", 1, 0.95, "curves")


def test_what_never_reached_the_server_arrives_after_a_reload(visit):
    visitor = visit("data")
    visitor.pick_cell(0, 2)
    visitor.page.evaluate(DROP_MESSAGES)
    visitor.type_in_cell("950")
    visitor.type_in_cell("450", None)
    asked = []
    visitor.page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    visitor.page.reload()
    share(visitor, "Everyone", 1, (950 + 450 + 350) / 2000)
    shows(visitor, 1, 2, "450")
    assert asked == ["beforeunload"]


def test_an_edit_is_never_applied_to_another_table(visit):
    visitor = people(visit)
    visitor.pick_cell(0, 0)
    visitor.page.evaluate(DROP_MESSAGES)
    visitor.type_in_cell("77")
    visitor.page.on("dialog", lambda dialog: dialog.accept())
    visitor.context.clear_cookies()
    visitor.page.goto(visitor.page.url.partition("?")[0])
    shows(visitor, 0, 0, "Cohort 1")
    visitor.upload("others.csv", PEOPLE + "5,1,b\n")
    shows(visitor, 4, 0, "5")
    assert on_server(visitor)[1] == ["1", "1", "a"]
    visitor.upload("people.csv", PEOPLE)
    shows(visitor, 0, 0, "77")
    assert on_server(visitor)[1] == ["77", "1", "a"]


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


def test_keys_work_as_in_a_spreadsheet(visit):
    visitor = people(visit)
    visitor.pick_cell(0, 0)
    visitor.type_in_cell("50", "ArrowRight")
    visitor.type_in_cell("0", "ArrowDown")
    visitor.type_in_cell("7", "Escape")
    visitor.press("ArrowRight", "F2", "ArrowLeft", "r", "c", "Tab")
    visitor.type_in_cell("30")
    visitor.cell(3, 2).dblclick()
    visitor.page.keyboard.insert_text("東京")
    visitor.press("Enter", "Home")
    visitor.type_in_cell("9", "Shift+Enter")
    visitor.press("ArrowRight", "Delete")
    assert on_server(visitor)[1:] == [
        ["50", "0", "a"],
        ["2", "0", "rca"],
        ["30", "1", "b"],
        ["4", "", "b東京"],
        ["9", "", ""],
    ]
    visitor.press("Escape", "Tab")
    expect(visitor.page.get_by_role("button", name="Download", exact=True)).to_be_focused()


def test_undo_and_redo_take_in_cells_rows_periods_and_reset(visit):
    visitor = visit("data")
    original = on_server(visitor)
    visitor.click("Add a period")
    visitor.type_in_cell("250")
    share(visitor, "Cohort 1", 7, 0.25)
    visitor.page.get_by_role("rowheader", name="4").click()
    visitor.press("Delete")
    share(visitor, "Everyone", 1, 1300 / 1500)
    edited = on_server(visitor)
    visitor.click("Reset")
    assert on_server(visitor) == original
    visitor.go("Curves")
    visitor.go("Data")
    visitor.click("Undo")
    assert on_server(visitor) == edited
    visitor.press(*["ControlOrMeta+z"] * 3)
    assert on_server(visitor) == original
    visitor.press("ControlOrMeta+y", "ControlOrMeta+Shift+z")
    visitor.click("Redo")
    assert on_server(visitor) == edited


def test_a_range_is_copied_pasted_cleared_and_deleted(visit):
    visitor = people(visit)
    visitor.cell(0, 0).drag_to(visitor.cell(1, 2))
    visitor.press("ControlOrMeta+c")
    assert visitor.page.evaluate("navigator.clipboard.readText()") == "1\t1\ta\n2\t0\ta"
    visitor.click("Add a row")
    visitor.press("ControlOrMeta+v")
    visitor.pick_cell(0, 2)
    visitor.press("Shift+ArrowDown", "Delete", "ArrowDown", "ArrowDown", "Shift+ArrowDown")
    visitor.click("Delete rows")
    assert on_server(visitor)[1:] == [["1", "1", ""], ["2", "0", ""], list("11a"), list("20a")]


def test_bad_cells_are_marked_with_their_reason_until_corrected(visit):
    visitor = visit("data")
    marked = visitor.page.locator(".km-rows [aria-invalid]")
    status = visitor.page.locator(".km-status")
    visitor.pick_cell(0, 2)
    visitor.type_in_cell("lots", "Shift+Enter")
    expect(marked).to_have_text(["lots"], timeout=PATIENCE_MS)
    expect(status).to_contain_text("is not a number")
    visitor.type_in_cell("900")
    share(visitor, "Cohort 1", 1, 0.9)
    expect(marked).to_have_count(0)

    visitor.upload("people.csv", PEOPLE + "-5,1,b\n")
    expect(marked).to_have_text(["-5"], timeout=PATIENCE_MS)
    visitor.pick_cell(4, 0)
    expect(status).to_contain_text("Set aside")


def test_a_paste_keeps_its_text_and_adds_rows(visit):
    visitor = people(visit, PEOPLE.replace("group", "<i>group</i>"))
    visitor.pick_cell(3, 0)
    visitor.paste('3,5\t1\t<img src=x>\r\n5\t0\t=1+1\t\r\n6\t0\t"two\nlines"\r\n')
    shows(visitor, 3, 2, "<img src=x>")
    assert visitor.page.locator(".km-rows :is(img, i)").count() == 0
    assert on_server(visitor)[4:] == [
        ["3,5", "1", "<img src=x>"],
        ["5", "0", "'=1+1"],
        ["6", "0", "two\nlines"],
    ]
    visitor.pick_cell(4, 2)
    visitor.press("ControlOrMeta+c", "ArrowUp", "ControlOrMeta+v")
    assert visitor.page.evaluate("navigator.clipboard.readText()") == "'=1+1"
    shows(visitor, 3, 2, "=1+1")


def test_a_paste_too_wide_for_the_grid_is_refused_whole(visit):
    visitor = people(visit)
    visitor.pick_cell(0, 1)
    visitor.paste("0\tb\textra")
    visitor.sees("3 columns wide, and there is room for 2")
    assert on_server(visitor)[1] == ["1", "1", "a"]


def test_bare_counts_are_no_cohort_names_and_bring_their_periods(visit):
    visitor = empty_cohort_table(visit)
    for name in ("January", "2023", "7"):
        visitor.paste(f"{name}\t100\t80")
        shows(visitor, 0, 0, name)
        visitor.press("ControlOrMeta+z")
    visitor.paste("200\t160\t140\t100\t80\t60\t40\t20\n200\t40")
    share(visitor, "Everyone", 2, 0.5 * 140 / 160)
    header, first, *_ = on_server(visitor)
    assert header[-3:] == ["Period 5", "Period 6", "Period 7"]
    assert first == ["", "200", "160", "140", "100", "80", "60", "40", "20"]


def test_any_row_of_a_long_table_can_be_reached_and_edited(visit):
    visitor = people(visit, "duration,event\n" + "1,1\n" * 100_000 + "2,0\n" * 100_000)
    visitor.page.get_by_placeholder("Go to row").fill("100,002")
    visitor.press("Enter", "ArrowRight")
    visitor.type_in_cell("1")  # Sooner than the row can have been fetched.
    shows(visitor, 100_000, 0, "2")
    share(visitor, "Everyone", 2, 0.5 * 99_999 / 100_000)
    visitor.page.locator(".km-scroller").evaluate("box => box.scrollTop = box.scrollHeight")
    shows(visitor, 199_999, 0, "2")

    visitor.pick_cell(0, 0)
    visitor.press("ControlOrMeta+a", "Delete")
    visitor.sees("Select at most 100,000 rows")


def test_a_period_added_to_a_year_of_days_comes_into_view(visit):
    days = range(365)
    lines = [["Cohort", *(f"Day {day}" for day in days)], ["A", *(str(1000 - day) for day in days)]]
    visitor = people(visit, "\n".join(map(",".join, lines)))
    visitor.click("Add a period")
    visitor.type_in_cell("600")
    shows(visitor, -1, 366, "Day 365")
    assert on_server(visitor)[1][-2:] == ["636", "600"]


def test_long_group_names_leave_the_chart_its_room(visit):
    names = [f"Enterprise customers on the <b>{plan}</b> plan" for plan in ("annual", "monthly")]
    rows = "".join(f"{day},1,{name}\n" for day in range(1, 5) for name in names)
    visitor = people(visit, f"duration,event,group\n{rows}")
    chart = visitor.page.locator(".st-key-beside-the-editor .js-plotly-plot")
    expect(visitor.page.locator(".km-legend b")).to_contain_text(names, timeout=PATIENCE_MS)
    visitor.plotted(BESIDE, until=lambda traces: "Cohort 1" not in traces)
    assert chart.evaluate("chart => chart._fullLayout._size.w / chart._fullLayout.width") > 0.7


def test_a_large_download_has_an_edit_that_kept_its_length(visit):
    visitor = people(visit, "duration,event\n" + "1000,1\n2000,0\n" * 100_000)
    assert b"3000" not in visitor.download("Download")
    visitor.page.get_by_placeholder("Go to row").fill("40000")
    visitor.press("Enter")
    expect(visitor.cell(39_998, 0)).to_have_text("1000", timeout=PATIENCE_MS)
    visitor.type_in_cell("3000")
    assert b"3000" in visitor.download("Download")
