from playwright.sync_api import expect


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
