"""The terms of Cox's likelihood for groups, with Efron's handling of ties."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.compare.risk_sets import overlaps, sum_from_end, timeline
from kmcore.counts import Counts, sum_by


class TieSums(NamedTuple):
    """Sums over the d leavers of each event time.

    The k-th of them meets the risk m that remains once a share f = k / d of them has gone.
    """

    inverse: Floats
    """1 / m"""
    gone: Floats
    """f / m"""
    square: Floats
    """1 / m²"""
    gone_square: Floats
    """f / m²"""
    both_gone_square: Floats
    """f² / m²"""


class Stratum:
    """Groups that share a baseline hazard. At each time the leavers' rows come first."""

    def __init__(self, groups: Sequence[Counts]) -> None:
        group, self.net_exits, self.event_rows, starts_time = _events_first(groups)
        self.size, self.group = len(groups), group.astype(np.intp)
        self.first_rows = self.event_rows[starts_time]
        self.event_time = np.cumsum(starts_time) - 1
        self.events = self.among_events(self.net_exits)
        self.tied = np.flatnonzero(self.events > 1)
        in_tie = np.flatnonzero(self.events[self.event_time] > 1)
        self._tied_rows, self._tied_time = self.event_rows[in_tie], self.event_time[in_tie]

    def among_events(self, amounts: Floats) -> Floats:
        """The sum over each event time's leavers."""
        return sum_by(self.event_time, amounts[self.event_rows], 0)

    def at_risk(self, amounts: Floats) -> Floats:
        """The sum over those at risk at each event time."""
        return sum_from_end(amounts)[self.first_rows]

    def tie_sums(self, ratios: Floats) -> TieSums:
        risk = ratios[self.group] * self.net_exits
        at_risk = self.at_risk(risk)
        inverse = 1 / at_risk
        gone, gone_square, both_gone_square = np.zeros((3, len(inverse)))
        sums = TieSums(inverse, gone, inverse**2, gone_square, both_gone_square)
        if len(tied := self.tied):
            events_risk = sum_by(self._tied_time, risk[self._tied_rows], 0)[tied]
            exact = _tied_sums(at_risk[tied], events_risk, self.events[tied])
            for column, values in zip(sums, exact, strict=True):
                column[tied] = values
        return sums

    def expected(self, ratios: Floats, sums: TieSums) -> Floats:
        """How many of each group the model expects to have left."""
        exposure = self._accumulated(sums.inverse, sums.gone)
        return ratios * np.bincount(self.group, exposure, self.size)

    def overlap(self, ratios: Floats, sums: TieSums) -> Floats:
        """Minus the information between each two different groups."""
        weighted = self._accumulated(sums.square, sums.gone_square)
        overlap = overlaps(self.group, self.net_exits, weighted, self.size)
        if len(self.tied):
            from scipy.sparse import csr_array  # Here, to keep start-up quick.

            # Where two leave at the same time, both fade from the risk set.
            rows, time = self._tied_rows, self._tied_time
            cells, shape = (time, self.group[rows]), (len(self.events), self.size)
            fading = (sums.both_gone_square - sums.gone_square)[time] * self.net_exits[rows]
            events = csr_array((self.net_exits[rows], cells), shape)
            overlap += (events.T @ csr_array((fading, cells), shape)).toarray()
            np.fill_diagonal(overlap, 0)
        return overlap * np.outer(ratios, ratios)

    def _accumulated(self, each_time: Floats, missed_in_ties: Floats) -> Floats:
        """What each row's people gathered over the event times at which they were at risk."""
        gathered = np.zeros(len(self.group))
        gathered[self.first_rows] = each_time
        np.cumsum(gathered, out=gathered)
        gathered[self._tied_rows] -= missed_in_ties[self._tied_time]
        gathered *= self.net_exits
        return gathered


def _events_first(groups: Sequence[Counts]) -> tuple[Ints, Floats, Ints, Bools]:
    """Each row's group and people, the leavers' rows, and which of those start a new time."""
    group, time, is_new_time, events, net_exits = timeline(groups)
    del time  # Each of these is as long as the file.
    event_rows = np.flatnonzero(events > 0)
    if is_new_time.all() and ((events == 0) | (events == net_exits)).all():
        return group, net_exits, event_rows, np.ones(len(event_rows), bool)
    net_exits -= events
    rest = np.flatnonzero(net_exits != 0)
    people = np.concatenate([events[event_rows], net_exits[rest]])
    del events, net_exits
    rows = np.concatenate([event_rows, rest])
    step = np.cumsum(is_new_time)[rows]
    order = np.argsort(step, kind="stable")
    starts_time = np.diff(step[: len(event_rows)], prepend=0) > 0
    return group[rows][order], people[order], np.flatnonzero(order < len(event_rows)), starts_time


def _tied_sums(risk: Floats, events_risk: Floats, events: Floats) -> Floats:
    """The five tie sums, at a cost that does not depend on how many left."""
    # Gauss's two-point rule is exact for two leavers, and good to 1e-9 while they carry under
    # 1% of the risk, which is where the closed form loses its digits.
    spread = np.sqrt((events**2 - 1) / 12)
    share = ((events - 1) / 2 + np.array([-spread, spread])) / events
    inverse = 1 / (risk - share * events_risk)
    gone = share * inverse
    terms = (inverse, gone, inverse**2, gone * inverse, gone**2)
    sums: Floats = np.array([term[0] + term[1] for term in terms]) * (events / 2)
    heavy = np.flatnonzero((events > 2) & (events_risk > risk / 100))
    sums[:, heavy] = _closed_form(risk[heavy], events_risk[heavy], events[heavy])
    return sums


def _closed_form(risk: Floats, events_risk: Floats, events: Floats) -> list[Floats]:
    from scipy.special import digamma, zeta  # Here, to keep start-up quick.

    each = events_risk / events
    top = np.maximum(risk / each, events)  # The k-th leaver meets m = each * (top - k).
    first = digamma(top + 1) - digamma(top - events + 1)
    second = zeta(2, top - events + 1) - zeta(2, top + 1)
    return [
        first / each,
        (top * first - events) / events_risk,
        second / each**2,
        (top * second - first) / (events_risk * each),
        (top**2 * second - 2 * top * first + events) / events_risk**2,
    ]
