"""Refresh: an analysis on a new file, once nothing about it is in doubt."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from kmcore import DataError
from kmcore.display import listed
from kmcore.inputs import Question
from kmcore.inputs.choices import ALL_SHEETS
from kmcore.inputs.detect.statuses import says_left
from kmcore.inputs.reading import question_about_new_file
from kmcore.lifetimes import Lifetimes
from kmdash.analysis import saved
from kmdash.analysis.second_table import for_next_file, still_old
from kmdash.analysis.settings import Analysis, Source
from kmdash.refresh import renaming
from kmdash.refresh.doubts import Doubt, FewerLeavers, Renaming
from kmdash.refresh.settings_alone import settings_alone, statuses_in
from kmdash.refresh.values import ValueMatcher, plain_spelling, quoted
from kmdash.results.joining import with_second_found
from kmdash.results.memo import Memo, attempt
from kmdash.results.study import ProgressListener, Study
from kmdash.results.tables import sheets_of

_MANY = 20
_NEEDS_LEAVERS = "If earlier leavers are missing from it, retention comes out too high."


@dataclass(frozen=True)
class Match:
    study: Study
    """On the new file. Its numbers hold only if there is no question."""
    notes: list[str]
    question: Question | Renaming | FewerLeavers | None = None


@dataclass(frozen=True, eq=False)
class Refresh:
    earlier: Study
    """It may have no data."""
    source: Source
    choices: Mapping[str, Any] = field(default_factory=dict)
    renames: Mapping[str, str] = field(default_factory=dict)
    """These two are the user's answers so far."""
    second: Source | None = None
    """A new file for the second table, if the analysis has one."""
    fewer_leavers: bool = False
    """The user has confirmed that."""
    memo: Memo = field(default_factory=Memo)

    def choosing(self, name: str, value: Any) -> "Refresh":
        reset = {"left": None} if name == "event" else {}
        return replace(self, choices={**self.choices, **reset, name: value})

    def renaming(self, old: str, new: str) -> "Refresh":
        return replace(self, renames={**self.renames, old: new})

    def match(self, progress: ProgressListener | None = None) -> Match:
        """Raises DataError if the file cannot be this analysis's."""
        if saved.is_saved(self.source):
            raise DataError(f"“{self.source.name}” is a saved analysis, not a file of data.")
        matcher = _Matcher(self, progress or ProgressListener())
        try:
            matcher.run()
        except Doubt as doubt:
            return Match(matcher.study, matcher.notes, doubt.question)
        return Match(matcher.study, matcher.notes)


class _Matcher:
    def __init__(self, refresh: Refresh, progress: ProgressListener) -> None:
        self.refresh, self.progress, self.notes = refresh, progress, list[str]()
        self.old = None if refresh.earlier.data.source.is_left_out else refresh.earlier
        settings = settings_alone(self.old) if self.old else refresh.earlier.analysis
        self.analysis: Analysis = settings.set("source", refresh.source)
        self.old_names: dict[str, str] = {}
        if refresh.second:
            self.analysis = self.analysis.set("second.source", refresh.second)
            if self.old and self.old.data.source == refresh.source:
                self.analysis = self.analysis.set("edits", self.old.data.edits)
        elif self.old:
            self.analysis = self.analysis.set("second", for_next_file(self.old.data.second))
            self.notes += filter(None, [still_old(self.analysis.data)])

    @property
    def study(self) -> Study:
        return Study(self.analysis, self.refresh.memo, self.progress)

    def run(self) -> None:
        for name, value in self.refresh.choices.items():
            self.analysis = self.analysis.set(f"choices.{name}", value)
        if self.refresh.second:
            self.analysis = with_second_found(self.study).analysis
        self._find_table()
        self._match_reading_columns()
        self._check_statuses()
        reading = self.study.reading
        if self.study.table_without_curve and not (self.old and self.old.reading.lifetimes):
            return
        if question := question_about_new_file(reading, self.analysis.data.choices):
            raise Doubt(question)
        if reading.lifetimes is None:
            raise DataError(f"“{self.refresh.source.name}” cannot be read so. {reading.problem}")
        self._check_sizes()
        self._check_leavers()
        self._match_view_columns()
        values = ValueMatcher(self.study, self.old, self.refresh.renames, self.notes)
        self.analysis = values.matched(self._view_columns(), self.old_names)

    def _find_table(self) -> None:
        choices = self.analysis.data.choices
        is_placed = choices.sheet or choices.table
        if is_placed and isinstance(attempt(lambda: self.study.original), DataError):
            self.analysis = self.analysis.set("choices", replace(choices, sheet=None, table=None))
            if choices.sheet and (sheet := self._likeliest_sheet()):
                self.analysis = self.analysis.set("choices.sheet", sheet)
                self.notes.append(f"There is no sheet “{choices.sheet}”, so “{sheet}” is read.")
        elif self.old and (before := sheets_of(self.old.original)):
            new = [name for name in sheets_of(self.study.original) if name not in before]
            if new:
                read = self.study.reading.choices.sheet
                said = (
                    "The sheets are read as one"
                    if read == ALL_SHEETS
                    else f"The sheet “{read}” is read"
                )
                self.notes.append(f"{said}. New: {listed(map(quoted, new))}.")
        if not (len(self.study.table) or self.study.table.question):
            raise DataError(f"“{self.refresh.source.name}” has headings but no rows.")

    def _likeliest_sheet(self) -> str | None:
        """That with most of the columns that are read; of equals, the reader's own choice."""
        needed = set(map(plain_spelling, renaming.reading_columns(self.analysis)))

        def matches(sheet: str) -> int:
            table = attempt(lambda: self.study.having("choices.sheet", sheet).original)
            names = () if isinstance(table, DataError) else table.names
            return len(needed.intersection(map(plain_spelling, names)))

        sheets = [self.study.reading.choices.sheet, *sheets_of(self.study.original)]
        return max(dict.fromkeys(filter(None, sheets)), key=matches, default=None)

    def _match_reading_columns(self) -> None:
        """The reader asks about any that is still missing."""
        names = self.study.table.names
        if question := self.study.table.question:
            raise Doubt(question)
        self._rename_columns(renaming.reading_columns(self.analysis), names)
        needed = renaming.reading_columns(self.analysis)
        known = [*needed, *self._view_columns(), *(self.old.table.names if self.old else ())]
        if (
            needed
            and not self.refresh.choices
            and set(map(plain_spelling, known)).isdisjoint(map(plain_spelling, names))
        ):
            raise DataError(
                f"“{self.refresh.source.name}” seems to be another kind of file: it has none of "
                f"the columns that this analysis reads ({listed(needed, 6)})."
            )

    def _match_view_columns(self) -> None:
        """A pin keeps a column that is gone, and waits for it. The open view goes on without."""
        lifetimes = self.study.as_read
        columns = [*lifetimes.columns, *self.study.amount_columns]
        self._rename_columns(self._view_columns(), columns)
        gone = [name for name in self._view_columns() if name not in columns]
        before = self.old.reading.lifetimes if self.old else None
        had = [*before.columns, *self.old.amount_columns] if self.old and before else None
        taken = [
            *self._view_columns(),
            *lifetimes.outcome_columns,
            lifetimes.id_column,
            *(had or ()),
        ]
        for name in gone:
            if self.refresh.renames.get(name) != "" and (had is None or name in had):
                text = f"The new data has no column “{name}”. Which column takes its place?"
                others = [other for other in lifetimes.columns if other not in taken]
                raise Doubt(Renaming(text, name, others, "None: it is gone"))
        if dropped := [name for name in renaming.view_columns(self.analysis.view) if name in gone]:
            self.notes.append(
                f"The pages no longer use {listed(map(quoted, dropped))}: it is gone."
            )
        view = renaming.with_columns(self.analysis, dict.fromkeys(gone, "")).view
        self.analysis = replace(self.analysis, view=view)

    def _check_leavers(self) -> None:
        """An export of the active alone would make everyone seem to stay."""
        before, now = (self.old.reading.lifetimes if self.old else None), self.study.as_read
        if before is None or not (before.sizes_known and now.sizes_known):
            return
        (people, left), (people_now, left_now) = _heads(before), _heads(now)
        fall = (
            f"The old file had {left:,} who left, of {people:,}. "
            f"This one has {left_now:,}, of {people_now:,}."
        )
        has_collapsed = min(left, people_now) >= _MANY and left_now / people_now < left / people / 4
        if has_collapsed and not self.refresh.fewer_leavers:
            raise Doubt(FewerLeavers(f"{fall} {_NEEDS_LEAVERS} Use it all the same?"))
        if left_now < 0.9 * left and left >= _MANY:
            self.notes.insert(0, f"{fall} {_NEEDS_LEAVERS}")

    def _view_columns(self) -> list[str]:
        views = self.analysis.views
        return list(dict.fromkeys(name for view in views for name in renaming.view_columns(view)))

    def _rename_columns(self, used: list[str], present: Collection[str]) -> None:
        named = [key.partition(": ")[0] for key in renaming.named_groups(self.analysis)]
        names = {}
        for name in dict.fromkeys([*used, *named]):
            alike = [other for other in present if plain_spelling(other) == plain_spelling(name)]
            new = self.refresh.renames.get(name, alike[0] if len(alike) == 1 else "")
            if name not in present and new in present:
                names[name], self.old_names[new] = new, name
        if names:
            pairs = (f"“{old}” is now “{new}”" for old, new in names.items())
            self.notes.append(f"The column {listed(pairs, len(names))}.")
        self.analysis = renaming.with_columns(self.analysis, names)

    def _check_statuses(self) -> None:
        """The user's list of who left cannot speak for a status that was not there."""
        known, left = self.analysis.data.statuses, self.analysis.data.choices.left
        values, column = statuses_in(self.study), self.study.reading.choices.event
        new = [value for value in values if plain_spelling(value) not in map(plain_spelling, known)]
        if left is not None and "left" not in self.refresh.choices:
            respelled = [
                v
                for v in values
                if v not in known and plain_spelling(v) in map(plain_spelling, left)
            ]
            left = (*left, *(value for value in respelled if value not in left))
            self.analysis = self.analysis.set("choices.left", left)
            if known and new:
                text = (
                    f"“{column}” has something new: {listed(map(quoted, new), 8)}. Which of its "
                    "values mean that the person left?"
                )
                likely = [v for v in values if v in left or (v in new and says_left(v))]
                likely += [""] if "" in left else []  # Blank cells.
                raise Doubt(Question(text, "left", suggested=tuple(likely)))
        if known and new and self.study.reading.lifetimes is not None:
            leaving = listed(map(quoted, self.study.reading.choices.left or ()), 8, "or")
            self.notes.append(
                f"“{column}” has something new: {listed(map(quoted, new), 8)}. People have left "
                f"where it is {leaving or 'none of its values'}."
            )

    def _check_sizes(self) -> None:
        entered = dict(self.analysis.data.choices.sizes or ())
        options = (option for option in self.study.reading.options if option.field == "sizes")
        missing = [name for option in options for name, _ in option.values if name not in entered]
        if entered and missing:
            text = (
                f"How many started in {listed(missing, 8)}? The sizes that you gave for the other "
                "cohorts are kept."
            )
            raise Doubt(Question(text, "sizes"))


def _heads(lifetimes: Lifetimes) -> tuple[int, int]:
    """How many people there are, and how many left."""
    rows = lifetimes.rows
    if rows.count is None:
        return len(lifetimes), int(rows.event.sum())
    return int(rows.count.sum()), int(rows.count @ rows.event)
