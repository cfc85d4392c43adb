"""The product of ratios, a step at a time: the arithmetic, and the curve as it grows."""

import math
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from kmcore import Counts, DataError
from kmcore.arrays import Ints
from kmcore.display import listed, number
from kmdash.figures.axes import share_axis, share_title
from kmdash.figures.labels import widest
from kmdash.figures.parts import PlacedText
from kmdash.figures.screen.layout import axis_settings, figure, margins
from kmdash.figures.screen.traces import hover, line, literal, texts
from kmdash.learn.material import (
    BLUE,
    KAPLAN_MEIER,
    head_count,
    hover_time,
    pooled_drawing,
    pooled_time_axis,
    table_cohorts,
)
from kmdash.palette import NEUTRAL, faded
from kmdash.results.groups import Group
from kmdash.results.study import Study
from kmdash.wording import capitalised


@dataclass(frozen=True)
class Step:
    time: float
    at_risk: float
    left: float
    before: float
    after: float

    @property
    def stayed(self) -> float:
        return self.at_risk - self.left

    @property
    def ratio(self) -> float:
        return self.stayed / self.at_risk

    def percent(self, share: float) -> str:
        """To two places, or as many as it takes to see this step's drop."""
        drop = self.before - self.after
        places = min(10, max(2, math.ceil(-math.log10(drop)) - 1)) if drop > 0 else 2
        return f"{100 * share:.{places}f}".rstrip("0").rstrip(".") + "%"


class Walk:
    """A study's steps: each period of a cohort table, or else each time at which someone left."""

    def __init__(self, study: Study) -> None:
        self.study, self.words, self.counts = study, study.words, study.everyone.counts
        self.cohorts = table_cohorts(study)
        self._places = study.memo(_step_places, self.counts, bool(self.cohorts))
        if not len(self):
            raise DataError(
                f"Nobody has {self.words.left} yet, so the curve stays at 100% and has no step to "
                "work out. Try the example."
            )

    def __len__(self) -> int:
        return len(self._places)

    def step(self, index: int) -> Step:
        place, counts = self._places[index], self.counts
        survival = self.study.everyone.curve.survival
        return Step(
            float(counts.time[place]),
            float(counts.at_risk[place]),
            float(counts.events[place]),
            float(survival[place - 1]) if place else 1.0,
            float(survival[place]),
        )

    def dropped_out_before(self, index: int) -> float:
        """How many were last seen still there since the step before."""
        since = self._places[index - 1] if index else 0
        return float(self.counts.censored[since : self._places[index]].sum())

    def amount(self, people: float) -> str:
        """Where sizes are unknown, each cohort counts as 100."""
        if head_count(self.counts) is None:
            per_hundred = people * 100 * (len(self.cohorts) or 1) / self.counts.people
            return f"{per_hundred:.1f}".removesuffix(".0")
        return f"{people:,.0f}" if people >= 10_000 else f"{people:.0f}"

    def time_text(self, time: float) -> str:
        """With enough digits to tell a step from its neighbours."""
        return number(time, max(3, len(str(len(self))) + 1))

    def moment(self, time: float) -> str:
        return f"{self.words.unit or 'time'} {self.time_text(time)}"


def _step_places(counts: Counts, every_period: bool) -> Ints:
    return np.flatnonzero(counts.time if every_period else counts.events)


def is_too_young(cohort: Group, time: float) -> bool:
    return cohort.curve().known_until < time


def arithmetic(walk: Walk, index: int) -> list[tuple[str, str]]:
    """The sum in pieces, each with its role in it; joined, they are one sentence."""
    step = walk.step(index)
    return [
        (f"{capitalised(walk.moment(step.time))}: ", ""),
        (walk.amount(step.stayed), "stayed"),
        (" / ", ""),
        (walk.amount(step.at_risk), "there"),
        (f" = {step.percent(step.ratio)}, times {step.percent(step.before)} is ", ""),
        (step.percent(step.after), "result"),
    ]


def step_sentence(walk: Walk, index: int) -> str:
    step, words = walk.step(index), walk.words
    moment = walk.moment(step.time)
    return (
        f"We could follow {walk.amount(step.at_risk)} {words.people} into {moment}, and "
        f"{walk.amount(step.stayed)} of them stayed. Multiply that share by the "
        f"{step.percent(step.before)} who had come this far, and {words.at_most}"
        f"{step.percent(step.after)} are {words.stayed}. {_who_sits_out(walk, index)}"
    ).strip()


def _who_sits_out(walk: Walk, index: int) -> str:
    time = walk.step(index).time
    young = [cohort.label for cohort in walk.cohorts if is_too_young(cohort, time)]
    if young:
        who = listed(young) if len(young) <= 2 else f"{len(young):,} cohorts"
        verb = "is" if len(young) == 1 else "are"
        return f"{who} {verb} too young for this step, and {verb} left out of both numbers."
    if walk.cohorts:
        return "Every cohort is old enough for this step." if len(walk.cohorts) > 1 else ""
    if dropped_out := walk.dropped_out_before(index):
        return f"Neither number includes the {walk.amount(dropped_out)} we had just lost sight of."
    return ""


def step_notes(walk: Walk) -> list[str]:
    words, counts = walk.words, walk.counts
    notes = [
        "To last until a given time is to get through every step before it, so the shares "
        "multiply. Each step asks only those who were there to take it. That is all there is to "
        f"{KAPLAN_MEIER}."
    ]
    if not walk.cohorts:
        notes.append(
            f"Without a cohort table, there is a step at each time at which someone {words.left}: "
            f"{len(walk):,} in all."
        )
    if counts.has_late_entry:
        notes.append(f"Some {words.people} came into view late, and join the count from then on.")
    if head_count(counts) is None:
        whole = "each cohort counts" if walk.cohorts else "all together count"
        notes.append(f"The data gives shares without sizes, so {whole} as 100 {words.people}.")
    return notes + list(filter(None, [walk.study.everyone.curve.note]))


def growing_figure(walk: Walk, index: int) -> go.Figure:
    study, words, step = walk.study, walk.words, walk.step(index)
    whole = pooled_drawing(study)
    earlier = whole.time < step.time
    time = [0, *whole.time[earlier], step.time]
    grown = line(time, [1, *whole.share[earlier], step.after], "So far", BLUE, shape="hv")
    row = f"{hover_time(words)}: %{{y:.2%}} {literal(words.stayed)}"
    drop = line([step.time] * 2, [step.before, step.after], "This step", BLUE, width=5)
    drop |= {"mode": "lines+markers", "marker": {"size": [0, 12], "opacity": 1}}
    label = PlacedText(step.time, step.after, step.percent(step.after), BLUE)
    traces = [
        line(whole.time, whole.share, "To come", faded(NEUTRAL, 0.45), shape="hv", width=1.5),
        grown | hover(KAPLAN_MEIER, row),
        drop | {"cliponaxis": False},
        texts([label], "top right", bold=True),
    ]
    return figure(
        traces,
        350,
        xaxis=axis_settings(pooled_time_axis(study)),
        yaxis=axis_settings(share_axis(share_title(words))),
        margin=margins(widest([label.text]), t=20),
        dragmode=False,
    )
