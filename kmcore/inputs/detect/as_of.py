"""The last day that a file covers. Mistyped and scheduled dates lie beyond it."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.construct import Rows
from kmcore.curve import kaplan_meier
from kmcore.display import counted
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect.date_values import are_terms
from kmcore.inputs.text.cells import spread

_QUIET_DAYS = 31
_RECENT_DAYS_WITH_DATES = 20
_FEWEST_DAYS = 6
_FURTHEST_SCHEDULED = 366
_SHORT_TAIL, _FEW = 62, 10
_ROWS_COMPARED = 20_000
_DOUBTFUL, _PLAIN = 15, 100
"""How many dates were due for each that came, where late ones may be strays, and surely are."""
_CHANCE = 2.5
"""In standard deviations."""


class LastDay(NamedTuple):
    latest: int
    """The last date that is not in the future, in days since 1970."""
    ordinary: int
    """The last one before the dates thin out abruptly, if they do."""
    is_sure: bool = True
    has_evidence: bool = True
    """Whether anything speaks for `ordinary` over `latest`."""


def last_day(
    *columns: Ints, sure_from: float = _PLAIN, people: Sequence[Floats | None] = ()
) -> LastDay:
    """Dates come at some rate until the file was made. Strays come at a small part of that rate.

    Where rows are counted, `people` has the counts for each of the columns.
    """
    today = _today()
    past = [
        (days[is_past], people_at(counts, is_past))
        for days, counts in zip_longest(columns, people)
        if (is_past := (days <= today) if counts is None else (days <= today) & (counts > 0)).any()
    ]
    if not past:
        return LastDay(today - 1, today - 1)
    first, latest = min(int(d.min()) for d, _ in past), max(int(d.max()) for d, _ in past)
    by_day = sum(np.bincount(days - first, counts, latest - first + 1) for days, counts in past)
    days = np.flatnonzero(by_day)
    rows = np.asarray(by_day)[days]
    later = rows.sum() - np.cumsum(rows)
    shortfall, rate = 0.0, 0.0
    few = np.flatnonzero((later <= max(2, 0.05 * rows.sum())) & (days < days[-1] - 7))
    for place in few[few >= _FEWEST_DAYS][:: len(few) // 100 + 1]:
        since = max(place - _RECENT_DAYS_WITH_DATES, 0)
        usual = np.median(rows[since : place + 1]) * (place - since) / (days[place] - days[since])
        if (due := usual * (days[-1] - days[place]) / later[place]) > shortfall:
            shortfall, rate = due, usual
    if shortfall < _DOUBTFUL:
        return LastDay(latest, latest)
    ordinary = first + _end_of_flow(days, rows, rate / 8, few[0])
    return LastDay(latest, ordinary, shortfall >= sure_from)


def _today() -> int:
    return int(np.datetime64("today").astype(int)) + 1  # It is already tomorrow somewhere.


def people_at(people: Floats | None, rows: Bools | Ints) -> Floats | None:
    return None if people is None else people[rows]


def rows_of_some(people: Floats | None, rows: int) -> Ints:
    """Rows from all over the table, where a counted one comes as often as its people would."""
    if people is None:
        return spread(rows, _ROWS_COMPARED)
    return np.searchsorted(np.cumsum(people), spread(int(people.sum()), _ROWS_COMPARED), "right")


def _end_of_flow(days: Ints, rows: Ints, rate: float, earliest: int = 0) -> int:
    """The day up to which dates come faster than `rate`, and after which they come slower."""
    return int(days[earliest:][(np.cumsum(rows) - rate * days)[earliest:].argmax()])


def last_day_of_stays(
    begin: Ints, finish: Ints, left: Bools, people: Floats | None = None
) -> LastDay:
    """Ends long after the last start are real only if about as many came as were due."""
    found = last_day(begin, finish[left], people=(people, people_at(people, left)))
    starts = last_day(begin, sure_from=_DOUBTFUL, people=(people,))
    last_start = min(starts.ordinary, found.ordinary)
    tail = found.ordinary - last_start
    # Ends beyond today show that some are scheduled. Stopping a little early bends no curve.
    has_scheduled = np.count_nonzero(left & (finish > _today())) >= _FEW
    if has_scheduled and _lull_beyond_chance(begin) < tail <= _SHORT_TAIL:
        return LastDay(found.latest, last_start)
    if tail <= 14:
        return found._replace(is_sure=found.is_sure or starts.ordinary <= found.ordinary)
    rows = rows_of_some(people, len(begin))
    rows = rows[begin[rows] <= last_start]
    begin, finish, left = begin[rows], finish[rows], left[rows]
    came = finish[left & (finish > last_start) & (finish <= found.ordinary)]
    due = _leavers_due(begin, finish, left, last_start, found.ordinary)
    if due >= 10 and len(came) < due / 2:
        days, counts = np.unique(np.append(came, last_start), return_counts=True)
        recent = np.count_nonzero(left & (finish > last_start - 90) & (finish <= last_start)) / 90
        ordinary = _end_of_flow(days, counts, recent / 2)
        still_came = int(np.count_nonzero(came > ordinary))
        still_due = _leavers_due(begin, finish, left, ordinary, found.ordinary)
        if still_due >= 10 and still_came < still_due / 2:
            return LastDay(found.latest, ordinary, still_came < still_due / 4)
    is_scheduled = left.all() and np.count_nonzero(came < found.ordinary) > max(5, len(rows) / 20)
    can_foresee = last_start - begin.min() >= found.ordinary - last_start
    if is_scheduled and (
        (can_foresee and len(came) > 1.5 * due) or are_terms((finish - begin).astype(float), 4)
    ):
        return LastDay(found.latest, last_start, is_sure=False)
    is_foreseeable = last_start - begin.min() >= 2 * (found.ordinary - last_start)
    if is_foreseeable and _is_unusual(len(came), due, int((left & (finish <= last_start)).sum())):
        return LastDay(found.latest, last_start, is_sure=False)
    may_be_scheduled = is_foreseeable and found.ordinary - last_start <= _FURTHEST_SCHEDULED
    if found.ordinary < found.latest and not found.is_sure:
        due = _leavers_due(begin, finish, left, found.ordinary, found.latest)
        return found._replace(is_sure=due >= 15)
    if may_be_scheduled and found.ordinary - last_start > _lull_beyond_chance(begin):
        # At about the usual rate, no date tells scheduled ends from those of a closed cohort.
        return LastDay(found.latest, last_start, is_sure=False, has_evidence=False)
    return found


def _lull_beyond_chance(begin: Ints) -> float:
    """So many days without a start are too many, going by the gaps between the recent ones."""
    gaps = np.diff(np.unique(begin)[-_RECENT_DAYS_WITH_DATES:])
    return float(min(2 * gaps.max(), 4 * gaps.mean())) if len(gaps) else 0


def _is_unusual(came: int, due: float, seen: int) -> bool:
    """Whether chance cannot explain the difference. `due` is itself estimated, from `seen` ends."""
    if min(due, seen) < 10 or 0.8 < came / due < 1.25:
        return False
    return bool(abs(came - due) > _CHANCE * np.sqrt(due + due**2 / seen))


def _leavers_due(begin: Ints, finish: Ints, left: Bools, day: int, until: int) -> float:
    """How many of those there on `day` would leave by `until`, at the rates seen before `day`."""
    duration = np.maximum(np.minimum(finish, day) - begin, 0).astype(float)
    curve = kaplan_meier(Rows(duration, left & (finish <= day), None, None).counts())
    age = duration[finish > day]
    now, then = (
        curve.points(np.minimum(ages, curve.time[-1])).survival for ages in (age, age + until - day)
    )
    return float((1 - then[now > 0] / now[now > 0]).sum())


def choose_as_of(context: ReadingContext, found: LastDay, *columns: Ints) -> int:
    """The user's date, or else the last ordinary one. `columns` hold the dates that were judged."""
    latest, ordinary = (str(np.datetime64(day, "D")) for day in found[:2])
    default = ordinary
    strays = 0
    if found.ordinary < found.latest:
        strays = sum(int(((d > found.ordinary) & (d <= found.latest)).sum()) for d in columns)
    if not found.is_sure and strays and not context.given.as_of:
        text = (
            f"The file seems to stop on {ordinary}, but has {counted(strays, 'date')} after that, "
            "perhaps scheduled or mistyped. Until when does the data run?"
        )
        context.choose("as_of", None)
        answers = [(ordinary, ordinary), (latest, latest)]
        suggested = ordinary if found.has_evidence else None
        default = context.doubt("as_of", text, answers, latest, suggested) or latest
    chosen = context.date_choice("as_of", default)
    if chosen is None:
        chosen = int(np.datetime64(default).astype(int))
    if strays and chosen == found.ordinary:
        context.caution(
            f"The data is taken to end on {ordinary}, ignoring "
            f"{counted(strays, 'later date')} as scheduled or mistyped."
        )
    elif chosen > (last := found.ordinary if found.is_sure else found.latest) + _QUIET_DAYS:
        context.caution(
            f"The data is taken to run {chosen - last:,} days after {np.datetime64(last, 'D')}, "
            "when its dates stop, so retention is too high if it was exported earlier."
        )
    return chosen
