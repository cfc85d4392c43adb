"""Which column plays which part, judged from its header and a sample of its values."""

from collections.abc import Callable
from dataclasses import dataclass

from kmcore.inputs.table import Table
from kmcore.inputs.text import vocabulary
from kmcore.inputs.text.cells import Cells
from kmcore.inputs.text.days import looks_like_date_number

SURE = 2
"""A score from which a column is taken without asking, unless another scores as high."""
MOST_STATUSES = 12


@dataclass(frozen=True)
class Guess:
    question: str
    sure: str | None = None
    """The column; "" for surely none; None where the user must say."""
    candidates: tuple[str, ...] = ()
    score: float = 0
    without: str = ""
    """For a role that no column need play, the answer that says so."""

    @property
    def optional(self) -> bool:
        return bool(self.without)


def best(
    table: Table,
    score: Callable[[str, Cells], float],
    question: str,
    taken: tuple[str | None, ...] = (),
    without: str = "",
) -> Guess:
    """The top scorer. An optional role for which no column scores has none."""
    scores = {
        name: points
        for name, cells in table.columns.items()
        if name not in (*taken, *table.overflow) and (points := score(name, cells)) > 0
    }
    ranked = sorted(scores, key=lambda name: -scores[name])
    top, second, *_ = [scores[name] for name in ranked] + [0, 0]
    sure = ranked[0] if top >= SURE and top > second else "" if without and not ranked else None
    likely = [name for name in ranked if scores[name] >= min(top, 1)]
    return Guess(question, sure, tuple(likely), top, without)


def may_be_numbers(cells: Cells) -> bool:
    return not cells.sample or (cells.holds_numbers and not cells.holds_dates)


def may_be_dates(name: str, cells: Cells) -> bool:
    if cells.holds_dates or not cells.sample:
        return True
    named = (
        vocabulary.DATE.within(name) or vocabulary.START.within(name) or vocabulary.END.within(name)
    )
    return named and not vocabulary.DURATION.within(name) and cells.mostly(looks_like_date_number)


def duration_score(name: str, cells: Cells) -> float:
    if not may_be_numbers(cells):
        return 0
    unit = vocabulary.unit_in(name)
    rest = vocabulary.UNITS[unit].removed_from(name) if unit else vocabulary.plain(name)
    is_flag = cells.kinds <= {"0", "1"} and len(cells.sample) > 2
    if not vocabulary.DURATION.match(name) and (
        vocabulary.NOT_DURATION.within(name) or vocabulary.ID.within(name)
    ):
        return 1 if vocabulary.DURATION.within(name) or unit else 0.2
    if vocabulary.DURATION.within(name):
        named = vocabulary.DURATION.removed_from(name)
        if is_flag:
            return 1.5 if named else 2.1
        return 4 if not named or unit else 3.5
    if is_flag and not vocabulary.TIME.match(name):
        return 2.1 if unit and not rest else 0.1  # A young product's 'months' are 0 or 1.
    if cells.mostly(lambda text: len(text) == 4 and text[:2] in ("19", "20")):
        return 0.2  # Calendar years.
    if cells.mostly(looks_like_date_number) and may_be_dates(name, cells) and not unit:
        return 0.2
    if vocabulary.TIME.match(rest.removesuffix(" in")) or vocabulary.STOP.match(name):
        return 3
    if unit and (
        not rest or vocabulary.STAYING.match(rest) or rest in ("n", "num", "os", "number of")
    ):
        return 2.5
    return 1 if unit or "time" in name.lower() else 0.5


def event_score(name: str, cells: Cells) -> float:
    kinds = cells.kinds
    if cells.holds_dates:
        return 1.5 if vocabulary.LEAVING.within(name) else 0
    if len(kinds) > MOST_STATUSES or vocabulary.DURATION.match(name):
        return 0
    coded = cells.holds_numbers and kinds <= {"0", "1", "2", "3", "-1", "0.0", "1.0", "2.0"}
    yes_or_no = not kinds or cells.mostly(
        lambda v: vocabulary.YES.match(v) or vocabulary.NO.match(v)
    )
    spoken = any(vocabulary.LEAVING.within(v) or vocabulary.STAYING.within(v) for v in kinds)
    if cells.holds_numbers and not (coded or yes_or_no):
        return 0.1
    core = vocabulary.QUALIFIER.removed_from(name)
    if vocabulary.NOT_EVENT.within(name):
        return 1 if spoken else 0.2
    fits = yes_or_no or coded or spoken
    if (
        vocabulary.LEAVING.match(core)
        or vocabulary.EVENT.match(name)
        or vocabulary.plain(name) == "event observed"
    ):
        # Of two such columns, 'Churn' is likelier to be meant than 'Churn Label'.
        return 4 + (core == vocabulary.plain(name)) / 2 + coded / 4 if fits else 2
    named = vocabulary.STATUS.within(name) or vocabulary.EVENT.within(name)
    if vocabulary.STAYING.match(core) or (named and (not core or vocabulary.STATUS.match(core))):
        return 3 if fits else 2 if named else 1
    if vocabulary.LEAVING.within(name) and fits:
        return 2.5
    if spoken and cells.mostly(
        lambda v: vocabulary.LEAVING.match(v) or vocabulary.STAYING.match(v)
    ):
        return 2.2
    if spoken or (fits and (named or vocabulary.STAYING.within(name))):
        return 1.5
    return 1 if yes_or_no else 0.3


def person_score(name: str, cells: Cells) -> float:
    """Customer identifiers outrank those of subscriptions and orders."""
    if cells.holds_dates:
        return 0
    rest = vocabulary.ID.removed_from(name)
    if vocabulary.PERSON.match(rest.removesuffix(" pseudo").removesuffix(" unique")):
        is_plural = vocabulary.PEOPLE.match(rest) and "id" not in name.lower()
        account = "account" in rest or "mail" in rest or "device" in rest
        return 0 if is_plural else 4 + vocabulary.ID.within(name) + ("unique" in rest) - account / 2
    if vocabulary.PERSON.within(name) and (
        vocabulary.ID.within(name) or "mail" in rest or "name" in rest
    ):
        return 3
    return 2 if vocabulary.plain(name) in ("id", "uuid", "name") else 0


def person(table: Table, taken: tuple[str | None, ...] = (), without: str = "") -> Guess:
    return best(table, person_score, "Which column tells whose row it is?", taken, without)


def duration(table: Table, taken: tuple[str | None, ...] = ()) -> Guess:
    has_dates = any(cells.holds_dates for cells in table.columns.values())

    def score(name: str, cells: Cells) -> float:
        # Beside dates, a 'month' is as likely a part of one.
        is_part = has_dates and vocabulary.plain(name) in vocabulary.UNITS
        return min(duration_score(name, cells), 1.5 if is_part else 5)

    return best(table, score, "Which column says how long each person stayed?", taken)


def event(table: Table, taken: tuple[str | None, ...] = ()) -> Guess:
    question = "Which column says whether each person has left?"
    return best(table, event_score, question, taken, "None: everyone has left")


def _date_score(
    name: str, cells: Cells, named: vocabulary.Vocabulary, other: vocabulary.Vocabulary
) -> float:
    if not may_be_dates(name, cells):
        return 0
    if not named.within(name):
        return 0.5 if cells.sample and not other.within(name) else 0
    return 1.5 if vocabulary.SIDE_DATE.within(name) else 3


def start_score(name: str, cells: Cells) -> float:
    score = _date_score(name, cells, vocabulary.START, vocabulary.END)
    if score < SURE:
        subscribed = score and vocabulary.plain(name) in ("subscription date", "membership date")
        return 3 if subscribed else score
    if vocabulary.END.within(name) or vocabulary.LAST_SEEN.within(name):
        return 1
    return score + ("start" in name.lower()) - ("creat" in name.lower()) / 2 - (not cells.sample)


def end_score(name: str, cells: Cells) -> float:
    score = _date_score(name, cells, vocabulary.END, vocabulary.START)
    if (
        vocabulary.LAST_SEEN.within(name)
        and not vocabulary.SIDE_DATE.within(name)
        and cells.holds_dates
    ):
        return max(score, 2)
    if score < SURE or vocabulary.NOT_EVENT.within(vocabulary.DATE.removed_from(name)):
        return min(score, 1.5) if cells.sample else 0
    # Where both are given, service ends on 'ended_at'; 'canceled_at' is when notice was given.
    said = vocabulary.plain(name)
    is_final = bool({"end", "ended", "churn", "churned"} & set(said.split()))
    rank = is_final / 2 + ("cancel" in said) / 4 - vocabulary.PLANNED.within(name) / 2
    return score + rank - (not cells.sample) * 0.9


def start(table: Table, taken: tuple[str | None, ...] = ()) -> Guess:
    return best(table, start_score, "Which column says when each person started?", taken)


def end(table: Table, taken: tuple[str | None, ...] = ()) -> Guess:
    return best(table, end_score, "Which column says when each person left?", taken)


def timestamp(table: Table, taken: tuple[str | None, ...] = ()) -> Guess:
    dated = [name for name, cells in table.columns.items() if may_be_dates(name, cells)]

    def score(name: str, cells: Cells) -> float:
        if name not in dated or not (cells.sample or vocabulary.DATE.within(name)):
            return 0
        if (
            vocabulary.END.within(name)
            or vocabulary.SIDE_DATE.within(name)
            or vocabulary.COHORT.within(name)
        ):
            return 2 if len(dated) == 1 else 1
        is_about_person = vocabulary.START.within(name) and "creat" not in name.lower()
        return 2 if is_about_person else 3 + vocabulary.ACTIVITY.within(name)

    return best(table, score, "Which column says when the person was active?", taken)


def user(table: Table, taken: tuple[str | None, ...] = ()) -> Guess:
    """In a log some column must name the person, even if no header says which."""
    guess = person(table, taken)
    others = tuple(name for name in table.names if name not in taken)
    if guess.candidates:
        return guess
    return Guess(guess.question, others[0] if len(others) == 1 else None, others)
