"""Find the column of a file that says why, or in what way, people left."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kmcore.arrays import Bools, Floats, Ints
from kmcore.counts import sum_by
from kmcore.immutable import Immutable
from kmcore.inputs.detect.statuses import says_left
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import NO_VALUE
from kmcore.lifetimes import Column, Lifetimes

NOT_GIVEN = "No reason given"
OTHER_REASONS = "All other reasons"
MOST_REASONS = 7

_MOST_LABELS = 200
_FEW_CELLS = 1_000_000
_NAMES_REASON = re.compile(r"reason|cause|why|motiv|motif|grund|raison|reden|причин", re.I)
_MAY_NAME_REASON = re.compile(r"type|kind|categor|outcome|status|code", re.I)
_OTHER_EXIT = re.compile(
    r"dismiss|fired|retire|laid.?off|lay.?off|redundan|volunt|refund|chargeback|default|"
    r"fraud|banned|withdr|transplant|graduat|discharg|repaid|prepaid|paid.?off|expel",
    re.I,
)


class Exits(NamedTuple):
    """The kinds of exit in a status column."""

    counted: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    """Those that the reading does not count as leaving."""


@dataclass(frozen=True, eq=False)
class Reasons(Immutable):
    """Row i left for the reason `labels[codes[i]]`, or is still there if its code is -1."""

    codes: Ints
    labels: list[str]
    """The commonest first."""


def exits_in(lifetimes: Lifetimes, status: str | None) -> Exits:
    column = lifetimes.columns.get(status or "")
    if column is None or not _has_labels(column):
        return Exits()
    left, stayed = _people(lifetimes, column)
    texts = column.labels.to_pylist()
    counted = [texts[code] for code in np.flatnonzero(left)]
    rest = [texts[code] for code in np.flatnonzero((stayed > 0) & (left == 0))]
    if all(text.isdigit() for text in (*counted, *rest)):  # As in R: 0 is censored, 1, 2... exits.
        others = [text for text in rest if int(text)] if "0" in rest else []
    else:
        others = [text for text in rest if _is_exit(text)]
    return Exits(tuple(sorted(counted)), tuple(sorted(others))) if counted else Exits()


def reason_columns(lifetimes: Lifetimes, status: str | None) -> list[str]:
    """The columns that tell leavers apart and say nothing of the others, the likeliest first."""
    is_small = len(lifetimes) * len(lifetimes.columns) <= _FEW_CELLS
    has_others, found = bool(exits_in(lifetimes, status).others), {}
    for name in lifetimes.columns:
        is_named = bool(_NAMES_REASON.search(name))
        is_hinted = bool(_MAY_NAME_REASON.search(name)) or vocabulary.LEAVING.within(name)
        # Reading every column of a large file would hold up the page.
        if name == lifetimes.id_column or not (is_small or is_named or is_hinted or name == status):
            continue
        column = lifetimes.columns[name]
        if not _has_labels(column) or (
            column.numbers is not None and not is_named and name != status
        ):
            continue
        if name == status and has_others:
            found[name] = (False, 0)
        elif (kinds := _kinds_of_leaver(lifetimes, column, name == status, is_named)) > 1:
            found[name] = (not is_named or kinds > 2 * MOST_REASONS, kinds)
    return sorted(found, key=found.__getitem__)


def reasons_in(lifetimes: Lifetimes, name: str, status: str | None) -> Reasons:
    """Exits that the reading does not count compete with those that it does, so they are in."""
    column, left = lifetimes.columns[name], lifetimes.rows.event
    if status and (others := exits_in(lifetimes, status).others):
        kinds = lifetimes.columns[status]
        left = left | np.isin(kinds.labels.to_pylist(), others)[kinds.codes]
    people = sum_by(column.codes, _weights(lifetimes, left), len(column.labels))
    texts, name_of, sizes = column.labels.to_pylist(), dict[str, str](), dict[str, float]()
    for code in np.argsort(-people, kind="stable")[: np.count_nonzero(people)]:
        key = _key(texts[code])
        name_of.setdefault(key, texts[code] if key else NOT_GIVEN)
        sizes[key] = sizes.get(key, 0) + people[code]
    given = sorted(filter(None, sizes), key=lambda key: -sizes[key])
    if len(given) > MOST_REASONS:
        name_of |= dict.fromkeys(given[MOST_REASONS - 1 :], OTHER_REASONS)
    labels = list(dict.fromkeys(name_of[key] for key in (*given, "") if key in sizes))
    place = np.array([labels.index(name_of.get(_key(text), labels[0])) for text in texts], np.int8)
    return Reasons(np.where(left, place[column.codes], np.int8(-1)), labels)


def _kinds_of_leaver(lifetimes: Lifetimes, column: Column, is_status: bool, is_named: bool) -> int:
    """How many values the leavers have, if those who stayed have none of them."""
    left, stayed = _people(lifetimes, column)
    keys = np.array([_key(text) for text in column.labels.to_pylist()])
    if not (is_status or is_named):
        # A trait would be known of those who stayed too, had there been many.
        if stayed.sum() < 10:
            return 0
        if not 10 * len(set(keys[left > 0])) <= left.sum():
            return 0
    # A few who gave notice, or came back, have a reason while they are still there.
    usual = keys[stayed.argmax()] if stayed.any() else ""
    is_reason: Bools = (keys != usual) & (keys != "") & (left > 0)
    if not is_status and stayed[is_reason].sum() > stayed.sum() / 20:
        return 0
    if is_status:
        is_reason &= [not vocabulary.YES.match(key) or key.isdigit() for key in keys]
    return len(set(keys[is_reason])) if left[is_reason].sum() >= left.sum() / 5 else 0


def _has_labels(column: Column) -> bool:
    return column.dates is None and len(column.labels) <= _MOST_LABELS


def _is_exit(text: str) -> bool:
    meaning = says_left(text)
    return meaning or (meaning is None and bool(_OTHER_EXIT.search(text)))


def _people(lifetimes: Lifetimes, column: Column) -> tuple[Floats, Floats]:
    """How many with each label left, and how many did not."""
    slots = 2 * column.codes.astype(np.intp) + lifetimes.rows.event
    stayed, left = sum_by(slots, lifetimes.rows.count, 2 * len(column.labels)).reshape(-1, 2).T
    return left, stayed


def _weights(lifetimes: Lifetimes, rows: Bools) -> Floats:
    return rows.astype(float) if lifetimes.rows.count is None else rows * lifetimes.rows.count


def _key(text: str) -> str:
    """The same for two spellings of one reason, and empty for none."""
    if text.lower() in NO_VALUE:
        return ""
    return " ".join(text.casefold().replace("_", " ").split()).replace("cancell", "cancel")
