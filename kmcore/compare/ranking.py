"""Rank the columns by how strongly each splits the curves."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Floats
from kmcore.compare.caution import cautious
from kmcore.compare.logrank import log_rank
from kmcore.compare.screening import IDENTIFIER, Screen
from kmcore.compare.significance import ChiSquare, holm_of
from kmcore.counts import Counts
from kmcore.curve import kaplan_meier
from kmcore.errors import DataError
from kmcore.follow_up import HANDFUL
from kmcore.grouping import Filter, Split, natural_split, passing, split_rows
from kmcore.immutable import read_only
from kmcore.lifetimes import Lifetimes

MADE_THE_OUTCOME = "The time stayed, or who left, was read from it."
CONSTANT = "Everyone, or all but a handful, has the same value."
TOO_MANY_VALUES = "It has too many different values to form groups."
NOTHING_TO_COMPARE = "Nobody left while two of its groups were being followed."

_MAX_VALUES = 50
_SAMPLED_GROUPS = 6
_SAMPLED_POINTS = 60

SampledCurves = dict[str, tuple[Floats, Floats]]
"""For the largest groups, a few times and the survival just after each."""


class RankedColumn(NamedTuple):
    """A column, how it was split into groups, and the log-rank test of those groups."""

    column: str
    split: Split
    test: ChiSquare
    adjusted_p: float
    strength: float
    """Minus the logarithm of the p-value, which allows for the number of groups."""
    curves: SampledCurves


class Ranking(NamedTuple):
    """Every column of a file, either ranked or set aside."""

    ranked: list[RankedColumn]
    """Strongest first."""
    set_aside: dict[str, str]
    """Each column that was not ranked, and why."""


def rank_columns(
    lifetimes: Lifetimes,
    filters: Sequence[Filter] = (),
    include: Collection[str] = (),
    progress: Callable[[float, str], object] | None = None,
) -> Ranking:
    """Rank the columns by the log-rank test of the groups that each one makes.

    Parameters
    ----------
    lifetimes
        The people and their columns, from `kmcore.inputs.read`.
    filters
        Only those who pass them all are counted.
    include
        Columns to test even if they would be set aside, provided that they can form groups.
    progress
        Called before each column, with the share done and that column's name.

    Returns
    -------
    The ranked columns, strongest first, and the reason for each that was set aside.

    Examples
    --------
    >>> from kmcore.inputs import load_table, read
    >>> text = b"months,churned,plan\\n1,1,a\\n2,1,b\\n3,1,a\\n4,1,b\\n"
    >>> lifetimes = read(load_table(text, "people.csv")).lifetimes
    >>> best = rank_columns(lifetimes).ranked[0]
    >>> best.column, round(best.test.statistic, 3)
    ('plan', 0.615)
    """
    return rank_among(lifetimes, passing(lifetimes, filters), include, progress)


def rank_among(
    lifetimes: Lifetimes,
    kept: Bools,
    include: Collection[str] = (),
    progress: Callable[[float, str], object] | None = None,
) -> Ranking:
    """The ranking that the `kept` rows give."""
    screen = Screen(lifetimes, kept)
    if not len(screen.rows):
        raise DataError("Nobody passes the filters. Remove one, or widen it.")
    tried, set_aside = [], {}
    for done, name in enumerate(lifetimes.columns):
        if progress:
            progress(done / len(lifetimes.columns), name)
        trusted = name in include or name == lifetimes.cohort_column
        reason = None if trusted else _reason_to_set_aside(lifetimes, name, screen)
        result = reason or _try_column(lifetimes, name, kept, name in include)
        if isinstance(result, str):
            set_aside[name] = result
        else:
            tried.append(result)
    adjusted = holm_of([entry.adjusted_p for entry in tried], len(tried))
    ranked = [entry._replace(adjusted_p=p) for entry, p in zip(tried, adjusted, strict=True)]
    return read_only(Ranking(sorted(ranked, key=lambda entry: -entry.strength), set_aside))


def records_outcome(lifetimes: Lifetimes, name: str) -> bool:
    """Whether a column tells who left or how long they stayed.

    Parameters
    ----------
    lifetimes
        The people and their columns, from `kmcore.inputs.read`.
    name
        The column's name.

    Returns
    -------
    True if groups or filters made from the column would differ by construction.

    Examples
    --------
    >>> from kmcore.inputs import load_table, read
    >>> text = b"months,churned,plan\\n1,1,a\\n2,1,b\\n3,1,a\\n4,1,b\\n"
    >>> lifetimes = read(load_table(text, "people.csv")).lifetimes
    >>> records_outcome(lifetimes, "churned"), records_outcome(lifetimes, "plan")
    (True, False)
    """
    return why_unusable(lifetimes, name) not in (None, IDENTIFIER)


def why_unusable(lifetimes: Lifetimes, name: str) -> str | None:
    """Why a column cannot explain who stays, if it identifies people or records the outcome."""
    if name == lifetimes.cohort_column:
        return None
    return _reason_to_set_aside(lifetimes, name, Screen(lifetimes, passing(lifetimes, ())))


def _reason_to_set_aside(lifetimes: Lifetimes, name: str, screen: Screen) -> str | None:
    if name == lifetimes.id_column:
        return IDENTIFIER
    if name in lifetimes.outcome_columns:
        return MADE_THE_OUTCOME
    return screen.reason_to_set_aside(name, lifetimes.columns[name])


def _try_column(lifetimes: Lifetimes, name: str, kept: Bools, wanted: bool) -> RankedColumn | str:
    """The column's test, not yet corrected, or the reason why it has none."""
    split = natural_split(lifetimes, name)
    try:
        grouping = split_rows(lifetimes, split, kept)
    except DataError:
        return TOO_MANY_VALUES
    if len(grouping.labels) > _MAX_VALUES and not (wanted or name == lifetimes.cohort_column):
        return TOO_MANY_VALUES
    groups = grouping.counts(lifetimes)
    if not wanted:
        # One early leaver with a value of their own would give a huge statistic, and win.
        fewest = min(HANDFUL, sum(part.people for part in groups.values()) / 20)
        groups = {label: part for label, part in groups.items() if part.people >= fewest}
    if len(groups) < 2:
        return CONSTANT if groups else TOO_MANY_VALUES
    test = log_rank(groups)
    if not test.df:
        return NOTHING_TO_COMPARE
    wary = cautious(test, groups)
    # Of dates, the latest matter most, and are seldom among the largest.
    has_dates = lifetimes.columns[name].dates is not None
    drawn = dict(list(groups.items())[-_SAMPLED_GROUPS:]) if has_dates else groups
    return RankedColumn(name, split, test, wary.p_value, -wary.log_p_value, _sampled_curves(drawn))


def _sampled_curves(groups: dict[str, Counts]) -> SampledCurves:
    largest = sorted(groups, key=lambda label: -groups[label].people)[:_SAMPLED_GROUPS]
    sampled = {}
    for label in filter(largest.__contains__, groups):
        try:
            curve = kaplan_meier(groups[label])
        except DataError:  # With late entry a group can be tested and yet have no curve.
            continue
        time = curve.time
        if len(time) >= _SAMPLED_POINTS:
            # Half evenly in time, for the tail, and half evenly in steps, for a steep start.
            shares = np.linspace(0, 1, _SAMPLED_POINTS // 2)
            time = np.union1d(shares * time[-1], time[(shares * (len(time) - 1)).astype(int)])
        sampled[label] = np.append(0, time), np.append(1, curve.points(time).survival)
    return sampled
