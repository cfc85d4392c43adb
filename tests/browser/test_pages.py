import socket
import struct
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from tests import cases
from tests.harness import serve

TV_SHOW = [1, 0.825, 0.675, 0.5522727, 0.4295455, 0.3579545, 0.3579545]
HOSTILE = ["=1+1", "<script>", "![x](y)", "%{y}", "東京"]


@pytest.mark.parametrize(
    ("path", "chart", "trace", "heights"),
    [
        ("curves", "curves", "Everyone", TV_SHOW),
        ("data", "beside the editor", "Everyone", TV_SHOW),
        ("compare", "gap", "Cohort 2", [0, -10, -20, -30, -40]),
    ],
)
def test_a_direct_link_on_a_fresh_server(visit, path, chart, trace, heights):
    with serve() as address:
        visitor = visit(path, at=address)
        assert visitor.plotted(chart)[trace]["y"] == pytest.approx(heights, abs=1e-6)
        assert visitor.page.get_by_text("Page not found").count() == 0


def test_the_opening_screen(visit):
    visitor = visit()
    traces = visitor.plotted()
    assert [traces[name]["shape"] for name in ("Cohort 1", "Cohort 3", "Everyone")] == ["hv"] * 3
    fit = traces["Everyone: Exponential fit"]
    assert (fit["dash"], fit["y"][-1]) == ("dash", pytest.approx(0.326066, abs=1e-5))
    for selector in (".js-plotly-plot", '[data-testid="stFileUploaderDropzone"]'):
        box = visitor.page.locator(selector).first.bounding_box()
        assert box["y"] + box["height"] <= 768

    visitor.page.get_by_text("Share who left").click()
    flipped = visitor.plotted(until=lambda traces: traces["Everyone"]["y"][0] == 0)
    assert flipped["Everyone"]["y"] == pytest.approx(1 - np.array(TV_SHOW), abs=1e-6)

    visitor.page.locator(".js-plotly-plot").hover()
    with visitor.page.expect_download() as saving:
        visitor.page.locator('.modebar-btn[data-title*="Download"]').click()
    (width,) = struct.unpack(">I", saving.value.path().read_bytes()[16:20])
    assert width > 2500


def test_an_upload_gives_rs_curves_and_stays_its_visitors_own(visit):
    visitor, other = visit(), visit()
    visitor.upload("lung.csv", (cases.FOLDER / "lung.csv").read_bytes())
    traces = visitor.plotted(until=lambda traces: "male" in traces)
    for group, expected in cases.answers("lung")["curves"].items():
        assert traces[group]["x"][1:] == expected["time"]
        assert traces[group]["y"][1:] == pytest.approx(expected["survival"], abs=1e-9)
    other.go("Data")
    assert "male" not in other.plotted("beside the editor")


def test_from_the_ranking_to_a_verdict(visit):
    rows = ["months,churned,colour,contract"]
    for contract, leavers in (("annual", 20), ("monthly", 80)):
        for n in range(200):
            month, left = (1 + n % 4, 1) if n < leavers else (12, 0)
            rows.append(f"{month},{left},{'red' if n % 2 else 'blue'},{contract}")
    visitor = visit()
    visitor.upload("contracts.csv", "\n".join(rows))
    visitor.go("Compare")
    visitor.click("1. contract")
    visitor.sees(
        "At 12 months, 60% of “monthly” and 90% of “annual” people are still active: 30 points "
        "fewer (95% interval 22 to 38)."
    )


def test_a_question_is_answered_where_the_chart_would_be(visit):
    visitor = visit()
    visitor.upload("rising.csv", "Cohort,Week 0,Week 1,Week 2\nA,100,40,50\nB,100,20,\n")
    visitor.page.locator(".st-key-question button").first.click()
    assert visitor.plotted(until=lambda traces: "A" in traces)["A"]["y"] == [1, 0.4, 0.4]
    visitor.sees("Upper bound")
    expect(visitor.page.get_by_role("button", name="Bands", pressed=True)).to_be_visible()


def test_names_appear_as_typed(visit):
    rows = [
        f"{1 + n % 9},{int(n % (place + 2) == 0)},{name}"
        for place, name in enumerate(HOSTILE)
        for n in range(60)
    ]
    visitor = visit()
    visitor.upload("![a](b).csv", "\n".join(["duration,event,group", *rows]))
    for page in ("Curves", "Compare", "Forecast"):
        visitor.go(page)
        if page == "Forecast":
            visitor.page.get_by_text("Yes, everyone").click()
            visitor.sees("By group")
            visitor.settle()
        cells = visitor.page.locator(".km-table tbody th").all_inner_texts()
        assert set(HOSTILE) <= set(cells)
        assert visitor.page.locator('[data-testid="stMain"] img').count() == 0
    visitor.go("Curves")
    visitor.plotted()
    assert set(HOSTILE) <= {
        text.strip() for text in visitor.page.locator(".textpoint").all_text_contents()
    }

    name = "![x](y) **b** :red[c] :smile: www.example.com a@example.com $x$ a -> b :material/home:"
    visitor.upload("bad.csv", f"Cohort,Day 0,Day 1,Day 2\nA,10,{name},3\nB,10,8,5\nC,9,8,\n")
    alert = visitor.page.get_by_role("alert").first
    assert name[:38] in alert.inner_text().replace("\N{WORD JOINER}", "")
    assert alert.locator("a, img, strong").count() == 0


def test_dragging_over_a_thinned_curve_draws_its_finer_steps(visit):
    people = 20_000
    visitor = visit()
    visitor.upload("many.csv", "duration,event\n" + "".join(f"{n}.5,1\n" for n in range(people)))
    whole = visitor.plotted(until=lambda traces: "Cohort 1" not in traces)["Everyone"]
    assert len(whole["x"]) <= 2000
    box = visitor.page.locator(".nsewdrag").first.bounding_box()
    visitor.page.mouse.move(box["x"] + 300, box["y"] + 100)
    visitor.page.mouse.down()
    visitor.page.mouse.move(box["x"] + 325, box["y"] + 100, steps=5)
    visitor.page.mouse.up()
    near = visitor.plotted(until=lambda traces: traces["Everyone"]["x"][0] > 0)["Everyone"]
    time, share = np.array(near["x"][1:-1]), np.array(near["y"][1:-1])
    assert set(np.diff(time)) == {1}
    assert share == pytest.approx(1 - (time + 0.5) / people)
    visitor.click("Zoom out")
    assert (
        visitor.plotted(until=lambda traces: traces["Everyone"]["x"][0] == 0)["Everyone"] == whole
    )


def test_presenting_leaves_the_title_verdict_and_chart(visit):
    visitor = visit()
    visitor.page.get_by_text("Present").click()
    assert visitor.plotted("presented")["Everyone"]["y"] == pytest.approx(TV_SHOW, abs=1e-6)
    assert visitor.page.locator("h1.km-title").bounding_box()["height"] > 34
    assert visitor.page.get_by_role("button", name="Upload").count() == 0
    visitor.press("Escape")
    assert "Everyone" in visitor.plotted()


def test_the_server_listens_on_one_loopback_address_only(address):
    # A server on every interface would answer at this second loopback address too.
    with pytest.raises(OSError):  # noqa: PT011
        socket.create_connection(("127.0.0.2", urlsplit(address).port), timeout=2).close()


def test_each_answer_shows_what_it_gives_and_the_reading_is_changed_beside_the_chart(visit):
    visitor = visit()
    visitor.upload("periods.csv", "start,end\n2024-01-01,2024-01-11\n2024-01-01,2024-01-21\n")
    visitor.sees("2 people, of whom 1 left")
    visitor.sees("2 people, of whom 2 left")
    visitor.click("They left, unless")
    visitor.sees("from 'start' to 'end', as of 2024-01-21")
    assert visitor.plotted(until=lambda t: "Cohort 1" not in t)["Everyone"]["y"][-1] == 0.5
    visitor.click("Change")
    visitor.page.get_by_role("combobox", name="An end date means").click()
    visitor.page.get_by_role("option", name="They left", exact=True).click()
    assert visitor.plotted(until=lambda t: t["Everyone"]["y"][-1] == 0)["Everyone"]["y"][-1] == 0
