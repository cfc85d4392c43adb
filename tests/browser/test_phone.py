from playwright.sync_api import expect

from tests.browser.dashboard import PATIENCE_MS
from tests.browser.test_labels import CLASHES
from tests.dashboard.studies import counted

NAME = "Bank transfer that is made automatically"
PLOT_WIDTH = """([key, least]) =>
  document.querySelector(`.st-key-${key} .js-plotly-plot`)?._fullLayout?.xaxis._length > least"""


def test_charts_keep_their_room_and_their_names_on_a_phone(visit):
    visitor = visit()
    page, legend = visitor.page, visitor.page.locator(".km-legend")
    rows = [("Card", 6, 1, 600), ("Card", 12, 0, 900), (NAME, 6, 1, 200), (NAME, 12, 0, 800)]
    visitor.upload("plans.csv", counted(*rows))
    visitor.sees("plans.csv: ")

    def fits(key, least):
        page.wait_for_function(PLOT_WIDTH, arg=[key, least])
        chart = page.locator(f".st-key-{key} .js-plotly-plot")
        assert chart.bounding_box()["width"] <= 390
        assert chart.evaluate(CLASHES)["clashes"] == []

    page.set_viewport_size({"width": 390, "height": 844})
    expect(legend).to_contain_text(NAME, timeout=PATIENCE_MS)
    visitor.settle()
    fits("curves", 240)

    menu = page.get_by_test_id("stSidebar")
    if menu.get_attribute("data-collapsed") == "true":
        page.get_by_test_id("stExpandSidebarButton").click()
    page.get_by_test_id("stSidebarNavLink").filter(has_text="Compare").click()
    expect(menu).to_have_attribute("data-collapsed", "true")
    visitor.sees("points more")
    fits("comparison", 180)
    tick = page.locator(".st-key-comparison .ytick").first
    assert tick.text_content().replace(" ", "") == NAME.replace(" ", "")

    visitor.click("Present")
    fits("presented", 180)

    page.set_viewport_size({"width": 1366, "height": 768})
    expect(legend).to_have_count(0, timeout=PATIENCE_MS)
