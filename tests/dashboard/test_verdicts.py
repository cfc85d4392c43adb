import numpy as np
import pytest

from kmcore import DataError
from kmcore.grouping import Filter, Split
from kmdash.analysis.samples import sample
from kmdash.analysis.settings import Forecasting
from kmdash.findings.topics import TOPICS
from kmdash.results.comparison import compare, is_clear
from kmdash.results.frames import comparison_frame
from kmdash.results.study import Study
from kmdash.results.worth import Worth
from tests import cases
from tests.dashboard.studies import TOPICS_OF_DATES, counted, study_of, told


def two_groups(first_left, second_left, people):
    return [
        row
        for name, left in (("annual", first_left), ("monthly", second_left))
        for row in ((name, 6, 1, left), (name, 12, 0, people - left))
    ]


def test_a_clear_gap_is_stated_with_its_interval():
    # The standard error is sqrt(.91 * .09 / 1400 + .64 * .36 / 1400) = 1.49 points.
    finding = told("comparison", study_of(counted(*two_groups(126, 504, 1400))))
    assert finding.verdict == (
        "At 12 months, 64% of “monthly” and 91% of “annual” people are still active: "
        "27 points fewer (95% interval 24 to 30)."
    )


def test_an_unclear_gap_gives_the_range_still_possible():
    finding = told("comparison", study_of(counted(*two_groups(20, 22, 50))))
    assert "cannot tell" in finding.verdict
    assert "from 23 points fewer to 15 more" in finding.verdict  # -4 ± 1.96 × 9.9
    assert "no difference" not in " ".join([finding.verdict, *finding.notes])


def test_crossing_curves_lead_with_time_gained():
    text = counted(
        ("early", 1, 1, 300), ("early", 12, 0, 700), ("late", 8, 1, 600), ("late", 12, 0, 400)
    )
    # 1 + 11 × 0.7 = 8.7 months against 8 + 4 × 0.4 = 9.6.
    verdict = told("comparison", study_of(text)).verdict
    assert verdict.startswith(
        "Over the first 12 months, “late” people stay 9.60 months on average and “early” 8.70: "
        "0.90 months more"
    )
    assert "cross near month 8" in verdict


def test_a_group_too_new_is_marked_and_does_not_shorten_the_horizon():
    study = study_of(counted(*two_groups(50, 90, 300), ("new", 1, 1, 20), ("new", 2, 0, 200)))
    frame = comparison_frame(study).set_index("group")
    assert (frame.horizon["new"], frame.note["new"]) == (12, "too new")


def test_the_page_gives_rs_hazard_ratios():
    expected = cases.answers("veteran")["hazard_ratio"]
    study = study_of(
        (cases.FOLDER / "veteran.csv").read_text(), comparing__reference=expected["reference"]
    )
    ratios = comparison_frame(study).set_index("group").hazard_ratio[expected["group"]]
    cases.assert_close(np.log(ratios), expected["log_value"], 1e-6)


def test_picking_the_widest_of_many_gaps_raises_no_more_false_alarms():
    random, alarms = np.random.default_rng(8), 0
    for _ in range(150):
        left = random.binomial(200, 0.4, 8)
        rows = [
            row
            for n, gone in enumerate(left)
            for row in ((f"g{n}", 6, 1, gone), (f"g{n}", 12, 0, 200 - gone))
        ]
        comparison = compare(study_of(counted(*rows)))
        alarms += is_clear(comparison.lead.difference(comparison.strict_level))
    assert alarms <= 13  # 5% of 150, and two standard errors.


def test_adjusting_explains_a_gap_that_another_column_made():
    rows = ["plan,region,months,churned,count"]
    for plan, region, people in (
        ("a", "n", 900),
        ("a", "s", 100),
        ("b", "n", 100),
        ("b", "s", 900),
    ):
        left = people // (10 if region == "n" else 2)
        rows += [f"{plan},{region},3,1,{left}", f"{plan},{region},12,0,{people - left}"]
    study = study_of("\n".join(rows), splits=(Split("plan"),), comparing__adjust_by=("region",))
    assert comparison_frame(study).hazard_ratio[0] == pytest.approx(1)
    assert any(
        "same region, chance could explain" in note for note in told("comparison", study).notes
    )


def test_churn_getting_worse():
    text = (
        "Cohort,Month 0,Month 1\n2024-01,1000,900\n2024-02,1000,900\n2024-03,1000,800\n"
        "2024-04,1000,800\n"
    )
    assert told("trend", study_of(text)).verdict.startswith(
        "Yes. The 2 newest cohorts, from March 2024 on, leave 2.0 times as fast as earlier ones did"
    )


def test_when_they_leave():
    # On day 4, 200 of 900.
    assert told("rates", Study(sample("TV show"))).verdict == (
        "Leaving was fastest in day 4, when 22.2% of the viewers still there left, against 16.2% "
        "on average at other times."
    )


def test_the_back_test_on_fader_and_hardie():
    study = Study(sample("Fader and Hardie"))
    assert [row[3:] for row in told("back-test", study).table.rows] == [
        ["39.4%", "yes"],
        ["17.3%", "yes"],
    ]
    table = told("models", study).table
    column = table.headings.index("Back-test forecast (39.4% happened)")
    assert {row[0]: row[column] for row in table.rows}["Beta-geometric"] == "37.8%"


def test_revenue_is_each_groups_mean_weighted_by_its_count():
    text = (
        "group,months,churned,count,fee\na,1,1,30,10\na,9,0,10,50\na,9,0,5,\nb,2,1,10,100\n"
        "b,9,0,10,200\n"
    )
    worth = Worth(study_of(text, forecasting__revenue_column="fee"))
    assert [worth.revenue(line) for line in worth.forecasts.lines] == pytest.approx(
        [20, 150, 3800 / 60]
    )


def test_the_unit_shown_does_not_change_what_people_are_worth():
    values = []
    for unit, horizon in (("day", 730.5), ("week", 730.5 / 7), ("month", 24), ("year", 2)):
        analysis = sample("Start and end dates (synthetic)").set("naming.unit", unit)
        worth = Worth(Study(analysis.set("forecasting", Forecasting(revenue=39, horizon=horizon))))
        assert worth.forecasts.period_name == "month"
        values.append(worth.value(worth.forecasts.focus).value)
    assert values == pytest.approx([values[0]] * 4, rel=1e-6)


def test_groups_or_filters_made_from_the_outcome_are_called_out():
    subscribers = sample("Subscribers (synthetic)")
    for path, value in (("splits", (Split("churned"),)), ("filters", (Filter("months", low=12),))):
        assert told("comparison", Study(subscribers.set(path, value))).verdict.startswith(
            "Do not rely"
        )
    assert told("comparison", Study(subscribers)).verdict.startswith("At 24 months")


def test_a_table_with_its_newest_cohort_first_keeps_the_direction_of_time():
    text = "Cohort,Month 0,Month 1,Month 2\nMarch,1000,700,\nFebruary,1000,900,850\n"
    assert told("trend", study_of(text)).verdict.startswith("Yes. The newest cohort, March,")


def test_segments_are_not_start_cohorts():
    with pytest.raises(DataError, match="named by when they started"):
        told("trend", Study(sample("Fader and Hardie")))


def test_every_finding_warns_of_a_filter_made_from_the_outcome():
    by_quarter = (Split("start date", period="quarter"),)
    analysis = sample("Start and end dates (synthetic)").set("splits", by_quarter)
    rigged = Study(analysis.set("filters", (Filter("end date", low=0),)))
    topics = [key for key, topic in TOPICS.items() if topic.applies(rigged)]
    assert set(TOPICS_OF_DATES) - set(topics) == {"reasons"}
    for topic in topics:
        assert told(topic, rigged).verdict.startswith("Do not rely")
        assert not told(topic, Study(analysis)).verdict.startswith("Do not rely")
