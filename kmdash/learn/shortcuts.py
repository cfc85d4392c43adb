"""Why young cohorts count: Kaplan-Meier beside the two usual shortcuts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kmcore import Counts, Curve, kaplan_meier
from kmcore.arrays import Floats
from kmcore.compare import default_horizon
from kmcore.display import number, percent
from kmdash.figures.axes import time_ticks
from kmdash.findings.finding import Finding, KeyFigure
from kmdash.learn.material import KAPLAN_MEIER, head_count
from kmdash.results.study import Study

DROPPED, GONE = "Dropped", "Counted as gone"


@dataclass(frozen=True, eq=False)
class Shortcuts:
    """Plain shares, as a spreadsheet would take them, so blind to late entry as well."""

    people: float
    leavers: Curve | None
    """Of those who left, if anyone did."""
    stayers: Counts
    """Those last seen still there."""

    def dropped(self, times: ArrayLike) -> Floats:
        """The share still there, judged by the leavers alone."""
        if self.leavers is None:
            return np.full(np.size(times), np.nan)
        return self.leavers.points(times).survival

    def gone(self, times: ArrayLike) -> Floats:
        """The share still there, if everyone had left just after they were last seen."""
        yet_to_leave = self.dropped(times) * self.leavers.counts.people if self.leavers else 0.0
        return np.atleast_1d(yet_to_leave + self.stayers.at_risk_at(times)) / self.people

    def too_new(self, time: float) -> float:
        """How many were last seen still there before `time`."""
        return float(self.stayers.at_risk[0] - self.stayers.at_risk_at(time))


def take_shortcuts(counts: Counts) -> Shortcuts:
    nobody = np.broadcast_to(0.0, counts.time.shape)
    stayers = Counts(counts.time, nobody, nobody, counts.censored)
    steps = np.flatnonzero(counts.events)
    none = nobody[: len(steps)]
    leavers = Counts(counts.time[steps], none, counts.events[steps], none)
    return Shortcuts(counts.people, kaplan_meier(leavers) if len(steps) else None, stayers)


def shortcuts_of(study: Study) -> Shortcuts:
    return study.memo(take_shortcuts, study.everyone.counts)


def times_to_try(study: Study) -> list[float]:
    counts = study.everyone.counts
    if not counts.last_time:
        return [0.0]
    whole = counts.has_whole_times
    ticks = time_ticks(0, counts.last_time, study.words.unit, whole, most=30)
    return [min(float(f"{tick:.12g}"), counts.last_time) for tick in ticks]


def first_time_to_try(study: Study) -> float:
    """Late enough for the shortcuts to show, and early enough to rest on plenty of people."""
    counts = study.everyone.counts
    horizon = study.memo(_horizon, counts, study.words.unit)
    aim = min(horizon, counts.last_time * 2 / 3)
    return min(times_to_try(study), key=lambda time: abs(time - aim))


def _horizon(counts: Counts, unit: str | None) -> float:
    return default_horizon({0: counts}, unit)


def shortcuts_finding(study: Study, time: float) -> Finding:
    words, shortcuts = study.words, shortcuts_of(study)
    fair = study.everyone.curve.at(time).value
    figures = [
        KeyFigure(
            f"{KAPLAN_MEIER}: count each while we can see them",
            words.at_most + percent(fair, 1),
            f"{words.stayed} at {words.moment(time)}",
        ),
        _shortcut(f"Shortcut: drop all who are {words.stayed}", shortcuts.dropped(time)[0], fair),
        _shortcut("Shortcut: count them as gone once out of sight", shortcuts.gone(time)[0], fair),
    ]
    return Finding(_verdict(study, time), None, figures, _notes(study))


def _shortcut(label: str, share: float, fair: float) -> KeyFigure:
    if np.isnan(share):
        return KeyFigure(label, "No answer", "it leaves nobody to count")
    share = fair if np.isclose(share, fair) else float(share)  # Equal shares must round alike.
    gap = round(100 * share, 1) - round(100 * fair, 1)
    detail = f"{abs(gap):.1f} points too {'low' if gap < 0 else 'high'}"
    return KeyFigure(label, percent(share, 1), detail if gap else f"the same as {KAPLAN_MEIER}")


def _verdict(study: Study, time: float) -> str:
    words, counts, shortcuts = study.words, study.everyone.counts, shortcuts_of(study)
    moment, too_new = words.moment(time), shortcuts.too_new(time)
    question = f"How many {words.people} are {words.stayed} at {moment}?"
    if not shortcuts.stayers.people:
        return f"{question} Here every one of them has {words.left}, so no story is unfinished."
    if not shortcuts.too_new(times_to_try(study)[-1]):
        return (
            f"{question} Here all were followed long enough to tell, so nobody is too new. "
            f"Dropping those who are {words.stayed} is a mistake even so."
        )
    if not too_new:
        return (
            f"{question} So early, nobody is too new to tell us. Move to a later "
            f"{words.unit or 'time'}, where some of their lines run out."
        )
    people = head_count(counts)
    who = (
        f"{number(too_new)} of the {number(people)}" if people else percent(too_new / counts.people)
    )
    return (
        f"{question} For {who} we cannot say: they were {words.stayed} when last seen, before "
        f"{moment}. What we do with them can change the answer."
    )


def _notes(study: Study) -> list[str]:
    words = study.words
    notes = [
        f"A line that ends in “{words.stayed}” is unfinished, not useless: it shows that someone "
        "lasted at least that long. Statisticians call it censored.",
        f"Dropping them judges everyone by those who {words.left}. Counting them as gone blames "
        f"young cohorts for being young. {KAPLAN_MEIER} counts each for as long as we could see "
        "them, and assumes that they go on as the others did.",
    ]
    if study.everyone.counts.has_late_entry:
        notes.append(
            f"Some {words.people} came into view only after their start. {KAPLAN_MEIER} allows "
            "for that; the shortcuts do not, which is part of their gap."
        )
    return notes + list(filter(None, [study.everyone.curve.note]))
