"""Every reading choice, defined once. Page controls and command-line flags both come from here."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from dataclasses import field as dataclass_field
from typing import Any, Literal, NamedTuple

from kmcore.arrays import Floats

Kind = Literal["one", "many", "flag", "date", "integer", "sizes"]
Pairs = tuple[tuple[str, object], ...]

FILE_FIELDS = ("encoding", "delimiter", "sheet", "table", "header", "overrule")
"""The choices that decide the table. The others decide how the table is read."""
ALL_SHEETS = "[all]"
"""No sheet can have this name."""
JOIN_FIELDS = ("match", "match_second", "join_as", "people_from", "repeated")
"""The choices that decide how a second table is joined to the first."""


class Spec(NamedTuple):
    label: str
    help: str
    kind: Kind
    metavar: str
    values: Pairs
    """What can be chosen, where that does not depend on the file."""
    advanced: bool


def _choice(
    label: str,
    help: str,
    kind: Kind = "one",
    metavar: str = "COLUMN",
    values: dict[str, str] | None = None,
    advanced: bool = False,
) -> Any:
    spec = Spec(label, help, kind, metavar, tuple((values or {}).items()), advanced)
    return dataclass_field(default=None, metadata={"spec": spec})


@dataclass(frozen=True)
class Choices:
    """How to read a file. Whatever is left as None is worked out from the file.

    Parameters
    ----------
    encoding, delimiter, sheet, table, header
        Where the table is in the file. `load_table` takes these, and `read` the others.
    overrule
        Turns some refusals into cautions. Give it to both `load_table` and `read`.
    match, match_second, join_as, people_from, repeated
        How a second table is joined. `join_tables` takes these.
    shape
        "durations", "dates", "snapshots", "activity", "cohorts" or "life-table".
    duration, event, start, end, customer, timestamp, period, ...
        The column that plays each part, by name or by number from 1. "" says that none does.
    left
        The values of the `event` column that mean that someone left.
    left_by
        Columns that each tell of other leavers: end dates, flags, or a life table's counts. They
        take the place of `end`, `event` or `leavers`.
    as_of, recorded_since
        Dates like "2024-12-31".

    Every field is also a flag of the command line, whose `--help` explains each one. A choice
    that does not apply to the file is ignored.

    Examples
    --------
    >>> from kmcore.inputs import load_table, read
    >>> table = load_table(b"time,status\\n5,2\\n8,1\\n", "trial.csv")
    >>> read(table, Choices(left=("2",))).lifetimes.rows.event.tolist()
    [True, False]
    """

    encoding: str | None = _choice(
        "Text encoding", "Change it if letters look garbled.", metavar="NAME", advanced=True
    )
    delimiter: str | None = _choice(
        "Cells are separated by",
        "The character between the cells of a row.",
        values={"Comma": ",", "Semicolon": ";", "Tab": "\t", "Bar": "|", "Space": " "},
        advanced=True,
    )
    sheet: str | None = _choice(
        "Sheet",
        f"The workbook's sheet to read. With {ALL_SHEETS}, sheets of people under like headers "
        "are read as one.",
        metavar="NAME",
    )
    table: int | None = _choice(
        "Table",
        "Which of the file's tables to read, counting from 1. With 0, tables of people under "
        "like headers are read as one.",
        metavar="NUMBER",
    )
    header: bool | None = _choice(
        "The first row names the columns", "Off if the first row is data.", "flag", advanced=True
    )
    overrule: bool | None = _choice(
        "Read it despite objections",
        "Formulas without values are blank, revenue counts as people, and times that only "
        "leavers have are used. The curve may then be wrong, and says so.",
        "flag",
        advanced=True,
    )
    shape: str | None = _choice(
        "Kind of data",
        "What the rows of the table are.",
        values={
            "Cohort table": "cohorts",
            "Time stayed and whether they left": "durations",
            "Start and end dates": "dates",
            "A row for each person and period": "snapshots",
            "Activity log": "activity",
            "Life table": "life-table",
        },
    )
    duration: str | None = _choice("Time stayed", "How long each person stayed, or has so far.")
    start: str | None = _choice("Start date", "When each person started.")
    end: str | None = _choice("End date", "When each person left; blank if they have not.")
    timestamp: str | None = _choice("Date of activity", "When the person was active.")
    event: str | None = _choice("Whether they left", "The column that says who has left.")
    left: tuple[str, ...] | None = _choice(
        "Values that mean left", "Every other value means still there.", "many", "VALUE"
    )
    blank_stayed: bool | None = _choice(
        "A blank status means still there",
        "Otherwise those rows are set aside, as it is not known whether they left.",
        "flag",
    )
    left_by: tuple[str, ...] | None = _choice(
        "Ways of leaving",
        "Columns that each tell of other leavers. Any of them means that the person left.",
        "many",
    )
    count: str | None = _choice(
        "People per row", "For rows that stand for several people each.", advanced=True
    )
    entry: str | None = _choice(
        "Late entry",
        "How long each person had already stayed when they were first observed.",
        advanced=True,
    )
    leavers_time: str | None = _choice(
        "Leavers' time stayed",
        "Where the time stayed is an age that goes on growing after someone has left.",
    )
    since: str | None = _choice(
        "Counted from",
        "For times on one clock, such as years: each person's start, which is subtracted.",
        advanced=True,
    )
    longest_row: bool | None = _choice(
        "Keep only each person's longest row",
        "For tables with a row for each person and period.",
        "flag",
    )
    customer: str | None = _choice("Person", "The column that tells whose row it is.")
    as_of: str | None = _choice(
        "Data runs until", "Whoever had not left by this date counts as still there.", "date"
    )
    ends: str | None = _choice(
        "An end date means",
        "How to tell who has left where every row has an end date.",
        values={
            "They left, unless it is the latest date": "latest-active",
            "They left": "left",
            "They were last seen then": "last-seen",
        },
    )
    active_to_as_of: bool | None = _choice(
        "Those still there count up to the as-of date",
        "Otherwise they count only up to the date in their own row.",
        "flag",
    )
    renewals: bool | None = _choice(
        "Join renewals",
        "A person's row that starts by the day after their previous one ends continues it.",
        "flag",
    )
    rehired: bool | None = _choice(
        "An end before the start is an earlier stay's",
        "Such people are then still there. Otherwise their rows are left out.",
        "flag",
    )
    return_undoes_end: bool | None = _choice(
        "Coming back undoes the end",
        "For a column like 'Reinstated on'. Such people are then still there.",
        "flag",
    )
    recorded_since: str | None = _choice(
        "Cancellations recorded since",
        "For exports that omit whoever left before this date.",
        "date",
        advanced=True,
    )
    log_event: str | None = _choice(
        "The curve follows people until they",
        "For a log: going silent for some days, or being active on a second day.",
        values={"Leave or go silent": "silence", "Come back a second time": "return"},
    )
    inactive_after: int | None = _choice(
        "Inactive after (days)",
        "Someone has left once this many days pass without activity.",
        "integer",
        "DAYS",
    )
    billed: str | None = _choice("Amount billed", "Where it is 0 or less, the person is not there.")
    gaps: str | None = _choice(
        "Someone has left",
        "How to tell who has left from a row for each person and period.",
        values={
            "In the first period that they miss": "first",
            "Only if they never come back": "final",
            "Only when the status says so": "status",
        },
    )
    first_period_new: bool | None = _choice(
        "Those in the first period started then",
        "Otherwise nobody knows how long they had stayed, and they are left out.",
        "flag",
    )
    leavers: str | None = _choice("Number who left", "How many left at each time.")
    at_risk: str | None = _choice("Number at risk", "How many were there just before each time.")
    at_risk_means: str | None = _choice(
        "That number counts",
        "Whom the column beside the leavers counts at each time.",
        values={
            "Everyone who got that far": "reached",
            "Those who have stayed just that long, leavers included": "all-with-time",
            "Those who have stayed just that long and are still there": "stayers-with-time",
        },
    )
    layout: str | None = _choice(
        "Periods run",
        "Where the cohort table has its periods.",
        values={
            "Across the top": "wide",
            "Down the side": "transposed",
            "One row per cohort and period": "long",
        },
        advanced=True,
    )
    cohort: str | None = _choice("Cohort", "The column that names the cohorts.")
    period: str | None = _choice("Period", "The column that says which period a row is about.")
    value: str | None = _choice("Still there", "The column that says how many were still there.")
    size: str | None = _choice("Cohort size", "The column that says how many started.")
    scale: str | None = _choice(
        "The cells hold",
        "Whether the cohort table counts people or gives their share.",
        values={"Numbers of people": "counts", "Percentages": "percents", "Fractions": "fractions"},
    )
    money: bool | None = _choice(
        "The cells are amounts of money",
        "The table is then shown as revenue, and gives no curve of people.",
        "flag",
        advanced=True,
    )
    tally: str | None = _choice(
        "The cells count",
        "Whether the cohort table counts those who stayed or those who left.",
        values={
            "Who is still there": "staying",
            "Who left in that period": "leaving",
            "Who has left so far": "left-so-far",
            "Who stayed, out of the period before": "staying-of-previous",
            "Who left, out of the period before": "leaving-of-previous",
        },
        advanced=True,
    )
    sizes: tuple[tuple[str, int], ...] | None = _choice(
        "Cohort sizes",
        "How many started in each cohort. Bands and tests need them.",
        "sizes",
        "COHORT=PEOPLE",
    )
    odd_rows: tuple[str, ...] | None = _choice(
        "Rows that stand out",
        "Whether each is a total, to be left out, or a cohort of its own.",
        "many",
        "LABEL=total|cohort",
    )
    first_is_start: bool | None = _choice(
        "The first period is the start",
        "For tables that number the starting period 1 instead of 0.",
        "flag",
    )
    zeros_unreached: bool | None = _choice(
        "Trailing zeros mean not reached yet", "Otherwise they mean that everyone left.", "flag"
    )
    repeats_unreached: bool | None = _choice(
        "Repeated last numbers mean not reached yet", "Otherwise nobody left then.", "flag"
    )
    cap_rises: bool | None = _choice(
        "Cap each count at the one before",
        "For tables of who was active. The curve is then only an upper bound.",
        "flag",
    )
    drop_last_period: bool | None = _choice(
        "Leave out the unfinished period",
        "Drops each running cohort's newest cell, or the rows of the file's last period.",
        "flag",
    )
    day_first: bool | None = _choice(
        "Dates put the day first", "On if 03/04/2024 is 3 April, off if it is March 4.", "flag"
    )
    swapped_dates: bool | None = _choice(
        "Day and month are swapped where both are 12 or less",
        "A spreadsheet does that to dates from a country with the other order.",
        "flag",
    )
    decimal: str | None = _choice(
        "Decimal mark",
        "The other mark separates thousands.",
        values={"Point": ".", "Comma": ","},
        advanced=True,
    )
    match: str | None = _choice(
        "Identifier in the first table", "Its column that tells who is who.", metavar="NAME"
    )
    match_second: str | None = _choice(
        "Identifier in the second table", "Its column that tells who is who.", metavar="NAME"
    )
    join_as: str | None = _choice(
        "The other table holds",
        "What the table that does not list the people adds to the one that does.",
        values={
            "Those who left": "cancellations",
            "The days on which people were active": "activity",
            "More columns about people": "traits",
            "Other people, to be added": "people",
        },
    )
    people_from: str | None = _choice(
        "The people are those in",
        "Which of two tables lists the people to count.",
        values={"The first table": "first", "The second table": "second"},
    )
    repeated: str | None = _choice(
        "Of a person's differing rows, take",
        "Cancellations go by date, and other rows by their order in the file.",
        values={"The first": "first", "The last": "last", "Neither": "neither"},
    )

    def only(self, names: Iterable[str]) -> "Choices":
        """These fields as they are, and all others left to be worked out."""
        return Choices(**{name: getattr(self, name) for name in names})


SPECS: dict[str, Spec] = {choice.name: choice.metadata["spec"] for choice in fields(Choices)}
NO_CHOICES = Choices()


_PEOPLE = {"customer", "event", "left"}
_OF_ANY_SHAPE = {"shape", "decimal", "day_first", "header", "table", "overrule", *JOIN_FIELDS}
_OF_SHAPE = {
    "durations": {
        *_PEOPLE,
        "duration",
        "count",
        "entry",
        "since",
        "leavers_time",
        "longest_row",
        "left_by",
    },
    "dates": {
        *_PEOPLE,
        "start",
        "end",
        "left_by",
        "count",
        "as_of",
        "ends",
        "active_to_as_of",
        "renewals",
        "rehired",
        "swapped_dates",
        "return_undoes_end",
        "recorded_since",
    },
    "snapshots": {
        *_PEOPLE,
        "period",
        "start",
        "duration",
        "billed",
        "gaps",
        "first_period_new",
        "drop_last_period",
    },
    "activity": {*_PEOPLE, "timestamp", "log_event", "inactive_after", "as_of"},
    "life-table": {"duration", "leavers", "at_risk", "at_risk_means", "left_by"},
}


def may_apply(name: str, shape: str) -> bool:
    """Whether a choice can matter to some table of this shape."""
    if name in _OF_ANY_SHAPE:
        return True
    if shape in _OF_SHAPE:
        return name in _OF_SHAPE[shape]
    of_others = {*FILE_FIELDS, *(name for names in _OF_SHAPE.values() for name in names)}
    return name in ("period", "drop_last_period") or name not in of_others


def flag_of(name: str) -> str:
    """The command line's flag for a choice. There, --period cuts dates into groups."""
    return "--period-column" if name == "period" else "--" + name.replace("_", "-")


@dataclass(frozen=True)
class Option:
    """A choice that applies to this file, with its current value."""

    field: str
    label: str
    help: str
    kind: Kind
    value: Any
    values: Pairs
    advanced: bool


def option(name: str, value: object, values: Iterable[tuple[str, object]] | None = None) -> Option:
    spec = SPECS[name]
    offered = spec.values if values is None else tuple(values)
    return Option(name, spec.label, spec.help, spec.kind, value, offered, spec.advanced)


class Outcome(NamedTuple):
    """What one answer to a question gives."""

    people: int
    left: int
    times: Floats
    """At most 60 times, from 0."""
    survival: Floats
    unit: str | None
    approximate: bool = False
    """It was worked out on a sample of a large file, and the counts are scaled up."""
    sizes_known: bool = True
    """Otherwise `people` and `left` are only weights, as the table gives shares alone."""


@dataclass(frozen=True)
class Question:
    """What must be settled before a curve can be trusted."""

    text: str
    field: str
    answers: Pairs = ()
    """Button labels and values. Without any, the option of that field gives the answer."""
    suggested: Any = None
    outcomes: tuple[Outcome | None, ...] = dataclass_field(default=(), compare=False)
    """What each of the `answers` gives; None where that takes a further answer, or is no curve."""
    guess: Any = None
    """Where a guess is asked about because of its rivals, that guess."""
    problems: tuple[str, ...] = dataclass_field(default=(), compare=False)
    """Why each of the `answers` gives no curve; "" where it gives one, or may."""

    @property
    def flag(self) -> str:
        return flag_of(self.field)
