import math

import numpy as np
import pytest

import kmcore
from kmcore.grouping import Filter, Split
from kmdash.analysis.samples import sample
from kmdash.figures.curves import curves_figure
from kmdash.figures.thinning import steps_to_draw
from kmdash.findings.summary import summary_table
from kmdash.results.life_tables import life_table
from kmdash.results.study import Study
from tests.dashboard.studies import ODD_FILES, counted, study_of, told, traces


def tv_show():
    return Study(sample("TV show"))


def test_the_life_table_shows_the_arithmetic():
    day_3 = life_table(tv_show().everyone).iloc[2]
    assert (day_3.time, day_3.at_risk, day_3.left) == (3, 1100, 200)
    assert day_3.share_who_stayed == pytest.approx(900 / 1100)
    assert day_3.running_product == pytest.approx(0.675 * 900 / 1100)


def test_the_summary():
    analysis = sample("TV show").set("display.milestones", (3.0,))
    rows = {row[0]: row[1:] for row in summary_table(Study(analysis)).rows}
    assert rows["Everyone"][:4] == ["2,000", "1,150", "4 (4 to 4)", "55.2% (52.9 to 57.5)"]
    assert rows["Everyone"][4].startswith("0.187")
    assert rows["Everyone"][5] == f"{math.log(2) / 0.18678:.2f}"
    assert rows["Cohort 3"][3] == "too new"


def test_no_figure_rests_on_a_handful_or_runs_far_past_the_data():
    text = counted(("loyal", 3, 1, 20), ("loyal", 6, 0, 2000), ("few", 2, 1, 1), ("few", 6, 0, 2))
    rows = {row[0]: row for row in summary_table(study_of(text, display__milestones=(6.0,))).rows}
    assert rows["loyal"][-1] == "beyond what the data can tell"
    assert rows["few"][-3:] == ["too few at risk", "too few to tell", "–"]


def test_a_cliff_fits_the_exponential_badly():
    text = counted(("a", 1, 1, 500), ("a", 20, 1, 10), ("a", 24, 0, 490))
    assert "fits badly" in summary_table(study_of(text)).rows[0][-2]


def test_the_at_risk_table_follows_the_ticks():
    table = traces(curves_figure(tv_show()))["at risk"]
    assert table["x"][-7:] == [0, 1, 2, 3, 4, 5, 6]
    assert table["text"][-7:] == ["2,000", "2,000", "1,650", "1,100", "900", "600", "500"]


def test_a_curve_is_never_drawn_past_its_last_observation():
    analysis = sample("TV show").set("display.horizon", 30.0)
    drawn = traces(curves_figure(Study(analysis)))
    assert drawn["Cohort 3"]["x"].max() == drawn["Cohort 3: Exponential fit"]["x"].max() == 2


def test_a_drop_at_time_zero_starts_from_everyone():
    study = study_of("duration,event\n0,1\n0,1\n1,1\n2,0\n3,1\n5,0\n")
    line = traces(curves_figure(study))["Everyone"]
    assert (line["x"][:2].tolist(), line["y"][:2].tolist()) == ([0, 0], pytest.approx([1, 2 / 3]))


def test_a_group_keeps_its_colour_when_others_are_hidden_filtered_or_moved():
    colour = tv_show().lines[2].colour
    for path, value in [
        ("display.picked", ("Cohort 3",)),
        ("filters", (Filter("Cohort", ("Cohort 3", "Cohort 2")),)),
        ("naming.order", ("Cohort: Cohort 3",)),
    ]:
        study = Study(sample("TV show").set(path, value))
        assert traces(curves_figure(study))["Cohort 3"]["line"]["color"] == colour


def test_of_many_groups_the_largest_twelve_are_drawn():
    text = counted(*((f"g{n}", 5, 1, 10 + n) for n in range(20)))
    study = study_of(text, splits=(Split("group"),))
    assert [line.name for line in study.drawn] == [f"g{n}" for n in range(8, 20)]
    assert len({line.colour for line in study.drawn}) == 12
    assert "Showing the 12 largest of 20 groups." in told("curves", study).notes


def test_of_date_cohorts_the_latest_are_drawn():
    months = [f"{year}-{month:02}" for year in (2023, 2024) for month in range(1, 13)]
    rows = [
        f"{month},{1000 - 10 * n},{500 - 9 * n},{300 - 9 * n}" for n, month in enumerate(months)
    ]
    study = study_of("\n".join(["Cohort,Month 0,Month 1,Month 2", *rows]))
    assert [line.name for line in study.drawn] == months[12:]


def test_shares_without_sizes_get_no_bands_and_no_numbers_at_risk():
    drawn = traces(curves_figure(study_of(ODD_FILES["shares without sizes"])))
    assert drawn["Everyone"]["y"][1] == pytest.approx(0.75)
    assert not {"band", "at risk"} & set(drawn)


@pytest.mark.parametrize("window", [(0, 1e9), (0.2, 0.3)])
def test_a_thinned_curve_stays_within_half_a_pixel(window):
    random = np.random.default_rng(3)
    life, seen = random.weibull(0.6, 200_000), random.uniform(0, 4, 200_000)
    curve = kmcore.kaplan_meier(kmcore.from_durations(np.minimum(life, seen), life <= seen))
    times = steps_to_draw(curve, *window).times
    inside = (curve.time >= window[0]) & (curve.time <= window[1])
    drawn = curve.points(times).survival[np.searchsorted(times, curve.time[inside], "right") - 1]
    assert len(times) <= 2000
    assert np.abs(drawn - curve.survival[inside]).max() * 400 <= 0.501 * np.ptp(
        curve.survival[inside]
    )


def test_a_display_setting_touches_no_row_and_refits_nothing():
    before = tv_show()
    after = Study(
        before.analysis.set("display.level", 0.99).set("display.flipped", True), before.shared
    )
    assert after.everyone.group.fit("exponential") is before.everyone.group.fit("exponential")
    assert (after.reading, after.groups) == (before.reading, before.groups)


def test_a_groups_name_belongs_to_its_column_and_stays_its_own():
    text = "duration,event,partner,paperless\n1,1,Yes,No\n2,0,No,Yes\n"
    names = {"partner: Yes": "Has a partner", "paperless: No": "Yes"}
    partner, paperless = (
        [line.name for line in study_of(text, splits=(Split(column),), naming__groups=names).lines]
        for column in ("partner", "paperless")
    )
    assert (partner, paperless) == (["No", "Has a partner"], ["Yes (No)", "Yes"])
