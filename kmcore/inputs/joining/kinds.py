"""Which of two tables lists the people, and what the other adds."""

from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
from propcache.api import cached_property

from kmcore.inputs.choices import SPECS
from kmcore.inputs.context import ReadingContext
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.date_values import is_last_seen
from kmcore.inputs.detect.duration_column import duration_guess
from kmcore.inputs.detect.end_column import END_RULES
from kmcore.inputs.detect.event_column import event_guess
from kmcore.inputs.detect.recurrence import recurrence_of
from kmcore.inputs.detect.shape import recognise
from kmcore.inputs.detect.start_column import start_guess
from kmcore.inputs.detect.statuses import evident_statuses
from kmcore.inputs.joining.identifiers import NOBODY, Matches
from kmcore.inputs.joining.sides import Side, count_people
from kmcore.inputs.sampling import sample_of
from kmcore.inputs.text import vocabulary

_NEARLY_ALL = 0.9
_ROWS_COMPARED = 2000
_LEAVERS = vocabulary.LEAVING | vocabulary.Vocabulary("departures? separations? offboard*")


@dataclass(eq=False)
class Profile:
    """What one table says by itself."""

    side: Side

    @cached_property
    def dated(self) -> list[str]:
        table = self.side.table
        names = (name for name in self.side.extras if table[name].sample)
        return [name for name in names if roles.may_be_dates(name, table[name])]

    @cached_property
    def rows_each(self) -> float:
        rows = recurrence_of(self.side.table, self.side.key)
        return rows.rows / rows.people if rows and rows.people else 1

    @cached_property
    def shape(self) -> str | None:
        return recognise(self.side.table)

    @cached_property
    def start(self) -> roles.Guess:
        return start_guess(self.side.table, (self.side.key,))

    @cached_property
    def duration(self) -> roles.Guess:
        return duration_guess(self.side.table)

    @property
    def has_duration(self) -> bool:
        return self.duration.score >= roles.SURE

    def shared_timing(self, other: "Profile") -> str:
        """The column of starts or of times stayed, if the other table has it too."""
        own = self.start.sure if self.has_start else self.duration.sure
        is_shared = own and own.casefold() in map(str.casefold, other.side.extras)
        return str(own) if is_shared and not (self.is_log or other.is_log) else ""

    @property
    def has_start(self) -> bool:
        return bool(self.start.sure) and self.start.score >= roles.SURE

    @cached_property
    def ends(self) -> list[str]:
        """The dates that their headers call ends, the plainest first."""
        ranked = roles.ranks(self.side.table, END_RULES, (self.side.key,))
        names = [name for name in ranked if ranked[name] > roles.SURE and name in self.dated]
        return [n for n in names if not (vocabulary.PLANNED.within(n) or is_last_seen(n))]

    @cached_property
    def status(self) -> str | None:
        guess = event_guess(self.side.table, (self.side.key,))
        return guess.sure if guess.score > roles.SURE else None

    @cached_property
    def shows_stayers(self) -> bool:
        """Whether a good part of its rows are of people who have not left."""
        sample = sample_of(self.side.table, _ROWS_COMPARED)
        if self.status and evident_statuses(sample, self.status)[1].mean() > 1 - _NEARLY_ALL:
            return True
        blanks = (sample[name].lacks_date.mean() for name in self.ends)
        return bool(min(blanks, default=0) > 1 - _NEARLY_ALL)

    @cached_property
    def is_named_for_leavers(self) -> bool:
        return _LEAVERS.within(PurePath(self.side.name).name)

    @cached_property
    def speaks_of_leaving(self) -> bool:
        """By its name or a header, such as 'cancelled on' or 'exit reason'."""
        names = [
            *self.ends,
            self.side.key,
            *([self.status] if self.status and not self.shows_stayers else []),
        ]
        names += [name for name in self.side.extras if "reason" in name.lower()]
        return self.is_named_for_leavers or any(map(_LEAVERS.within, names))

    @cached_property
    def is_log(self) -> bool:
        if self.rows_each == 1 or not self.dated or self.is_named_for_leavers:
            return False
        if self.shape not in (None, "activity") or set(self.dated) <= set(self.ends):
            return False
        return not self.speaks_of_leaving and (self.rows_each > 1.2 or not self.has_start)

    @property
    def lists_leavers(self) -> bool:
        says_so = self.speaks_of_leaving or bool(self.ends)
        return says_so and not (self.shows_stayers or self.is_log)

    @property
    def tells_stays(self) -> bool:
        """Whether it gives a curve by itself, with people who stayed as well as left."""
        if not self.status and (
            self.shape == "durations" or (self.shape == "dates" and not self.ends)
        ):
            return False
        return self.shape not in (None, "activity") and not self.lists_leavers


def choose_main(context: ReadingContext, first: Profile, second: Profile) -> bool:
    """Whether the first table lists the people."""
    offered = [(first.side.name, "first"), (second.side.name, "second")]
    likelier = "first" if _claim(first, second) >= _claim(second, first) else "second"
    return context.choose("people_from", likelier, offered) == "first"


def _claim(own: Profile, other: Profile) -> tuple[float, ...]:
    """How well a table serves as the list of people."""
    has_terms = own.shape == "dates" and own.has_start and not own.speaks_of_leaving
    is_longer = len(own.side.table) >= _NEARLY_ALL * len(other.side.table)
    is_timed = own.has_start or own.has_duration
    # A file of customers may well be called 'churn analysis'.
    is_misnamed = is_timed and not own.ends and (is_longer or other.is_log)
    is_misnamed &= not own.shared_timing(other)
    if own.lists_leavers and not (is_misnamed or (has_terms and is_longer)):
        return 0, is_longer
    if other.is_log:
        return (4 if own.has_start else 1,)
    if own.is_log:
        return (3,)
    return 2, own.tells_stays or has_terms, is_timed, own.rows_each > 1.2 and is_timed, is_longer


def choose_kind(context: ReadingContext, main: Profile, other: Profile, matches: Matches) -> str:
    found = count_people(matches.of_other)
    sure, likely = _kind(main, other, found / max(count_people(matches.of_main), 1))
    # Identifiers that are written in two ways look the same as other people, so this is asked.
    may_be_others = main.shared_timing(other) and np.mean(matches.of_other == NOBODY) > 0.5
    if may_be_others:
        sure, likely = None, "people"
    kind: str | None = context.choose("join_as", sure)
    if kind is None:
        is_possible = {"activity": other.dated and main.start.candidates, "people": may_be_others}
        answers = [pair for pair in SPECS["join_as"].values if is_possible.get(str(pair[1]), True)]
        text = f"What does '{other.side.name}' hold?"
        if may_be_others:
            text += f" Most of its rows are of nobody in '{main.side.name}'."
        context.ask("join_as", text, answers, likely)
    return kind


def _kind(main: Profile, other: Profile, covered: float) -> tuple[str | None, str | None]:
    """The kind if it is sure, and the likeliest. `covered` is the share of people with a row."""
    if other.is_log and not main.is_log:
        return ("activity", None) if other.rows_each > 1.5 else (None, "activity")
    is_partial = covered < _NEARLY_ALL
    if other.lists_leavers and other.speaks_of_leaving:
        return ("cancellations", None) if other.ends or is_partial else (None, None)
    if other.lists_leavers and is_partial and not other.has_start:
        return "cancellations", None
    if other.speaks_of_leaving or other.ends:
        is_doubtful = is_partial and not main.tells_stays
        return (None, "cancellations") if is_doubtful else ("traits", None)
    if main.tells_stays or main.is_log or other.shows_stayers or other.has_duration:
        return "traits", None
    if other.status and not is_partial:
        return "traits", None
    may_say_more = is_partial or (other.dated and not other.has_start)
    return (None, None) if may_say_more else ("traits", None)
