"""Which column says whether each person has left."""

from dataclasses import replace

from kmcore.inputs.detect.roles import (
    ABSURD,
    FAR_FETCHED,
    LIKELY,
    NAMED,
    PLAIN,
    POSSIBLE,
    QUALIFIED,
    RELATED,
    SURE,
    Guess,
    Rule,
    Taken,
    guess_from,
    is_identifier,
    ranks,
)
from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import Cells
from kmcore.inputs.text.vocabulary import plain

_MOST_STATUSES = 12
_MOST_RIVALS = 7
_ONE_WAY = vocabulary.Vocabulary("deceased dead death died retire* dismiss* fired laid_off")
_OF_A_BILL = vocabulary.Vocabulary(
    "(un|partially_)?paid void* refunded pending overdue due draft sent"
)
_INTERLUDE = vocabulary.Vocabulary("on_([a-z]+_)?leave leave_of_absence paused")
"""Neither yes nor no to these means that someone left."""


def _is_coded(cells: Cells) -> bool:
    if cells.holds_numbers and cells.kinds <= {"0", "1", "2", "3", "-1", "0.0", "1.0", "2.0"}:
        return True
    return _is_yes_or_no(cells)


def _is_yes_or_no(cells: Cells) -> bool:
    return not cells.kinds or cells.mostly(vocabulary.YES_OR_NO.match)


def _identifies(name: str, cells: Cells) -> bool:
    """'No longer active' is no number."""
    return is_identifier(name) and not (cells.kinds and _is_yes_or_no(cells))


def _speaks_of_leaving(cells: Cells) -> bool:
    kinds = cells.kinds - {"left"} if "right" in cells.kinds else cells.kinds
    return any(map(vocabulary.LEAVING_OR_STAYING.within, kinds))


def _reads_as_status(cells: Cells) -> bool:
    return _is_coded(cells) or _speaks_of_leaving(cells)


def _names_leaving(name: str) -> bool:
    is_event = vocabulary.EVENT.match(name) or plain(name) == "event observed"
    return is_event or vocabulary.LEAVING.match(vocabulary.QUALIFIER.removed_from(name))


def _mentions_status(name: str) -> bool:
    return vocabulary.STATUS.within(name) or vocabulary.EVENT.within(name)


def _names_status(name: str) -> bool:
    core = vocabulary.QUALIFIER.removed_from(name)
    return _mentions_status(name) and (not core or vocabulary.STATUS.match(core))


def _names_staying(name: str) -> bool:
    return vocabulary.STAYING.match(vocabulary.QUALIFIER.removed_from(name))


EVENT_RULES = (
    Rule("a leaving date", LIKELY, lambda n, c: c.holds_dates and vocabulary.LEAVING.within(n)),
    Rule("many values", ABSURD, lambda n, c: c.holds_dates or len(c.kinds) > _MOST_STATUSES),
    Rule(
        "a time or a person", ABSURD, lambda n, c: vocabulary.DURATION.match(n) or _identifies(n, c)
    ),
    Rule("numbers, not codes", ABSURD, lambda n, c: c.holds_numbers and not _is_coded(c)),
    Rule(
        "like 'churn category'",
        RELATED,
        lambda n, c: vocabulary.NOT_EVENT.within(n) and _speaks_of_leaving(c),
    ),
    Rule("like 'churn risk'", FAR_FETCHED, lambda n, c: vocabulary.NOT_EVENT.within(n)),
    Rule("like 'on leave'", ABSURD, lambda n, c: _INTERLUDE.within(n) and _is_yes_or_no(c)),
    Rule("like 'churned'", PLAIN, lambda n, c: _names_leaving(n) and _reads_as_status(c)),
    Rule(
        "like 'status' or 'active'",
        NAMED,
        lambda n, c: (_names_status(n) or _names_staying(n)) and _reads_as_status(c),
    ),
    Rule(
        "a bill's", ABSURD, lambda n, c: "paid" in c.kinds and all(map(_OF_A_BILL.match, c.kinds))
    ),
    Rule("a place", FAR_FETCHED, lambda n, c: plain(n) == "state" and len(c.kinds) > 3),
    Rule("named, with unknown values", SURE, lambda n, c: _names_leaving(n) or _names_status(n)),
    Rule(
        "like 'trial cancelled'",
        QUALIFIED,
        lambda n, c: vocabulary.LEAVING.within(n) and _reads_as_status(c),
    ),
    Rule(
        "values like 'active'",
        QUALIFIED,
        lambda n, c: _speaks_of_leaving(c) and c.mostly(vocabulary.LEAVING_OR_STAYING.match),
    ),
    Rule("a value like 'active'", LIKELY, lambda n, c: _speaks_of_leaving(c)),
    Rule(
        "like 'loan status'",
        LIKELY,
        lambda n, c: _is_coded(c) and (_mentions_status(n) or vocabulary.STAYING.within(n)),
    ),
    Rule("yes or no", RELATED, lambda n, c: _is_yes_or_no(c)),
    Rule("a few values", POSSIBLE, lambda n, c: len(c.kinds) <= 3 or _mentions_status(n)),
    Rule("several values", FAR_FETCHED, lambda n, c: True),
)


def _dates_other_ways(name: str, cells: Cells) -> bool:
    return vocabulary.LEAVING.within(name) and not _ONE_WAY.within(name) and cells.holds_dates


def event_guess(table: Table, taken: Taken = ()) -> Guess:
    ranked = ranks(table, EVENT_RULES, taken)
    if any(_dates_other_ways(name, cells) for name, cells in table.columns.items()):
        # Someone who is not 'Deceased' may well have cancelled.
        ranked |= {n: min(ranked[n], RELATED) for n in ranked if _ONE_WAY.within(n)}
        ranked = dict(sorted(ranked.items(), key=lambda item: -item[1]))
    question = "Which column says whether each person has left?"
    guess = guess_from(ranked, question, "None: everyone has left")
    if guess.score == QUALIFIED and not _speaks_of_leaving(table[guess.candidates[0]]):
        # 'Trial cancelled' says no more than any other column of yes and no.
        flags = tuple(name for name in guess.candidates[1:] if ranked[name] >= RELATED)
        return replace(guess, rivals=flags[:_MOST_RIVALS], has_evidence=not flags)
    # 'Cancelled' may be about something else where a 'Status' says active and churned.
    spoken = [
        n for n in guess.candidates[1:] if ranked[n] >= NAMED and _speaks_of_leaving(table[n])
    ]
    return replace(guess, rivals=tuple(dict.fromkeys([*guess.rivals, *spoken])))
