"""Synthetic people with traits, whose future is known, for the tests and the benchmarks."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kmcore import Estimate
from kmcore.grouping import Split
from kmdash.analysis.settings import Analysis, Source
from kmdash.results.losses import Losses
from kmdash.results.memo import attempt
from kmdash.results.study import Study

_MONTHS = 60
_AGES = np.arange(_MONTHS)[:, None]

Draw = Callable[[np.random.Generator, Any], tuple[dict[str, Any], Any]]
"""From each person's months in the file: their traits, and their churn at each age."""


def _plan_and_usage(rng: np.random.Generator, size: int) -> tuple[dict[str, Any], Any]:
    plan, usage = rng.integers(0, 2, size), rng.normal(size=size).round(2)
    return {"plan": np.take(["a", "b"], plan), "usage": usage}, plan - 0.6 * usage


def lasting(rng: np.random.Generator, followed: Any) -> tuple[dict[str, Any], Any]:
    traits, log_ratio = _plan_and_usage(rng, len(followed))
    return traits, 0.04 * (_AGES + 1) ** -0.3 * np.exp(log_ratio)


def fading(rng: np.random.Generator, followed: Any) -> tuple[dict[str, Any], Any]:
    traits, log_ratio = _plan_and_usage(rng, len(followed))
    return traits, 0.025 * np.exp(1.5 * log_ratio * np.exp(-_AGES / 8))


def unseen(rng: np.random.Generator, followed: Any) -> tuple[dict[str, Any], Any]:
    traits, log_ratio = _plan_and_usage(rng, len(followed))
    return traits, 0.04 * rng.gamma(0.7, 1 / 0.7, len(followed)) * np.exp(log_ratio)


def weak(rng: np.random.Generator, followed: Any) -> tuple[dict[str, Any], Any]:
    labels = rng.integers(0, 8, (8, len(followed)))
    traits = {
        f"kind {name}": np.take([*"abcdefgh"], each)
        for name, each in zip("stuvwxyz", labels, strict=True)
    }
    return traits, 0.025 * np.exp(((labels - 3.5) * 0.07).sum(axis=0))


def skewed(rng: np.random.Generator, followed: Any) -> tuple[dict[str, Any], Any]:
    calls = rng.lognormal(size=len(followed)).round(2)
    return {"calls": calls}, 0.025 * calls**0.7


def trial(rng: np.random.Generator, followed: Any) -> tuple[dict[str, Any], Any]:
    is_trial = rng.random(len(followed)) < 0.3
    return {"plan": np.where(is_trial, "trial", "paid")}, np.where(is_trial, 1.4, 1 / 30)


def new_mix(rng: np.random.Generator, followed: Any) -> tuple[dict[str, Any], Any]:
    is_monthly = rng.random(len(followed)) < 1 - followed / 40
    plan = np.where(is_monthly, "monthly", "yearly")
    return {"plan": plan}, np.where(is_monthly, 0.06, 0.01)


def upgrades(rng: np.random.Generator, followed: Any) -> tuple[dict[str, Any], Any]:
    is_monthly = rng.exponential(12, len(followed)) > _AGES
    return {"plan": np.where(is_monthly, "monthly", "yearly")}, np.where(is_monthly, 0.06, 0.01)


POPULATIONS: dict[str, Draw] = {
    "Traits whose effect lasts": lasting,
    "Traits whose effect fades with tenure": fading,
    "Large differences that no column shows": unseen,
    "Eight weak columns of eight labels": weak,
    "A skewed number whose effect levels off": skewed,
    "A trial plan that most leave at once": trial,
    "Newer people chose a riskier plan": new_mix,
    "People move to a safer plan as they stay": upgrades,
}


def population(draw: Draw, seed: int, size: int) -> tuple[pd.DataFrame, Any]:
    """The file of people who joined over 36 months, and each one's true chance in the next 3."""
    rng, everyone = np.random.default_rng(seed), np.arange(size)
    followed = rng.integers(1, 37, size)
    traits, churn = draw(rng, followed)
    so_far = np.broadcast_to(churn, (_MONTHS, size)).cumsum(axis=0)
    life = 1 + (so_far < rng.exponential(size=size)).sum(axis=0)
    months = np.minimum(life, followed)
    last_seen = {
        name: np.broadcast_to(trait, so_far.shape)[months - 1, everyone]
        for name, trait in traits.items()
    }
    columns = {"customer": [f"P{n}" for n in everyone], "months": months}
    frame = pd.DataFrame(columns | {"churned": (life <= followed).astype(int)} | last_seen)
    return frame, -np.expm1(so_far[months - 1, everyone] - so_far[months + 2, everyone])


class Judged(NamedTuple):
    top_chance: float
    """The mean in the top tenth of the list."""
    true_top_chance: float
    top_share: float
    true_top_share: float
    by_tenure: float
    """The total, as a share of the true one."""
    by_traits: float
    range_held: float
    groups_held: float


def judged(draw: Draw, seed: int, size: int) -> Judged:
    """What the page says of the next 3 months, beside the truth. A trait makes the groups."""
    frame, truth = population(draw, seed, size)
    source = Source("people.csv", frame.to_csv(index=False).encode())
    study = Study(Analysis.of(source).set("splits", (Split(frame.columns[3]),)))
    losses = Losses(study)
    rows, chances, total = losses.today.rows, losses.chances(3), losses.expected(3).total
    truth, top = truth[rows], np.argsort(-chances, kind="stable")[: len(rows) // 10]
    goes = np.random.default_rng([seed, 1]).random((20, len(rows))) < truth
    grouping = study.groups.grouping
    labels = np.take(grouping.labels, grouping.codes[rows])

    def held(estimate: Estimate, gone: Any) -> float:
        return float(np.mean((round(estimate.lower) <= gone) & (gone <= round(estimate.upper))))

    groups = zip(study.drawn, losses.lost_by_group(study.drawn, 3), strict=False)
    return Judged(
        chances[top].mean(),
        truth[top].mean(),
        getattr(attempt(losses.ranking_test), "top_share", np.nan),
        truth[top].sum() / truth.sum(),
        total.value / truth.sum(),
        losses.by_traits(3) / truth.sum(),
        held(total, goes.sum(axis=1)),
        float(
            np.mean(
                [held(lost, goes @ (labels == line.label).astype(int)) for line, lost in groups]
            )
        ),
    )
