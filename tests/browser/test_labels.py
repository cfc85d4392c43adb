"""Texts as Chromium lays them out, and bringing a line forward."""

import io
import json
from pathlib import Path

import numpy as np
import pytest
from plotly.offline import get_plotlyjs
from pptx import Presentation

from kmcore.grouping import Split
from kmdash.exports.deck.presentation import deck
from kmdash.exports.picture import picture
from kmdash.exports.report import report
from kmdash.figures.curves import small_multiples_figure
from kmdash.figures.narrow import WIDTH, narrowed
from kmdash.figures.screen.render import to_plotly
from kmdash.findings.topics import applying
from tests.dashboard.simulated import groups_file, groups_study
from tests.dashboard.studies import told
from tests.exports.examples import charts_of, study_named

CLASHES = Path(__file__).with_name("clashes.js").read_text(encoding="utf-8")
FORWARD = """() => [...new Set([...document.querySelectorAll('.textpoint[data-km="forward"]')]
  .map(name => name.textContent.trim()))]"""
RATES, FOLLOWED = [0.04] * 11 + [0.3], np.arange(36, 0, -3)
MOMENTS = tuple((time, f"Something happened at {time}") for time in (1, 2, 3, 4, 5, 34))


def studies():
    random = np.random.default_rng(0)
    return {
        "cohorts": groups_study(random, [300] * 12, RATES, FOLLOWED, display__moments=MOMENTS),
        "flipped": groups_study(random, [300] * 12, RATES, FOLLOWED, display__flipped=True),
        "long names": groups_study(
            random, [40] * 21, 0.03, name="The team of a manager with a long name, {}"
        ),
        "cut axis": groups_study(random, [200] * 5, RATES[-5:], 12, display__lowest_share=0.8),
    }


@pytest.fixture(scope="module")
def blank(browser):
    page = browser.new_page()
    page.set_content("<div id=chart></div>")
    page.add_script_tag(content=get_plotlyjs())
    yield page
    page.close()


def clashes(page, figure, width):
    figure = json.loads(figure)
    figure["layout"].setdefault("width", width)
    page.evaluate("figure => Plotly.newPlot('chart', figure).then(() => {})", figure)
    found = page.locator("#chart").evaluate(CLASHES)
    assert found["texts"] > 3
    return found["clashes"]


@pytest.mark.parametrize("name", studies())
def test_no_text_is_covered_on_screen_on_a_projector_or_in_the_picture(blank, name):
    study = studies()[name]
    chart = told("curves", study).chart
    assert clashes(blank, to_plotly(chart).to_json(), chart.least_width) == []
    assert clashes(blank, to_plotly(chart, projector_height=520).to_json(), 1064) == []
    for each in (chart, small_multiples_figure(study)):
        assert clashes(blank, to_plotly(narrowed(each)[0]).to_json(), WIDTH) == []
    assert clashes(blank, picture(study), None) == []


def test_no_text_is_covered_in_any_other_chart(blank):
    by_quarter = (Split("start date", period="quarter"),)
    study = study_named("Start and end dates (synthetic)").having("splits", by_quarter)
    for finding in (topic.tell(study) for topic in applying(study)):
        if finding.chart:
            assert clashes(blank, to_plotly(finding.chart).to_json(), 1000) == [], finding.title
            on_phone = to_plotly(narrowed(finding.chart)[0]).to_json()
            assert clashes(blank, on_phone, WIDTH) == [], finding.title


def slide_as_svg(shape):
    """The native chart's lines and data labels where its XML puts them, a point to a pixel."""
    chart = shape.chart
    box = [float(value) for value in chart._chartSpace.xpath(".//c:plotArea/c:layout//@val")[3:]]
    width, height = box[2] * shape.width.pt, box[3] * shape.height.pt
    across, up = chart.category_axis, chart.value_axis
    lines, texts = [], []
    for series in (each._element for each in chart.plots[0].series):
        x, y = (np.array(series.xpath(f"c:{of}//c:v/text()"), float) for of in ("xVal", "yVal"))
        x = width * (x - across.minimum_scale) / (across.maximum_scale - across.minimum_scale)
        y = height * (up.maximum_scale - y) / (up.maximum_scale - up.minimum_scale)
        if series.xpath("c:spPr/a:ln/a:solidFill") and not series.xpath(
            "c:tx//c:v[.='interval' or .='to names' or .='rule']"
        ):
            points = "L".join(f"{a},{b}" for a, b in zip(x, y, strict=True) if 0 <= b <= height)
            lines.append(f'<path class="js-line" d="M{points}"/>' if points else "")
        for a, b, label in zip(x, y, series.xpath("c:dLbls/c:dLbl"), strict=False):
            (run,), (text,) = label.xpath(".//a:rPr"), label.xpath(".//a:t/text()")
            is_left = label.xpath("c:dLblPos/@val") == ["l"]
            texts.append(
                f'<text x="{a - 3 if is_left else a + 3}" y="{b}" dominant-baseline="central" '
                f'text-anchor="{"end" if is_left else "start"}" '
                f'font-size="{int(run.get("sz")) / 100}" '
                f'font-weight="{700 if run.get("b") == "1" else 400}" '
                f"{'' if text.strip().startswith('Something') else 'data-name=1'}>{text}</text>"
            )
    return f'<svg font-family="Arial" class="scatterlayer">{"".join(lines + texts)}</svg>'


@pytest.mark.parametrize("name", studies())
def test_no_text_is_covered_on_the_slide(browser, name):
    slide = Presentation(io.BytesIO(deck(studies()[name]))).slides[0]
    assert len(charts_of(slide)) == 1
    with browser.new_page() as page:
        page.set_content(slide_as_svg(next(shape for shape in slide.shapes if shape.has_chart)))
        found = page.locator("svg").evaluate(CLASHES)
    assert (found["clashes"], found["texts"] >= 6) == ([], True)


def point_and_click(page):
    name = page.locator(".xy .textpoint text").filter(has_text="g5").first
    name.scroll_into_view_if_needed()
    box = name.bounding_box()
    middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    on_collapse = page.evaluate("""() => {
      const { parentNode } = [...document.querySelectorAll(".scatterlayer .lines")]
        .find(lines => lines.parentNode.__data__[0].trace.name === "g11");
      const line = parentNode.querySelector(".js-line");
      const point = line.getPointAtLength(0.6 * line.getTotalLength());
      const { x, y } = point.matrixTransform(line.getScreenCTM());
      return [x, y];
    }""")
    seen = []
    for act, at in [
        (page.mouse.move, on_collapse),
        (page.mouse.move, middle),
        (page.mouse.move, (2, 2)),
        (page.mouse.click, middle),
        (page.mouse.move, (2, 2)),
        (page.mouse.click, middle),
        (page.mouse.move, (2, 2)),
    ]:
        act(*at)
        seen.append(page.evaluate(FORWARD))
        if seen[-1]:
            dimmed = page.locator('.trace[data-km="back"]').first
            assert dimmed.evaluate("line => getComputedStyle(line).opacity") == "0.14"
    assert seen == [["g11"], ["g5"], [], ["g5"], ["g5"], [], []]


def test_a_line_comes_forward_on_the_page_without_the_server(visit):
    visitor, sent = visit(), []
    visitor.page.on("websocket", lambda socket: socket.on("framesent", lambda _: sent.append(1)))
    visitor.page.reload()
    visitor.upload("teams.csv", groups_file(np.random.default_rng(0), [300] * 12, RATES, FOLLOWED))
    visitor.plotted(until=lambda traces: "g11" in traces)
    visitor.sees("“g11” is clearly below the rest")
    assert visitor.page.locator(".st-key-curves").evaluate(CLASHES)["clashes"] == []
    before = len(sent)
    point_and_click(visitor.page)
    assert len(sent) == before > 0

    visitor.click("Settings")
    visitor.page.get_by_role("spinbutton", name="Vertical axis from").fill("35")
    visitor.page.keyboard.press("Enter")
    visitor.sees("axis cut at 35%")


def test_a_line_comes_forward_in_the_report(browser):
    with browser.new_page() as page:
        page.set_content(report(studies()["flipped"]).decode())
        page.wait_for_selector(".chart .scatterlayer .trace")
        point_and_click(page)
