"""Each sentence of the Forecast page, on synthetic people whose churn is known."""

import io
import re
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from kmcore import DataError
from kmcore.grouping import Filter, Split
from kmcore.models import MODELS
from kmdash.analysis.samples import sample
from kmdash.analysis.settings import Pin
from kmdash.exports.contents import contents
from kmdash.exports.deck.presentation import deck
from kmdash.exports.report import report
from kmdash.exports.workbook import workbook
from kmdash.findings.topics import TOPICS, questions
from kmdash.results.losses import Losses
from kmdash.results.memo import attempt
from kmdash.results.next_to_leave import next_to_leave
from kmdash.results.study import Study
from tests.dashboard.studies import ODD_FILES, counted, study_of, told

BY_PLAN = (Split("plan"),)


def people(seed, size=4000, rates=(0.02, 0.1), fees=(50, 10), later_share=0.5):
    """Plans a and b lose a steady share each month. Region and age mean nothing."""
    rng = np.random.default_rng(seed)
    followed = rng.integers(1, 37, size)
    plan = (rng.random(size) < np.where(followed <= 12, later_share, 0.5)).astype(int)
    life = rng.geometric(np.take(rates, plan))
    return pd.DataFrame(
        {
            "customer": [f"PERSON-{n}" for n in range(size)],
            "months": np.minimum(life, followed),
            "churned": (life <= followed).astype(int),
            "plan": np.take(["a", "b"], plan),
            "region": rng.choice(["East", "North", "South", "West"], size),
            "age": rng.integers(18, 80, size),
            "fee": np.take(fees, plan),
        }
    )


def study(frame, **settings):
    return study_of(frame.to_csv(index=False), **{"holds_all_leavers": True} | settings)


def dated(seed, size=3000, rate=0.05, last_quarter_rate=0.05, as_of="2025-12-31"):
    rng, end = np.random.default_rng(seed), pd.Timestamp(as_of)
    age = np.append(0, rng.integers(0, 1100, size - 1))
    hazard, before = rng.exponential(30.44, size), np.maximum(age - 92, 0)
    rest = hazard - rate * before
    life = np.ceil(np.where(rest < 0, hazard / rate, before + rest / last_quarter_rate))
    start = end - pd.to_timedelta(age, "D")
    ended = (start + pd.to_timedelta(life, "D")).where(life <= age)
    return pd.DataFrame({"customer": range(size), "start date": start, "end date": ended})


def numbers(pattern, text):
    """Each # in the pattern is a number."""
    found = re.fullmatch(re.escape(pattern).replace(r"\#", r"([\d,]+\.?\d*)"), text)
    assert found, text
    return [float(group.replace(",", "")) for group in found.groups()]


def cells(table):
    return {row[0]: dict(zip(table.headings, row, strict=True)) for row in table.rows}


def first(cell):
    return float(cell.split()[0].replace(",", "").replace("−", "-").rstrip("%"))


def test_the_questions_that_the_data_can_answer():
    def offered(study):
        return [topic.key for topic in questions(study, "forecast")]

    assert offered(study(people(0))) == ["leavers", "next", "value", "projection"]
    assert offered(Study(sample("TV show"))) == ["leavers", "value", "projection"]
    assert offered(study(people(0).assign(churned=1))) == ["value", "projection"]


def test_how_many_we_lose_and_whose_revenue():
    frame = people(1, 20_000)
    finding = told("leavers", study(frame, splits=BY_PLAN, forecasting__revenue_column="fee"))
    active = frame[frame.churned == 0].plan.value_counts().sort_index().to_numpy()
    truth = active * (1 - np.array([0.98, 0.9]) ** 3)
    lost, there, low, high, revenue = numbers(
        "Expect to lose about # of # people in the next 3 months (range # to #). With them goes # "
        "of fee, taken to be per month.",
        finding.verdict,
    )
    assert there == active.sum()
    assert (lost, revenue) == pytest.approx((truth.sum(), truth @ [50, 10]), rel=0.05)
    assert low < truth.sum() < high < 2 * low
    table = cells(finding.table)
    assert [first(table[plan]["Lost in 3 months"]) for plan in "ab"] == pytest.approx(truth, 0.06)
    for heading in finding.table.headings[1:]:
        assert sum(first(table[plan][heading]) for plan in "ab") == first(table["Total"][heading])
    assert [(each.label, each.value) for each in finding.key_figures] == [
        (f"Next {n} months", table["Total"][f"Lost in {n} months"].split()[0]) for n in (3, 6, 12)
    ]
    assert told("leavers", study(frame, splits=(Split("region"),))).key_figures[0].value == (
        f"{lost:,.0f}"
    )


def test_groups_that_are_not_drawn_still_add_up():
    many = study_of(ODD_FILES["sixty groups"], holds_all_leavers=True, splits=(Split("group"),))
    rows = told("leavers", many).table.rows
    assert [row[0] for row in rows[-2:]] == ["Other groups", "Total"]
    assert sum(first(row[2]) for row in rows[:-1]) == first(rows[-1][2])


@pytest.mark.parametrize(("size", "later_share"), [(300, 0.5), (3000, 0.5), (3000, 0.95)])
def test_the_ranges_hold_the_people_and_the_revenue_that_go(size, later_share):
    rng, held = np.random.default_rng(2), []
    for seed in range(15):
        frame = people(seed, size, later_share=later_share)
        losses = Losses(study(frame, forecasting__revenue_column="fee"))
        active = frame[frame.churned == 0]
        goes = rng.geometric(active.plan.map({"a": 0.02, "b": 0.1})) <= 3
        count, revenue = losses.expected(3).total, losses.revenue_lost(3)
        held.append(count.lower <= goes.sum() <= count.upper)
        held.append(revenue.lower <= active.fee[goes].sum() <= revenue.upper)
    assert np.mean(held) >= 0.9


def test_without_dates_a_count_waits_for_an_answer():
    for answer, words in (None, "whether the file holds everyone"), (False, "too low"):
        unsure = study(people(3), holds_all_leavers=answer, forecasting__revenue_column="fee")
        with pytest.raises(DataError, match=words):
            told("leavers", unsure)
        listed = next_to_leave(unsure)
        assert list(listed) == ["rank", "identifier", "tenure_in_months", "amount", "raised_by"]
        assert "Chances are given only" in told("next", unsure).notes[-1]
    assert "too hopeful" in told("projection", unsure).notes[-1]


def test_the_months_have_their_names():
    frame = dated(4)
    finding = told("leavers", study(frame, holds_all_leavers=None))
    pattern = "Expect to lose about # of # people in the next 3 months (range # to #)."
    lost, there, *_ = numbers(pattern, finding.verdict)
    assert finding.notes[0].startswith("Those still active on 31 Dec 2025 go on")
    assert there == frame["end date"].isna().sum()
    assert lost == pytest.approx(there * (1 - np.exp(-0.15)), rel=0.08)
    assert finding.key_figures[0].label == "Next 3 months: Jan to Mar 2026"
    assert list(finding.chart.panels[0].x.names.values())[::11] == ["Jan 2026", "Dec 2026"]
    assert told("leavers", study(frame).in_unit("week")).verdict == finding.verdict
    midmonth = told("leavers", study(dated(4, as_of="2025-11-08")))
    assert midmonth.key_figures[0].label == "Next 3 months: 9 Nov 2025 to 8 Feb 2026"


def test_those_lost_sight_of_are_not_todays_people():
    rows = ["start date,end date,status"]
    rows += [f"2024-01-01,2024-{month:02}-01,churned" for month in range(2, 13)] * 3
    rows += ["2024-01-01,2024-06-01,active"] * 7 + ["2024-01-01,2024-12-31,active"] * 50
    chosen = {
        "choices__as_of": "2024-12-31",
        "choices__event": "status",
        "choices__end": "end date",
    }
    finding = told("leavers", study_of("\n".join(rows), **chosen))
    assert " of 50 people " in finding.verdict
    assert "Not counted: 7 whose records stop earlier" in finding.notes[1]


def test_blank_amounts_and_a_long_reach_are_pointed_out():
    frame = people(5)
    frame["fee"] = frame.fee.mask(frame.index < 100)
    settings = {"forecasting__revenue_column": "fee", "forecasting__periods_ahead": 60}
    assert told("leavers", study(frame, **settings)).notes[1:] == [
        f"The fee leaves out {(frame.churned[:100] == 0).sum()} who have no amount.",
        "This looks further ahead than anyone has been followed.",
    ]


@pytest.mark.parametrize(("last_rate", "held"), [(0.05, 4), (0.15, 3)])
def test_earlier_forecasts_know_nothing_of_what_followed(last_rate, held):
    frame = dated(6, last_quarter_rate=last_rate)
    finding = told("replay", study(frame))
    there = frame[(frame["start date"] <= "2025-09-30") & ~(frame["end date"] <= "2025-09-30")]
    expected, _, _, happened, inside = numbers(
        "For Oct to Dec 2025, the forecast would have been # (range # to #), and # left. The range "
        "held in # of the last 4 such forecasts.",
        finding.verdict,
    )
    assert expected == pytest.approx(len(there) * (1 - np.exp(-0.15)), rel=0.08)
    assert (happened, inside) == (there["end date"].notna().sum(), held)
    assert finding.table.rows[-1][:2] == ["Oct to Dec 2025", f"{len(there):,}"]
    with pytest.raises(DataError, match="too short to go back 24 months"):
        told("replay", study(frame, forecasting__periods_ahead=24))


@pytest.mark.parametrize("pay_every", [1e-9, 0.3, 1e15])
def test_any_payment_period_gives_a_finding_or_a_sentence(pay_every):
    extreme = study(dated(0, 500), forecasting__pay_every=pay_every, forecasting__revenue=1)
    for topic in "leavers", "replay", "next", "value":
        outcome = attempt(told, topic, extreme)
        assert (str(outcome) if isinstance(outcome, DataError) else outcome.verdict).endswith(".")


def test_the_chances_are_calibrated():
    rng, size = np.random.default_rng(7), 30_000
    plan, usage = rng.integers(0, 2, size), rng.normal(size=size).round(2)
    ratio = np.exp(plan - 0.6 * usage)
    life, followed = (
        40 * (rng.exponential(size=size) / ratio) ** (1 / 0.7),
        rng.uniform(0, 36, size),
    )
    frame = pd.DataFrame(
        {
            "customer": [f"P{n}" for n in range(size)],
            "months": np.minimum(life, followed).round(3),
            "churned": (life <= followed).astype(int),
            "plan": np.take(["a", "b"], plan),
            "usage": usage,
        }
    )
    listed = next_to_leave(study(frame, forecasting__periods_ahead=6))
    rows = listed.identifier.str[1:].astype(int)
    listed["left"] = (life <= followed + 6)[rows]
    fifths = listed.groupby(listed.index * 5 // len(listed))[["chance_of_leaving", "left"]].mean()
    np.testing.assert_allclose(fifths.chance_of_leaving, fifths.left, atol=0.02)
    assert fifths.left.iloc[0] > 4 * fifths.left.iloc[-1]


def test_the_list_and_how_well_it_ranks():
    frame = people(8, 20_000)
    whole = study(frame, forecasting__revenue_column="fee")
    listed = next_to_leave(whole).merge(frame, left_on="identifier", right_on="customer")
    assert len(listed) == (frame.churned == 0).sum()
    assert listed.chance_of_leaving.is_monotonic_decreasing
    assert listed.tenure_in_months.tolist() == listed.months.tolist()
    np.testing.assert_allclose(
        listed.expected_loss, listed.chance_of_leaving * listed.fee, atol=0.01
    )
    assert set(listed.raised_by[listed.plan == "a"]) == {""}
    assert set(listed.raised_by[listed.plan == "b"]) <= {"plan: b", "fee: 10"}
    (share,) = numbers(
        "Tried on people left out of the fit, the top tenth held #% of those who left in the next "
        "3 months; chance gives 10%.",
        told("next", whole).notes[0],
    )
    # Plan b fills the top tenth and loses 27% in three months. It is a third of the lists, and plan
    # a loses 6%, so everyone loses 13%.
    assert share == pytest.approx(10 * 27 / 13, abs=2.5)
    west = study(frame, filters=(Filter("region", ("West",)),))
    assert len(next_to_leave(west)) == ((frame.churned == 0) & (frame.region == "West")).sum()


def test_a_list_without_identifiers_gives_rows_of_the_file():
    frame = people(9, 500).drop(columns="customer")
    rows = next_to_leave(study(frame)).row_in_file
    assert sorted(rows) == (frame.index[frame.churned == 0] + 2).tolist()


def test_where_nothing_is_there_the_page_claims_nothing():
    claims = []
    for seed in range(40):
        frame = people(seed, 1200, rates=(0.05, 0.05))
        settings = {
            "forecasting__revenue_column": "fee",
            "forecasting__horizon": 24 * (1 + seed % 2),
        }
        null = study(frame, splits=(Split("region"),), **settings)
        ranking, gaps = told("next", null), [row[-1] for row in told("value", null).table.rows[:4]]
        claims.append(
            [
                "This list is not clearly better than chance" not in ranking.verdict,
                "by tenure alone" not in ranking.notes[-1],
                not all(gap.startswith(("no clear gap", "reference")) for gap in gaps),
            ]
        )
    assert (np.sum(claims, axis=0) <= 4).all()
    assert "Too few have left to test" in told("next", study(people(0, 60))).verdict


def test_no_export_holds_the_list():
    asked = study(people(10, 600), page="forecast", question="next")
    assert "PERSON-" in next_to_leave(asked).identifier[0]
    assert "Who is next?" not in [slide.finding.title for slide in contents(asked).slides]
    assert "PERSON-" not in repr(told("next", asked))
    forced = Study(replace(asked.analysis, pins=(Pin("next", asked.view),)))
    assert "names individuals" in contents(forced).slides[0].finding.verdict
    for each in asked, forced:
        assert b"PERSON-" not in report(each)
        for export in deck, workbook:
            with zipfile.ZipFile(io.BytesIO(export(each))) as parts:
                assert not any(b"PERSON-" in parts.read(name) for name in parts.namelist())


def test_worth_margin_and_payback():
    terms = {"revenue": 20, "margin": 0.5, "acquisition_cost": 60, "discount_rate": 0}
    settings = {f"forecasting__{name}": value for name, value in terms.items()}
    frame = people(11, 20_000, rates=(0.05, 0.2))
    finding = told("value", study(frame, splits=BY_PLAN, forecasting__group="a", **settings))
    horizon, worth, low, high = numbers(
        "In their first # months, “a” people bring in about # each in margin (range # to #). "
        "They pay back their cost of 60 in month 7.",  # 10 (1 - 0.95^7) / 0.05 = 60.3
        finding.verdict,
    )
    truth = 10 * (1 - 0.95**horizon) / 0.05
    assert low < truth < high
    assert worth == pytest.approx(truth, rel=0.03)
    other = told("value", study(frame, splits=BY_PLAN, forecasting__group="b", **settings))
    assert other.verdict.endswith("That does not pay back their cost of 60.")
    assert other.table == finding.table
    b = cells(finding.table)["b"]
    assert first(b["Lifetime value"]) == pytest.approx(50, rel=0.03)
    assert b["Pays back in"] == f"not within {horizon:.0f} months"
    gaps = [row[-1] for row in finding.table.rows if row[-1] != "reference"]
    assert abs(first(gaps[0])) == pytest.approx(truth - 50, rel=0.05)


def test_without_a_revenue_the_lifetime_is_given():
    pattern = "In their first 60 months, people stay about # months on average (range # to #)."
    files = (study(people(seed, 1000, rates=(0.05, 0.05)), splits=()) for seed in range(20))
    stay, low, high = np.array([numbers(pattern, told("value", each).verdict) for each in files]).T
    truth = (1 - 0.95**60) / 0.05
    assert np.mean((low < truth) & (truth < high)) >= 0.9
    assert stay.mean() == pytest.approx(truth, rel=0.03)


def test_a_short_history_gives_a_value_only_if_nearly_all_have_left():
    gone = [("gone", month, 1, 2 ** (10 - month)) for month in range(1, 11)]
    old = [("old", month, 1, 10) for month in range(1, 37)] + [("old", 36, 0, 600)]
    young = [("young", 1, 1, 20), ("young", 2, 1, 20), ("young", 3, 0, 400)]
    text = counted(*gone, *old, *young)
    table = cells(told("value", study_of(text)).table)
    assert first(table["gone"]["Lifetime (months)"]) == pytest.approx(2, abs=0.05)
    assert table["young"]["Lifetime (months)"] == "beyond what the data can tell"
    chosen = study_of(text, forecasting__group="young")
    assert told("value", chosen).verdict.startswith("The data on “young” people is too short")
    assert told("projection", chosen).verdict.startswith("The data cannot say how many “young”")
    assert told("projection", chosen).notes[0] == "This is 20 times as far as the data goes."


def test_region_has_no_clear_effect_on_the_sample():
    analysis = sample("Subscribers (synthetic)").set("forecasting.revenue_column", "monthly fee")
    rows = told("value", Study(analysis.set("splits", (Split("region"),)))).table.rows
    assert {row[-1].split(" (")[0] for row in rows[:4]} == {"no clear gap", "reference"}


def test_the_projection_and_its_back_test():
    frame = people(13, 20_000, rates=(0.03, 0.03))
    at, share, low, high = numbers(
        "At # months, expect about #% of people to be still active (range #% to #%).",
        told("projection", study(frame, splits=())).verdict,
    )
    assert low < 100 * 0.97**at < high
    assert share == pytest.approx(100 * 0.97**at, abs=2)
    (seen,) = numbers(
        "At 12 months, #% of people are still active. That is observed: set a later horizon to "
        "forecast.",
        told("projection", study(frame, splits=(), forecasting__horizon=12)).verdict,
    )
    assert seen == pytest.approx(100 * 0.97**12, abs=1.5)
    at, forecast, _, _, happened = numbers(
        "For people at # months, the forecast would have been #% (range #% to #%), and it was #%. "
        "That is inside the range. The forecast knew only the data up to month 18.",
        told("back-test", study(frame, splits=(), forecasting__cut=18)).verdict,
    )
    assert (forecast, happened) == pytest.approx((100 * 0.97**at,) * 2, abs=2.5)


def test_a_back_test_that_misses_says_so():
    rows = [("a", month, 1, 10) for month in range(1, 10)] + [("a", 10, 1, 700), ("a", 10, 0, 210)]
    verdict = told("back-test", study_of(counted(*rows))).verdict
    assert "and it was 21%. That is outside the range." in verdict


def test_a_single_model_keeps_the_forecasts_range():
    frame = people(14, 20_000)
    pattern = "At # months, expect about #% of people to be still active (range #% to #%)."
    *_, low, high = numbers(pattern, told("projection", study(frame, splits=())).verdict)
    single = study(frame, splits=(), forecasting__model="exponential")
    _, share, own_low, own_high = numbers(pattern, told("projection", single).verdict)
    assert own_low <= min(low, share) < high <= own_high
    for topic in "projection", "value", "leavers":
        assert "the single model that you chose, Exponential" in told(topic, single).notes[-1]


@pytest.mark.parametrize("group", [None, "big"])
def test_one_group_that_cannot_be_fitted_blanks_nothing(group):
    rows = [("big", 3, 1, 3), ("big", 24, 0, 900), ("small", 24, 0, 200)]
    rows += [("small", month, 1, 15) for month in range(1, 25)]
    unfit = study_of(counted(*rows), holds_all_leavers=True, forecasting__group=group)
    for topic in "value", "projection", "back-test":
        finding = told(topic, unfit)
        usual = "months, people stay" if topic == "value" else "“small” people"
        assert ("big: Only 3 left" if group else usual) in finding.verdict
        assert "–" not in cells(finding.table)["small"].values()
        assert "big: Only 3 left" in finding.table.footnote
    assert list(cells(told("leavers", unfit).table)) == ["big", "small", "Total"]


@pytest.mark.parametrize("name", ODD_FILES)
def test_odd_files_give_sound_text_or_a_sentence(name):
    terms = {"revenue": 10, "acquisition_cost": 15, "periods_per_year": 12}
    settings = {f"forecasting__{setting}": value for setting, value in terms.items()}
    odd, texts = study_of(ODD_FILES[name], holds_all_leavers=True, **settings), []
    for topic in TOPICS.values():
        try:
            if topic.page == "forecast" and topic.applies(odd):
                finding = topic.tell(odd)
                texts.append(repr([finding.verdict, finding.key_figures, finding.table]))
        except DataError as error:
            texts.append(str(error))
    assert texts
    assert not re.findall(r"\bnan\b|\binf\b|[-−]0(?:\.0+)?(?![\d.])|about under", " ".join(texts))


@pytest.mark.parametrize("topic", ["leavers", "replay", "value", "projection", "back-test"])
def test_a_finding_leads_with_one_short_sentence_and_names_no_model(topic):
    terms = {"forecasting__revenue": 20, "forecasting__margin": 0.5}
    frame = dated(0).assign(plan=people(0, 3000).plan)
    finding = told(topic, study(frame, splits=BY_PLAN, forecasting__acquisition_cost=60, **terms))
    claim = re.sub(r" \(range .*?\)", "", finding.verdict).split(". ")[0]
    assert len(claim) <= 90
    names = "|".join([*(model.title for model in MODELS.values()), "Kaplan", "Cox", "AIC", "model"])
    assert not re.findall(names, repr(finding), re.IGNORECASE)


def alike_cohorts():
    """Twelve identical cohorts, billed monthly: as dates, and as a triangle."""
    there = [140, 112, 98, 87, 78, 71, 66, 62, 57, 55, 52, 49]
    rows, table = (
        ["id,start date,end date"],
        [f"Cohort,{','.join(f'Month {n}' for n in range(12))}"],
    )
    for month in range(1, 13):
        seen = there[: 13 - month]
        table.append(",".join([f"2025-{month:02}", *map(str, seen), *[""] * (month - 1)]))
        for person in range(140):
            day, paid = 1 + person % 28, sum(person < each for each in seen)
            end = f"2025-{month + paid:02}-{day:02}" if paid < len(seen) else ""
            rows.append(f"{month}-{person},2025-{month:02}-{day:02},{end}")
    return [study_of("\n".join(lines), splits=()) for lines in (rows, table)]


def test_monthly_billing_forecasts_alike_as_dates_and_as_a_triangle():
    dates, triangle = alike_cohorts()
    for unit in "month", "year":
        for topic in "value", "projection", "back-test":
            one, other = (told(topic, each.in_unit(unit)) for each in (dates, triangle))
            assert (one.verdict, one.table) == (other.verdict, other.table)
    lost = [Losses(each).expected(3).total.value for each in (dates, triangle)]
    assert lost[0] == pytest.approx(lost[1], rel=0.02)
    exact = dates.having("whole_periods", False)
    assert told("projection", exact).verdict != told("projection", dates).verdict


def test_the_ranking_test_is_not_flattered_by_stays_too_brief_to_be_listed():
    rng, size = np.random.default_rng(15), 20_000
    is_trial, followed = rng.random(size) < 0.3, rng.uniform(0, 36, size)
    life = rng.exponential(np.where(is_trial, 0.7, 30))
    frame = pd.DataFrame(
        {
            "customer": [f"P{n}" for n in range(size)],
            "months": np.minimum(life, followed).round(3),
            "churned": (life <= followed).astype(int),
            "plan": np.where(is_trial, "trial", "paid"),
        }
    )
    listed = next_to_leave(whole := study(frame))
    goes = (life <= followed + 3)[listed.identifier.str[1:].astype(int)]
    truth = goes[: len(goes) // 10].sum() / goes.sum()
    # Listing everyone at tenure 0 would give a half.
    assert Losses(whole).ranking_test().top_share == pytest.approx(truth, abs=0.03)


def test_fees_that_were_cleared_on_leaving_do_not_lower_the_value():
    frame = people(16, fees=(50, 50))
    cleared = frame.assign(fee=frame.fee.where(frame.churned == 0, 0))
    table = told("value", study(cleared, splits=BY_PLAN, forecasting__revenue_column="fee")).table
    assert [cells(table)[plan]["Fee, per month"] for plan in "ab"] == ["50", "50"]


def test_amounts_carry_the_files_sign_or_the_users():
    frame = people(17, fees=("€50", "€10"))
    terms = {"forecasting__revenue_column": "fee", "forecasting__acquisition_cost": 60}
    euros = study(frame, splits=BY_PLAN, **terms)
    lost, worth = told("leavers", euros), told("value", euros)
    assert re.search(r"With them goes €[\d,]+ of fee", lost.verdict)
    assert re.search(r"fee €[\d,]+ \(€[\d,]+ to €[\d,]+\)", lost.key_figures[0].detail)
    assert cells(lost.table)["Total"]["Fee lost in 3 months"].startswith("€")
    assert re.search(
        r"adds up to about €[\d,]+ each .* €\d\d\.\d\d for .*\(range .€.*cost of €60", worth.verdict
    )
    assert cells(worth.table)["a"]["Fee, per month"] == "€50"
    assert any(re.match(r"[+−]€\d", row[-1]) for row in worth.table.rows)
    assert "cost of 60 CHF" in told("value", study(frame, naming__currency="CHF", **terms)).verdict


def test_the_axis_of_a_file_without_a_unit():
    nameless = study(people(18).rename(columns={"months": "tenure"}))
    assert told("leavers", nameless).chart.panels[0].x.title == "Time units from now"
