"""The Cohorts page's sentences hold where people and money, or long and short periods, differ."""

import numpy as np
import pytest

from kmcore import by_calendar
from kmcore.grouping import Filter
from kmdash.figures.parts import Band
from kmdash.results import cohort_frames as frames
from tests.cohorts.simulated import JUNE, as_csv, costly_months, dates, struck
from tests.cohorts.test_page import AS_BILLED, BILLED, incident
from tests.dashboard.studies import study_of, told


def steady():
    return dates("steady", np.random.default_rng(0))


def billed_on_anniversaries(months=7):
    """Until the 15th of the last month. A quarter of the people pay twice, and the rest stay."""
    rows = ["customer,invoice_date,mrr"]
    for first in range(months):
        for day in range(1, 29):
            for age in range(2 if day % 4 == 0 else months):
                month = np.datetime64("2024-01") + first + age
                if (first + age, day) <= (months - 1, 15):
                    rows.append(f"c{first}x{day},{month}-{day:02},{100 + day * age}")
    return "\n".join(rows)


def test_sums_of_first_amounts_are_not_called_the_mrr():
    study = study_of(BILLED, **AS_BILLED, in_money=True, splits=())
    assert "4,000 in starting MRR" in told("calendar", study).verdict
    assert told("curves", study).title == "How long starting MRR is kept"
    assert "later increases and cuts are left out" in told("curves", study).notes[0]
    assert "of the MRR that they started with" in told("revenue", study).verdict
    flat = BILLED.replace(",200", ",100").replace(",150", ",100").replace(",50", ",100")
    study = study_of(flat, **AS_BILLED, in_money=True)
    assert told("curves", study).title == "How long MRR is kept"


def test_a_month_that_lost_large_accounts_is_named_in_money():
    start, end = steady()
    fee = np.full(len(start), 100)
    ordinary = told("calendar", study_of(as_csv(start, end, fee=fee), in_money=True))
    assert ordinary.verdict.startswith("No month stands out in the number who left.")
    in_june = np.flatnonzero((end >= JUNE) & (end < JUNE + 30))
    fee[in_june[:2]] = 20_000
    verdict = told("calendar", study_of(as_csv(start, end, fee=fee), in_money=True)).verdict
    assert verdict.startswith(f"June 2024 lost {fee[in_june].sum():,} of fee, against ")


def test_very_uneven_amounts_seldom_make_a_costly_month():
    random = np.random.default_rng(0)
    files = (dates("steady", random, 600) for _ in range(40))
    assert sum(bool(costly_months(*file, random.lognormal(3, 2, 600))) for file in files) <= 2


def test_an_incident_among_small_accounts_is_not_called_a_good_month():
    start, end = steady()
    ends = struck(start, end, np.random.default_rng(1), 0.1)
    fee = np.where((ends >= JUNE) & (ends < JUNE + 30), 1, 100)
    finding = told("calendar", study_of(as_csv(start, ends, fee=fee), in_money=True))
    assert finding.verdict.startswith(f"June 2024 stands out: {(fee == 1).sum()} people left")
    assert "Unusually many" in [key.text for key in finding.chart.keys]


def test_amounts_of_nothing_give_a_calendar_of_zeros():
    table = by_calendar(["2024-01-31"] * 9, [None] * 9, "2024-02-01", weight=[0] * 9)
    assert table.closing.tolist() == [0, 0]


def test_bills_exported_within_a_month_have_a_calendar_up_to_the_month_before():
    study = study_of(billed_on_anniversaries(), choices__first_period_new=True, splits=())
    table = frames.calendar_frame(study)
    assert table.period.iloc[-1] == "2024-06"
    assert table.joined.tolist() == [28] * 6
    assert table.left.tolist() == [0, 0, 7, 7, 7, 7]
    assert table.closing.iloc[-1] == 140
    assert "last month is left out" in " ".join(told("calendar", study).notes)
    assert "Without dates" not in " ".join(told("trend", study).notes)
    newest = study.having("filters", (Filter("First period", ("2024-07-01",)),))
    assert not frames.calendar_frame(newest).closing.any()


def test_one_bad_month_is_no_lasting_change_by_year():
    start, end = steady()
    march = int(np.datetime64("2025-03-01").astype(int))
    end = struck(start, end, np.random.default_rng(1), 0.06, march)
    study = study_of(as_csv(start, end), cohorts__period="year")
    assert told("trend", study).verdict.startswith("People across the cohorts left more in March")
    for topic in ("calendar", "triangle"):
        finding = told(topic, study)
        assert "Since 2025" not in " ".join([finding.verdict, *finding.notes])


def test_the_expected_leavers_stand_beside_all_the_leavers():
    assert told("calendar", incident()).table.headings[3:5] == ["Left", "Expected"]


def test_a_range_of_like_cohorts_says_that_none_stands_out():
    study = study_of(as_csv(*steady()), splits=())
    verdict = told("triangle", study).verdict
    assert verdict.split(",")[0] == told("curves", study).verdict.split(",")[0] == "At 24 months"
    assert verdict.endswith("No cohort clearly stands out.")


@pytest.mark.parametrize("topic", ["revenue", "revenue by cohort"])
def test_revenue_is_told_at_one_age(topic):
    study = study_of(billed_on_anniversaries(18), choices__first_period_new=True)
    assert told(topic, study).verdict.startswith("At 12 months")


def test_the_net_band_is_not_cut_off():
    chart = told("revenue", study_of(BILLED, **AS_BILLED)).chart
    highest = max(part.upper.max() for part in chart.parts if isinstance(part, Band))
    assert chart.panels[0].y.high >= highest > 1.4
