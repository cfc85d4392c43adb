"""The cohort triangle: a share for each cohort at each age that it has reached."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from kmcore.arrays import Bools, Floats, Ints
from kmcore.counts import TIE_TOLERANCE
from kmcore.curve import Curve
from kmcore.immutable import Immutable

Holds = Literal["active people", "net revenue", "gross revenue"]


@dataclass(frozen=True, eq=False)
class Triangle(Immutable):
    cohorts: list[str]
    sizes: Floats
    """What each cohort started with, in people or money. NaN if that is not known."""
    times: Floats
    shares: Floats
    """A row for each cohort. NaN where it has not reached that time."""
    people: Floats | None = None
    """How many are in each cohort, where the file tells."""

    @property
    def has_sizes(self) -> bool:
        return bool(np.isfinite(self.sizes).all())

    @property
    def counts(self) -> Floats:
        return self.shares * self.sizes[:, None]

    @property
    def cohorts_reaching(self) -> Ints:
        """At each time, how many cohorts have a share."""
        return np.asarray(np.isfinite(self.shares).sum(axis=0))

    @property
    def average(self) -> Floats:
        """Each column's plain mean, as a spreadsheet gives it."""
        return self._mean(np.ones(len(self.sizes)))

    @property
    def pooled(self) -> Floats:
        """At each time, the share of all the cohorts that have reached it."""
        return self._mean(self.sizes) if self.has_sizes else self.average

    def take(self, rows: Ints) -> "Triangle":
        people = None if self.people is None else self.people[rows]
        names = [self.cohorts[row] for row in rows]
        return Triangle(names, self.sizes[rows], self.times, self.shares[rows], people)

    def with_rows(self, rows: Mapping[str, Floats]) -> "Triangle":
        """With further rows of shares, which have no size, underneath."""
        sizes = np.append(self.sizes, np.full(len(rows), np.nan))
        shares = np.vstack([self.shares, *rows.values()])
        return Triangle([*self.cohorts, *rows], sizes, self.times, shares)

    def to_frame(self, counts: bool = False) -> pd.DataFrame:
        frame = pd.DataFrame(self.counts if counts else self.shares, copy=True)
        frame.columns = pd.Index(
            [f"{'count' if counts else 'share'}_at_{time:.10g}" for time in self.times]
        )
        frame.insert(0, "size", self.sizes)
        frame.insert(0, "cohort", list(self.cohorts))
        return frame

    def pooled_frame(self) -> pd.DataFrame:
        """A row for each time: how many cohorts have reached it, and their share together."""
        return pd.DataFrame(
            {"period": self.times, "cohorts": self.cohorts_reaching, "share": self.pooled}
        )

    def _mean(self, weights: Floats) -> Floats:
        basis = weights @ np.isfinite(self.shares)
        total = weights @ np.nan_to_num(self.shares)
        return np.asarray(np.divide(total, basis, np.full(len(basis), np.nan), where=basis > 0))


@dataclass(frozen=True, eq=False)
class WrittenTable:
    """A cohort table whose rows may rise, so that it is no survival curve, as the file has it."""

    triangle: Triangle
    holds: Holds
    unit: str | None
    currency: str = ""
    cohort_of_row: Ints = field(default_factory=lambda: np.zeros(0, int))
    """Where the table was capped to give lifetimes, each of their rows' cohort."""

    @property
    def is_money(self) -> bool:
        return self.holds != "active people"

    @property
    def basis(self) -> str:
        """Of a table of revenue: "net" or "gross"."""
        return self.holds.split()[0]

    def part(self, kept: Bools, period_length: float, unit: str | None) -> "WrittenTable":
        """Some of the cohorts, on a clock on which a period has this length."""
        some = self.triangle.take(np.flatnonzero(kept))
        return replace(self, triangle=replace(some, times=some.times * period_length), unit=unit)


def triangle_of(
    names: Sequence[str], curves: Sequence[Curve], times: Floats, reached: Floats
) -> Triangle:
    """Each cohort's own curve at `times`, as far as it has `reached`."""
    shares = np.array([curve.points(times).survival for curve in curves]).reshape(-1, len(times))
    shares[times * (1 - TIE_TOLERANCE) > reached[:, None]] = np.nan
    sizes = [
        counts.amounts.total if counts.amounts else counts.people if counts.sizes_known else np.nan
        for counts in (curve.counts for curve in curves)
    ]
    people = np.array([curve.counts.people for curve in curves])
    return Triangle(list(names), np.array(sizes, float), times, shares, people)
