"""Counts: how many entered, left and were censored at each distinct time."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from propcache.api import cached_property

from kmcore.amounts import Amounts
from kmcore.arrays import Bools, Floats, Ints
from kmcore.errors import DataError
from kmcore.immutable import read_only
from kmcore.product_limit import ProductLimit, product_limit

TIE_TOLERANCE = 1e-12
"""Times closer than this share of their size differ by rounding only, and are one time."""


@dataclass(frozen=True, eq=False)
class Counts:
    """All that any estimate reads. `time` ascends; `entered` are at risk just after it."""

    time: Floats
    entered: Floats
    events: Floats
    censored: Floats
    whole_periods: bool = False
    """Leaving at time k means leaving somewhere in (k - 1, k]."""
    sizes_known: bool = True
    """False for shares of cohorts of unknown size, which allow no interval or test."""
    upper_bound: bool = False
    """True where rising rows were capped, so that the real curve may lie lower."""
    periods: tuple[float, ...] = ()
    """Where a table skips periods (0, 1, 7, 30), those it has: leaving at 7 means in (1, 7]."""
    period_length: float = 1.0
    """Of one whole period on this clock: 1 / 12 where whole months are given in years."""
    amounts: Amounts | None = None
    """Where people are weighted. Only the curve reads them: tests and fits stay on people."""

    def __post_init__(self) -> None:
        # An array that can be written to is still its owner's. Pass a read-only one to share it.
        for name in ("time", "entered", "events", "censored"):
            if (column := getattr(self, name)).flags.writeable:
                object.__setattr__(self, name, read_only(column.copy()))

    def if_sized(self, amounts: Floats) -> Floats:
        """Head counts or variances as they are, or NaN if the cohorts' sizes are unknown.

        Whatever is worked out from them is then NaN too, and needs no check of its own.
        """
        return amounts if self.sizes_known else np.broadcast_to(np.nan, amounts.shape)

    def require_sizes(self, message: str) -> None:
        """Refuse, with this message, work that has no answer at all for shares."""
        if not self.sizes_known:
            raise DataError(message)

    @cached_property
    def people(self) -> float:
        return self.left + float(self.censored.sum())

    @cached_property
    def left(self) -> float:
        """How many people left: the total of `events`."""
        return float(self.events.sum())

    @cached_property
    def has_late_entry(self) -> bool:
        # Without late entry, `entered` is a single zero that takes no memory, nor time to search.
        return self.entered.strides != (0,) and bool(self.entered.any())

    @cached_property
    def has_whole_times(self) -> bool:
        # The first few settle it for fractional times, which can be as many as the rows.
        return not ((self.time[:64] % 1).any() or (self.time % 1).any())

    @property
    def is_in_periods(self) -> bool:
        """Whether each unit of time is one whole period."""
        return self.whole_periods and self.period_length == 1

    @property
    def last_time(self) -> float:
        return float(self.time[-1])

    @cached_property
    def at_risk(self) -> Floats:
        """How many could have left at each time."""
        net_exits = self.events + self.censored
        if self.has_late_entry:
            net_exits -= self.entered
        # Summed from the end, so that a last step that takes everyone is exactly 100%.
        are_whole = self.sizes_known and net_exits.sum() < 2**53  # Integers add up much faster.
        totals = net_exits.astype(np.int64) if are_whole else net_exits
        np.cumsum(totals[::-1], out=totals[::-1])
        net_exits[:] = totals
        return read_only(net_exits)

    @cached_property
    def product_limit(self) -> ProductLimit:
        """Kept here, so that curves at every level and the models share its long arrays."""
        return product_limit(self.time, self.at_risk, self.events, self.has_late_entry)

    def at_risk_at(self, times: ArrayLike) -> Floats:
        """How many could have left at any times; 0 past the last observation."""
        step = np.searchsorted(self.time, np.asarray(times, float) * (1 - TIE_TOLERANCE))
        return np.where(step < len(self.time), self.at_risk.take(step, mode="clip"), 0.0)

    def of_people(self) -> "Counts":
        """The same counts without their amounts."""
        return self if self.amounts is None else replace(self, amounts=None)

    def with_steps(
        self, time: Floats, entered: Floats, events: Floats, censored: Floats
    ) -> "Counts":
        """Counts of the same kind that take over these arrays, without copying them."""
        time, entered, events, censored = map(read_only, (time, entered, events, censored))
        return replace(
            self, time=time, entered=entered, events=events, censored=censored, amounts=None
        )

    def in_units_of(self, length: float) -> "Counts":
        """The same counts on a clock whose one unit is `length` of the present ones."""
        if length == 1:
            return self
        time = read_only(self.time / length)
        return replace(self, time=time, whole_periods=False, periods=(), period_length=1.0)

    def in_periods(self) -> "Counts":
        """The same counts on the clock on which their periods are whole numbers."""
        if (length := self.period_length) == 1:
            return self
        periods = tuple(float(round(period / length)) for period in self.periods)
        time = read_only(np.round(self.time / length))
        return replace(self, time=time, periods=periods, period_length=1.0)

    def on_period_edges(self, times: list[float]) -> list[float]:
        """Round times, moved to the nearest end of a period where periods span several units.

        Otherwise week 26 would be read just before the step that ends month 6.
        """
        if (length := self.period_length) <= 1:
            return times
        return sorted({round(time / length) * length for time in times} - {0})

    def period_edge(self, time: float) -> float:
        """The last end of a whole period up to `time`; `time` itself where there are no periods."""
        if not self.whole_periods:
            return float(time)
        return math.floor(time / self.period_length * (1 + TIE_TOLERANCE)) * self.period_length

    def as_whole_periods(self) -> "Counts":
        """Declare that whoever left at k did so somewhere in (k - 1, k].

        Returns
        -------
        The same counts, which models then fit by period. It is a `DataError` if a time has a
        fraction.

        Examples
        --------
        >>> from kmcore import from_durations
        >>> from_durations([1, 2], [1, 0]).as_whole_periods().whole_periods
        True
        """
        if not (self.whole_periods or self.has_whole_times):
            raise DataError("Some times have a fraction, so they are not whole periods.")
        return replace(self, whole_periods=True)


def pool(groups: Iterable[Counts]) -> Counts:
    """Put several groups together.

    Parameters
    ----------
    groups
        The groups' counts, in one unit of time.

    Returns
    -------
    The counts of everyone.

    Examples
    --------
    >>> from kmcore import by_group
    >>> groups = by_group(["a", "b", "a", "b"], [1, 2, 3, 4], [1, 1, 1, 1])
    >>> pool(groups.values()).at_risk.tolist()
    [4.0, 3.0, 2.0, 1.0]
    """
    parts = list(groups)
    if len(parts) == 1:
        return parts[0]
    time, steps = shared_times([part.time for part in parts])
    step = np.concatenate(steps)
    amounts = [part.amounts for part in parts if part.amounts]
    if 0 < len(amounts) < len(parts):
        raise DataError("Some groups have weights and some do not. Give them to all or to none.")

    def total(columns: list[Floats]) -> Floats:
        return read_only(sum_by(step, np.concatenate(columns), len(time)))

    return Counts(
        read_only(time),
        total([part.entered for part in parts]),
        total([part.events for part in parts]),
        total([part.censored for part in parts]),
        whole_periods=all(part.whole_periods for part in parts),
        sizes_known=all(part.sizes_known for part in parts),
        upper_bound=any(part.upper_bound for part in parts),
        periods=parts[0].periods,
        period_length=parts[0].period_length,
        amounts=Amounts.pooled(amounts, steps, len(time)) if amounts else None,
    )


def shared_times(runs: Sequence[Floats]) -> tuple[Floats, list[Ints]]:
    """The distinct times of several ascending runs, and where each run's times lie among them."""
    joined = np.concatenate(runs)
    order = np.argsort(joined, kind="stable")  # Merges runs that are already sorted.
    ascending = joined[order]
    is_new = starts_new_time(ascending)
    step = np.empty(len(joined), np.intp)
    step[order] = np.cumsum(is_new) - 1
    return ascending[is_new], np.split(step, np.cumsum([len(run) for run in runs[:-1]], dtype=int))


def sum_by(slot: Ints, weight: Floats | None, slots: int) -> Floats:
    return np.bincount(slot, weight, slots).astype(float, copy=False)


def starts_new_time(ascending: Floats) -> Bools:
    is_new = np.ones(len(ascending), bool)
    np.less(ascending[:-1], ascending[1:] * (1 - TIE_TOLERANCE), out=is_new[1:])
    return is_new
