"""Join a second table to the first, and account for every row of both."""

from dataclasses import dataclass, replace

import numpy as np

from kmcore.display import counted, listed
from kmcore.errors import DataError
from kmcore.inputs.choices import JOIN_FIELDS, NO_CHOICES, Choices
from kmcore.inputs.context import ReadingContext, Unsure
from kmcore.inputs.files import limits
from kmcore.inputs.joining.activity import with_activity
from kmcore.inputs.joining.cancellations import with_cancellations
from kmcore.inputs.joining.identifiers import NOBODY, are_rounded, are_totals, match
from kmcore.inputs.joining.keys import choose_keys, is_name, nothing_matches, with_first_person
from kmcore.inputs.joining.kinds import Profile, choose_kind, choose_main
from kmcore.inputs.joining.more_people import with_more_people
from kmcore.inputs.joining.sides import Pair, Side, count_people, is_among
from kmcore.inputs.joining.traits import with_traits
from kmcore.inputs.report import BLANK_ROW, RowReport
from kmcore.inputs.table import Table

CHOICES_USED = (
    *JOIN_FIELDS,
    "day_first",
    "shape",
    "start",
    "end",
    "timestamp",
    "duration",
    "as_of",
)
"""No other choice changes the joined table."""

_TOTAL = "A total, not a person"
_WITHOUT_A_ROW = {
    "cancellations": "count as still there",
    "activity": "count from their sign-up",
    "traits": "count all the same",
}


@dataclass(frozen=True, eq=False)
class Joined:
    """Two tables as one, and what did not match."""

    table: Table
    """For `read`, which passes on any question or problem that stands in the way of the join."""
    sentence: str = ""
    """What was matched on what, and how many were found. It quotes no person's cells."""
    unmatched: tuple[RowReport, ...] = ()
    """For the first table and the second, the rows that found no partner, each with the reason."""
    kind: str | None = None
    """What `join_as` came to."""
    row_offsets: tuple[int | None, int | None] = (0, None)
    """What was added to each table's row numbers. None where its rows only gave cells."""


def join_tables(
    first: Table,
    second: Table,
    choices: Choices = NO_CHOICES,
    names: tuple[str, str] = ("first table", "second table"),
) -> Joined:
    r"""Match two tables on an identifier, without ever multiplying people.

    One lists the people, and the other holds cancellations, activity, traits or further people.
    They may come in either order.

    Parameters
    ----------
    first, second
        From `load_table`.
    choices
        Its `match`, `match_second`, `join_as`, `people_from` and `repeated` overrule what is
        worked out. Pass the same choices to `read`.
    names
        What messages call the tables. A name like "cancellations.csv" also tells what one holds.

    Returns
    -------
    The table for `read`, and the rows that did not match. Bad content never raises.

    Examples
    --------
    >>> from kmcore.inputs import load_table, read
    >>> people = load_table(b"id,signed up\n007,2024-01-01\n008,2024-01-11\n", "people.csv")
    >>> left = load_table(b"customer,cancelled on\n7,2024-01-31\n9,2024-01-15\n", "left.csv")
    >>> joined = join_tables(people, left)
    >>> rows = read(joined.table).lifetimes.rows
    >>> rows.duration.tolist(), rows.event.tolist()
    ([30.0, 20.0], [True, False])
    >>> joined.unmatched[1].frame()["customer"].tolist()
    ['9']
    """
    if first.open_question(choices):
        return Joined(first)
    context = ReadingContext(first, choices)
    if names[0] == names[1]:
        names = (names[0], f"{names[1]} (2)")
    if not second.question:  # A note on which sheet was read says no more than the sheet's name.
        context.notes += [f"In '{names[1]}': {n}" for n in second.notes if f"'{names[1]}'" not in n]
    for text in (*second.cautions, *(second.notes if second.question else ())):
        context.caution(f"In '{names[1]}': {text}")
    try:
        joined = _joined(context, Side(first, names[0]), Side(second, names[1]))
    except Unsure as unsure:
        joined = Joined(replace(first, question=unsure.question))
    except DataError as error:
        joined = Joined(replace(first, problem=str(error)))
    table = replace(
        joined.table,
        options=tuple(context.options.values()),
        notes=tuple(note for note in context.notes if note not in context.cautions),
        cautions=tuple(context.cautions),
        decimal=first.decimal if first.decimal == second.decimal else None,
    )
    return replace(joined, table=table)


def _joined(context: ReadingContext, first: Side, second: Side) -> Joined:
    for side, partner in ((first, second), (second, first)):
        side.table = with_first_person(side.table, partner.table)
        if not len(side.table):
            raise DataError(f"'{side.name}' has no rows, so there is nothing to match.")
    choose_keys(context, first, second)
    main, other = Profile(first), Profile(second)
    if not (is_first := choose_main(context, main, other)):
        main, other = other, main
    matches = match(main.side.table[main.side.key], other.side.table[other.side.key])
    is_anyone_found = (matches.of_other != NOBODY).any()
    can_join = is_anyone_found or main.shared_timing(other)
    kind = choose_kind(context, main, other, matches) if can_join else ""
    if not is_anyone_found and kind != "people":
        raise DataError(nothing_matches(first, second, first.key, second.key))
    pair, adds_rows = Pair(context, main.side, other.side, matches), kind in ("activity", "people")
    rows = len(main.side.table) + (len(other.side.table) if adds_rows else 0)
    limits.require_extent(rows, len(main.side.table.names) + len(pair.added))
    keys = f"'{first.key}'" + ("" if first.key == second.key else f" and '{second.key}'")
    if kind == "people":
        table = with_more_people(pair, main, other)
        sentence = (
            f"The {counted(len(other.side.table), 'row')} of '{other.side.name}' are added to "
            f"those of '{main.side.name}'. Going by {keys}, "
            f"{counted(count_people(matches.of_other), 'person is', 'people are')} in both."
        )
    else:
        sentence = f"Matched on {keys}: {_found(pair, kind)} {_list_unmatched(pair, kind)}"
        table = _widened(pair, main, other, kind)
    offset = pair.offset if adds_rows else None
    if offset:
        context.notes.append(
            f"Among the rows set aside, row {offset + 2:,} is row 2 of '{other.side.name}'."
        )
    reports = (first.report(), second.report())
    return Joined(table, sentence, reports, kind, (0, offset) if is_first else (offset, 0))


def _widened(pair: Pair, main: Profile, other: Profile, kind: str) -> Table:
    _note_changes(pair)
    if kind == "traits":
        return with_traits(pair)
    if kind == "activity":
        return _without_the_nameless(pair, with_activity(pair, main))
    return _without_the_nameless(pair, with_cancellations(pair, main, other))


def _found(pair: Pair, kind: str) -> str:
    found, people = count_people(pair.matches.of_other), count_people(pair.matches.of_main)
    text = (
        f"{found:,} of the {counted(people, 'person', 'people')} in '{pair.main.name}' "
        f"{'is' if found == 1 else 'are'} in '{pair.other.name}'."
    )
    return f"{text} The others {_WITHOUT_A_ROW[kind]}." if found < people else text


def _list_unmatched(pair: Pair, kind: str) -> str:
    """List the rows of both tables that found nobody, and say how many the other table has."""
    main, other, (of_main, of_other, people, _) = pair.main, pair.other, pair.matches
    for side, person in ((main, of_main), (other, of_other)):
        if (is_nobody := person == NOBODY).any():
            cells = side.table[side.key]
            codes, names = cells.encoded
            side.list_rows(_is_blank(side), BLANK_ROW)
            side.list_rows(are_totals(names)[codes], _TOTAL)
            side.list_rows(is_nobody & cells.is_empty, f"'{side.key}' is empty", side.key)
            reason = f"'{side.key}' was rounded by a spreadsheet"
            side.list_rows(is_nobody & are_rounded(names)[codes], reason, side.key)
    main.list_rows(~is_among(of_main, of_other, people), f"Not in '{other.name}'")
    other.list_rows(of_other == NOBODY, f"Not in '{main.name}'")
    rows = sum(len(part.rows) for part in other.unmatched if part.reason not in (BLANK_ROW, _TOTAL))
    if not rows:
        return f"Every row of '{other.name}' matched."
    text = (
        f"{rows:,} of the {counted(len(other.table), 'row')} of '{other.name}' matched nobody, "
        f"and {'is' if rows == 1 else 'are'} left out."
    )
    if kind == "cancellations":
        pair.context.caution(f"{text} If identifiers are mistyped, retention is too high.")
    elif not pair.are_few(rows * people // len(other.table)):
        pair.context.caution(text)
    return text


def _is_blank(side: Side) -> np.ndarray:
    blank = side.table[side.key].is_empty.copy()
    for cells in side.table.columns.values():
        rows = np.flatnonzero(blank)
        blank[rows] = [not text for text in cells.at(rows)]
    return blank


def _without_the_nameless(pair: Pair, table: Table) -> Table:
    """Nothing could be found about them, which would pass for staying or for silence."""
    numbers = pair.main.table.row_numbers[pair.matches.of_main == NOBODY]
    if not len(numbers):
        return table
    reason = f"'{pair.main.key}' names nobody to look for in '{pair.other.name}'"
    return replace(table, unusable=((reason, numbers), *table.unusable))


def _note_changes(pair: Pair) -> None:
    of_main = pair.matches.of_main
    namesakes = int(np.count_nonzero(of_main != NOBODY)) - count_people(of_main)
    if namesakes and is_name(pair.main.key):
        pair.context.caution(
            f"People are matched by '{pair.main.key}', though namesakes may be different people: "
            f"{counted(namesakes, 'row repeats', 'rows repeat')} a name."
        )
    if respelled := pair.matches.respelled:
        pair.context.notes.append(
            f"{counted(respelled, 'identifier')} matched once case, spaces, leading zeros and a "
            "spreadsheet's '.0' were ignored."
        )
    if renamed := [f"'{new}'" for name, new in pair.added.items() if name != new]:
        pair.context.notes.append(
            f"The tables share column names, so '{pair.other.name}' gives {listed(renamed)}."
        )
