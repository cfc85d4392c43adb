"""Every group in order of retention at one time, allowing for its size."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from kmcore import DataError, Estimate
from kmcore.arrays import Floats
from kmcore.compare.differences import retention_band
from kmcore.estimate import UNKNOWN
from kmdash.results.groups import Group
from kmdash.results.largest_gap import GapSearch
from kmdash.results.shares import lead_over_the_rest
from kmdash.results.shown import ShownGroup
from kmdash.results.study import Study

Standing = Literal["above", "below", "within chance", "too few to tell", "too new"]
_LEAST_SPREAD = 0.01
"""Groups are taken to differ by a point at least, so that they always have an order."""


class Entry(NamedTuple):
    line: ShownGroup
    standing: Standing
    """Against all the others together."""
    rank: int | None = None
    share: Estimate = UNKNOWN
    fair_share: float = np.nan
    """The share, drawn toward everyone's as far as chance could have moved it away."""


@dataclass(frozen=True)
class League:
    time: float
    entries: list[Entry]
    """From the highest fair share to the lowest, and then those without a rank."""

    def standing(self, standing: Standing) -> list[ShownGroup]:
        return [entry.line for entry in self.entries if entry.standing == standing]


def league(study: Study) -> League:
    """At the time of the largest gap, if most groups have reached that."""
    search = GapSearch(study, among_all=True)
    if (time := search.usual_time) is None:
        raise DataError(f"The groups have too few {study.words.people} to be ranked.")
    if search.largest:
        time = min(time, search.largest.horizon)
    lines, column = search.lines, search.times.index(time)
    share, size = search.shares.share[:, column], search.shares.size[:, column]
    rows = search.shares.rankable(column)
    if len(rows) < 2:
        raise DataError(f"The groups have too few {study.words.people} to be ranked.")
    fair = _fair_shares(share[rows], size[rows])
    standings: list[Standing] = [
        "above" if lead > 0 else "below" if lead < 0 else "within chance"
        for lead in lead_over_the_rest(share[rows], size[rows], study.words.level)
    ]
    groups = tuple(lines[row].group for row in rows)
    estimates = study.memo(_estimates, groups, time, study.words.level)
    entries = [
        Entry(lines[rows[place]], standings[place], rank, estimates[place], float(fair[place]))
        for rank, place in enumerate(np.argsort(-fair, kind="stable"), 1)
    ]
    entries += [
        Entry(lines[row], "too new" if np.isnan(share[row]) else "too few to tell")
        for row in np.setdiff1d(np.arange(len(lines)), rows)
    ]
    return League(time, entries)


def league_frame(study: Study) -> pd.DataFrame:
    found = league(study)
    rows = [
        (rank, line.name, line.group.people, line.group.left, found.time, *share, fair, standing)
        for line, standing, rank, share, fair in found.entries
    ]
    columns = ["rank", "group", "people", "left", "time", "survival", "lower", "upper"]
    frame = pd.DataFrame(rows, columns=[*columns, "allowing_for_size", "against_the_rest"])
    return frame.astype({"rank": "Int64"})


def _fair_shares(share: Floats, size: Floats) -> Floats:
    """Empirical Bayes, with DerSimonian and Laird's estimate of how much groups really differ."""
    overall = np.average(share, weights=size)
    one_person = overall * (1 - overall)
    beyond_chance = size @ (share - overall) ** 2 - (len(share) - 1) * one_person
    between = max(beyond_chance / (size.sum() - size @ size / size.sum()), _LEAST_SPREAD**2)
    trust = between / (between + one_person / size)
    centre = np.average(share, weights=trust)
    return np.asarray(centre + trust * (share - centre))


def _estimates(groups: tuple[Group, ...], time: float, level: float) -> list[Estimate]:
    bands = (retention_band(group.curve(level), time) for group in groups)
    return [Estimate(*(float(edge[0]) for edge in band)) for band in bands]
