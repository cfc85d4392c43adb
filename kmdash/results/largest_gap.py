"""The largest real gap between any two groups, at any of a few times in view."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from propcache.api import cached_property

from kmcore.arrays import Floats, Ints
from kmcore.estimate import z_score
from kmdash.results.contrast import Contrast
from kmdash.results.groups import Group
from kmdash.results.shares import Shares, lead_in_errors, lead_over_the_rest, shares_at
from kmdash.results.shown import ShownGroup
from kmdash.results.study import MOST_TOLD_APART, Study

_NEARLY_AS_WIDE = 0.8


class _Found(NamedTuple):
    sure_gap: float
    ahead: int
    behind: int
    time: float


class GapSearch:
    """Among the picked groups, or else among all, also those that are not drawn."""

    def __init__(self, study: Study, among_all: bool = False) -> None:
        self.study = study
        self._among_picked = bool(study.view.display.picked) and not among_all
        self.lines = study.drawn if self._among_picked else study.lines
        self._groups = tuple(line.group for line in self.lines)

    @cached_property
    def times(self) -> tuple[float, ...]:
        """The user's milestones in view, if two groups have reached one; or else round times."""
        study = self.study
        chosen = tuple(filter(study.is_in_view, sorted(set(study.view.display.milestones))))
        if chosen and (self._shares(chosen).enough.sum(axis=0) > 1).any():
            return chosen
        start, end = study.window
        young = study.memo(_youngest_reach, self._groups, slot=self._among_picked)
        times = {*study.round_times(end), study.headline_time}
        if young < study.headline_time / 2:
            times.add(young)
        return tuple(time for time in sorted(times) if start < time <= end) or (end,)

    @cached_property
    def shares(self) -> Shares:
        return self._shares(self.times)

    @cached_property
    def usual_time(self) -> float | None:
        """The latest of the times that most groups have reached, if two have reached any."""
        reached = self.shares.enough.sum(axis=0)
        usable = np.flatnonzero(reached >= max(2, 0.75 * reached.max()))
        return self.times[usable[-1]] if len(usable) else None

    @cached_property
    def largest(self) -> Contrast | None:
        """None unless a gap is beyond chance. Without sizes, it is simply the widest."""
        if len(self.lines) < 2 or self.usual_time is None:
            return None
        found = [
            gap
            for column, time in enumerate(self.times)
            if (gap := self._largest_at(column, time)) is not None
        ]
        if not found:
            return None
        best = max(reversed(found), key=lambda gap: round(gap.sure_gap, 9))  # Of equals, the last.
        contrast = Contrast(self.lines[best.ahead], self.lines[best.behind], best.time)
        usual = replace(contrast, horizon=self.study.headline_time)
        is_real = (best.ahead, best.behind, usual.horizon) in [gap[1:] for gap in found]
        # The other pages speak of the usual time, so it takes a plainly wider gap to leave it.
        if is_real and usual.difference().value >= _NEARLY_AS_WIDE * contrast.difference().value:
            return usual
        return contrast

    @property
    def time_told(self) -> float:
        """The time of the sentence over the curves, and so of the figures beside it."""
        if found := self.largest or self.outlier:
            return found.horizon
        is_pair = len(self.lines) == 2 and self.study.words.has_intervals
        return (self.usual_time if is_pair else None) or self.study.headline_time

    @cached_property
    def outlier(self) -> Contrast | None:
        """Of many groups with no real gap between two, one may yet stand apart from the rest."""
        if self.largest or self.usual_time is None or len(self.study.lines) <= MOST_TOLD_APART:
            return None
        column = self.times.index(self.usual_time)
        if self._among_picked or len(rows := self.shares.rankable(column)) < 2:
            return None
        share, size = self.shares.share[rows, column], self.shares.size[rows, column]
        lead = abs(lead_over_the_rest(share, size, self.study.words.level))
        line = self.lines[rows[lead.argmax()]]
        return Contrast(line, self.study.everyone, self.usual_time) if lead.any() else None

    @cached_property
    def named(self) -> list[ShownGroup]:
        """The groups that the sentence speaks of."""
        if self.largest:
            return [self.largest.line, self.largest.reference]
        return [self.outlier.line] if self.outlier else []

    @cached_property
    def drawn(self) -> list[ShownGroup]:
        """The study's, and those that are named."""
        labels = {line.label for line in [*self.study.drawn, *self.named]}
        return [line for line in self.lines if line.label in labels]

    @cached_property
    def added(self) -> list[ShownGroup]:
        """Those that are drawn only because they are named."""
        return [line for line in self.named if line not in self.study.drawn]

    @cached_property
    def too_new(self) -> list[ShownGroup]:
        """The drawn groups that have reached none of the times."""
        return [line for line in self.study.drawn if line.counts.last_time < self.times[0]]

    def _shares(self, times: tuple[float, ...]) -> Shares:
        is_chosen = set(times) <= set(self.study.view.display.milestones)
        return self.study.memo(shares_at, self._groups, times, slot=(is_chosen, self._among_picked))

    def _largest_at(self, column: int, time: float) -> _Found | None:
        rows = np.flatnonzero(self.shares.enough[:, column])
        if len(rows) < 2:
            return None
        share, size = self.shares.share[rows, column], self.shares.size[rows, column]
        if not self.study.words.has_intervals:
            spread = float(np.ptp(share))
            return (
                _Found(spread, rows[share.argmax()], rows[share.argmin()], time) if spread else None
            )
        ahead, behind = _unbeaten(share, size)[:, None], _unbeaten(-share, size)
        lead = lead_in_errors(share[ahead], size[ahead], share[behind], size[behind])
        is_real = lead > z_score(1 - self._risk_at(time) / math.comb(len(rows), 2))
        if not is_real.any():
            return None
        # Gaps count for what is sure of them, or a small group's luck would often be the largest.
        eased = (share * size + 2) / (size + 4)
        variance = eased * (1 - eased) / size
        sure = share[ahead] - share[behind] - 2 * np.sqrt(variance[ahead] + variance[behind])
        first, second = np.unravel_index(np.where(is_real, sure, -np.inf).argmax(), sure.shape)
        return _Found(sure[first, second], rows[ahead[first, 0]], rows[behind[second]], time)

    def _risk_at(self, time: float) -> float:
        """This time's part of the risk of a false claim. The usual time gets half of it."""
        risk = 1 - self.study.words.level
        others = int((self.shares.enough.sum(axis=0) > 1).sum()) - 1
        if not others:
            return risk
        return risk / 2 if time == self.usual_time else risk / 2 / others


def _unbeaten(share: Floats, size: Floats) -> Ints:
    """The places of those whom no other passes in both share and size. Only they can lead."""
    order = np.lexsort((-size, -share))
    return order[size[order] >= np.maximum.accumulate(size[order])]


def _youngest_reach(groups: tuple[Group, ...]) -> float:
    """The latest whole time, of one digit, at which the youngest group still gives a figure."""
    reaches = (group.firm_until for group in groups)
    reach = min((reach for reach in reaches if reach >= 1), default=1.0)
    step = 10.0 ** math.floor(math.log10(reach))
    return math.floor(reach / step) * step
