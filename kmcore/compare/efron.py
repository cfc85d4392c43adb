"""The terms of Cox's likelihood for groups, with Efron's handling of ties."""

from collections.abc import Sequence

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.compare.risk_sets import overlaps, sum_from_end, timeline
from kmcore.compare.ties import TieSums, tie_sums
from kmcore.counts import Counts, sum_by


class Stratum:
    """Groups that share a baseline hazard. At each time the leavers' rows come first."""

    def __init__(self, groups: Sequence[Counts]) -> None:
        self.group, self.net_exits, self.event_rows, starts_time = _events_first(groups)
        self.size = len(groups)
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
        tied_risk = sum_by(self._tied_time, risk[self._tied_rows], 0)[self.tied]
        at_risk = self.at_risk(risk)
        del risk  # It is as long as the file.
        return tie_sums(at_risk, self.tied, tied_risk, self.events[self.tied])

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
