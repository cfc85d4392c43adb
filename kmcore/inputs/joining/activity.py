"""People and their log become one log, in which signing up is everyone's first activity."""

from dataclasses import replace

import numpy as np

from kmcore.arrays import Bools, Dates, Ints
from kmcore.display import counted, listed
from kmcore.errors import DataError
from kmcore.inputs.choices import NO_CHOICES, Choices
from kmcore.inputs.context import ReadingContext, Unsure
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.as_of import last_day
from kmcore.inputs.detect.timestamp_column import timestamp_guess
from kmcore.inputs.joining.identifiers import NOBODY
from kmcore.inputs.joining.kinds import Profile
from kmcore.inputs.joining.sides import (
    Pair,
    Side,
    as_cells,
    blanks,
    count_people,
    row_of_each,
    stacked,
    taken,
)
from kmcore.inputs.shapes.event_log import leaving_column
from kmcore.inputs.table import Table

_SURELY_DUE = 5
_USUAL_WAIT = 31


def with_activity(pair: Pair, main: Profile) -> Table:
    people, log, (of_main, of_other, everyone, _) = pair.main, pair.other, pair.matches
    start = _dated_column(pair, people, "start", main.start, {n: n for n in people.extras})
    when = _dated_column(pair, log, "timestamp", timestamp_guess(log.table, log.key), pair.added)
    started, active = pair.dates(people, start), pair.dates(log, when)
    by_start = np.argsort(started, kind="stable")
    own_row = row_of_each(of_main, by_start[~np.isnat(started[by_start])], everyone)
    signed_up = np.append(started, np.datetime64("NaT"))[own_row]
    is_known = (of_other != NOBODY) & ~np.isnat(active)
    too_early = _before_the_log(pair, signed_up, of_other[is_known], active[is_known])
    unusable = {
        f"Signed up before '{log.name}' begins": too_early[of_main],
        "The person has an earlier row": (own_row[of_main] != np.arange(len(of_main)))
        & (of_main != NOBODY)
        & ~np.isnat(started),
    }
    rows = _rows_used(pair, signed_up[of_other], active, too_early[of_other], start)
    event = _leaving_column(log, when)
    first_visit = row_of_each(of_other, rows[np.argsort(active[rows], kind="stable")], everyone)
    empty = blanks(len(rows))
    columns = {name: stacked(cells, empty) for name, cells in people.table.columns.items()}
    identifiers = people.table[people.key]
    columns[people.key] = stacked(identifiers, taken(identifiers, own_row[of_other[rows]]))
    for name, new in pair.added.items():
        cells = log.table[name]
        if name == when:
            at_start, cells = as_cells(started, people.table[start]), as_cells(active, cells)
        else:  # People are grouped by their first row. An amount or an event must not double.
            is_label = name != event and not cells.holds_numbers
            at_start = taken(cells, np.where(is_label, first_visit[of_main], NOBODY))
        columns[new] = stacked(at_start, taken(cells, rows))
    if main.tells_stays:
        ignored = listed(f"'{name}'" for name in filter(None, [*main.ends[:1], main.status]))
        if ignored:
            pair.context.caution(f"Who has left goes by '{log.name}', and not by {ignored}.")
    numbers = people.table.row_numbers
    return replace(
        people.table,
        columns=columns,
        row_numbers=np.append(numbers, log.table.row_numbers[rows] + pair.offset),
        implied=Choices(
            shape="activity",
            customer=people.key,
            timestamp=pair.added[when],
            event=None if event else "",
            as_of=_last_day_covered(started, active[is_known]),
        ),
        unusable=tuple((why, numbers[which]) for why, which in unusable.items() if which.any()),
    )


def _dated_column(
    pair: Pair, side: Side, field: str, guess: roles.Guess, names: dict[str, str]
) -> str:
    """`names` has the side's columns, with what they are called in the joined table."""
    what = "signed up" if field == "start" else "was active"
    if not guess.candidates:
        raise DataError(f"No column of '{side.name}' says when each person {what}.")
    offered = [(new, new) for new in names.values()]
    sure = names.get(guess.sure or "") if not guess.rivals else None
    chosen = pair.context.choose(field, sure, offered)
    if chosen is None:
        answers = [(names[name], names[name]) for name in guess.candidates[:8] if name in names]
        text = f"Which column of '{side.name}' says when each person {what}?"
        pair.context.ask(field, text, answers, names.get(guess.suggested or ""))
    own = {new.casefold(): name for name, new in names.items()}
    if chosen.casefold() not in own:
        raise DataError(f"'{side.name}' has no column '{chosen}'. Choose when each person {what}.")
    return own[chosen.casefold()]


def _rows_used(pair: Pair, signed_up: Dates, active: Dates, too_early: Bools, start: str) -> Ints:
    """The log's rows that count. Those without a date go on, for the reader to report."""
    log = pair.other
    log.list_rows(log.is_overlong, "The row has more cells than the header")
    log.list_rows(np.isnat(signed_up), f"The person has no date in '{start}'")
    log.list_rows(too_early, "The person signed up before the log begins")
    if early := log.list_rows(active < signed_up, "Before the person signed up"):
        text = f"{counted(early, 'row')} of '{log.name}' from before sign-up"
        pair.tell(f"{text} {'is' if early == 1 else 'are'} left out.", early, len(log.table))
    is_used = pair.matches.of_other != NOBODY
    for part in log.unmatched:
        is_used[part.rows] = False
    return np.flatnonzero(is_used)


def _before_the_log(pair: Pair, signed_up: Dates, person: Ints, active: Dates) -> Bools:
    """For each person, whether the log lacks their first days, which would pass for silence.

    It does if several of those who signed up before its first day were due to be active by then.
    """
    nobody = np.zeros(len(signed_up), bool)
    if not len(active):
        return nobody
    days = active.view(np.int64)
    begins = np.datetime64(-last_day(-days).ordinary, "D")
    is_early, is_later = signed_up < begins, signed_up >= begins
    first = np.full(len(signed_up), np.iinfo(np.int32).max, np.int64)
    np.minimum.at(first, person, days)
    waits = np.sort(first[is_later] - signed_up[is_later].view(np.int64))
    if len(waits) < _SURELY_DUE:
        waits = np.array([_USUAL_WAIT])
    due = np.searchsorted(waits, (begins - signed_up[is_early]).view(np.int64)).sum() / len(waits)
    seen = count_people(person[active < begins])
    if due < _SURELY_DUE or seen > due / 4:
        return nobody
    pair.context.caution(
        f"{counted(int(is_early.sum()), 'person', 'people')} who signed up before "
        f"'{pair.other.name}' begins, on {begins}, are left out."
    )
    return is_early


def _last_day_covered(started: Dates, active: Dates) -> str | None:
    """Set where sign-ups go on after the log has stopped, when everyone would seem silent."""
    if not len(active):
        return None
    last = np.datetime64(last_day(active.view(np.int64)).ordinary, "D")
    return str(last) if (started > last).any() else None


def _leaving_column(log: Side, when: str) -> str:
    try:
        return leaving_column(ReadingContext(log.table, NO_CHOICES), log.key, when)
    except (Unsure, DataError):
        return ""
