"""Find the column of a file that says why, or in what way, people left."""

import re
from dataclasses import dataclass

import numpy as np

from kmcore.arrays import Floats, Ints
from kmcore.immutable import Immutable
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import NO_VALUE
from kmcore.lifetimes import Column, Lifetimes
from kmcore.reasons.exits import has_labels, left_in_any_way, people_by_label

NOT_GIVEN = "No reason given"
OTHER_REASONS = "All other reasons"
MOST_REASONS = 7

_FEW_CELLS = 1_000_000
_NAMES_REASON = re.compile(r"reason|cause|why|motiv|motif|grund|raison|reden|причин", re.I)
_MAY_NAME_REASON = re.compile(r"type|kind|categor|outcome|status|code", re.I)


@dataclass(frozen=True, eq=False)
class Reasons(Immutable):
    """Row i left for the reason `labels[codes[i]]`, or is still there if its code is -1."""

    codes: Ints
    labels: list[str]
    """The commonest first."""


def reason_columns(lifetimes: Lifetimes) -> list[str]:
    """The columns that tell leavers apart and say nothing of the others, the likeliest first."""
    is_small = len(lifetimes) * len(lifetimes.columns) <= _FEW_CELLS
    left, found = left_in_any_way(lifetimes), {}
    for name in lifetimes.columns:
        is_status, is_named = name == lifetimes.status_column, bool(_NAMES_REASON.search(name))
        is_hinted = bool(_MAY_NAME_REASON.search(name)) or vocabulary.LEAVING.within(name)
        is_taken = name in (lifetimes.id_column, *lifetimes.outcome_columns)
        # Reading every column of a large file would hold up the page.
        if not is_status and (is_taken or not (is_small or is_named or is_hinted)):
            continue
        column, is_likely = lifetimes.columns[name], is_status or is_named
        if has_labels(column) and (column.numbers is None or is_likely):
            kinds = _kinds_of_leaver(column, *people_by_label(lifetimes, column, left), is_likely)
            if kinds > 1:
                found[name] = (not is_named or kinds > 2 * MOST_REASONS, kinds)
    return sorted(found, key=found.__getitem__)


def reasons_in(lifetimes: Lifetimes, name: str) -> Reasons:
    """Exits that the reading does not count compete with those that it does, so they are in."""
    column, left = lifetimes.columns[name], left_in_any_way(lifetimes)
    people = people_by_label(lifetimes, column, left)[0]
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


def _kinds_of_leaver(column: Column, left: Floats, stayed: Floats, is_likely: bool) -> int:
    """How many values the leavers have, if those who stayed have none of them."""
    keys = np.array([_key(text) for text in column.labels.to_pylist()])
    usual = keys[stayed.argmax()] if stayed.any() else ""
    is_reason = (keys != usual) & (keys != "") & (left > 0)
    kinds = len({"1" if vocabulary.YES.match(key) else key for key in keys[is_reason]})
    # A few who gave notice, or came back, have a reason while they are still there.
    is_of_leavers = stayed[is_reason].sum() <= stayed.sum() / 20
    if not is_of_leavers or left[is_reason].sum() < left.sum() / (10 if is_likely else 3):
        return 0
    # Without a telling name, it takes enough people to rule out a trait or a free text.
    return kinds if is_likely or (stayed.sum() >= 20 and left.sum() >= 5 * kinds) else 0


def _key(text: str) -> str:
    """The same for two spellings of one reason, and empty for none."""
    if text.lower() in NO_VALUE:
        return ""
    return " ".join(text.casefold().replace("_", " ").split()).replace("cancell", "cancel")
