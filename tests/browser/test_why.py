from playwright.sync_api import expect

from tests.dashboard.studies import counted


def test_three_clicks_adjust_for_two_columns(visit):
    visitor = visit()
    visitor.select("Sample", "Subscribers (synthetic)")
    visitor.go("Compare")
    visitor.page.get_by_role("combobox", name="Adjust for").click()
    for column in ("region", "channel"):
        visitor.page.get_by_role("option", name=column).click()
        visitor.settle()
    visitor.sees("of this gap goes with region and channel")
    assert "Annual" in visitor.plotted("comparison")


def test_the_forest_plot_fits_a_phone_and_keeps_long_names(visit):
    visitor, name = visit(), "Bank transfer that is made automatically"
    rows = [("Card", 6, 1, 60), ("Card", 12, 0, 90), (name, 6, 1, 20), (name, 12, 0, 80)]
    visitor.upload("plans.csv", counted(*rows))
    visitor.sees("plans.csv: ")
    visitor.go("Compare")
    visitor.sees("points more")
    for width in (1366, 390):
        visitor.page.set_viewport_size({"width": width, "height": 800})
        key = "comparison" if width > 640 else "narrow-comparison"
        tick = visitor.page.locator(f".st-key-{key} .ytick").first
        expect(tick).to_be_visible()
        assert tick.text_content().replace(" ", "") == name.replace(" ", "")
    expect(visitor.page.locator(".st-key-comparison")).to_be_hidden()
    assert visitor.page.locator(".st-key-narrow-comparison").bounding_box()["width"] <= 390
