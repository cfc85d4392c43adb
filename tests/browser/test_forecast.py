import io

import pandas as pd
import pytest

from tests.browser.test_controls import fill, shown
from tests.dashboard.test_forecast_page import people
from tests.harness import serve


def test_a_direct_link_opens_the_first_question_on_the_first_screen(visit):
    with serve() as address:
        visitor = visit("forecast", at=address)
        visitor.sees("of 850 viewers in the next")
        # Of 250 at day 2, 2 in 11 leave next; of 100 at day 4, 1 in 6; of 500 at day 6, some.
        assert visitor.plotted("leavers")["Expected to leave"]["y"][0] > 250 * 2 / 11 + 100 / 6
        box = visitor.page.locator(".js-plotly-plot").first.bounding_box()
        assert box["y"] + box["height"] <= 768


def test_the_list_with_amounts_downloads_in_five_clicks(visit):
    visitor, frame = visit(), people(0)
    visitor.upload("people.csv", frame.to_csv(index=False))
    visitor.go("Forecast")
    for text in "Yes, everyone", "Who is next?":
        visitor.page.get_by_text(text, exact=True).click()
        visitor.settle()
    visitor.select("Or from a column", "fee")
    listed = pd.read_csv(io.BytesIO(visitor.download("Download the list")))
    assert sorted(listed.identifier) == sorted(frame.customer[frame.churned == 0])
    assert listed.expected_loss[0] == pytest.approx(10 * listed.chance_of_leaving[0], abs=0.01)
    assert visitor.page.get_by_text("Present", exact=True).count() == 0

    visitor.click("More")
    visitor.page.get_by_text("No, only recent ones").click()
    visitor.sees("Chances are given only for a file")


def test_the_folded_settings_show_their_values(visit):
    visitor = visit()
    visitor.select("Sample", "Subscribers (synthetic)")
    visitor.go("Forecast")
    visitor.click("More")
    visitor.select("A single model", "Log-normal")
    visitor.click("More")
    visitor.page.get_by_text("What are they worth?").click()
    visitor.settle()
    fill(visitor, "Revenue per month", "20")
    visitor.click("More")
    expected = {"A single model": "Log-normal", "Whole periods": True, "Discount, % a year": "10"}
    assert expected.items() <= shown(visitor).items()
