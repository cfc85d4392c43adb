"""The first two lessons, against hand arithmetic."""

import numpy as np
import pytest

from kmcore import DataError, from_cohorts, from_durations
from kmcore.grouping import Filter
from kmdash.analysis.samples import sample
from kmdash.analysis.settings import Analysis, Naming, Source
from kmdash.figures.screen.render import to_plotly
from kmdash.learn import shortcuts, steps, timelines, worksheet
from kmdash.results.study import Study

DURATIONS = "duration,event\n1,1\n2,0\n3,1\n3,1\n4,0\n5.5,1\n"


def tv_show(filters=()):
    return Study(sample("TV show").set("filters", filters))


def study_of(text, **settings):
    analysis = Analysis.of(Source("data.csv", text.encode()))
    for name, value in settings.items():
        analysis = analysis.set(name, value)
    return Study(analysis)


def written_out(walk, index):
    return "".join(text for text, _ in steps.arithmetic(walk, index))


def lit(rows):
    return {row.name: [cell.text for cell in row.cells if cell.role] for row in rows[1:]}


def traces(figure):
    return {trace["name"]: trace for trace in figure.to_dict()["data"]}


def test_shortcuts_on_the_tv_show():
    taken, days = shortcuts.shortcuts_of(tv_show()), np.arange(7)
    # Of 1,150 leavers, 350, 300, 200, 200 and 100 left on days 1 to 5.
    assert taken.dropped(days) * 1150 == pytest.approx([1150, 800, 500, 300, 100, 0, 0])
    # The table's column sums, with blanks as 0.
    assert taken.gone(days) * 2000 == pytest.approx([2000, 1650, 1350, 900, 700, 500, 500])
    assert [taken.too_new(day) for day in (2, 3, 5)] == [0, 250, 350]


def test_each_shortcut_says_how_far_off_it_is():
    finding = shortcuts.shortcuts_finding(tv_show(), 3)
    assert [(figure.value, figure.detail) for figure in finding.key_figures] == [
        ("55.2%", "still watching at day 3"),
        ("26.1%", "29.1 points too low"),
        ("45.0%", "10.2 points too low"),
    ]
    assert "250 of the 2,000" in finding.verdict


def test_shortcuts_agree_where_every_story_is_finished():
    finding = shortcuts.shortcuts_finding(study_of("duration,event\n1,1\n2,1\n3,1\n4,1\n"), 1)
    assert [figure.value for figure in finding.key_figures] == ["75.0%"] * 3
    assert "no story is unfinished" in finding.verdict


def test_in_a_single_cohort_nobody_is_too_new():
    finding = shortcuts.shortcuts_finding(study_of("Cohort,Day 0,Day 1,Day 2\nA,40,30,20\n"), 1)
    assert [figure.value for figure in finding.key_figures] == ["75.0%", "50.0%", "75.0%"]
    assert "all were followed long enough" in finding.verdict


def test_equal_shares_round_alike():
    fair, _, gone = shortcuts.shortcuts_finding(Study(sample("Fader and Hardie")), 8).key_figures
    assert (gone.value, gone.detail) == (fair.value, "the same as Kaplan-Meier")


def test_nobody_left():
    study = study_of("Cohort,Day 0,Day 1,Day 2\nA,30,30,30\nB,10,10,\n")
    finding = shortcuts.shortcuts_finding(study, 2)
    assert [figure.value for figure in finding.key_figures] == ["100.0%", "No answer", "75.0%"]
    assert shortcuts.DROPPED not in traces(to_plotly(timelines.shortcuts_figure(study, 2)))
    with pytest.raises(DataError, match="no step"):
        steps.Walk(study_of("duration,event\n1,0\n2,0\n3,0\n"))


def test_typical_people_stand_for_equal_shares():
    end, left = timelines.typical(from_cohorts([[500, 400, 300, 200, 100]]), 5)
    assert list(zip(end, left, strict=True)) == [(1, 1), (2, 1), (3, 1), (4, 1), (4, 0)]
    assert list(timelines.typical(from_durations([2, 7], [1, 0]), 20).end) == [2, 7]


def test_day_three_is_written_out_and_lit_up():
    walk = steps.Walk(tv_show())
    assert written_out(walk, 2) == "Day 3: 900 / 1100 = 81.82%, times 67.5% is 55.23%"
    assert "Cohort 3 is too young" in steps.step_sentence(walk, 2)
    assert lit(worksheet.cohort_rows(walk, 2)) == {
        "Cohort 1": ["800", "700"],
        "Cohort 2": ["300", "200"],
        "Cohort 3": [],
        "In this step": ["1100", "900"],
    }


def test_filters_apply():
    walk = steps.Walk(tv_show(filters=(Filter("Cohort", ("Cohort 2", "Cohort 3")),)))
    assert written_out(walk, 1) == "Day 2: 550 / 750 = 73.33%, times 75% is 55%"


def test_fifty_cohorts_are_folded_and_still_add_up():
    rows = [[f"C{n}", *(100 - day for day in range(51 - n))] + [""] * n for n in range(50)]
    table = [["Cohort", *(f"Day {day}" for day in range(51))], *rows]
    walk = steps.Walk(study_of("\n".join(",".join(map(str, row)) for row in table)))
    assert lit(worksheet.cohort_rows(walk, 10)) == {
        "35 older cohorts": ["3150", "3115"],
        **{f"C{n}": ["90", "89"] for n in range(35, 40)},
        "C40": [],
        "C41": [],
        "8 more too young": [],
        "In this step": ["3600", "3560"],
    }


def test_durations_step_through_the_life_table():
    walk = steps.Walk(study_of(DURATIONS))
    assert len(walk) == 3
    assert written_out(walk, 1) == "Time 3: 2 / 4 = 50%, times 83.33% is 41.67%"
    row = worksheet.life_rows(walk, 1)[2]
    assert [cell.text for cell in row.cells] == ["1", "4", "2", "50%", "41.67%"]


def test_late_entrants_join_the_count():
    study = study_of("entry,duration,event\n0,2,1\n0,5,0\n3,4,1\n3,6,0\n")
    assert written_out(steps.Walk(study), 1) == "Time 4: 2 / 3 = 66.67%, times 50% is 33.33%"
    assert "only after their start" in shortcuts.shortcuts_finding(study, 4).notes[-1]


def test_cohorts_of_unknown_size_count_as_a_hundred():
    study = study_of("Cohort,Day 0,Day 1,Day 2\nA,100%,80%,60%\nB,100%,50%,\n")
    assert written_out(steps.Walk(study), 0) == "Day 1: 130 / 200 = 65%, times 100% is 65%"
    assert "For 25% we cannot say" in shortcuts.shortcuts_finding(study, 2).verdict


def test_one_leaver_in_a_million_shows():
    step = steps.Step(1, 1e6, 1, 1.0, 0.999999)
    assert step.percent(step.ratio) == "99.9999%"


def test_long_curves_are_thinned():
    times = np.random.default_rng(1).exponential(size=20_000)
    study = study_of("duration,event\n" + "".join(f"{time},1\n" for time in times))
    grown = steps.growing_figure(steps.Walk(study), 14_999).data[1]
    assert len(grown.x) < 700
    assert grown.y[-1] == pytest.approx(0.25)


def test_users_text_stays_text():
    table = "Cohort,Day 0,Day 1,Day 2\n<script>,9,8,7\n%{y},9,5,\n"
    study = study_of(table, naming=Naming(left="<b>", unit="<i>"))
    walk = steps.Walk(study)
    html = worksheet.table_html(walk, 1) + worksheet.sum_html(walk, 1)
    assert "&lt;script&gt;" in html
    assert "<script>" not in html
    assert "<i>" not in html
    drawn = traces(timelines.timelines_figure(study, 2))
    assert {text.strip() for text in drawn["labels"]["text"]} == {"&lt;script&gt;", "&#37;{y}"}
    assert "&lt;b&gt;" in drawn
