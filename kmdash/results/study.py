"""Study: an analysis with the results of its open view, each worked out when first needed."""

from dataclasses import dataclass, field, replace
from typing import get_args

import numpy as np
import pyarrow as pa
from propcache.api import cached_property

from kmcore import Counts, DataError
from kmcore.cohorts.triangle import WrittenTable
from kmcore.compare import default_horizon, enough_at_risk, records_outcome, round_times
from kmcore.grouping import Split, natural_split
from kmcore.inputs import Choices, Reading, Table, read
from kmcore.inputs.amounts import Amount, amount_columns, amount_of
from kmcore.lifetimes import Lifetimes
from kmcore.reasons.exits import exits_in
from kmcore.units import DAYS_IN
from kmdash.analysis.migrations import noting_assumptions
from kmdash.analysis.settings import Analysis, Data, Display, Layer, Naming, Pin, View
from kmdash.palette import NEUTRAL
from kmdash.results.colours import MOST_ORDERED, group_colours, in_order, keeping
from kmdash.results.exits import with_exits
from kmdash.results.groups import Groups
from kmdash.results.memo import Memo, attempt
from kmdash.results.shown import ShownGroup, naming_key, shown_groups
from kmdash.results.tables import ProgressListener as ProgressListener
from kmdash.results.tables import Tables
from kmdash.results.timing import Timing, timed, timing_of
from kmdash.wording import Wording

MOST_TOLD_APART = 5
"""More curves than this are a tangle, unless most of them recede."""
MOST_CENSORED = 40
"""More censoring ticks than this on one curve are a smear."""


@dataclass(frozen=True, eq=False)
class Study:
    """Any result raises DataError where the data or the settings do not allow it."""

    analysis: Analysis
    shared: Memo = field(default_factory=Memo)
    """What is worked out from the data, for all of its views."""
    progress: ProgressListener = field(default_factory=ProgressListener)
    purpose: str = ""
    """Set for work on the side, whose results must not push out those on the page."""
    amount: Amount | None = None
    """What weights people. Only the `measured` study has one, so all else stays on people."""
    pin_id: str = ""
    for_audience: bool = False
    """Findings name no model or test."""

    @property
    def data(self) -> Data:
        return self.analysis.data

    @property
    def view(self) -> View:
        return self.analysis.view

    @cached_property
    def memo(self) -> Memo:
        """What is worked out for the open view."""
        return self.shared.part(self.pin_id).part((self.purpose, self.amount is None))

    def showing(self, pin: Pin) -> "Study":
        """The study of a pin's view, which has results of its own."""
        analysis = self.analysis.opening(pin.view)
        is_read_alike = analysis.data.choices == self.data.choices
        shared = self.shared if is_read_alike else self.shared.part(("log", pin.view.log_event))
        return replace(self, analysis=analysis, shared=shared, pin_id=pin.id)

    def having(self, path: str, value: object) -> "Study":
        """The study with one setting changed."""
        return replace(self, analysis=self.analysis.set(path, value))

    @property
    def settled(self) -> Analysis:
        """The analysis, such that it gives the same numbers on any later day.

        The as-of date passes over dates in the future, and would move once those had come.
        """
        lifetimes, today = self.reading.lifetimes, np.datetime64("today")
        if lifetimes is not None and lifetimes.from_dates:
            for name in lifetimes.outcome_columns:
                dates = lifetimes.columns[name].dates if name in lifetimes.columns else None
                if dates is not None and (dates > today).any():
                    return self.analysis.set("choices.as_of", self.reading.choices.as_of)
        return self.analysis

    @property
    def tables(self) -> Tables:
        return Tables(self.data, self.shared, self.progress)

    @property
    def original(self) -> Table:
        """The file's table before any edit."""
        return self.tables.first

    @property
    def table(self) -> Table:
        """With the edits, and joined to any second table."""
        return self.tables.joined.table

    @cached_property
    def reading(self) -> Reading:
        reading = self.shared(_read, self.table, self.data.choices, self.progress)
        return noting_assumptions(reading, self.data)

    @property
    def table_without_curve(self) -> WrittenTable | None:
        """A cohort table of revenue, or one that rises and is not capped. It has no lifetimes."""
        return self.reading.written if self.reading.lifetimes is None else None

    @property
    def as_read(self) -> Lifetimes:
        reading = self.reading
        if reading.lifetimes is None:
            raise DataError(reading.question.text if reading.question else reading.problem)
        return reading.lifetimes

    @cached_property
    def timing(self) -> Timing:
        return timing_of(self.data, self.as_read)

    @cached_property
    def lifetimes(self) -> Lifetimes:
        """In the unit in view."""
        people = self.shared(timed, self.as_read, self.timing, slot=self.purpose)
        return self.memo(_weighted, people, self.amount) if self.amount else people

    @cached_property
    def amount_columns(self) -> list[str]:
        """Those that the switch offers. No money is kept or lost by coming back."""
        if self.table_without_curve or self.as_read.ends_in_return:
            return []
        return self.shared(amount_columns, self.as_read)

    @cached_property
    def chosen_amount(self) -> Amount | DataError | None:
        """While the switch is on money: the amount, or why it cannot weight a curve."""
        if not self.view.in_money or not (names := self.amount_columns):
            return None
        name = self.view.amount_column if self.view.amount_column in names else names[0]
        return attempt(lambda: self.shared(amount_of, self.as_read, name, slot=name))

    @property  # Remembering itself would keep a closed file's data until the next collection.
    def measured(self) -> "Study":
        """The study in money, if the user has switched to it and the data allows it."""
        return self._in_money or self

    @cached_property
    def _in_money(self) -> "Study | None":
        amount = self.chosen_amount
        return replace(self, amount=amount) if isinstance(amount, Amount) else None

    def in_unit(self, unit: str | None) -> "Study":
        """Where the times are converted, every chosen time stays the same moment."""
        analysis, old = self.analysis.set("naming.unit", unit), self.timing.unit
        if self.timing.converts and old and unit:
            analysis = analysis.with_times_scaled(DAYS_IN[old] / DAYS_IN[unit])
        return replace(self, analysis=analysis)

    @cached_property
    def splits(self) -> tuple[Split, ...]:
        lifetimes, chosen = self.as_read, self.view.splits
        if chosen is not None:
            return tuple(split for split in chosen if split.column in lifetimes.columns)
        suggested = lifetimes.suggested_group
        return (self.shared(natural_split, lifetimes, suggested),) if suggested else ()

    @cached_property
    def words(self) -> Wording:
        if written := self.table_without_curve:
            return _words_of_table(written, self.data.naming, self.view.display.level)
        naming, lifetimes, amount = self.data.naming, self.as_read, self.amount
        stayed, left = naming.stayed or "still active", naming.left or "left"
        if lifetimes.ends_in_return and (stayed, left) == ("still active", "left"):
            stayed, left = "yet to return", "returned"
        words = Wording(
            naming.people or "people",
            stayed,
            left,
            self.timing.unit,
            self.view.display.level,
            lifetimes.upper_bound,
            lifetimes.sizes_known,
            is_return=lifetimes.ends_in_return,
            amount=amount.name if amount else "",
            currency=(naming.currency or amount.currency) if amount else "",
            names_methods=not self.for_audience,
        )
        return with_exits(words, self.shared(exits_in, lifetimes), lifetimes.status_column)

    @cached_property
    def groups(self) -> Groups:
        return self.memo(Groups, self.lifetimes, self.splits, self.view.filters)

    @cached_property
    def colours(self) -> dict[str, str]:
        """By label, before any that the user picked."""
        colours, known = self.memo(group_colours, self.groups), self.data.naming.earlier_colours
        earlier = {label: known[key] for label in colours if (key := self.key_of(label)) in known}
        return keeping(colours, earlier, bool(earlier and in_order(self.groups)))

    @cached_property
    def lines(self) -> list[ShownGroup]:
        """Every group that has a curve, in the user's order."""
        naming, level = self.data.naming, self.words.level
        return shown_groups(self.groups, self.splits, naming, self.colours, level)

    @cached_property
    def everyone(self) -> ShownGroup:
        lines, group = self.lines, self.groups.everyone
        if problem := group.problem:
            raise DataError(problem)
        if len(self.groups) == 1:
            return lines[0]
        is_taken = any(line.name == group.label for line in lines)
        return ShownGroup(
            group, f"{group.label} together" if is_taken else group.label, NEUTRAL, self.words.level
        )

    @cached_property
    def drawn(self) -> list[ShownGroup]:
        """The groups that charts show."""
        picked = self.view.display.picked
        if not picked and len(self.lines) <= MOST_ORDERED and in_order(self.groups):
            return self.lines
        for labels in (picked, self.groups.leading):
            if chosen := [line for line in self.lines if line.label in labels]:
                return chosen
        return self.lines[:1]

    @cached_property
    def display(self) -> Display:
        """The display settings, with the layers worked out."""
        display = self.view.display
        layers = self._usual_layers() if display.layers is None else display.layers
        if self.amount:  # Fits are of people, and would lie beside the curves.
            layers = tuple(layer for layer in layers if layer != "fits")
        return replace(display, layers=layers)

    def _usual_layers(self) -> tuple[Layer, ...]:
        if len(self.drawn) > MOST_TOLD_APART:
            return ("pooled",)
        ticks = max(line.group.memo(_censoring_times, line.counts) for line in self.drawn)
        hidden = {"marks"} if ticks > MOST_CENSORED else set()
        if self.words.is_return:  # Many never come back, which a constant rate cannot follow.
            hidden.add("fits")
        return tuple(layer for layer in get_args(Layer) if layer not in hidden)

    @cached_property
    def window(self) -> tuple[float, float]:
        """The stretch of time in view."""
        display = self.display
        lines = self.and_everyone(self.drawn) if display.shows("pooled") else self.drawn
        last = max(line.counts.last_time for line in lines)
        end = display.horizon or last or 1.0
        return display.start if display.start < min(end * (1 - 1e-9), last) else 0.0, end

    def is_in_view(self, time: float) -> bool:
        return self.window[0] <= time <= self.window[1]

    def and_everyone(self, lines: list[ShownGroup]) -> list[ShownGroup]:
        return [*lines, self.everyone] if len(self.groups) > 1 else lines

    @cached_property
    def usual_horizon(self) -> float:
        """A round time at which enough people are still at risk in the drawn groups."""
        return default_horizon({line.label: line.counts for line in self.drawn}, self.words.unit)

    @cached_property
    def milestones(self) -> list[float]:
        """The user's, or a few round times that enough people have reached."""
        chosen = sorted(set(self.view.display.milestones))
        # Young cohorts are short by nature, and should not hide how far the older ones reach.
        until = (
            self.everyone.counts.last_time if self.groups.are_date_cohorts else self.usual_horizon
        )
        return chosen or self.round_milestones(until)

    @cached_property
    def headline_time(self) -> float:
        """A time in view that enough people reached: the user's last milestone, or horizon."""
        counts, display = self.everyone.counts, self.display
        times = [
            *sorted(display.milestones, reverse=True),
            *filter(None, [display.horizon]),
            *reversed(self.milestones),
            *reversed(self.round_times(self.window[1])),
        ]
        reached = (time for time in times if self.is_in_view(time) and enough_at_risk(counts, time))
        start, end = self.window
        return next(reached, max(start, min(self.usual_horizon, counts.last_time, end)))

    @cached_property
    def outcome_columns_used(self) -> list[str]:
        """The columns of the grouping and the filters that record who left, or when."""
        if self.table_without_curve:
            return []
        used = {split.column for split in self.splits} | {r.column for r in self.view.filters}
        return [
            name
            for name in sorted(used.intersection(self.lifetimes.columns))
            if self.shared(records_outcome, self.as_read, name, slot=name)
        ]

    def round_times(self, until: float) -> list[float]:
        return self.everyone.counts.on_period_edges(round_times(until, self.words.unit))

    def round_milestones(self, until: float) -> list[float]:
        counts = self.everyone.counts
        times = self.round_times(until)
        times = [time for time in times if enough_at_risk(counts, time)] or times[:1] or [until]
        spread = times[-1:]
        for time in reversed(times):
            if len(spread) < 3 and counts.time[0] <= time <= spread[0] / 2:
                spread.insert(0, time)
        return spread

    def key_of(self, label: str) -> str:
        return naming_key(self.splits, label)


def _words_of_table(written: WrittenTable, naming: Naming, level: float) -> Wording:
    return Wording(
        naming.people or "people",
        "active",
        naming.left or "left",
        written.unit or naming.unit,
        level,
        amount="revenue" if written.is_money else "",
        currency=naming.currency or written.currency,
    )


def _censoring_times(counts: Counts) -> int:
    return int(np.count_nonzero(counts.censored))


def _weighted(lifetimes: Lifetimes, amount: Amount) -> Lifetimes:
    return lifetimes.weighted(amount.weights)


def _read(table: Table, choices: Choices, progress: ProgressListener) -> Reading:
    reading = read(table, choices, progress.report)
    pa.default_memory_pool().release_unused()  # Parsing is over, and numpy cannot reuse it.
    return reading
