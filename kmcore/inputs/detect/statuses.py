"""Which values of an event or status column mean that someone left."""

import re

import numpy as np

from kmcore.arrays import Bools
from kmcore.display import counted, listed
from kmcore.errors import DataError
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import NO_VALUE, Cells
from kmcore.inputs.text.days import is_zero_date

_MOST_VALUES = 200
_FEW_BLANKS = 2
_BLANK = "(blank)"
_NO_EXIT = vocabulary.Vocabulary(
    "in_force past_due probation (full|part)_time maternity frozen paying paid enrolled"
)
"""Statuses that are no way of leaving, though leavers may keep them."""


def says_left(value: str) -> bool | None:
    """What a value means by itself, like 'cancelled' or 'not churned'."""
    leaving = vocabulary.LEAVING.within(value) or vocabulary.plain(value) == "event"
    if leaving == vocabulary.STAYING.within(value):
        return None
    return leaving != vocabulary.NEGATION.within(value)


def says_no_end(cells: Cells) -> Bools:
    """The rows of a column of dates that are blank, or hold a word like 'Present' or 'active'."""
    days = cells.days
    no_end = np.zeros(len(days.texts), bool)
    for code in np.flatnonzero(np.isnat(days.day_first) & np.isnat(days.month_first))[:1000]:
        text = str(days.texts[code])
        no_end[code] = (
            is_zero_date(text) or vocabulary.NO_END.match(text) or says_left(text) is False
        )
    return no_end[days.codes] | cells.lacks_date


def _truth(value: str) -> bool | None:
    if value.startswith("-"):
        return None
    return True if vocabulary.YES.match(value) else False if vocabulary.NO.match(value) else None


def _yes_means_left(header: str, in_a_study: bool) -> bool | None:
    """'status' and 'cens' are used both ways; beside a column 'time', status 1 is the event."""
    if vocabulary.plain(header).endswith(" free") or vocabulary.plain(header).startswith(
        "no event"
    ):
        return None
    if (meaning := says_left(header)) is not None:
        return meaning
    if "cens" in header.lower():
        return None
    return (
        True
        if vocabulary.EVENT.within(header) or (in_a_study and "stat" in header.lower())
        else None
    )


def _key(value: str) -> str:
    return re.sub(r"^(\d+)[.,]0+$", r"\1", " ".join(value.casefold().split()))


def evident_statuses(table: Table, name: str) -> tuple[Bools, Bools]:
    """The rows that have plainly left, and those that plainly have not."""
    codes, labels = table[name].labelled
    yes_means_left = _yes_means_left(name, in_a_study=False)
    verdict = np.full(len(labels), -1, np.int8)
    for code, value in enumerate(labels[:_MOST_VALUES].to_pylist()):
        truth = None if yes_means_left is None else _truth(value)
        left = says_left(value) if truth is None else truth == yes_means_left
        verdict[code] = -1 if left is None else left
    return verdict[codes] == 1, verdict[codes] == 0


def who_left(
    context: ReadingContext,
    name: str,
    in_a_study: bool = False,
    seems_left: Bools | None = None,
    aside: tuple[str, ...] = (),
) -> tuple[Bools, str]:
    """Each row's event, and the rule in words. Rows whose status is not known are set aside.

    `seems_left` is what the rest of each row suggests. It settles values that say nothing.
    `aside` are values that end something other than the stay.
    """
    cells = context.table[name]
    if cells.holds_dates:
        return ~says_no_end(cells), f"left where '{name}' has a date"
    codes, labels = cells.labelled
    rows = np.bincount(codes if context.kept.all() else codes[context.kept], minlength=len(labels))
    if (kinds := np.count_nonzero(rows)) > _MOST_VALUES:
        raise DataError(
            f"Column '{name}' has {kinds:,} different values, so it cannot say who left. "
            "Choose a column with values like 1 and 0, or churned and active."
        )
    text_of = {int(code): str(labels[code]) for code in np.flatnonzero(rows)}
    people = {text: rows[code] for code, text in text_of.items() if text.lower() not in NO_VALUE}
    values = sorted(people)
    has_blanks = len(people) < len(text_of)
    yes_means_left = _yes_means_left(name, in_a_study)
    meanings, is_sure = _meanings(people, yes_means_left)
    evident = None
    if seems_left is not None:
        seeming = np.bincount(codes[context.kept & seems_left], minlength=len(labels))
        hints = {text: bool(seeming[code] > 0.8 * rows[code]) for code, text in text_of.items()}
        known = {
            v: left
            for v, left in meanings.items()
            if yes_means_left is not None or says_left(v) is not None or vocabulary.ARRIVED.match(v)
        }
        known |= {value: False for value in values if _key(value) in map(_key, aside)}
        meanings, is_sure = hints | known, True
        evident = tuple(value for value in values if known.get(value))
    suggested = tuple(value for value in values if meanings.get(value))
    only_leavers = bool(values) and len(suggested) == len(values)
    only_stayers = len(values) == 1 and meanings.get(values[0]) is False
    is_sure &= seems_left is not None or not (has_blanks and (only_leavers or only_stayers))
    offered = [(v, v) for v in values] + ([(_BLANK, "")] if has_blanks else [])
    chosen = context.choose("left", suggested if is_sure else None, offered)
    text = f"Which values of '{name}' mean that the person left? It has {listed(values, 8)}."
    if chosen is None:
        if has_blanks and only_leavers:
            text += " Blank cells will count as still there."
        for code, value in text_of.items():
            if rows[code] == 1 and value not in meanings and len(values) > 1:
                row = int(np.flatnonzero((codes == code) & context.kept)[0])
                place = context.fault(row, name, "No other row has this value.")
                text += f" '{value}' is only in {place}." if len(context.faults) == 1 else ""
        answers: list[tuple[str, tuple[str, ...]]] = []
        answers += [(value, (value,)) for value in values if len(values) <= 2]
        if len(answers) == len(suggested) == 2:
            answers.append(("Both", suggested))
        if has_blanks and only_stayers:
            answers.append((_BLANK, ("",)))
            context.ask("left", text, answers, ("",) if yes_means_left is False else None)
        has_evidence = suggested and _are_understood(
            people, meanings, name, yes_means_left, has_blanks
        )
        context.ask("left", text, answers, suggested if has_evidence else None)
    if evident and evident != suggested and not vocabulary.NOT_EVENT.within(name):
        rivals = [(listed(some, 8), some) for some in (suggested, evident)]
        context.doubt("left", text, rivals, suggested, None)
    keys = set(map(_key, chosen))
    if context.given.left is not None:
        blanks = {text: left for text, left in meanings.items() if text not in people}
        meanings = {value: _key(value) in keys for value in values}
        has_leavers = any(meanings.values()) or (has_blanks and "" in keys)
        if chosen and len(values) > 1 and not has_leavers:
            text = f"'{name}' has no value {listed(chosen)}. Which of {listed(values)} mean left?"
            context.ask("left", text, suggested=suggested or None)
        if only_leavers or (all(meanings.values()) and values):
            meanings |= {text: False for text in text_of.values() if text not in people}
        if "" in keys:
            blanks = {text: True for text in text_of.values() if text not in people}
        meanings = blanks | meanings
    unsaid = {t: rows[code] for code, t in text_of.items() if t not in (*people, *meanings)}
    if unsaid and _blanks_stayed(context, name, sum(unsaid.values())):
        meanings |= dict.fromkeys(unsaid, False)
    verdict = np.full(len(labels), -1, np.int8)
    for code, text in text_of.items():
        verdict[code] = meanings.get(text, -1)
    by_row = verdict[codes]
    if (unknown := by_row < 0).any():
        context.reject(unknown & cells.is_empty, f"'{name}' is empty", name)
        context.reject(unknown, f"'{name}' says neither left nor stayed", name)
    leavers = [value for value in values if meanings.get(value)]
    leavers += ["blank"] if has_blanks and "" in keys else []
    rule = f"left where '{name}' is {listed(leavers).replace(' and ', ' or ')}"
    return by_row == 1, rule if leavers else f"no value of '{name}' means left"


def _blanks_stayed(context: ReadingContext, name: str, rows: int) -> bool:
    stayed = context.choose("blank_stayed", False)
    if rows <= _FEW_BLANKS:
        return stayed
    text = f"'{name}' is blank in {counted(rows, 'row')}. What does that mean?"
    answers = [("Not known: leave them out", False), ("They are still there", True)]
    return context.doubt("blank_stayed", text, answers, False, None)


def _are_understood(
    people: dict[str, int],
    meanings: dict[str, bool],
    header: str,
    yes_means_left: bool | None,
    has_blanks: bool,
) -> bool:
    """Whether the values that are taken for leaving are surely that, and all of it."""
    is_coded = any(_truth(value) is not None for value in people)
    if is_coded and yes_means_left is None:
        return vocabulary.STATUS.within(header)
    unknown = [value for value in people if value not in meanings]
    if len(unknown) == 1 and all(meanings.values()) and not has_blanks:
        return True  # Someone must be still there.
    doubtful = sum(people[value] for value in unknown if not _NO_EXIT.match(value))
    return doubtful <= max(1, sum(people.values()) // 50)


def _meanings(people: dict[str, int], yes_means_left: bool | None) -> tuple[dict[str, bool], bool]:
    """Whether each understood value means left, and whether that can be relied on."""
    truths = {value: truth for value in people if (truth := _truth(value)) is not None}
    spoken = {value: left for value in people if (left := says_left(value)) is not None}
    arrived = dict.fromkeys(filter(vocabulary.ARRIVED.match, people), False)
    meanings = {value: truth == (yes_means_left is not False) for value, truth in truths.items()}
    meanings |= spoken | arrived
    others = [value for value in people if value not in meanings]
    if any(value.lstrip("-")[:1].isdigit() for value in others):
        is_one_two = set(map(_key, people)) == {"1", "2"}  # As in R, where 2 is the event.
        return {v: _key(v) == "2" for v in people} if is_one_two else meanings, False
    if truths:
        are_slips = sum(people[value] for value in others) <= max(1, sum(people.values()) // 50)
        return meanings, yes_means_left is not None and are_slips
    statuses = {
        (left, vocabulary.plain(value).replace("ll", "l")) for value, left in spoken.items()
    }
    return meanings, not others and len(statuses) == len({left for left, _ in statuses})
