"""Which column says how long each person stayed."""

from dataclasses import replace

from kmcore.inputs.detect.event_column import event_guess
from kmcore.inputs.detect.roles import (
    ABSURD,
    FAR_FETCHED,
    LIKELY,
    NAMED,
    PERSON_RULES,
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
    may_be_dates,
    may_be_numbers,
    rank_by,
    ranks,
)
from kmcore.inputs.detect.statuses import evident_statuses
from kmcore.inputs.sampling import rough_numbers, sample_of
from kmcore.inputs.table import Table
from kmcore.inputs.text import clock, lengths, numerals, open_times, vocabulary
from kmcore.inputs.text.cells import Cells
from kmcore.inputs.text.vocabulary import plain

_ROWS_COMPARED = 1000
_FEWEST_STAYERS = 3


def _is_flag(cells: Cells) -> bool:
    return cells.kinds <= {"0", "1"} and len(cells.sample) > 2


def _besides_unit(name: str) -> str:
    unit = vocabulary.unit_in(name)
    return vocabulary.UNITS[unit].removed_from(name) if unit else plain(name)


def _is_plain_duration(name: str) -> bool:
    rest = _besides_unit(vocabulary.DURATION.removed_from(name))
    return vocabulary.DURATION.within(name) and not vocabulary.NEUTRAL.removed_from(rest)


def _is_length_of_service(name: str) -> bool:
    rest = _besides_unit(name)
    return rest != plain(name) and rest in ("service", "employment", "membership", "subscription")


def _names_a_time(name: str) -> bool:
    return vocabulary.DURATION.within(name) or vocabulary.unit_in(name) is not None


def _measures_something_else(name: str) -> bool:
    is_other = vocabulary.NOT_DURATION.within(name) or vocabulary.ID.within(name)
    is_count_of_units = plain(name).startswith("num") and _is_bare_unit(name)
    return is_other and not (vocabulary.DURATION.match(name) or is_count_of_units)


def _is_bare_unit(name: str) -> bool:
    rest = _besides_unit(name)
    is_bare = rest in ("", "n", "num", "os", "number of") or vocabulary.STAYING.match(rest)
    return is_bare and vocabulary.unit_in(name) is not None


def _holds_calendar(name: str, cells: Cells) -> bool:
    if cells.mostly(lambda text: len(text) in (4, 6) and text[:2] in ("19", "20")):
        return not vocabulary.DURATION.within(name)
    is_in_days = vocabulary.unit_in(name) in ("day", "hour")
    return may_be_dates(name, cells) and bool(cells.sample) and not is_in_days


def _holds_times(name: str, cells: Cells) -> bool:
    if may_be_numbers(cells):
        return True
    forms = [numerals.looks_numeric, open_times.is_open]
    if _names_a_time(name):  # Under a bare 'time', 09:30 is a time of day.
        forms += [clock.is_span, lengths.is_length]
    is_named = _names_a_time(name) or vocabulary.TIME.match(name)
    return is_named and cells.mostly(lambda text: any(fits(text) for fits in forms))


DURATION_RULES = (
    Rule("holds no times", ABSURD, lambda n, c: not _holds_times(n, c)),
    Rule("a person", ABSURD, lambda n, c: rank_by(PERSON_RULES, n, c) >= PLAIN),
    Rule("another time", RELATED, lambda n, c: _measures_something_else(n) and _names_a_time(n)),
    Rule("an identifier", ABSURD, lambda n, c: _measures_something_else(n) and is_identifier(n)),
    Rule("another measure", FAR_FETCHED, lambda n, c: _measures_something_else(n)),
    Rule(
        "a young product's 0 or 1",
        SURE,
        lambda n, c: _is_flag(c) and (_is_plain_duration(n) or _is_bare_unit(n)),
    ),
    Rule("a flag", ABSURD, lambda n, c: _is_flag(c) and not vocabulary.TIME.match(n)),
    Rule("like 'tenure'", PLAIN, lambda n, c: _is_plain_duration(n)),
    Rule("like 'service (months)'", NAMED, lambda n, c: _is_length_of_service(n)),
    Rule("like 'warranty duration'", QUALIFIED, lambda n, c: vocabulary.DURATION.within(n)),
    Rule("years or dates", FAR_FETCHED, _holds_calendar),
    Rule(
        "like 'time'",
        NAMED,
        lambda n, c: (
            vocabulary.TIME.match(_besides_unit(n).removesuffix(" in")) or vocabulary.STOP.match(n)
        ),
    ),
    Rule("like 'months'", QUALIFIED, lambda n, c: _is_bare_unit(n)),
    Rule("like 'years smoking'", RELATED, lambda n, c: _names_a_time(n) or "time" in n.lower()),
    Rule("any number", POSSIBLE, lambda n, c: True),
)


def is_only_for_leavers(table: Table, name: str, event: str) -> bool:
    """A 'days to churn' that is empty or 0 for those still there would have everyone leave."""
    sample = sample_of(table, _ROWS_COMPARED, names=(name, event))
    lacks_time = sample[name].is_empty | (rough_numbers(sample[name]) == 0)
    if lacks_time.sum() < _FEWEST_STAYERS or table[event].holds_dates:
        return False
    left, stayed = evident_statuses(sample, event)
    is_unfilled = stayed.sum() >= _FEWEST_STAYERS and lacks_time[stayed].mean() > 0.95
    return bool(is_unfilled and (left & ~lacks_time).any())


def duration_guess(table: Table, taken: Taken = ()) -> Guess:
    ranked = ranks(table, DURATION_RULES, taken)
    if any(cells.holds_dates for cells in table.columns.values()):
        # Beside dates, a 'month' is as likely a part of one.
        ranked |= {n: min(ranked[n], LIKELY) for n in ranked if plain(n) in vocabulary.UNITS}
        ranked = dict(sorted(ranked.items(), key=lambda item: -item[1]))
    if len(ranked) > 1 and (event := event_guess(table).sure):
        named = [name for name, rank in ranked.items() if rank >= SURE]
        unfilled = [name for name in named if is_only_for_leavers(table, name, event)]
        ranked = {n: rank for n, rank in ranked.items() if n not in unfilled} or ranked
    guess = guess_from(ranked, "Which column says how long each person stayed?")
    named = [name for name in guess.candidates[1:] if ranked[name] >= NAMED]
    return replace(guess, rivals=tuple(dict.fromkeys([*guess.rivals, *named])))
