"""Tell the columns that could explain who stays from those that only record it."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from kmcore.arrays import Bools, Floats, Ints
from kmcore.follow_up import HANDFUL
from kmcore.grouping import FEW_VALUES
from kmcore.lifetimes import Column, Lifetimes
from kmcore.reasons.exits import left_in_any_way

IDENTIFIER = "It identifies people: nearly every row has a value of its own."
RESTATES_OUTCOME = "It restates who left, so it cannot have been known beforehand."
FOLLOWS_TIME = (
    "It grows with, or is worked out from, the time stayed, so it is a result of staying."
)

RECORDED_LATER = (
    "It tells of something that happened after the start, so it is a result of staying."
)

_SAMPLE_SIZE = 30_000
_FEWEST_TO_JUDGE = 20
_SLICES = 20
_OUTCOME_NAME = re.compile(r"churn|cancel|attrit|terminat|termd|exit|resign|volunt", re.IGNORECASE)
_LATEST_NAME = re.compile(
    r"(?<![a-z])(?i:last|latest|recent|updated?|modified|next)|[a-z](Last|Latest|Updated|Next)"
)
_SINCE_NAME = re.compile(r"since.?(last|latest)|recency|(days|weeks|months).?inactive", re.I)
_IDENTIFIER_NAME = re.compile(r"(\b|_)(?i:id|key|no|number)\W*$|[a-z]I[Dd]$")


class Screen:
    """Judges columns on a fixed sample of the people who pass the filters."""

    def __init__(self, lifetimes: Lifetimes, kept: Bools) -> None:
        self.rows = _sample_people(kept, lifetimes.rows.count)
        self.event = left_in_any_way(lifetimes)[self.rows]
        self.duration = np.asarray(lifetimes.rows.duration[self.rows], float)
        self.duration_rank = _ranks(self.duration)
        self._lifetimes = lifetimes

    def reason_to_set_aside(self, name: str, column: Column) -> str | None:
        """Why the column should not be ranked, if there is a reason."""
        if _is_identifier(name, column):
            return IDENTIFIER
        if len(self.rows) < _FEWEST_TO_JUDGE:
            return None
        codes = column.codes[self.rows]
        values = _values(column, codes)
        if values is None:
            missing = np.asarray(pc.equal(column.labels, ""))[codes]
        else:
            missing = np.isnan(values)
        classes = pd.factorize(codes)[0]
        if values is not None and classes.max() >= _SLICES:
            classes = pd.factorize(np.where(missing, -1, _ranks(values) * _SLICES // 1))[0]
        if self._restates_outcome(name, classes, missing):
            return RESTATES_OUTCOME
        if self._is_cut_from_duration(classes) or (values is not None and self._grows(values)):
            return FOLLOWS_TIME
        is_date = column.dates is not None
        if values is not None and is_date and self._is_later_date(name, values):
            return RECORDED_LATER
        return RECORDED_LATER if _SINCE_NAME.search(name) else None

    def _is_later_date(self, name: str, days: Floats) -> bool:
        """A last review or a promotion lies further from the start the longer someone stayed."""
        known, started = ~np.isnan(days), self._start_days()
        if _LATEST_NAME.search(name):
            return True
        if known.sum() < _FEWEST_TO_JUDGE:
            return False
        if started is None:
            # Without a start, such a date is recent for all who stayed, however long that was.
            recent = _ranks(days)[known & ~self.event], _ranks(days)[known & self.event]
            if min(map(len, recent)) < HANDFUL or recent[0].mean() - recent[1].mean() < 0.25:
                return False
            return _correlation(recent[0], self.duration_rank[known & ~self.event]) > -0.3
        elapsed = (days - started)[known & ~np.isnan(started)]
        stayed = self.duration_rank[known & ~np.isnan(started)]
        if len(elapsed) < _FEWEST_TO_JUDGE or np.mean(elapsed > 0) < 0.5 or not np.ptp(stayed):
            return False
        return _correlation(_ranks(elapsed), stayed) > max(0.25, 3 / len(elapsed) ** 0.5)

    def _start_days(self) -> Floats | None:
        lifetimes = self._lifetimes
        if lifetimes.started is not None:
            return lifetimes.started[self.rows].astype(float)
        start = lifetimes.columns.get(lifetimes.cohort_column or "")
        if start is None or start.dates is None:
            return None
        return _values(start, start.codes[self.rows])

    def _restates_outcome(self, name: str, classes: Ints, missing: Bools) -> bool:
        if min(self.event.sum(), (~self.event).sum()) < HANDFUL:
            return False
        enough = 0.4 if _OUTCOME_NAME.search(name) else 0.8
        if _explained(self.event, classes) >= enough:
            return True
        # A reason for leaving may be filled in for only some leavers, but never for the others.
        unlike_censored = classes != np.bincount(classes[~self.event]).argmax()
        has_reasons = len(np.unique(classes[unlike_censored])) > 1
        # A flag for one kind of exit is spread over the leavers. A true cause that made everyone
        # leave would sort its people to the front.
        flagged = _ranks(self.duration[self.event])[unlike_censored[self.event]]
        is_flag = bool(_OUTCOME_NAME.search(name)) or (len(flagged) > 0 and flagged.mean() > 0.4)
        subsets = [missing, ~missing, *([unlike_censored] if has_reasons or is_flag else [])]
        return any(self._holds_only_events(subset) for subset in subsets)

    def _holds_only_events(self, subset: Bools) -> bool:
        censored_expected = subset.sum() * (1 - self.event.mean())
        return bool(
            censored_expected >= 10 and (subset & ~self.event).sum() <= censored_expected / 50
        )

    def _is_cut_from_duration(self, classes: Ints) -> bool:
        """Bands such as "0-12 months": no two of them overlap in time."""
        if not 1 <= classes.max() < len(classes) / HANDFUL:
            return False
        spans = pd.Series(self.duration).groupby(classes).agg(["min", "max"]).sort_values("min")
        apart = (spans["max"].to_numpy()[:-1] < spans["min"].to_numpy()[1:]).all()
        return bool(apart) and _explained(self.duration_rank, classes) > 0.3

    def _grows(self, values: Floats) -> bool:
        known, ranks = ~np.isnan(values), _ranks(values)
        # A cause of leaving sorts the leavers' times at most; a running total sorts everyone's.
        agreements = [
            _correlation(ranks[part], self.duration_rank[part])
            for part in (known & self.event, known & ~self.event)
            if part.sum() >= _FEWEST_TO_JUDGE / 2 and np.ptp(self.duration[part]) > 0
        ]
        agreement = min(agreements, default=0)
        if agreement >= 0.8:
            return True
        return agreement >= 0.25 and _accumulates(values[known], self.duration[known])


def _accumulates(values: Floats, duration: Floats) -> bool:
    """A noisy count, such as of tickets, still grows in proportion to time on average."""
    if values.min() < 0 or len(np.unique(values)) <= HANDFUL:
        return False
    early, late = np.quantile(duration, [0.2, 0.8])
    short, long = duration <= early, duration >= late
    time_share = max(duration[short].mean() / duration[long].mean(), 0.01)
    return bool(time_share < 0.5 and values[short].mean() <= values[long].mean() * time_share**0.8)


def _is_identifier(name: str, column: Column) -> bool:
    distinct, rows = len(column.labels), len(column.codes)
    if distinct <= FEW_VALUES or distinct < 0.9 * rows or column.dates is not None:
        return False
    if column.numbers is None:
        return True
    numbers = column.numbers[~np.isnan(column.numbers)]
    if not len(numbers) or (numbers != np.floor(numbers)).any():
        return False
    is_serial = distinct == rows and np.ptp(numbers) < 1.5 * rows
    return bool(is_serial or _IDENTIFIER_NAME.search(name))


def _sample_people(kept: Bools, count: Floats | None) -> Ints:
    """A row for each person, so that a count column acts as repeated rows do."""
    if count is None:
        rows = np.flatnonzero(kept)
        return rows[_chosen(len(rows))]
    people = np.cumsum(kept * count)
    return np.searchsorted(people, _chosen(int(people[-1])), side="right")


def _chosen(people: int) -> Ints:
    if people <= _SAMPLE_SIZE:
        return np.arange(people)
    return np.sort(np.random.default_rng(0).integers(people, size=_SAMPLE_SIZE))


def _values(column: Column, codes: Ints) -> Floats | None:
    if column.dates is not None:
        days = (column.dates[codes] - np.datetime64(0, "D")) / np.timedelta64(1, "D")
        return np.asarray(days, float)
    return None if column.numbers is None else column.numbers[codes]


def _ranks(values: Floats) -> Floats:
    return np.asarray(pd.Series(values).rank(pct=True), float)


def _correlation(first: Floats, second: Floats) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) > 0 else 0.0


def _explained(outcome: Floats | Bools, classes: Ints) -> float:
    """The share of the outcome's variance that the classes explain, beyond what any would."""
    sizes = np.bincount(classes)
    if len(sizes) > len(outcome) / 2:
        return 0.0
    residual = outcome - (np.bincount(classes, outcome) / sizes)[classes]
    return float(1 - residual @ residual / (len(outcome) - len(sizes)) / outcome.var(ddof=1))
