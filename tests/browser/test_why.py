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
