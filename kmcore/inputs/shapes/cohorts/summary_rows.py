"""Rows that are the sum or the average of other rows, whatever they are called."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from kmcore.arrays import Bools, Floats, Ints
from kmcore.inputs.shapes.cohorts.cell_values import Numbers
from kmcore.inputs.shapes.cohorts.layout import Layout
from kmcore.inputs.shapes.cohorts.restated_rows import rounding_of
from kmcore.inputs.shapes.cohorts.row_labels import RowLabels

_CHANCE, _BESIDE_A_HINT, _BEYOND_CHANCE = 2, 4, 14
"""Bits of evidence: too few to ask about; enough where the label hints at it; enough alone."""
_MOST_ROWS_SEARCHED = 300


class Summaries(NamedTuple):
    sure: Bools
    doubtful: Bools
    """These fit other rows, yet may do so by chance."""


class SummarySearch:
    def __init__(self, layout: Layout, numbers: Numbers, labels: RowLabels) -> None:
        self._labels, self._values = labels, numbers.values
        self._has_sizes = numbers.sizes is not None
        self._is_calendar = layout.calendar is not None
        self._starts = numbers.values[:, 0] if numbers.sizes is None else np.abs(numbers.sizes)
        self._is_hinted = labels.is_blank | labels.is_unlike
        self._codes = [
            pd.factorize(np.array(texts, object))[0]
            for texts in (layout.labels, *layout.traits.values())
        ]
        self._times = np.array([start.at if start else 0 for start in labels.starts])
        self._standing_above = 0
        """How many more of the totals found stand above their rows than below."""
        self._keys = [np.fmax(self._starts, 0), np.nansum(numbers.values, axis=1)]

    def among(self, kept: Bools, are_subtotals_known: bool) -> Summaries:
        """The lowest level: a total of subtotals is found once those are no longer kept."""
        sure, doubtful = np.zeros(len(kept), bool), np.zeros(len(kept), bool)
        rows = np.flatnonzero(kept & ~self._labels.says_summary)
        if len(rows) < 2:
            return Summaries(sure, doubtful)
        for row, members in self._candidates(rows, np.flatnonzero(kept)):
            if sure[row] or not len(members) or (sure[members].any() and len(members) == 1):
                continue
            if bits := self._evidence(row, members):
                verdict = self._verdict(
                    row, members, bits - np.log2(len(rows)), are_subtotals_known
                )
                if verdict == "sure":
                    sure[row] = True
                    self._standing_above += 1 if row < members[0] else -1
                doubtful[row] |= verdict == "doubtful"
        return Summaries(sure, doubtful)

    def _verdict(self, row: int, members: Ints, bits: float, are_subtotals_known: bool) -> str:
        is_hinted = self._is_hinted[row] and not self._is_hinted[members].all()
        if self._labels.says_summary[row]:
            return "sure"
        if len(members) == 1:  # Two cohorts may well be equal.
            if is_hinted:
                return "sure" if are_subtotals_known else "doubtful"
            is_placed_alike = (row < members[0]) == (self._standing_above > 0)
            may_be = are_subtotals_known and is_placed_alike and not self._labels.is_time[row]
            return "doubtful" if may_be and bits > 0 else ""
        if is_hinted:
            return "sure" if bits >= _BESIDE_A_HINT or are_subtotals_known else "doubtful"
        if self._labels.is_time[row] and (self._codes[0][members] != self._codes[0][row]).any():
            return "doubtful" if bits >= _BEYOND_CHANCE and len(members) > 2 else ""
        are_alike = len(np.unique(np.nan_to_num(self._values[members]), axis=0)) == 1
        if bits >= _BEYOND_CHANCE and not are_alike:
            return "sure"
        cells = (self._values[row] > 0).sum() + self._has_sizes
        return "doubtful" if bits >= _CHANCE and (cells > 1 or are_subtotals_known) else ""

    def _candidates(self, rows: Ints, with_named: Ints) -> Iterator[tuple[int, Ints]]:
        """A row, and the rows that it might sum up."""
        for key in self._keys:
            yield from _beside_runs(rows, key)
            for group in self._groupings(rows):
                yield from _largest_in_groups(rows, group, key)
        plain = rows[~self._is_hinted[rows]]
        for row in rows[[0, -1]]:
            yield row, plain[plain != row]
        hinted = with_named[self._is_hinted[with_named]]
        in_time = plain[np.argsort(self._times[plain], kind="stable")]
        for place, row in enumerate(hinted[:_MOST_ROWS_SEARCHED]):
            before = hinted[place - 1] if place else -1
            after = hinted[place + 1] if place + 1 < len(hinted) else len(self._times)
            yield row, plain
            yield row, plain[(plain > before) & (plain < row)]
            yield row, plain[(plain > row) & (plain < after)]
            for codes in self._codes:
                yield row, plain[codes[plain] == codes[row]]
            for key in self._keys:
                yield from ((row, run) for run in _runs_adding_to(key[row], in_time, key))

    def _groupings(self, rows: Ints) -> Iterator[Ints]:
        """All rows together, and those that agree in every label but one."""
        yield np.zeros(len(rows), int)
        for free in range(len(self._codes) if len(self._codes) > 1 else 0):
            group = np.zeros(len(rows), np.int64)
            for codes in self._codes[:free] + self._codes[free + 1 :]:
                group = pd.factorize(group * len(codes) + codes[rows])[0]
            yield group

    def _evidence(self, row: int, members: Ints) -> float:
        """How unlikely the row's fit to the members is by chance, in bits; 0 if it has none."""
        cells, theirs = self._values[row], self._values[members]
        start, starts = self._starts[row], np.nan_to_num(self._starts[members])
        is_shown, rounding = ~np.isnan(cells), rounding_of(cells)
        their_rounding = rounding_of(theirs[:20]) if (theirs % 1 > 0).any() else 0.0
        adds_starts = abs(start - starts.sum()) <= len(members) * their_rounding + 1e-9
        if not (starts.any() or self._is_calendar):
            return 0
        size_bits = np.log2(1 + np.sqrt(start)) if adds_starts else 0
        if not is_shown.any():
            return float(size_bits) if np.isnan(theirs).all() else 0
        is_sum = np.abs(np.nansum(theirs, axis=0) - cells) <= len(members) * their_rounding + 1e-9
        if is_sum[is_shown].all() and (adds_starts or not self._has_sizes or np.isnan(start)):
            # A count varies by about its square root.
            bits = np.log2(1 + np.sqrt(cells[is_shown & (cells != start)])).sum()
            return float(bits + (size_bits or np.log2(1 + np.sqrt(np.nan_to_num(start)))))
        is_near = np.isclose(np.nansum(theirs, axis=0), cells, rtol=0.01)[is_shown]
        if len(members) > 2 and len(is_near) > 2 and is_near.all():
            return _CHANCE + 1 + float(np.log2(len(members) + 1))  # Typed before a correction?
        if len(members) < 2 or (self._is_calendar and not self._is_hinted[row]):
            return 0
        if adds_starts and not self._has_sizes:
            is_shown[0] = False  # The first cell is the size, and the others are shares of it.
        elif self._has_sizes and not (
            adds_starts or np.isnan(start) or abs(start - starts.mean()) <= 0.5
        ):
            return 0
        spread = np.nan_to_num(np.fmax.reduce(theirs) - np.fmin.reduce(theirs))
        for average, is_share_of_counts in _averages(theirs, starts):
            tolerance = rounding + (their_rounding or (0.5 if adds_starts else 0))
            if is_share_of_counts:
                tolerance = min(rounding, np.nanmax(average) / 100)
            if is_shown.any() and (np.abs(average - cells) <= tolerance)[is_shown].all():
                room = cells / 10 if is_share_of_counts else spread / 4
                bits = np.log2(np.maximum(room / tolerance, 1))[is_shown].sum()
                return float(bits + size_bits + 0.01)
        return 0


def _averages(values: Floats, starts: Floats) -> Iterator[tuple[Floats, bool]]:
    """Each way to average some cohorts, and whether it turns counts into shares."""
    filled, weights = np.nan_to_num(values), starts[:, None]
    for is_reached in (~np.isnan(values), values > 0, np.ones(values.shape, bool)):
        cohorts = np.maximum(is_reached.sum(axis=0), 1)
        people = np.maximum((is_reached * weights).sum(axis=0), 1e-9)
        yield filled.sum(axis=0) / cohorts, False
        yield (filled * weights).sum(axis=0) / people, False
        if (filled <= weights).all() and (starts > 1).all() and (starts != 100).any():
            for shares in (filled.sum(axis=0) / people, (filled / weights).sum(axis=0) / cohorts):
                yield shares, True
                yield 100 * shares, True


def _beside_runs(rows: Ints, key: Floats) -> Iterator[tuple[int, Ints]]:
    """Rows whose key is the sum of that of the rows just above them, or just below."""
    for order in (rows, rows[::-1]):
        sums = np.append(0, np.cumsum(key[order]))
        wanted = sums[:-1] - key[order]
        firsts = np.searchsorted(sums, wanted - 1e-6)
        places = np.arange(len(order))
        for place in places[(np.abs(sums[firsts] - wanted) < 1e-6) & (firsts < places)][:5000]:
            yield order[place], order[firsts[place] : place]


def _largest_in_groups(rows: Ints, group: Ints, key: Floats) -> Iterator[tuple[int, Ints]]:
    """Rows whose key is half of their group's, and so the sum of the others'."""
    is_half = np.isclose(2 * key[rows], np.bincount(group, key[rows])[group], rtol=1e-9)
    for place in np.flatnonzero(is_half & (key[rows] > 0))[:5000]:
        yield rows[place], rows[(group == group[place]) & (rows != rows[place])]


def _runs_adding_to(total: float, order: Ints, key: Floats) -> Iterator[Ints]:
    sums = np.append(0, np.cumsum(key[order]))
    stops = np.minimum(np.searchsorted(sums, sums + total - 1e-6), len(order))
    for first in np.flatnonzero(np.abs(sums[stops] - sums - total) < 1e-6)[:20]:
        yield order[first : stops[first]]
