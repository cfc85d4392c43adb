"""The sentences of the Compare page, where nothing is there to find and where something is."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from kmcore import Estimate
from kmcore.compare import sensitivity
from kmcore.grouping import Filter, Split
from kmdash.findings.adjusted import part_sentence
from kmdash.findings.topics import TOPICS
from kmdash.results.comparison import compare, is_clear
from kmdash.results.frames import comparison_frame
from kmdash.results.ranking import ranking
from kmdash.results.study import Study
from kmdash.wording import p_text
from tests.compare.examples import lifetimes_of
from tests.dashboard.studies import STATUSES, counted, study_of, told

RUNS, MOST_ALARMS = 100, 9  # 5%, and two standard errors.
BY_PLAN = {"splits": (Split("plan"),)}


@dataclass(frozen=True, eq=False)
class Simulated(Study):
    """A study of lifetimes that come from no file, which spares reading thousands of them."""

    lifetimes_given: object = None
    as_read = property(lambda study: study.lifetimes_given)
    table_without_curve = None


def people_of(random, hazard, reasons=None, **columns):
    life, seen = np.ceil(random.exponential(1 / hazard)), random.integers(1, 37, len(hazard))
    if reasons is not None:
        columns["reason"] = np.where(life <= seen, reasons, "")
    return lifetimes_of(np.minimum(life, seen), life <= seen, columns, unit="month")


def findings(topic, make, runs=RUNS, **settings):
    random, analysis = np.random.default_rng(15), study_of("", **settings).analysis
    studies = [Simulated(analysis, lifetimes_given=make(random)) for _ in range(runs)]
    return [told(topic, study) for study in studies]


def saying(pattern, found, with_notes=False):
    texts = (" ".join([each.verdict, *(each.notes if with_notes else [])]) for each in found)
    return sum(bool(re.search(pattern, text)) for text in texts)


@pytest.mark.parametrize(
    ("sizes", "rate"), [([150, 150], 0.05), ([80] * 6, 0.05), ([600, 6, 6, 8, 1, 1], 0.004)]
)
def test_equal_groups_are_seldom_said_to_differ(sizes, rate):
    plan = np.repeat(list("abcdef"[: len(sizes)]), sizes)
    found = findings(
        "comparison",
        lambda random: people_of(random, np.full(len(plan), rate), plan=plan),
        **BY_PLAN,
    )
    assert saying(r"more \(95% interval [^)]*\)\.$|cross|changes with", found) <= MOST_ALARMS
    assert saying("differ by more than chance", found, with_notes=True) <= MOST_ALARMS
    assert saying("not proportional", found, with_notes=True) <= MOST_ALARMS


def test_a_plain_difference_is_told():
    plan = np.repeat(["a", "b"], [400, 25])
    hazard = np.where(plan == "a", 0.02, 0.2)
    found = findings(
        "comparison", lambda random: people_of(random, hazard, plan=plan), 20, **BY_PLAN
    )
    assert saying("differ by more than chance", found, with_notes=True) == 20


def test_one_person_does_not_differ_by_more_than_chance():
    study = study_of(counted(("a", 6, 1, 20), ("a", 12, 0, 180), ("b", 1, 1, 1)))
    finding = told("comparison", study)
    assert "Over the whole follow-up, the groups are too small to test." in finding.notes
    assert finding.table.rows[1][-1] == told("pairs", study).table.rows[0][1][:7] == "too few"


def test_what_the_data_could_have_shown():
    # The standard error is 9.9 points, less a little for Newcombe's interval. 2.8 × 9.7 = 27,
    # and 100 × (27.2 / 5)² = 2,960.
    rows = [("a", 6, 1, 20), ("a", 12, 0, 30), ("b", 6, 1, 22), ("b", 12, 0, 28)]
    assert told("comparison", study_of(counted(*rows))).verdict.endswith(
        "These 100 people are enough to detect a gap of about 27 points; about 3,000 would "
        "settle one of 5."
    )


def test_so_many_people_settle_such_a_gap_four_times_in_five():
    def lead(first, second, size):
        rows = [("a", 6, 1, first), ("b", 6, 1, second)]
        rows += [(name, 12, 0, size - left) for name, _, _, left in rows]
        return compare(study_of(counted(*rows))).lead

    pilot, random = lead(80, 92, 200), np.random.default_rng(1)
    size = round(sensitivity(pilot.line.curve, pilot.reference.curve, 12).people_needed / 2)
    tries = [lead(*random.binomial(size, [0.4, 0.46]), size) for _ in range(RUNS)]
    assert 70 <= sum(is_clear(each.difference()) for each in tries) <= 90


def sized(effect, plan_ratio=1, tied=True):
    """Larger accounts are more often on plan b, if `tied`."""

    def make(random):
        seats = np.ceil(random.lognormal(2, 1.2, 1200))
        plan = np.log(seats) * tied + random.normal(size=1200) > 2 * tied
        hazard = 0.05 * effect(np.log(seats) - 2) * np.where(plan, plan_ratio, 1)
        return people_of(random, hazard, plan=np.where(plan, "b", "a"), seats=seats)

    return make


BY_SEATS = {**BY_PLAN, "comparing__adjust_by": ("seats",), "comparing__horizon": 12}


@pytest.mark.parametrize(
    "effect",
    [lambda size: np.exp(-0.8 * size), lambda size: np.exp(np.abs(size + 1) - 1.5)],
    ids=["skewed", "curved"],
)
def test_a_gap_that_a_number_makes_is_put_down_to_it(effect):
    found = findings("comparison", sized(effect), **BY_SEATS)
    assert saying("^Most or all of this gap goes with seats", found) >= RUNS - MOST_ALARMS
    assert saying("still differ", found, with_notes=True) <= MOST_ALARMS


@pytest.mark.parametrize("tied", [False, True])
def test_a_column_without_effect_is_given_no_part(tied):
    found = findings("comparison", sized(np.ones_like, 0.5, tied), **BY_SEATS)
    assert saying("^(Little or none|Anything from none)", found) >= RUNS - MOST_ALARMS


def test_no_gap_has_no_parts():
    found = findings("comparison", sized(np.ones_like), **BY_SEATS)
    assert saying("the gap could be chance", found) >= RUNS - MOST_ALARMS


@pytest.mark.parametrize(
    ("ratio", "opening"), [(0.3, "This gap grows"), (0.62, "This gap reverses")]
)
def test_a_gap_can_grow_or_reverse(ratio, opening):
    effect = 0.3 if ratio < 0.5 else 1.1
    found = findings("comparison", sized(lambda size: np.exp(effect * size), ratio), 20, **BY_SEATS)
    assert saying(f"^{opening}", found) >= 17


@pytest.mark.parametrize(
    ("part", "remains", "opening"),
    [
        ((0.54, 0.44, 0.65), True, "About half of"),
        ((0.41, 0.39, 0.43), True, "About two fifths of"),
        ((0.5, 0.28, 0.74), True, "Between 30% and 70% of"),
        ((0.8, 0.3, 1.4), False, "From 30% to all of"),
        ((0.2, -0.1, 0.52), True, "Anything from none to about 50% of"),
        ((0.5, -0.3, 1.4), False, "The data cannot tell how much of"),
    ],
)
def test_a_part_is_stated_no_more_exactly_than_it_is_known(part, remains, opening):
    assert part_sentence(Estimate(*part), remains, "x") == f"{opening} this gap goes with x."


def traits(strength):
    def make(random):
        cause = random.normal(size=400)
        columns = {
            "usage": cause.round(2),
            "echo": (cause + random.normal(size=400)).round(2),
            "area": random.choice(list("abcdefgh"), 400, p=[0.4, 0.3, 0.2, *[0.02] * 5]),
            "spend": random.lognormal(size=400).round(2),
        }
        return people_of(random, 0.02 * np.exp(strength * cause), **columns)

    return make


def test_the_ranking_seldom_names_a_column_that_does_nothing():
    assert saying("most clearly|matter", findings("ranking", traits(0))) <= MOST_ALARMS


def test_only_the_cause_still_matters_with_the_others_held_equal():
    found = findings("ranking", traits(0.8))
    assert saying("held equal, usage still matters", found) >= RUNS - MOST_ALARMS


@pytest.mark.parametrize(("size", "first"), [(150, 1), (3000, 1), (3000, 0)])
def test_steady_churn_has_no_peak(size, first):
    def make(random):
        life, seen = random.geometric(0.05, size) - 1 + first, random.integers(1, 25, size)
        return lifetimes_of(np.minimum(life, seen), life <= seen, {}, unit="month")

    assert saying("fastest", findings("rates", make)) <= MOST_ALARMS


@pytest.mark.parametrize(
    ("high", "when"), [([12], "in month 12,"), ([1, 2, 3], "in months 1 to 3,")]
)
def test_a_real_peak_is_named(high, when):
    def make(random):
        rates = np.where(np.isin(np.arange(1, 25), high), 0.15, 0.04)
        goes = random.random((2000, 24)) < rates
        months = np.where(goes.any(axis=1), goes.argmax(axis=1) + 1, 24)
        return lifetimes_of(months, goes.any(axis=1), {}, unit="month")

    assert saying(f"fastest {when}", findings("rates", make, 20)) >= 18


def with_reasons(shares_in_a, shares_in_b):
    def make(random):
        reasons = [
            random.choice(["price", "moved", "bugs"], 300, p=p) for p in (shares_in_a, shares_in_b)
        ]
        plan = np.repeat(["a", "b"], 300)
        return people_of(random, np.full(600, 0.04), np.concatenate(reasons), plan=plan)

    return make


@pytest.mark.parametrize("shares", [[1 / 3] * 3, [0.49, 0.49, 0.02]])
def test_equal_reasons_have_no_winner_and_no_gap(shares):
    found = findings("reasons", with_reasons(shares, shares), **BY_PLAN)
    assert saying("commonest reason given|differ most", found) <= MOST_ALARMS


def test_a_plain_reason_and_a_plain_gap_are_named():
    found = findings("reasons", with_reasons([0.5, 0.4, 0.1], [0.6, 0.05, 0.35]), 20, **BY_PLAN)
    assert saying("given is “price”.*differ most in “(moved|bugs)”", found) == 20


@pytest.mark.parametrize("left", [("Resigned",), ("Dismissed", "Resigned")])
def test_kinds_of_exit_compete_whichever_the_curve_counts(left):
    row = told("reasons", study_of(STATUSES, choices__left=left)).table.rows[0]
    assert [cell[:5] for cell in row[1:]] == ["40.0%", "30.0%", "30.0%"]


def test_a_curve_of_one_kind_of_exit_says_so():
    finding = told("curves", study_of(STATUSES, choices__left=("Resigned",)))
    assert finding.title.endswith("(counting only “Resigned” as leaving)")
    assert "60% of people are not “Resigned”" in finding.verdict  # 0.8 × 30 / 40
    assert "active" not in str([finding.verdict, finding.key_figures, finding.table.headings])
    waiting = STATUSES.replace("Dismissed", "Pending cancellation")
    study = study_of(waiting, choices__left=("Resigned",))
    assert study.words.stayed == "still active"
    assert not TOPICS["reasons"].applies(study)


def staff():
    random, size = np.random.default_rng(3), 1500
    start = np.datetime64("2018-01-01") + random.integers(0, 2500, size)
    life = np.ceil(random.exponential(1500, size)).astype(int)
    days = np.minimum(life, (np.datetime64("2024-12-31") - start).astype(int))
    left, salary = days == life, random.lognormal(10.8, 0.4, size).round(-2)
    columns = {
        "start date": start,
        "end date": pd.Series(start + days).where(left),
        "plan": random.choice(["a", "b"], size),
        "salary": salary,
        "born": np.datetime64("1960-01-01") + random.integers(0, 14_000, size),
        "appraised": start + np.maximum(days - random.integers(0, 365, size), 0),
        "promoted": pd.Series(start + random.integers(days + 1)).where(random.random(size) < 0.4),
        "forced": 1 * (left & (random.random(size) < 0.2)),
        "earned": (salary * days / 365).round(),
    }
    return pd.DataFrame(columns).to_csv(index=False)


def test_results_of_staying_or_leaving_stay_out_unless_put_back():
    study = study_of(staff(), **BY_PLAN, comparing__adjust_by=("earned",))
    ranked = {entry.column for entry in ranking(study).ranked}
    assert ranked == {"start date", "plan", "salary", "born"}
    assert told("comparison", study).verdict.startswith("Not adjusted for earned.")
    assert "earned" not in str(told("ratios", study).table)
    study = study.having("comparing.put_back", ("earned",))
    assert "with or without earned" in told("comparison", study).verdict.lower()
    assert "earned" in str(told("ratios", study).table)
    filtered = study.having("filters", (Filter("appraised", low=19_000),))
    assert told("rates", filtered).verdict.startswith("Do not rely")


def test_p_values_have_two_figures_and_are_in_the_download():
    texts = [p_text(p_value) for p_value in (0.00132, 0.05, 0.456, 4.2e-17, 0)]
    assert texts == ["p = 0.0013", "p = 0.050", "p = 0.46", "p = 4.2e-17", "p < 1e-300"]
    # One table: χ² = 199 × (20 × 60 - 40 × 80)² / (100² × 60 × 140) = 9.476.
    rows = [("a", 6, 1, 20), ("a", 12, 0, 80), ("b", 6, 1, 40), ("b", 12, 0, 60)]
    assert comparison_frame(study_of(counted(*rows))).p_value[0] == pytest.approx(0.002082, 1e-3)
