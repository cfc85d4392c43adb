from playwright.sync_api import expect

from tests.browser.dashboard import PATIENCE_MS
from tests.inputs.test_joining import CANCELLED, CUSTOMERS


def test_a_mistyped_identifier_is_listed_mended_and_kept(visit):
    visitor = visit()
    visitor.upload("people.csv", CUSTOMERS)
    second = {
        "name": "left.csv",
        "mimeType": "text/csv",
        "buffer": f"{CANCELLED}O03,2024-01-25\n".encode(),
    }
    visitor.page.get_by_test_id("stMain").locator("input[type=file]").set_input_files(second)
    visitor.sees("people.csv + left.csv: 4 customers")
    visitor.go("Data")
    visitor.page.get_by_text("1 row of left.csv without a match").click()
    assert b"O03" in visitor.download("Unmatched rows of the second table")

    visitor.page.get_by_role("radio", name="left.csv").click()
    expect(visitor.cell(2, 0)).to_have_text("O03", timeout=PATIENCE_MS)
    visitor.pick_cell(2, 0)
    visitor.type_in_cell("3")
    visitor.sees("3 of the 4 people")
    visitor.sees("Kept on this computer")
    visitor.page.reload()
    visitor.sees("3 of the 4 people")
