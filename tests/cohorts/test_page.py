"""The Cohorts page's findings, and the switch to money, from files to exports."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest

from kmcore import DataError, by_calendar
from kmcore.grouping import Filter, Split
from kmdash.exports.deck.presentation import deck
from kmdash.exports.picture import picture
from kmdash.exports.report import report
from kmdash.exports.snippet import snippet
from kmdash.exports.workbook import workbook
from kmdash.figures.parts import Caption
from kmdash.findings.provenance import caveats, provenance
from kmdash.findings.topics import applying, questions
from kmdash.results import cohort_frames as frames
from kmdash.results.triangle import triangle
from tests.cohorts.simulated import AS_OF, as_csv, dates, hastened, struck
from tests.dashboard.studies import ODD_FILES, study_of, told
from tests.harness import ROOT

RISING = "Cohort,Month 0,Month 1,Month 2\n2024-01,100,40,50\n2024-02,300,60,\n"
LOG = "user,date\n" + "".join(
    f"{user}{copy},{day}\n"
    for copy in range(10)
    for user, days in {
        "back": ["2024-01-10", "2024-03-15", "2024-04-30"],
        "once": ["2024-01-20"],
        "steady": ["2024-01-01", "2024-01-25", "2024-02-20", "2024-03-15", "2024-04-10"],
    }.items()
    for day in days
)
BILLED = "customer,month,mrr\n" + "".join(
    f"{who}{copy},2024-{first + age:02},{amount}\n"
    for copy in range(10)
    for who, first, amounts in (
        ("up", 1, [100, 150, 200]),
        ("gone", 1, [100, 50]),
        ("new", 2, [200, 100]),
    )
    for age, amount in enumerate(amounts)
)
AS_BILLED = {"choices__first_period_new": True, "choices__drop_last_period": False}
PRICED = "months,churned,plan,mrr\n" + 40 * (
    "1,yes,a,$60\n12,no,a,$20\n12,no,a,$20\n1,yes,b,$10\n12,no,b,$45\n12,no,b,$45\n"
)


def incident(**settings):
    random = np.random.default_rng(0)
    start, end = dates("steady", random)
    plan, fee = random.choice(["a", "b"], len(start)), random.choice([10, 90], len(start))
    end = np.where(plan == "a", struck(start, end, random, 0.2), end)
    return study_of(as_csv(start, end, plan=plan, fee=fee), **settings)


def test_every_question_leads_with_an_incident():
    study = incident()
    assert told("calendar", study).verdict.startswith("June 2024 stands out: ")
    assert told("triangle", study).verdict.startswith("June 2024 stands out")
    assert told("trend", study).verdict.startswith(
        "People across the cohorts left more in June 2024."
    )


def test_the_calendar_by_group_adds_up_and_is_the_public_functions():
    study = incident(cohorts__group="b", splits=(Split("plan"),))
    assert told("calendar", study).verdict.startswith("In “b”: No month stands out")
    tables = dict(list(frames.calendar_frame(study).groupby("group")))
    assert (
        tables["a"].left.to_numpy() + tables["b"].left.to_numpy() == tables["Everyone"].left
    ).all()
    rows = pd.read_csv(io.BytesIO(study.data.source.data))
    public = by_calendar(rows["start date"], rows["end date"], study.reading.choices.as_of)
    pd.testing.assert_frame_equal(tables["Everyone"].drop(columns="group"), public)
    money = frames.calendar_frame(incident(in_money=True, splits=()).measured)
    assert money.closing.iloc[-1] == rows.fee[rows["end date"].isna()].sum()


def test_a_recent_collapse_is_not_hidden_by_an_earlier_improvement():
    random = np.random.default_rng(0)
    start, end = dates("steady", random)
    end = hastened(start, end, random, start < AS_OF - 500, 700)
    end = hastened(start, end, random, start >= np.datetime64("2025-04-01").astype(int), 150)
    verdict = told("trend", study_of(as_csv(start, end))).verdict
    assert verdict.startswith("Yes. The 3 newest cohorts, from April 2025 on")


def test_a_turning_point_is_marked_and_compared_around():
    study = incident(comparing__turning_point="2024-03-01", cohorts__marked_as="New prices")
    for topic in ("calendar", "trend"):
        captions = [part for part in told(topic, study).chart.parts if isinstance(part, Caption)]
        assert captions == [Caption(13.5, "New prices")]
    assert told("trend", study).notes[0].startswith("Around the mark: the cohorts from March 2024")


def test_the_usual_average_is_shown_only_where_it_differs():
    study = study_of("Cohort,M0,M1,M2\n2024-01,100,50,25\n2024-02,900,810,\n")
    table = frames.triangle_frame(study).set_index("cohort")
    assert table.loc["Kaplan-Meier"].tolist()[1:] == pytest.approx([1, 0.86, 0.43])
    assert table.loc["Average of cohorts"].tolist()[1:] == pytest.approx([1, 0.7, 0.25])
    assert "Average of cohorts" in told("triangle", study).chart.panels[0].y.names.values()
    counts = told("triangle", study.having("cohorts.counts", True)).chart.parts[0].texts
    assert counts[:2] == [["100", "50", "25"], ["900", "810", ""]]
    alike = study_of("Cohort,M0,M1,M2\n2024-01,100,50,25\n2024-02,900,450,\n")
    assert "Average of cohorts" not in told("triangle", alike).chart.panels[0].y.names.values()


def test_a_dated_table_has_a_calendar():
    table = frames.calendar_frame(
        study_of("Cohort,Month 0,Month 1,Month 2\n2024-01,100,50,25\n2024-02,900,810,\n", splits=())
    )
    columns = ["opening", "joined", "left", "closing"]
    assert table[columns].to_numpy().tolist() == [
        [0, 100, 0, 100],
        [100, 900, 50, 950],
        [950, 0, 115, 835],
    ]


def test_curves_in_money_say_so_and_the_rest_stays_on_people():
    people = study_of(PRICED, splits=(), display__milestones=(6,))
    study = people.having("in_money", True)
    finding = told("curves", study)
    assert finding.verdict == "At 6 months, 65% of MRR is kept, and 67% of people are still active."
    assert [figure.value for figure in finding.key_figures[:3]] == ["$8,000", "$2,800", "65.0%"]
    assert finding.chart.panels[0].y.title.startswith("Share of MRR kept")
    assert finding.chart.at_risk.rows[0].people[0] == 240
    assert told("projection", study).verdict == told("projection", people).verdict
    assert "This counts people, not MRR." in told("projection", study).notes
    assert (
        told("curves", study.having("naming.currency", "CHF")).key_figures[0].value == "8,000 CHF"
    )


def test_every_export_is_in_money(tmp_path, monkeypatch):
    study = study_of(PRICED, in_money=True, splits=(Split("plan"),), display__milestones=(6,))
    names = ["Summary", "Life tables"]
    sheets = pd.read_excel(io.BytesIO(workbook(study)), names, header=4, engine="calamine")
    assert sheets["Summary"]["Still active at 6 months"].tolist() == pytest.approx([0.4, 0.9, 0.65])
    assert sheets["Life tables"]["Share who stayed"][0] == pytest.approx(0.4)
    assert "40% of “a” MRR is kept" in report(study).decode()
    assert json.loads(picture(study))["layout"]["yaxis"]["title"]["text"].startswith(
        "Share of MRR kept"
    )
    (tmp_path / "data.csv").write_text(PRICED)
    monkeypatch.chdir(tmp_path)
    exec(snippet(study), names := {})
    assert names["curves"]["a"].at(6).value == pytest.approx(0.4)


def test_an_amount_that_is_cleared_on_leaving_keeps_the_curve_on_people():
    finding = told("curves", study_of(PRICED.replace("$60", "").replace("$10", ""), in_money=True))
    assert finding.notes[0].startswith("This counts people, not money. 'mrr' is 0 or blank")
    assert "MRR" not in finding.verdict


@pytest.mark.parametrize("with_status", [False, True])
def test_gross_and_net_revenue_retention(with_status):
    text = BILLED
    if with_status:
        text = BILLED.replace("\n", ",active\n").replace("mrr,active", "mrr,status")
        text += "".join(f"gone{copy},2024-03,50,cancelled\n" for copy in range(10))
    study = study_of(text, **AS_BILLED, in_money=True)
    table = frames.revenue_frame(study)
    assert table.net.tolist() == pytest.approx([1, 300 / 400, 200 / 200])
    assert table.gross.tolist() == pytest.approx([1, 250 / 400, 100 / 200])
    # Ten each of +100 and -100 about the ratio, on 2,000.
    assert table.net_upper[2] - 1 == pytest.approx(1.96 * 20**0.5 * 100 / 2000, rel=1e-3)
    assert frames.revenue_triangle_frame(study).share_at_1.tolist() == [1, 0.5, 0.75]
    assert study.measured.everyone.counts.amounts.total == 4000


@pytest.mark.parametrize(
    "text",
    [
        "cohort,month,active_mrr,starting_mrr,retention_pct\n2024-01,0,900,900,100\n"
        "2024-01,1,990,900,110\n2024-02,0,500,500,100\n2024-02,1,400,500,80\n",
        "cohort,month,revenue\n2024-01,0,900\n2024-01,1,990\n2024-02,0,500\n2024-02,1,400\n",
        "Cohort,Starting MRR,M1,M2\nJan,900,110%,80%\nFeb,500,80%,\n",
        "Cohort,Starting MRR,M1,M2\nJan,900,990,700\nFeb,500,400,\n",
        "Cohort,M0,M1,M2\nJan,$900,$990,$950\nFeb,$500,$400,$0\nMar,$0,$0,$0\n",
        "Cohort,M0,M1\nJan,$900,$990\nFeb,$500,$400\n",
    ],
)
def test_a_table_of_revenue_is_net_revenue_retention(text):
    study = study_of(text, choices__zeros_unreached=True)
    assert study.reading.lifetimes is None
    found = study.reading.written.triangle
    assert (found.sizes.tolist(), found.shares[:, 1].tolist()) == ([900, 500], [1.1, 0.8])
    assert found.pooled[1] == pytest.approx(1390 / 1400)
    assert "of starting revenue is kept, net" in told("triangle", study).verdict
    assert [topic.key for topic in applying(study)] == ["triangle", "revenue"]
    assert frames.revenue_frame(study).share[1] == pytest.approx(1390 / 1400)
    assert b"Net revenue retention by cohort" in report(study)
    assert deck(study).startswith(b"PK")


@pytest.mark.parametrize("capped", [None, True])
def test_a_rising_table_is_shown_as_it_is(capped):
    study = study_of(RISING, choices__cap_rises=capped)
    np.testing.assert_allclose(triangle(study).shares, [[1, 0.4, 0.5], [1, 0.2, np.nan]])
    if capped:
        table = frames.activity_frame(study)
        assert (table.share.tolist(), table.kaplan_meier[2]) == ([1, 0.25, 0.5], 0.25)
        only = study.having("filters", (Filter("Cohort", ("2024-02",)),))
        assert triangle(only).cohorts == ["2024-02"]


def test_a_table_without_a_curve_has_topics_and_provenance_like_any_other():
    study = study_of(RISING, in_money=True, filters=(Filter("Cohort", ("2024-02",)),))
    assert [topic.key for topic in applying(study)] == ["triangle", "activity"]
    finding = told("activity", study)
    assert (
        finding.verdict
        == "50% of people were active in month 2, in the 1 cohort old enough to tell."
    )
    assert finding.chart.parts[0].y.tolist() == [1, 100 / 400, 0.5]
    assert frames.activity_frame(study).cohorts.tolist() == [2, 2, 1]
    assert provenance(study)["Reading"] == "A table of active people in 2 cohorts."
    assert (provenance(study)["Filters"], caveats(study)) == ("None", [])


def test_the_share_active_counts_those_who_came_back():
    study = study_of(LOG, choices__inactive_after=30, naming__unit="month")
    table = frames.activity_frame(study)
    assert table.people.tolist() == [30, 30, 30, 10]
    assert table.active.tolist() == [30, 10, 20, 10]
    assert table.kaplan_meier[2] == pytest.approx(1 / 3)
    assert told("activity", study).verdict.startswith(
        "67% of people were active in month 2, but only 33%"
    )
    silences = frames.silences_frame(study).set_index("days_of_silence")
    assert silences.loc[[14, 30], ["left", "came_back"]].to_numpy().tolist() == [[30, 20], [20, 10]]


def test_the_time_to_a_second_visit():
    study = study_of(LOG, choices__log_event="return")
    rows = study.as_read.rows
    assert set(zip(rows.duration, rows.event, strict=True)) == {
        (24, True),
        (65, True),
        (101, False),
    }
    assert (study.words.left, study.words.stayed) == ("returned", "yet to return")
    assert not {"trend", "calendar"} & {topic.key for topic in applying(study)}


@pytest.mark.parametrize("adjust_by", [(), ("shop",)])
def test_coming_back_is_never_worded_as_leaving(adjust_by):
    rows = pd.read_csv(ROOT / "sample_data/activity_synthetic.csv")
    rows["shop"] = np.random.default_rng(0).choice(["a", "b"], len(rows))
    study = study_of(
        rows.to_csv(index=False),
        choices__log_event="return",
        splits=(Split("device"),),
        comparing__adjust_by=adjust_by,
    )
    assert [topic.key for topic in questions(study, "forecast")] == ["projection"]
    said = []
    for topic in applying(study):
        if not topic.is_detail:
            finding = topic.tell(study)
            panels = finding.chart.panels if finding.chart else []
            said += [finding.title, finding.verdict, *finding.notes]
            said += [figure.label + " " + figure.detail for figure in finding.key_figures]
            said += [axis.title for panel in panels for axis in (panel.x, panel.y)]
            said += [*finding.table.headings, finding.table.footnote] if finding.table else []
    wrong = r"\b(?:leav\w+|stay\w*|lose|churn|gained|ahead|behind)\b"
    assert [text for text in said if re.search(wrong, text, re.I)] == []


@pytest.mark.parametrize("name", ODD_FILES)
def test_odd_files_get_a_sentence_or_a_reason(name):
    study = study_of(ODD_FILES[name])
    for topic in applying(study):
        if topic.page == "cohorts":
            try:
                said = topic.tell(study).verdict
            except DataError as error:
                said = str(error)
            assert said.endswith(".")
            assert "nan" not in said.split()
