"""Filter people and split them into groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from kmcore.arrays import Bools, Dates, Floats, Ints
from kmcore.counts import Counts
from kmcore.errors import DataError
from kmcore.labels import MISSING, natural_key
from kmcore.lifetimes import Column, Lifetimes

MAX_GROUPS = 1000
EVERYONE = "Everyone"
FEW_VALUES = 12
"""A column of numbers or dates with more values than this is cut, unless told otherwise."""

CalendarPeriod = Literal["week", "month", "quarter", "year"]


@dataclass(frozen=True)
class Split:
    """Group by a column: by its values, or with numbers or dates cut in one of three ways."""

    column: str
    quantiles: int | None = None
    edges: tuple[float, ...] = ()
    """Each edge starts a group. Dates count as days since 1970."""
    period: CalendarPeriod | None = None


@dataclass(frozen=True)
class Filter:
    """Keep the rows with one of `values`, or within `low` to `high` (dates: days since 1970)."""

    column: str
    values: tuple[str, ...] | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, eq=False)
class Grouping:
    """Row i is in the group `labels[codes[i]]`, or filtered out where its code is -1."""

    codes: Ints
    labels: list[str]

    def counts(self, lifetimes: Lifetimes) -> dict[str, Counts]:
        parts = lifetimes.counts_by_code(self.codes, len(self.labels))
        if not parts:
            raise DataError("Nobody passes the filters. Remove one, or widen it.")
        return {self.labels[code]: counts for code, counts in parts.items()}


def group_rows(
    lifetimes: Lifetimes, splits: Sequence[Split] = (), filters: Sequence[Filter] = ()
) -> Grouping:
    """Put each row that passes the filters in its group.

    Parameters
    ----------
    lifetimes
        The people, from `kmcore.inputs.read`.
    splits
        The columns to group by. Several are crossed. Without any there is one group.
    filters
        What a row must all satisfy.

    Returns
    -------
    Each row's group. It is a `DataError` if a column is missing or there are over 1,000 groups.

    Examples
    --------
    >>> from kmcore.inputs import load_table, read
    >>> text = b"time,event,plan\\n3,1,Pro\\n5,0,Basic\\n8,1,Pro\\n"
    >>> lifetimes = read(load_table(text, "a.csv")).lifetimes
    >>> groups = group_rows(lifetimes, [Split("plan")]).counts(lifetimes)
    >>> {label: int(counts.people) for label, counts in groups.items()}
    {'Basic': 1, 'Pro': 2}
    """
    kept = passing(lifetimes, filters)
    if not splits:
        return Grouping(kept.astype(np.int8) - 1, [EVERYONE])
    grouping = split_rows(lifetimes, splits[0], kept)
    for split in splits[1:]:
        grouping = _crossed(grouping, split_rows(lifetimes, split, kept), splits)
    return grouping


def passing(lifetimes: Lifetimes, filters: Sequence[Filter]) -> Bools:
    """Which rows pass every filter.

    Parameters
    ----------
    lifetimes
        The people.
    filters
        A missing number or date is in no range.

    Returns
    -------
    True or false for each row.

    Examples
    --------
    >>> from kmcore.inputs import load_table, read
    >>> lifetimes = read(load_table(b"time,event,seats\\n3,1,2\\n5,0,40\\n", "a.csv")).lifetimes
    >>> passing(lifetimes, [Filter("seats", low=10)]).tolist()
    [False, True]
    """
    kept = np.ones(len(lifetimes), bool)
    for rule in filters:
        column = _column(lifetimes, rule.column)
        if rule.values is not None:
            texts = column.labels.to_pandas().replace("", MISSING)
            passes = texts.isin(rule.values).to_numpy()
        else:
            values = _magnitudes(column, rule.column)
            passes = values >= (-np.inf if rule.low is None else rule.low)
            passes &= values <= (np.inf if rule.high is None else rule.high)
        kept &= passes[column.codes]
    return kept


def natural_split(lifetimes: Lifetimes, name: str) -> Split:
    """The way to group by a column that suits its values.

    Parameters
    ----------
    lifetimes
        The people.
    name
        The column.

    Returns
    -------
    A split by value; or, past 12 values, into quarters of the people for numbers and into
    calendar periods for dates.

    Examples
    --------
    >>> from kmcore.inputs import load_table, read
    >>> text = "time,event,seats\\n" + "".join(f"3,1,{seats}\\n" for seats in range(20))
    >>> natural_split(read(load_table(text.encode(), "a.csv")).lifetimes, "seats").quantiles
    4
    """
    column = _column(lifetimes, name)
    if len(column.labels) <= FEW_VALUES or column.ordered:
        return Split(name)
    if column.dates is not None:
        days = np.nanmax(values := _magnitudes(column, name)) - np.nanmin(values)
        spans: list[tuple[CalendarPeriod, int]] = [("week", 84), ("month", 366), ("quarter", 1096)]
        return Split(name, period=next((p for p, most in spans if days < most), "year"))
    return Split(name, quantiles=4) if column.numbers is not None else Split(name)


def with_fixed_edges(lifetimes: Lifetimes, split: Split, filters: Sequence[Filter] = ()) -> Split:
    """A split that gives other data the bands that these people get.

    Parameters
    ----------
    lifetimes
        The people.
    split
        One that is not into quantiles comes back as it is.
    filters
        Quantiles are those of the rows that pass them.

    Returns
    -------
    The split, with edges in place of quantiles.

    Examples
    --------
    >>> from kmcore.inputs import load_table, read
    >>> text = "time,event,seats\\n" + "".join(f"3,1,{seats}\\n" for seats in range(20))
    >>> lifetimes = read(load_table(text.encode(), "a.csv")).lifetimes
    >>> with_fixed_edges(lifetimes, Split("seats", quantiles=2)).edges
    (10.0,)
    """
    if not split.quantiles or split.edges:
        return split
    column = _column(lifetimes, split.column)
    people = _people_by_value(lifetimes, column, passing(lifetimes, filters))
    values = _magnitudes(column, split.column)
    known = (people > 0) & ~np.isnan(values)
    edges = _quantile_edges(values[known], people[known], split.quantiles)
    return Split(split.column, edges=tuple(edges.tolist())) if len(edges) else split


def values_of(lifetimes: Lifetimes, name: str) -> list[str]:
    """A column's values as a filter names them.

    Parameters
    ----------
    lifetimes
        The people.
    name
        The column.

    Returns
    -------
    The values that someone has, in natural order.

    Examples
    --------
    >>> from kmcore.inputs import load_table, read
    >>> text = b"time,event,tier\\n3,1,Tier 10\\n5,0,Tier 2\\n"
    >>> values_of(read(load_table(text, "a.csv")).lifetimes, "tier")
    ['Tier 2', 'Tier 10']
    """
    return group_rows(lifetimes, [Split(name)]).labels


def _column(lifetimes: Lifetimes, name: str) -> Column:
    if name not in lifetimes.columns:
        known = ", ".join(list(lifetimes.columns)[:30]) or "none"
        raise DataError(f"There is no column '{name}' to group or filter by. There are: {known}.")
    return lifetimes.columns[name]


def _magnitudes(column: Column, name: str) -> Floats:
    if column.dates is not None:
        return np.where(np.isnat(column.dates), np.nan, column.dates.astype("M8[D]").astype(float))
    if column.numbers is None:
        raise DataError(f"Column '{name}' holds no numbers or dates. Use its values as they are.")
    return column.numbers


def split_rows(lifetimes: Lifetimes, split: Split, kept: Bools) -> Grouping:
    """Group some of the rows by one column.

    Parameters
    ----------
    lifetimes
        The people.
    split
        The column, and how it is cut.
    kept
        Which rows take part. Quantiles are those of these rows.

    Returns
    -------
    Each row's group. A row that is not kept, or whose value nobody has, is in none.

    Examples
    --------
    >>> from kmcore.inputs import load_table, read
    >>> lifetimes = read(load_table(b"time,event,seats\\n3,1,2\\n5,0,40\\n", "a.csv")).lifetimes
    >>> split_rows(lifetimes, Split("seats", edges=(10,)), np.array([True, True])).labels
    ['Under 10', '10 or more']
    """
    column = _column(lifetimes, split.column)
    people = _people_by_value(lifetimes, column, kept)
    present = np.flatnonzero(people)
    if split.period or split.edges or split.quantiles:
        values = _magnitudes(column, split.column)[present]
        known = ~np.isnan(values)
        rank = np.zeros(len(present), np.intp)
        if split.period:
            rank[known], labels = _calendar(values[known].astype("M8[D]"), split.period)
        else:
            edges = (
                np.unique(split.edges)
                if split.edges
                else _quantile_edges(values[known], people[present][known], split.quantiles or 0)
            )
            rank[known] = np.searchsorted(edges, values[known], side="right")
            labels = _range_labels(edges, is_date=column.dates is not None)
        rank[~known] = len(labels)
        used, rank = _renumbered(rank, len(labels) + 1)
        _require_few(len(used), [split])
        labels = [labels[code] if code < len(labels) else MISSING for code in used]
    else:
        _require_few(len(present), [split])
        rank, labels = _by_value(column, present)
    group_of_value = np.full(len(column.labels), -1, np.int16)
    group_of_value[present] = rank
    return Grouping(np.where(kept, group_of_value[column.codes], np.int16(-1)), labels)


def _people_by_value(lifetimes: Lifetimes, column: Column, kept: Bools) -> Floats | Ints:
    count = lifetimes.rows.count
    return np.bincount(column.codes, kept if count is None else kept * count, len(column.labels))


def _by_value(column: Column, present: Ints) -> tuple[Ints, list[str]]:
    texts = [text or MISSING for text in column.labels.take(present).to_pylist()]
    values = column.numbers if column.dates is None else column.dates
    if values is not None:
        by_name = sorted(range(len(texts)), key=lambda place: natural_key(texts[place]))
        order = np.array(by_name, int)[np.argsort(values[present][by_name], kind="stable")]
        labels = list(dict.fromkeys(texts[place] for place in order))
    else:
        labels = list(dict.fromkeys(texts if column.ordered else sorted(texts, key=natural_key)))
    code_of = {label: code for code, label in enumerate(labels)}
    return np.array([code_of[text] for text in texts], int), labels


def period_starts(days: Dates, period: CalendarPeriod) -> Dates:
    """The first day of each date's calendar period.

    Parameters
    ----------
    days
        The dates.
    period
        "week", which starts on a Monday, "month", "quarter" or "year".

    Returns
    -------
    One date for each.

    Examples
    --------
    >>> period_starts(np.array(["2024-05-17"], "M8[D]"), "quarter").astype(str).tolist()
    ['2024-04-01']
    """
    if period == "week":
        return np.asarray(days - (days.astype(int) + 3) % 7)  # 1970 began on a Thursday.
    months = days.astype("M8[M]")
    length = {"month": 1, "quarter": 3, "year": 12}[period]
    return np.asarray(months - months.astype(int) % length, "M8[D]")


def _calendar(days: Dates, period: CalendarPeriod) -> tuple[Ints, list[str]]:
    starts, rank = np.unique(period_starts(days, period), return_inverse=True)
    pattern = {
        "week": "Week of {day}",
        "month": "{month}",
        "quarter": "{year} Q{q}",
        "year": "{year}",
    }
    return rank, [
        pattern[period].format(day=day, month=day[:-3], year=day[:-6], q=(int(day[-5:-3]) + 2) // 3)
        for day in starts.astype(str)
    ]


def _quantile_edges(values: Floats, people: Floats | Ints, parts: int) -> Floats:
    """Edges that are values of the column, so that a count column acts as repeated rows do."""
    if not len(values):
        return values
    order = np.argsort(values)
    below = np.cumsum(people[order])
    places = np.searchsorted(below, below[-1] * np.arange(1, parts) / parts, side="right")
    edges: Floats = np.setdiff1d(values[order[places]], values[order[:1]])
    if len(edges) == 0 and len(above := values[values > values[order[0]]]):
        return np.array(
            [above.min()], float
        )  # Most share the lowest value: split it from the rest.
    return edges


def _range_labels(edges: Floats, is_date: bool) -> list[str]:
    if not len(edges):
        return ["Any"]
    if is_date:
        days = edges.astype("M8[D]")
        middle = [f"{first} to {following - 1}" for first, following in pairwise(days)]
        return [f"Before {days[0]}", *middle, f"From {days[-1]}"]
    for digits in range(6, 18):
        texts = [np.format_float_positional(e, digits, fractional=False, trim="-") for e in edges]
        if len(set(texts)) == len(texts):
            break
    middle = [f"{low} to under {high}" for low, high in pairwise(texts)]
    return [f"Under {texts[0]}", *middle, f"{texts[-1]} or more"]


def _crossed(first: Grouping, second: Grouping, splits: Sequence[Split]) -> Grouping:
    # A row that counts nobody may have a group by one column and none by the other.
    kept, width = (first.codes >= 0) & (second.codes >= 0), len(second.labels)
    pairs = first.codes[kept].astype(np.intp) * width + second.codes[kept]
    used, rank = _renumbered(pairs, len(first.labels) * width)
    _require_few(len(used), splits)
    codes = np.full_like(first.codes, -1)
    codes[kept] = rank
    labels = [f"{first.labels[pair // width]} · {second.labels[pair % width]}" for pair in used]
    return Grouping(codes, labels)


def _renumbered(codes: Ints, kinds: int) -> tuple[Ints, Ints]:
    """The codes that occur, and each row's place among them."""
    occurs = np.bincount(codes, minlength=kinds) > 0
    return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[codes]


def _require_few(groups: int, splits: Sequence[Split]) -> None:
    if groups > MAX_GROUPS:
        names = " and ".join(f"'{split.column}'" for split in splits)
        raise DataError(
            f"Grouping by {names} gives {groups:,} groups, over the limit of {MAX_GROUPS:,}. "
            "Choose a column with fewer values, cut it into ranges, or filter first."
        )
