"""Gross and net revenue retention, from an amount for each person and period."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from propcache.api import cached_property

from kmcore.arrays import Bools, Floats, Ints
from kmcore.cohorts.triangle import Triangle
from kmcore.counts import sum_by
from kmcore.errors import DataError
from kmcore.estimate import z_score
from kmcore.immutable import Immutable


@dataclass(frozen=True, eq=False)
class Ledger(Immutable):
    """An entry for each person and period with an amount above 0."""

    column: str
    unit: str | None
    period_length: float
    """In that unit."""
    row: Ints
    """The person's place among the lifetimes."""
    age: Ints
    """Periods since their first."""
    amount: Floats
    reach: Ints
    """For each person, the last age of which the file tells. Negative if there is none."""
    is_new: Bools
    """For each person, whether their first period in the file is the one in which they started."""

    @cached_property
    def first_amount(self) -> Floats:
        """Each person's amount in their first period."""
        return sum_by(self.row, self.amount * (self.age == 0), len(self.reach))

    def retention(self, people: Bools, level: float = 0.95) -> pd.DataFrame:
        """At each age, what those who have reached it pay, as a share of what they started with.

        Net counts everything. Gross counts nobody for more than their starting amount. Both are
        ratios of sums, with the delta method's intervals.
        """
        people = self._paying(people)
        ages, entries = int(self.reach[people].max()) + 1, people[self.row]
        age, start = self.age[entries], self.first_amount[self.row[entries]]

        def of_those_reaching(values: Floats) -> Floats:
            return np.cumsum(sum_by(self.reach[people], values[people], ages)[::-1])[::-1]

        basis, squares = (of_those_reaching(self.first_amount**power) for power in (1, 2))
        columns = {
            "time": np.arange(ages) * self.period_length,
            "people": of_those_reaching(np.ones(len(people))),
            "starting_amount": basis,
        }
        paid = self.amount[entries]
        for name, amount, most in (("gross", np.minimum(paid, start), 1), ("net", paid, np.inf)):
            share = sum_by(age, amount, ages) / basis
            residuals = sum_by(age, amount**2, ages) - 2 * share * sum_by(age, amount * start, ages)
            margin = z_score(level) * np.sqrt((residuals + share**2 * squares).clip(0)) / basis
            columns[name] = share
            columns[f"{name}_lower"] = (share - margin).clip(0)
            columns[f"{name}_upper"] = np.minimum(share + margin, most)
        return pd.DataFrame(columns)

    def triangle(self, cohort: Ints, names: list[str]) -> Triangle:
        """Net retention by cohort, as far as all of it has come. A negative code is no cohort."""
        people = self._paying(cohort >= 0)
        ages, entries = int(self.reach[people].max()) + 1, people[self.row]
        slot = cohort[self.row[entries]].astype(np.intp) * ages + self.age[entries]
        paid = sum_by(slot, self.amount[entries], len(names) * ages).reshape(-1, ages)
        reached = np.full(len(names), ages)
        np.minimum.at(reached, cohort[people], self.reach[people])
        used, age = paid[:, 0] > 0, np.arange(ages)
        shares = np.where(age <= reached[used, None], paid[used] / paid[used, :1], np.nan)
        shown = np.isfinite(shares).any(axis=0)
        kept = [name for name, is_used in zip(names, used, strict=True) if is_used]
        times = np.asarray(age[shown] * self.period_length, float)
        heads = sum_by(cohort[people], None, len(names))[used]
        return Triangle(kept, paid[used, 0], times, shares[:, shown], heads)

    def _paying(self, people: Bools) -> Bools:
        people = people & self.is_new & (self.first_amount > 0)
        if not people.any():
            raise DataError(f"Nobody here starts within the file with '{self.column}' above 0.")
        return people
