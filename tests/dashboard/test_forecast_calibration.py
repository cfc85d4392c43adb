"""The list and the count of leavers, against synthetic people whose true chances are known."""

import numpy as np
import pytest

from kmcore.grouping import Split
from kmdash.results.losses import Losses
from tests.dashboard import populations
from tests.dashboard.populations import Judged, judged, population
from tests.dashboard.studies import told
from tests.dashboard.test_forecast_page import cells, numbers, people, study


def on_average(draw, size, files):
    return Judged(*np.nanmean([judged(draw, seed, size) for seed in range(files)], axis=0))


@pytest.mark.parametrize(
    ("draw", "size", "files"),
    [(populations.fading, 10_000, 2), (populations.trial, 10_000, 2), (populations.weak, 1000, 8)],
)
def test_the_top_of_the_list_is_not_overstated(draw, size, files):
    found = on_average(draw, size, files)
    assert found.top_chance == pytest.approx(found.true_top_chance, abs=0.02)
    assert found.top_share == pytest.approx(found.true_top_share, abs=0.03)
    assert found.groups_held >= 0.9


@pytest.mark.parametrize(
    ("draw", "right"), [(populations.upgrades, "by_tenure"), (populations.new_mix, "by_traits")]
)
def test_where_tenure_and_traits_disagree_the_page_gives_both(draw, right):
    found = judged(draw, 0, 10_000)
    assert getattr(found, right) == pytest.approx(1, abs=0.08)
    assert min(found.range_held, found.groups_held) >= 0.9
    frame, truth = population(draw, 0, 10_000)
    (other,) = numbers(
        "By their traits, today's people look riskier than earlier ones of the same tenure. That "
        "is normal if traits change as they stay, as when they move to longer contracts. But if "
        "you now win a riskier kind, expect about #. The range covers both.",
        told("leavers", study(frame)).notes[0],
    )
    assert other == pytest.approx(found.by_traits * truth[frame.churned == 0].sum(), abs=0.5)


def test_one_cohort_has_the_same_total_by_traits():
    rng, frame = np.random.default_rng(0), people(0, 10_000)
    life = rng.geometric(frame.plan.map({"a": 0.02, "b": 0.1}))
    losses = Losses(study(frame.assign(months=np.minimum(life, 18), churned=1 * (life <= 18))))
    assert losses.by_traits(3) == pytest.approx(losses.expected(3).total.value, rel=0.08)


def test_a_wave_of_renewals_still_tops_the_list():
    rng, frame = np.random.default_rng(1), people(1, 4000)
    followed, life = rng.integers(1, 37, len(frame)), rng.geometric(0.02, len(frame))
    life = np.where(rng.random(len(frame)) < 0.3, np.minimum(life, 12), life)
    frame = frame.assign(months=np.minimum(life, followed), churned=1 * (life <= followed))
    losses = Losses(study(frame))
    is_due = frame.months[losses.today.rows].between(9, 11)
    assert losses.chances(3)[is_due].mean() == pytest.approx(1 - 0.7 * 0.98**3, abs=0.04)


def test_each_group_has_a_range_for_people_and_revenue():
    frame = people(2)
    finding = told(
        "leavers", study(frame, splits=(Split("plan"),), forecasting__revenue_column="fee")
    )
    for plan, rate, fee in ("a", 0.02, 50), ("b", 0.1, 10):
        truth = ((frame.plan == plan) & (frame.churned == 0)).sum() * (1 - (1 - rate) ** 3)
        for heading, each in ("Lost in 3 months", 1), ("Fee lost in 3 months", fee):
            _, low, high = numbers("# (# to #)", cells(finding.table)[plan][heading])
            assert truth / 3 < low / each < truth < high / each < 2 * truth
