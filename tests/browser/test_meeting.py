"""From pins to next month's deck."""

import re

import numpy as np
from playwright.sync_api import expect

from tests.dashboard.simulated import groups_file
from tests.exports.examples import slides_of
from tests.meeting.examples import APRIL, MARCH

PIN = re.compile(r"\bPin$")
OVERFLOW = """() => [...document.querySelectorAll('[class*="st-key-step-"]')].flatMap(step =>
  [...step.querySelectorAll("h1, p, dd, tr, .main-svg")]
    .filter(part => { const box = part.getBoundingClientRect();
                      return box.bottom > innerHeight || box.right > innerWidth; })
    .map(part => part.textContent))"""


def give(visitor, name, text):
    data = text if isinstance(text, bytes) else text.encode()
    field = visitor.page.get_by_test_id("stMain").locator('input[type="file"]')
    field.set_input_files({"name": name, "mimeType": "text/csv", "buffer": data})
    visitor.settle()


def pin(visitor, place=0):
    visitor.page.get_by_role("button", name=PIN).nth(place).click()
    visitor.settle()


def shown_title(visitor):
    return visitor.page.locator("h1.km-title").filter(visible=True)


def deck_titles(visitor):
    return [slide.shapes.title.text for slide in slides_of(visitor.download("PowerPoint deck"))]


def test_four_pins_are_presented_refreshed_and_exported(visit):
    visitor = visit()
    page = visitor.page
    visitor.upload("march.csv", MARCH)
    visitor.select("Group by", "Contract")
    pin(visitor)
    visitor.select("Group by", "region")
    visitor.select("Filter on", "Contract")
    visitor.press("Escape")
    visitor.select("Contract is", "Yearly")
    visitor.press("Escape")
    pin(visitor)
    visitor.go("Forecast")
    page.get_by_text("What are they worth?").click()
    visitor.settle()
    page.get_by_role("spinbutton", name="Horizon").fill("6")
    pin(visitor)
    visitor.go("Share")
    page.get_by_role("button", name="Reopen").first.click()
    visitor.sees("Update pin 1")
    visitor.go("Compare")
    visitor.select("And by", "region")
    pin(visitor)
    visitor.go("Share")
    page.get_by_role("button", name="Earlier").nth(3).click()
    visitor.settle()

    def claims(monthly, yearly):
        return [
            f"{yearly}% of “Yearly” and {monthly}% of “Month-to-month” people",
            f"{yearly}.0% of “East” and {yearly}.0% of “West” people",
            f"{yearly}% of “Yearly · East” and {monthly}% of “Month-to-month · East” people",
            f" {3 + 3 * yearly / 100:.2f} months",
        ]

    visitor.click("Present")
    for claim in claims(60, 80):
        expect(shown_title(visitor)).to_contain_text(claim)
        visitor.press("ArrowRight")
    visitor.press("ArrowLeft", "ArrowLeft")
    expect(shown_title(visitor)).to_contain_text("“West”")
    assert page.evaluate(OVERFLOW) == []
    visitor.press("Escape")
    visitor.sees("Your pins, in order")

    give(visitor, "april.csv", APRIL.replace("Contract", "Plan"))
    visitor.sees("no column “Contract”")
    visitor.click("Plan")
    expect(page.get_by_text("What the new data changed")).to_be_in_viewport()
    *titles, method = deck_titles(visitor)
    assert [claim in title for claim, title in zip(claims(50, 90), titles, strict=True)] == [
        True
    ] * 4
    assert method == "About the data and the method"

    page.wait_for_selector('html[data-keeping="kept"]', state="attached")
    page.reload()
    visitor.click("Undo the refresh")
    assert claims(60, 80)[0] in deck_titles(visitor)[0]
    assert visitor.script_errors == []


def test_twelve_groups_under_a_long_title_fit_the_screen(visit):
    visitor = visit()
    rates = np.linspace(0.02, 0.1, 12)
    visitor.upload("teams.csv", groups_file(np.random.default_rng(0), [200] * 12, rates))
    visitor.sees("All groups, ranked")
    pin(visitor)
    pin(visitor, 1)
    visitor.go("Compare")
    pin(visitor)
    visitor.go("Share")
    for number in (1, 2, 3):
        visitor.page.get_by_label(f"Title of pin {number}").fill("A long title " * 11)
        visitor.page.get_by_label(f"Remark on pin {number}").fill("A long remark " * 20)
    visitor.click("Present")
    assert shown_title(visitor).bounding_box()["height"] > 70
    assert len(visitor.plotted("presented-3")) > 11
    assert visitor.page.evaluate(OVERFLOW) == []
    assert visitor.page.locator(".st-key-presented .main-svg").first.bounding_box()["height"] > 400


def test_a_removed_pin_comes_back_and_a_reopened_one_is_updated(visit):
    visitor = visit()
    visitor.upload("march.csv", MARCH)
    visitor.select("Group by", "Contract")
    pin(visitor)
    visitor.select("Group by", "region")
    visitor.go("Share")
    visitor.click("Remove")
    visitor.click("Bring back the removed pin")
    visitor.click("Reopen")
    assert "Yearly" in visitor.plotted(until=lambda traces: "Yearly" in traces)
    visitor.select("Group by", "region")
    visitor.click("Update pin 1")
    visitor.go("Share")
    visitor.page.wait_for_selector('html[data-keeping="kept"]', state="attached")
    visitor.page.reload()
    visitor.sees("1. How long people stay, by region")


def test_a_colleague_opens_the_settings_with_their_own_data(visit):
    visitor = visit()
    visitor.upload("march.csv", MARCH)
    visitor.select("Group by", "Contract")
    pin(visitor)
    visitor.go("Share")
    give(visitor, "stock.csv", "item,price\npen,2\n")
    visitor.sees("another kind of file")
    colleague = visit("share")
    colleague.upload("board.kmdash", visitor.download("Save without the data"))
    colleague.sees("saved without its data")
    give(colleague, "april.csv", APRIL)
    assert "90% of “Yearly”" in deck_titles(colleague)[0]
