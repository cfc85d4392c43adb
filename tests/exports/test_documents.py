"""The report, the deck, the workbook and the picture."""

import json
from html import escape, unescape

import pytest
from pptx.util import Inches

from kmcore.grouping import Filter, Split
from kmdash.exports import workbook as workbooks
from kmdash.exports.contents import contents
from kmdash.exports.deck.presentation import deck
from kmdash.exports.picture import picture
from kmdash.exports.report import report
from kmdash.exports.workbook import workbook
from tests.dashboard.studies import counted, study_of
from tests.exports.examples import (
    EVERY_KIND,
    HOSTILE,
    book_of,
    cells_of,
    charts_of,
    customers,
    deck_text,
    points_of,
    records,
    report_body,
    report_figures,
    slides_of,
    study_named,
    tables_of,
)

TEXT_OF = {
    "report": lambda study: unescape(report_body(report(study))),
    "deck": lambda study: deck_text(deck(study)),
    "workbook": lambda study: " ".join(str(c.value) for c in cells_of(book_of(workbook(study)))),
    "picture": lambda study: " ".join(
        unescape(note["text"].replace("<br>", " "))
        for note in json.loads(picture(study))["layout"]["annotations"]
    ),
}


def plans(**settings):
    return study_of(customers(), splits=(Split("plan"),), **settings)


@pytest.mark.parametrize("export", TEXT_OF)
def test_each_states_its_provenance_and_holds_no_row(export):
    text = TEXT_OF[export](plans(filters=(Filter("region", ("E",)),)))
    for statement in ("data.csv", "region is E", "1 of 201", "Kaplan-Meier estimate with 95%"):
        assert statement in text
    assert "secret" not in text


@pytest.mark.parametrize("export", TEXT_OF)
def test_each_states_the_reading_and_the_notes_that_change_its_meaning(export):
    log = "user,date\na,2024-01-01\na,2024-03-01\nb,2024-01-01\nb,2024-04-01\n"
    text = TEXT_OF[export](study_of(log, choices__inactive_after=30))
    for statement in ("'date'", "2024-04-01", "came back later"):
        assert statement in text


@pytest.mark.parametrize("name", EVERY_KIND)
def test_any_data_gives_every_export(name):
    study = study_named(name)
    for text_of in TEXT_OF.values():
        text = text_of(study)
        assert study.data.source.name in text
        assert "nan" not in text.split()


def test_report_has_the_stories_and_one_script():
    study = plans()
    html, slides = report(study).decode(), contents(study).slides
    assert all(escape(text) in html for slide in slides for text in slide.heading)
    assert html.count("</script>") == 1
    assert "default-src 'none'" in html
    figures = report_figures(report_body(html.encode()))
    assert len(figures) == sum(slide.finding.chart is not None for slide in slides)
    assert all(figure["config"]["showSendToCloud"] is False for figure in figures)


def test_deck_draws_native_steps_over_the_numbers_at_risk():
    study = plans(
        display__moments=((2.5, "Trial ends"),),
        naming__colours={"plan: Plus": "#112233"},
        whole_periods=False,
    )
    slide = slides_of(deck(study))[0]
    (chart,) = charts_of(slide)
    steps = [(0, 1), (1, 1), (1, 0.6), (2, 0.6), (3, 0.6), (3, 0.3), (6, 0.3)]
    assert list(dict.fromkeys(points_of(chart, "Basic"))) == steps
    series = {series.name: series for series in chart.plots[0].series}
    assert str(series["Plus"].format.line.color.rgb) == "112233"
    assert series["Plus: fit"].format.line.dash_style.name == "DASH"
    assert points_of(chart, "Trial ends")[0][0] == 2.5
    assert tables_of(slide)[0][0] == ["100", "100", "60", "50", "25", "25", "25", "Basic"]
    assert (
        slide.shapes.title.text
        == "At 6 months, 72% of “Plus” and 30% of “Basic” people are still active"
    )
    assert len(chart._chartSpace.xpath(".//c:legend/c:layout")) == 1


@pytest.mark.parametrize("name", ["only period zero", "one person", "sixty groups"])
def test_nothing_lies_off_a_slide(name):
    for slide in slides_of(deck(study_named(name))):
        for shape in slide.shapes:
            assert 0 <= shape.left <= shape.left + shape.width <= Inches(13.34)
            assert 0 <= shape.top <= shape.top + shape.height <= Inches(7.5)


def test_a_charts_workbook_holds_what_the_chart_refers_to():
    (chart,) = charts_of(slides_of(deck(plans()))[0])
    sheet = book_of(chart.part.chart_workbook.xlsx_part.blob)["Sheet1"]
    (series,) = [series for series in chart.plots[0].series if series.name == "Plus"]
    name, _, shares = (ref[7:].replace("$", "") for ref in series._element.xpath(".//c:f/text()"))
    assert sheet[name].value == "Plus"
    assert [cell.value for (cell,) in sheet[shares]] == pytest.approx(list(series.values))


def test_many_picked_groups_leave_the_numbers_at_risk_off_the_slide():
    rows = [(f"g{n}", time, time < 4, 30) for n in range(12) for time in (1, 2, 4)]
    study = study_of(counted(*rows), display__picked=tuple(row[0] for row in rows))
    curves = slides_of(deck(study))[0]
    assert (len(charts_of(curves)), tables_of(curves)) == (1, [])


def test_workbook_has_unrounded_numbers():
    book = book_of(
        workbook(plans(display__milestones=(3.0,), comparing__horizon=4.0, whole_periods=False))
    )
    basic, plus, everyone = records(book["Summary"])
    assert (basic["People"], basic["Left"], basic["Median (months)"]) == (100, 65, 3)
    assert plus["Median (months)"] is None
    assert plus["Still active at 3 months"] == pytest.approx(0.72)
    assert everyone["Still active at 3 months"] == pytest.approx(150 / 200 * 97 / 140)
    steps = [row for row in records(book["Life tables"]) if row["Group"] == "Basic"]
    assert [row["At risk"] for row in steps] == [100, 60, 50, 25]
    assert [row["Running product"] for row in steps] == pytest.approx([0.6, 0.6, 0.3, 0.3])
    (gap,) = records(book["Comparisons"])
    assert gap["Gap in retention"] == pytest.approx(0.42)
    assert gap["Months gained"] == pytest.approx(2 * 0.3 + 0.42)
    # Basic's leavers against those expected, over the hypergeometric variances at months 1 and 3.
    variance = 50 * 0.25 * 150 / 199 + 43 * (50 * 90 / 140**2) * 97 / 139
    assert records(book["Tests"])[0]["χ²"] == pytest.approx((40 - 43 * 50 / 140) ** 2 / variance)
    fits = {(row["Group"], row["Model"]): row for row in records(book["Fits"])}
    assert fits["Basic", "Exponential"]["Rate"] == pytest.approx(65 / (40 + 20 + 75 + 150))


def test_long_life_tables_are_condensed_and_stay_exact(monkeypatch):
    monkeypatch.setattr(workbooks, "MOST_STEPS", 10)
    study = study_of("duration,event\n" + "".join(f"{n}.5,1\n" for n in range(100)))
    sheet = book_of(workbook(study))["Life tables"]
    rows = records(sheet)
    assert "Condensed from 100 steps" in sheet["A3"].value
    assert [(r["Time"], r["At risk"], r["Left"]) for r in rows] == [
        (n + 9.5, 100 - n, 10) for n in range(0, 100, 10)
    ]
    assert [r["Running product"] for r in rows] == pytest.approx([n / 10 for n in range(9, -1, -1)])
    assert rows[1]["Share who stayed"] == pytest.approx(80 / 90)


@pytest.mark.parametrize("name", [*HOSTILE, "{=1+1}", "https://a.example", "<r>&</r>", "{0}%s&lt;"])
def test_a_name_stays_as_typed(name):
    study = plans(
        naming__groups={"plan: Basic": name}, naming__title=name, display__moments=((1.0, name),)
    )
    body = report_body(report(study))
    assert f"</i>{escape(name)}</th>" in body
    assert "<script" not in body
    for figure in (report_figures(body)[0], json.loads(picture(study))):
        names = [trace["name"] for trace in figure["data"]]
        assert name in map(unescape, names)
        assert not any("<" in text or "%{" in text for text in names)

    slides = slides_of(deck(study))
    (chart,) = charts_of(slides[0])
    assert slides[0].shapes[1].text == tables_of(slides[0])[0][0][-1] == name
    assert points_of(chart, f"{name}: censored") == [(2, 0.6), (6, 0.3)]
    for book in (workbook(study), chart.part.chart_workbook.xlsx_part.blob):
        cells = cells_of(book_of(book))
        assert name in [cell.value for cell in cells]
        assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


@pytest.mark.parametrize("export", TEXT_OF)
def test_control_characters_break_no_file(export):
    study = plans(naming__groups={"plan: Basic": "a\x01b"}, naming__title="Our\x02plans")
    assert "plans" in TEXT_OF[export](study)
