"""Which column of each table tells who is who. Headers rank the pairs, and values rule them out."""

from dataclasses import replace
from itertools import groupby, product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kmcore.display import listed
from kmcore.errors import DataError
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.recurrence import may_name_people
from kmcore.inputs.joining.identifiers import loose
from kmcore.inputs.joining.sides import Side
from kmcore.inputs.sampling import may_repeat
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import NO_VALUE, Cells, pick, spread, trimmed

_MOST_CANDIDATES = 6
_ROWS_COMPARED = 2000
_NAME = vocabulary.Vocabulary("(sur|full|first|last)?name nom nombre nome naam")
_FIELDS = ("match", "match_second")
_UNRELATED, _ALIKE, _OF_PEOPLE, _SAME = range(4)
"""How well two columns go together. Small whole numbers overlap by chance, and other text not."""


class _Candidate(NamedTuple):
    names: tuple[str, str]
    shared: int


def choose_keys(context: ReadingContext, first: Side, second: Side) -> None:
    """Set each side's key, and offer both for change."""
    sides = (first, second)
    for field, side in zip(_FIELDS, sides, strict=True):
        _offer(context, field, side)
    given = [_given(context, field, side) for field, side in zip(_FIELDS, sides, strict=True)]
    names = [[name] if name else _candidates(s.table) for name, s in zip(given, sides, strict=True)]
    if all(given):
        first.key, second.key = given
        return
    merit, found = _sharing_values(first.table, second.table, list(product(*names)))
    own = names[0][0], names[1][0]
    if merit < _OF_PEOPLE and own[0].casefold() == own[1].casefold() and _rank(first.table, own[0]):
        # Both tables say whose rows they have, and a weaker column must not overrule that.
        merit, found = (
            (merit, found) if own in (one.names for one in found) else (_SAME, [_Candidate(own, 0)])
        )
    if not found:
        raise DataError(nothing_matches(first, second, *own))
    first.key, second.key = best = found[0].names
    for field, side in zip(_FIELDS, sides, strict=True):
        _offer(context, field, side)
    are_numbers = first.table[first.key].holds_numbers
    rivals = [one.names for one in found if one.shared >= 0.9 * found[0].shared]
    is_doubtful = merit == _UNRELATED or (are_numbers and merit < _SAME and len(rivals) > 1)
    if not any(given) and merit <= _ALIKE and _one_counts_its_rows(first, second):
        is_doubtful = True
    if is_doubtful and (not any(given) or len(rivals) > 1):
        place = 0 if given[1] or len({pair[0] for pair in rivals}) > 1 else 1
        side, partner = sides[place], sides[1 - place]
        context.ask(
            _FIELDS[place],
            f"Which column of '{side.name}' names the same people as '{partner.key}' in "
            f"'{partner.name}'?",
            suggested=best[place],
        )


def with_first_person(table: Table, partner: Table) -> Table:
    """A list of identifiers without a header has had its first one taken for the header."""
    name = table.names[0]
    if not table.has_header or _rank(table, name) or len(table.names) > 2:
        return table
    people, header = partner[_candidates(partner)[0]].texts.combine_chunks(), pa.array([name])
    if not pc.any(pc.is_in(loose(trimmed(people)), loose(header))).as_py():
        return table
    columns = {
        f"Column {place}": Cells(pa.chunked_array([pa.array([text]), *cells.texts.chunks]))
        for place, (text, cells) in enumerate(table.columns.items(), 1)
    }
    numbers = np.append(table.row_numbers[0] - 1 if len(table) else 1, table.row_numbers)
    return replace(table, columns=columns, row_numbers=numbers, has_header=False)


def nothing_matches(first: Side, second: Side, *keys: str) -> str:
    examples = [
        f"'{key}' in '{side.name}' has {listed(_examples(side.table[key])) or 'no values'}"
        for side, key in zip((first, second), keys, strict=True)
    ]
    return (
        f"Nobody in '{second.name}' was found in '{first.name}'. {examples[0]}, while "
        f"{examples[1]}. Choose the column that tells who is who in each table."
    )


def _examples(cells: Cells) -> list[str]:
    return [text[:40] for text in dict.fromkeys(cells.sample)][:2]


def _offer(context: ReadingContext, field: str, side: Side) -> None:
    context.choose(field, side.key or None, [(name, name) for name in side.table.names])


def _given(context: ReadingContext, field: str, side: Side) -> str:
    name = side.table.spelled(getattr(context.given, field))
    if name and name not in side.table.columns:
        text = f"There is no column '{name}' in '{side.name}'. Which one tells who is who?"
        context.ask(field, text, suggested=_candidates(side.table)[0])
    return name


def _candidates(table: Table) -> list[str]:
    names = [name for name in table.names if _rank(table, name) or may_name_people(table, name)]
    names.sort(key=lambda name: (-_rank(table, name), -len(table[name].kinds)))
    return names[:_MOST_CANDIDATES] or [table.names[0]]


def is_name(header: str) -> bool:
    """People share names, so that those are the last resort."""
    return _NAME.within(header) and not vocabulary.plain(header).startswith(("user", "login"))


def _rank(table: Table, name: str) -> float:
    rank = roles.rank_by(roles.PERSON_RULES, name, table[name])
    return rank or (roles.RELATED if roles.is_identifier(name) else roles.ABSURD)


def _merit(first: Table, second: Table, names: tuple[str, str]) -> int:
    ranks = sorted([_rank(first, names[0]), _rank(second, names[1])])
    subjects = [vocabulary.ID.removed_from(name) for name in names]
    is_text = not (first[names[0]].holds_numbers or second[names[1]].holds_numbers)
    is_same = subjects[0] == subjects[1]
    variety = sorted(
        len(c.kinds) / max(len(c.sample), 1) for c in (first[names[0]], second[names[1]])
    )
    is_of_a_group = ranks[0] <= roles.SURE and variety[1] < 0.5  # Like 'manager id'.
    if is_of_a_group or any(map(is_name, names)):
        return _UNRELATED
    longer = first[names[0]] if len(first) >= len(second) else second[names[1]]
    if ranks[1] == roles.RELATED and may_repeat(longer):
        return _ALIKE
    if ranks[1] and (is_text or (is_same and subjects[0])):
        return _SAME
    if ranks[0] > roles.SURE or (ranks[1] > roles.SURE and not all(subjects)):
        return _OF_PEOPLE
    is_varied = variety[0] > 0.5
    return _ALIKE if ranks[0] or (is_text and (is_same or is_varied)) else _UNRELATED


def _sharing_values(
    first: Table, second: Table, pairs: list[tuple[str, ...]]
) -> tuple[int, list[_Candidate]]:
    """The pairs of the best merit that have values in common, the likeliest first."""
    short, long = (0, 1) if len(first) <= len(second) else (1, 0)
    tables, whole = (first, second), dict[str, pa.Array]()

    def shared(names: tuple[str, str]) -> int:
        texts = tables[short][names[short]].texts
        some = loose(trimmed(pick(texts, spread(len(texts), _ROWS_COMPARED))))
        if names[long] not in whole:
            whole[names[long]] = loose(trimmed(tables[long][names[long]].texts.combine_chunks()))
        common = whole[names[long]].filter(pc.is_in(whole[names[long]], some)).unique()
        return len(set(common.to_pylist()) - NO_VALUE)

    merits = {(a, b): _merit(first, second, (a, b)) for a, b in pairs}
    for merit, equals in groupby(sorted(merits, key=lambda pair: -merits[pair]), merits.get):
        if found := [_Candidate(names, count) for names in equals if (count := shared(names))]:
            most = max(candidate.shared for candidate in found)
            found.sort(key=lambda one: _order(first, second, one, most), reverse=True)
            return merit or _UNRELATED, found
    return _UNRELATED, []


def _order(first: Table, second: Table, one: _Candidate, most: int) -> tuple[float, ...]:
    """A subscription's own number goes before its customer's, who may have several."""
    columns = list(zip((first, second), one.names, strict=True))
    unique = sum(not may_repeat(table[name]) for table, name in columns)
    ranks = sum(_rank(table, name) for table, name in columns)
    return round(one.shared / most, 1), unique, ranks, one.shared


def _one_counts_its_rows(first: Side, second: Side) -> bool:
    """An 'id' that runs 1, 2, 3 down the shorter table may number its rows, and not people."""
    short, long = sorted((first, second), key=lambda side: len(side.table))
    cells = short.table[short.key]
    if len(short.table) == len(long.table) or not cells.holds_numbers:
        return False
    return (
        bool((np.abs(np.diff(cells.numbers("."))) == 1).mean() > 0.9) if len(cells) > 2 else False
    )
