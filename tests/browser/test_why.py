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


def test_the_ranking_of_many_groups_sorts_by_a_heading(visit):
    visitor = visit()
    sizes = {"9 a": 1100, "10 b": 90, "<b>c": 200, "d": 30, "e": 40, "f": 50}
    rows = [f"{1 + n % 20},{n % 2},{name}" for name, size in sizes.items() for n in range(size)]
    visitor.upload("plans.csv", "\n".join(["months,churned,group", *rows]).encode())
    table = visitor.page.locator(".km-sortable")
    table.get_by_role("button", name="People").click()
    by_size = ["d", "e", "f", "10 b", "<b>c", "9 a"]
    expect(table.locator("tbody th")).to_have_text(by_size)
    visitor.press("Enter")
    expect(table.locator("tbody th")).to_have_text(by_size[::-1])
