"""Pins, and what the report, the deck and the workbook make of them."""

import re
from dataclasses import replace
from html import unescape
from pathlib import Path

import pytest
from pptx.util import Inches

from kmcore import DataError
from kmcore.grouping import Filter, Split
from kmdash.analysis import pinning, saved
from kmdash.analysis.samples import SAMPLES
from kmdash.exports.contents import ABOUT, contents
from kmdash.exports.deck.presentation import deck
from kmdash.exports.report import report
from kmdash.exports.workbook import workbook
from kmdash.figures.screen.render import to_plotly
from kmdash.findings.claims import split_verdict
from kmdash.findings.slide import pin_of, slide_of
from kmdash.findings.topics import TOPICS, applying
from kmdash.results.study import Study
from tests.dashboard.studies import STATUSES, study_of
from tests.exports.examples import (
    HOSTILE,
    book_of,
    cells_of,
    deck_text,
    records,
    report_body,
    slides_of,
    study_named,
)
from tests.meeting.examples import MARCH, pinned

BY_CONTRACT = {"splits": (Split("Contract"),)}
OF_YEARLY = {"splits": (), "filters": (Filter("Contract", ("Yearly",)),)}
BY_QUARTER = (Split("start date", period="quarter"),)
GAP = "At 3 months, 80% of “Yearly” and 60% of “Month-to-month” people are still active"


def march(*pins):
    return pinned(study_of(MARCH, display__milestones=(3.0,)), *pins)


def everything_pinned(study):
    return pinned(study, *((topic.key, {}) for topic in applying(study)))


@pytest.mark.parametrize(
    ("verdict", "claim", "beneath"),
    [
        (
            "At day 3, 9% of “a. b: c” stay: 4 points more (95% interval 1 to 7).",
            "At day 3, 9% of “a. b: c” stay",
            "That is 4 points more (95% interval 1 to 7).",
        ),
        ("Expect 18 (range 14 to 24), or 1.5%.", "Expect 18, or 1.5%", "Range 14 to 24."),
        ("Yes. No. of seats matters; eNPS too.", "No. of seats matters", "eNPS too."),
        ("Most left in May, when 9% did.", "Most left in May", "Then 9% did."),
    ],
)
def test_a_claim_is_the_first_clause_without_its_interval(verdict, claim, beneath):
    assert split_verdict(verdict, ["No. of seats", "eNPS"]) == (claim, beneath)


def test_pins_are_added_once_moved_and_removed():
    analysis = march(("curves", BY_CONTRACT), ("rates", {}), ("curves", OF_YEARLY)).analysis
    first, second, third = analysis.pins
    with pytest.raises(DataError, match="pin 2 already"):
        pinning.added(analysis, replace(second, id="other"))
    assert pinning.placed(analysis, third, 0).pins == (third, first, second)
    assert pinning.removed(analysis, second.id).pins == (first, third)


def test_a_pin_keeps_its_moment_when_the_unit_changes():
    study = march(("curves", BY_CONTRACT)).in_unit("quarter")
    assert study.analysis.pins[0].view.display.milestones == pytest.approx((1,))


def test_one_meeting_shows_both_who_went_silent_and_who_came_back():
    # Of 40 people, 10 come back on the next day and 30 never do. One more marks the last day.
    rows = [f"u{n},2024-01-01" for n in range(40)] + [f"u{n},2024-01-02" for n in range(10)]
    log = study_of("\n".join(["user,date", *rows, "z,2024-06-01"]), choices__inactive_after=30)
    study = pinned(log, ("curves", {}), ("curves", {"choices.log_event": "return"}))
    for open_event in ("silence", "return"):
        slides = contents(study.having("choices.log_event", open_event)).slides
        assert [slide.study.everyone.counts.left for slide in slides] == [40, 10]


def test_the_deck_has_a_slide_for_each_pin_and_one_of_method():
    study = march(("curves", BY_CONTRACT), ("curves", OF_YEARLY), ("comparison", BY_CONTRACT))
    own = pinning.changed(study.analysis, study.analysis.pins[2].id, title="Sell", remark="Now")
    slides = slides_of(deck(Study(own)))
    titles = [GAP, "At 3 months, 80% of people are still active", "Sell", ABOUT]
    assert [slide.shapes.title.text for slide in slides] == titles
    first, second, third, method = (" ".join(s.element.xpath(".//a:t/text()")) for s in slides)
    assert "That is 20 points more (95% interval" in first
    assert ("Only: Contract is Yearly" in second, "Only:" in first + third) == (True, False)
    assert "20 points more" in third
    assert "Now" in third
    assert "For 1 and 3: None. For 2: Contract is Yearly." in method


def test_a_pin_says_whom_it_is_about_in_the_users_words():
    study = march(("curves", OF_YEARLY)).having("naming.title", "Board pack")
    held = contents(study.having("naming.groups", {"Contract: Yearly": "Annual"}))
    subject = "How long people stay · Only: Contract is Annual"
    assert (held.title, held.slides[0].subject) == ("Board pack", subject)


def test_the_report_and_the_workbook_hold_the_pins_in_order():
    study = march(("curves", OF_YEARLY), ("curves", BY_CONTRACT))
    headings = re.findall('"km-topic">.*?<h2.*?>(.*?)<', unescape(report_body(report(study))))
    assert headings == ["At 3 months, 80% of people are still active", GAP]
    book = book_of(workbook(study))
    assert book.sheetnames == ["About", "1 Summary", "2 Summary"]
    shares = [[row["Still active at 3 months"] for row in records(s)] for s in book.worksheets[1:]]
    assert shares == [pytest.approx([0.8]), pytest.approx([0.6, 0.8, 0.7])]


def test_a_pin_that_the_data_cannot_answer_keeps_its_slide_and_says_why():
    study = march(("curves", {"filters": (Filter("region", ("North",)),)}), ("calendar", {}))
    later = replace(study.analysis.pins[0], topic="of a later release", id="later")
    study = Study(pinning.added(study.analysis, later))
    assert len(slides_of(deck(study))) == 4
    assert deck_text(deck(study)).count("This cannot be shown for this data") == 3
    assert "Nobody passes the filters" in deck_text(deck(study))
    assert len(book_of(workbook(study)).sheetnames) == 4


@pytest.mark.parametrize("name", SAMPLES)
def test_without_pins_there_are_at_most_six_findings_each_with_its_own_claim(name):
    claims = [slide.claim for slide in contents(study_named(name)).slides]
    assert 1 < len(set(claims)) == len(claims) <= 6


def test_without_pins_the_workbook_has_the_triangle_the_calendar_and_the_value():
    study = study_named("Start and end dates (synthetic)").having("forecasting.revenue", 10.0)
    book = book_of(workbook(study))
    assert {"Summary", "Cohort triangle", "Calendar", "Value"} < set(book.sheetnames)
    assert all(isinstance(row["Lifetime value"], float) for row in records(book["Value"]))


def test_the_value_sheet_holds_the_sum_of_the_payments():
    terms = {"revenue": 10.0, "discount_rate": 0.0, "horizon": 6.0}
    settings = {f"forecasting.{name}": value for name, value in terms.items()}
    book = book_of(workbook(march(("value", BY_CONTRACT | settings))))
    values = [row["Lifetime value"] for row in records(book["1 Value"])]
    assert values == pytest.approx([10 * (3 + 3 * share) for share in (0.6, 0.8, 0.7)])


STUDIES = {
    "dates": lambda: study_named("Start and end dates (synthetic)").having("splits", BY_QUARTER),
    "adjusted": lambda: study_named("Subscribers (synthetic)").having(
        "comparing.adjust_by", ("channel",)
    ),
    "log": lambda: study_named("Activity log (synthetic)"),
    "billing": lambda: study_named("Monthly billing rows (synthetic)").having("in_money", True),
    "reasons": lambda: study_of(STATUSES, choices__left=("Resigned",)),
}


@pytest.mark.parametrize("name", STUDIES)
def test_any_finding_fits_on_one_slide_under_a_short_title_and_has_a_sheet(name):
    study = everything_pinned(STUDIES[name]())
    slides, held = slides_of(deck(study)), contents(study).slides
    assert len(slides) == len(study.analysis.pins) + 1
    for slide in slides:
        assert 12 < len(title := slide.shapes.title.text) <= 140
        assert not re.search(r"interval|\(range", title)
        assert all(shape.top + shape.height <= Inches(7.5) for shape in slide.shapes)
    sheets = book_of(workbook(study)).worksheets[1:]
    assert [s.title for s, one in zip(sheets, held, strict=True) if s.max_row < 6] == [
        s.title for s, one in zip(sheets, held, strict=True) if not (one.chart or one.table)
    ]


@pytest.mark.parametrize("name", STUDIES)
def test_an_audience_sees_no_model_names(name):
    study = replace(STUDIES[name](), for_audience=True)
    names = "Kaplan|Cox|log-rank|hazard|exponential|Weibull|log-normal|geometric|Aalen|AIC"
    for topic in (topic for topic in applying(study) if not topic.is_detail):
        slide = slide_of(pin_of(topic, study), study)
        figures = [(one.label, one.value, one.detail) for one in slide.finding.key_figures]
        chart = to_plotly(slide.chart).to_json() if slide.chart else slide.table
        shown = f"{slide.finding.title} {slide.heading} {slide.finding.notes} {figures} {chart}"
        assert not re.findall(rf"\b(?:{names})\b", shown, re.I), topic.key


def test_a_moment_beyond_the_data_is_told():
    study = march(("curves", {"display.moments": ((2.0, "Trial ends"), (40.0, "Renewal"))}))
    assert "“Renewal” (month 40) lies outside the chart" in deck_text(deck(study))
    assert "Trial ends” (" not in deck_text(deck(study))


@pytest.mark.parametrize("text", HOSTILE)
def test_a_title_and_a_remark_stay_as_typed(text):
    analysis = march(("curves", {})).analysis
    study = Study(pinning.changed(analysis, analysis.pins[0].id, title=text, remark=text))
    assert deck_text(deck(study)).split("\n").count(text) == 2
    assert unescape(body := report_body(report(study))).count(f">{text}<") == 2
    assert "<script" not in body
    assert [
        cell.data_type for cell in cells_of(book_of(workbook(study))) if cell.value == text
    ] == ["s"] * 2


def test_version_2_opens_with_its_pins():
    study = Study(saved.load(Path(__file__).with_name("version_2.kmdash").read_bytes()))
    first, second, third = contents(study).slides
    assert first.heading[0] == GAP.replace("Yearly", "Annual")
    assert (second.heading[0], second.pin.remark) == ("Annual plans hold", "Synthetic data")
    assert second.study.everyone.curve.at(3).value == pytest.approx(0.8)
    assert (third.topic, third.study.splits) == (TOPICS["comparison"], (Split("region"),))
