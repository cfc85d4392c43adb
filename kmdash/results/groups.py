"""The groups of an analysis. Each works a result out once, when it is first asked for."""

import math
from collections.abc import Iterator

from propcache.api import cached_property

import kmcore
from kmcore import Counts, Curve, DataError, Estimate
from kmcore.compare import needed_at_risk
from kmcore.grouping import EVERYONE, Filter, Grouping, Split, group_rows
from kmcore.lifetimes import Column, Lifetimes
from kmcore.models import Fit, fits_badly
from kmdash.results.memo import Memo, attempt

MOST_DRAWN = 12
FEWEST_LEAVERS = 5
"""No rate or forecast is shown from fewer leavers than this."""


class Group:
    def __init__(self, label: str, counts: Counts) -> None:
        self.label = label
        self.counts = counts
        self.memo = Memo()

    @property
    def people(self) -> float:
        """NaN where the file gives only shares."""
        return self.counts.people if self.counts.sizes_known else math.nan

    @property
    def left(self) -> float:
        return math.nan if math.isnan(self.people) else self.counts.left

    def curve(self, level: float = 0.95) -> Curve:
        return self.memo(kmcore.kaplan_meier, self.counts, level, slot=level)

    @property
    def problem(self) -> str | None:
        """Why there is no curve, if there is none."""
        outcome = attempt(self.curve) if self.counts.has_late_entry or self.counts.amounts else None
        return str(outcome) if isinstance(outcome, DataError) else None

    @cached_property
    def firm_until(self) -> float:
        return firm_until(self.counts)

    @cached_property
    def of_people(self) -> "Group":
        """Without amounts, as fits take it."""
        return Group(self.label, self.counts.of_people())

    def median(self, level: float) -> Estimate:
        return self.memo(Curve.quantile, self.curve(level), 0.5, slot=level)

    def fit(self, model: str) -> Fit | DataError:
        return attempt(lambda: self.memo(kmcore.fit, self.counts, model, slot=model))

    def fits_badly(self, fit: Fit) -> bool:
        curve = self.of_people.curve() if self.counts.amounts else self.curve()
        return self.memo(fits_badly, fit, curve, slot=fit.name)

    def half_life(self, fit: Fit) -> float:
        return self.memo(Fit.median, fit, slot=fit.name)


class Groups:
    """Those who pass the filters, split up."""

    def __init__(
        self,
        lifetimes: Lifetimes,
        splits: tuple[Split, ...],
        filters: tuple[Filter, ...],
    ) -> None:
        self.lifetimes, self.splits, self.filters = lifetimes, splits, filters
        self.grouping: Grouping = group_rows(lifetimes, splits, filters)
        self._by_label = {
            label: Group(label, counts) for label, counts in self.grouping.counts(lifetimes).items()
        }

    def __iter__(self) -> Iterator[Group]:
        return iter(self._by_label.values())

    def __len__(self) -> int:
        return len(self._by_label)

    @cached_property
    def everyone(self) -> Group:
        if len(self) == 1:
            return next(iter(self))
        # Counting the rows again is quicker than merging long runs of fractional times.
        counts = Grouping(self.grouping.codes.clip(max=0), [EVERYONE]).counts(self.lifetimes)
        return Group(EVERYONE, counts[EVERYONE])

    @cached_property
    def are_date_cohorts(self) -> bool:
        return len(self.splits) == 1 and is_chronological(
            self.lifetimes.columns[self.splits[0].column]
        )

    @cached_property
    def leading(self) -> list[str]:
        """The labels to draw unless others are picked: the largest; of date cohorts, the latest."""
        labels = list(self._by_label)
        if self.are_date_cohorts:
            return labels[-MOST_DRAWN:]
        largest = set(sorted(labels, key=lambda g: -self._by_label[g].counts.people)[:MOST_DRAWN])
        return [label for label in labels if label in largest]

    @cached_property
    def unfiltered_labels(self) -> list[str]:
        labels = list(self._by_label)
        if self.filters:
            unfiltered = attempt(group_rows, self.lifetimes, self.splits)
            if isinstance(unfiltered, Grouping) and set(labels) <= set(unfiltered.labels):
                labels = unfiltered.labels
        return labels

    @cached_property
    def colour_order(self) -> list[str]:
        """Labels in the order in which they take colours. A filter does not change it."""
        labels = self.unfiltered_labels
        return labels if len(labels) <= MOST_DRAWN else list(dict.fromkeys(self.leading + labels))


def firm_until(counts: Counts) -> float:
    """The last time with enough at risk for a figure; the start, if there never were."""
    enough = counts.at_risk[::-1] >= needed_at_risk(counts)
    return float(counts.time[::-1][enough.argmax()]) if enough.any() else 0.0


def is_chronological(column: Column) -> bool:
    """Dates, or a table's cohorts named like "Week 3" or "March". "Regular" is no time."""
    return column.dates is not None or column.ordered
