"""From an upload to every export, and from the saved file back to the same chart."""

import io
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from PIL import Image

from tests.exports.examples import (
    HOSTILE,
    book_of,
    charts_of,
    customers,
    points_of,
    records,
    slides_of,
)
from tests.harness import ROOT, serve

NAME = "Starter 東京"
STEPS = {0: 1, 1: 0.6, 2: 0.6, 3: 0.3, 4: 0.3, 5: 0.3, 6: 0.3}


def steps_of(trace):
    return pytest.approx(dict(zip(trace["x"], trace["y"], strict=True)))


def svg_texts(svg):
    root = ElementTree.fromstring(svg)
    assert not root.findall(".//{*}script") + root.findall(".//{*}a") + root.findall(".//{*}image")
    return [" ".join(" ".join(text.itertext()).split()) for text in root.findall(".//{*}text")]


def open_report(visitor, folder):
    """The report's page, opened from disk. It must ask for nothing else, and raise nothing."""
    (file := folder / "report.html").write_bytes(visitor.download("HTML report"))
    page, events = visitor.context.new_page(), []
    page.on("request", lambda request: events.append(request.url))
    page.on("pageerror", events.append)
    page.on("console", lambda message: message.type == "error" and events.append(message.text))
    page.goto(file.as_uri())
    page.wait_for_selector(".chart .scatterlayer .trace")
    assert events == [file.as_uri()]
    return page


def test_upload_rename_present_export_and_reopen(visit, tmp_path):
    visitor = visit()
    visitor.upload("customers.csv", customers())
    visitor.select("Group by", "plan")
    visitor.page.get_by_text("Group names and colours").click()
    visitor.page.get_by_role("textbox", name="Name of Basic").fill(NAME)
    visitor.page.keyboard.press("Enter")
    chart = visitor.plotted(until=lambda traces: NAME in traces)
    assert steps_of(chart[NAME]) == STEPS

    visitor.page.get_by_text("Present", exact=True).click()
    assert steps_of(visitor.plotted("presented")[NAME]) == STEPS
    visitor.page.get_by_test_id("stSidebar").wait_for(state="hidden")
    claim = visitor.page.locator("h1.km-title").inner_text()
    assert NAME in claim
    visitor.click("Leave")
    verdict = visitor.page.locator(".km-verdict").first.inner_text()
    visitor.go("Share")

    report = open_report(visitor, tmp_path)
    assert report.locator("h2.km-title").first.inner_text() == claim
    trace = report.locator(".chart").first.evaluate(
        "(chart, name) => chart._fullData.filter(t => t.name == name)"
        ".map(t => ({x: [...t.x], y: [...t.y]}))[0]",
        NAME,
    )
    assert steps_of(trace) == STEPS
    assert report.locator(".modebar-btn[data-title*='Download']").count() > 0
    assert (
        report.locator(
            ".modebar-btn[data-title*='loud'], .modebar-btn[data-title*='Share']"
        ).count()
        == 0
    )
    report.close()

    slide = slides_of(visitor.download("PowerPoint deck"))[0]
    assert slide.shapes.title.text == claim
    assert dict(points_of(charts_of(slide)[0], NAME)) == STEPS

    rows = records(book_of(visitor.download("Excel workbook"))["Life tables"])
    curve = {row["Month"]: row["Running product"] for row in rows if row["Group"] == NAME}
    assert curve == pytest.approx({month: STEPS[month] for month in (1, 2, 3, 6)})

    texts = svg_texts(visitor.download("Download SVG"))
    assert "100 100 60 50 25 25 25" in " ".join(texts)
    assert {NAME, verdict, "Number at risk"} <= set(texts)
    assert "Rows set aside: 1 of 201" in " ".join(texts)
    image = Image.open(io.BytesIO(visitor.download("Download PNG"))).convert("RGBA")
    assert (image.width, image.getpixel((0, 0))) == (3600, (255, 255, 255, 255))
    colour = (*bytes.fromhex(chart[NAME]["colour"][1:]), 255)
    assert {pixel: count for count, pixel in image.getcolors(2**24)}[colour] > 10_000

    visitor.unfold("Reproduce the numbers in Python", "Python script")
    (tmp_path / "customers.csv").write_bytes(visitor.download("The data file that it reads"))
    script = visitor.download("Python script").decode()
    check = f"{script}\nassert abs(curves['Basic'].at(3).value - 0.3) < 1e-12"
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"}
    subprocess.run([sys.executable, "-c", check], cwd=tmp_path, env=environment, check=True)

    visitor.sees("contains the data")
    file = visitor.download("Save analysis")
    with serve() as fresh:
        other = visit(at=fresh)
        other.upload("customers.kmdash", file)
        again = other.plotted(until=lambda traces: NAME in traces)
        assert repr(again) == repr(chart)  # As text, since the legend's traces are NaN.

        other.upload("damaged.kmdash", file[:-40])
        other.sees("damaged and cannot be opened")
        assert steps_of(other.plotted()[NAME]) == STEPS

        other.go("Share")
        data = b"customer id,months,churned,plan\na,1,1,Basic\nb,2,0,Basic\nc,2,0,Plus\n"
        other.page.get_by_test_id("stMain").locator('input[type="file"]').set_input_files(
            {"name": "next month.csv", "mimeType": "text/csv", "buffer": data}
        )
        other.sees("What the new data changed")
        other.settle()
        other.go("Curves")
        assert other.plotted(until=lambda traces: NAME in traces)[NAME]["y"][-1] == 0.5
        other.page.close()


def test_names_stay_as_typed_in_the_report_and_the_picture(visit, tmp_path):
    names = [*HOSTILE, "</script><img src=x>", "<a href='x'>a</a>", "&amp;"]
    rows = [f"{time},{time % 2},{name}" for name in names for time in range(1, 30)]
    visitor = visit("share")
    visitor.upload("<b>.csv", "\n".join(["months,churned,group", *rows]))
    visitor.sees("<b>.csv")
    assert set(names) <= set(svg_texts(visitor.download("Download SVG")))
    report = open_report(visitor, tmp_path)
    for place in (".chart .textpoint text", "tbody th"):
        assert set(names) <= {text.strip() for text in report.locator(place).all_text_contents()}
    assert report.locator("main script, main img, main a[href]").count() == 0


def test_a_picture_clicked_straight_after_typing_has_the_new_title(visit):
    visitor = visit("share")
    visitor.page.get_by_text("Title and words").click()
    visitor.page.get_by_label("Title", exact=True).fill("Just typed")
    assert b"Just typed" in visitor.download("Download SVG")
