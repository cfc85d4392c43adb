"""Analysis: everything the user chose, as one value: the data, the open view and the pins.

Field names are those of the saved file. Renaming or removing one needs a new format version.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Annotated, Any, Literal, TypeVar
from uuid import uuid4

from annotated_types import Interval, Len, Predicate

from kmcore.grouping import CalendarPeriod, Filter, Split
from kmcore.inputs import Choices, Edits
from kmcore.inputs.text.pay_periods import PayPeriod
from kmcore.models import MODELS
from kmdash.palette import is_colour

LARGEST_SETTING = 1e15
MOST_PINS, LONGEST_TITLE, LONGEST_REMARK = 50, 150, 300

Settings = TypeVar("Settings", "Data", "View")
Time = Annotated[float, Interval(ge=0, le=LARGEST_SETTING)]
Length = Annotated[float, Interval(gt=0, le=LARGEST_SETTING)]
Share = Annotated[float, Interval(ge=0, le=1)]
ModelName = Annotated[str, Predicate(MODELS.__contains__)]
Colour = Annotated[str, Predicate(is_colour)]
Layer = Literal["bands", "marks", "fits", "pooled"]


@dataclass(frozen=True)
class Origin:
    """A table in a database, by the names in Streamlit's secrets. It holds no address."""

    connection: str
    table: str
    is_reduced: bool = False


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes = field(repr=False, compare=False)
    credit: str = ""
    """Where a sample comes from."""
    token: str = field(default_factory=lambda: uuid4().hex)
    """Stands in for the bytes when sources are compared."""
    is_left_out: bool = False
    """The analysis was saved without its data."""
    origin: Origin | None = None


@dataclass(frozen=True)
class Naming:
    """The user's own words and colours. Groups are keyed by column and label: "plan: Basic"."""

    title: str = ""
    people: str = "people"
    stayed: str = "still active"
    left: str = "left"
    unit: str | None = None
    """The unit in view. None takes the file's own, if it tells one."""
    groups: dict[str, str] = field(default_factory=dict)
    colours: dict[str, Colour] = field(default_factory=dict)
    order: tuple[str, ...] = ()
    currency: str | None = None
    """The sign of amounts. None takes the file's own, if it has one."""
    earlier_colours: dict[str, Colour] = field(default_factory=dict)
    """Those that groups had under an earlier file, and keep."""


@dataclass(frozen=True)
class Display:
    layers: tuple[Layer, ...] | None = None
    """None shows them all, except those that would hide the curves."""
    flipped: bool = False
    """Show the share who left."""
    level: Annotated[float, Interval(ge=0.5, le=0.999)] = 0.95
    start: Time = 0.0
    horizon: Length | None = None
    milestones: tuple[Time, ...] = ()
    model: ModelName = "exponential"
    picked: tuple[str, ...] = ()
    """The groups to draw; none picked draws the largest or latest."""
    small_multiples: bool = False
    moments: tuple[tuple[Time, str], ...] = ()
    lowest_share: Share | None = None
    highest_share: Share | None = None
    """The vertical axis's ends, as shares who stayed. None fits the end to the curves."""

    @property
    def share_limits(self) -> tuple[float | None, float | None]:
        """The vertical axis's foot and top, in the shares that it shows."""
        limits = self.lowest_share, self.highest_share
        return _mirrored(*limits) if self.flipped else limits

    def with_share_limits(self, foot: float | None, top: float | None) -> "Display":
        low, high = _mirrored(foot, top) if self.flipped else (foot, top)
        return replace(self, lowest_share=low, highest_share=high)

    def shows(self, layer: Layer) -> bool:
        return self.layers is None or layer in self.layers


@dataclass(frozen=True)
class Comparing:
    reference: str | None = None
    horizon: Length | None = None
    adjust_by: tuple[str, ...] = ()
    """The columns to hold equal."""
    put_back: tuple[str, ...] = ()
    """Columns that the ranking would set aside, and the user wants ranked."""
    turning_point: str | None = None
    """A date (ISO) or a cohort, which the Cohorts page marks and compares starters around."""
    reason_column: str | None = None


@dataclass(frozen=True)
class Cohorts:
    period: CalendarPeriod | None = None
    """Of cohorts and of the calendar. None takes one that suits the span of the dates."""
    counts: bool = False
    """The triangle has counts in place of shares."""
    group: str | None = None
    """Whose calendar is shown. None is everyone's."""
    marked_as: str = ""
    """What happened at `Comparing.turning_point`."""


@dataclass(frozen=True)
class Forecasting:
    group: str | None = None
    model: ModelName | None = None
    horizon: Length | None = None
    cut: Length | None = None
    revenue: Time | None = None
    revenue_column: str | None = None
    pay_every: Length | None = None
    periods_per_year: Length | None = None
    discount_rate: Annotated[float, Interval(ge=0, le=1)] = 0.1
    periods_ahead: Annotated[int, Interval(ge=1, le=120)] = 3
    margin: Annotated[float, Interval(gt=0, le=1)] = 1.0
    acquisition_cost: Time | None = None
    revenue_per: PayPeriod | None = None
    """What the column's amounts are for. None goes by its header, or else takes one payment."""


@dataclass(frozen=True)
class SecondTable:
    """Cancellations, activity or traits, or the people that they are about."""

    source: Source | None = None
    """None for another sheet of the first table's workbook."""
    choices: Choices = field(default_factory=Choices)
    """Where the table is in its file. How it is joined is among the data's own choices."""
    edits: Edits = field(default_factory=Edits)


@dataclass(frozen=True)
class Data:
    """The file, how it is read, and what things in it are called. Every view shares this."""

    source: Source
    choices: Choices = field(default_factory=Choices)
    edits: Edits = field(default_factory=Edits)
    second: SecondTable | None = field(default=None, kw_only=True)
    whole_periods: bool | None = None
    """Whether whole-number durations are whole periods. None takes coarse ones to be."""
    naming: Naming = field(default_factory=Naming)
    file_unit: str | None = None
    """What the file's numbers count, where its headers tell another unit."""
    unit_suits_dates: bool = True
    """Until a unit is chosen, dates are shown in one that suits their span, and not in days."""
    holds_all_leavers: bool | None = None
    """Whether a file without dates holds everyone who ever left. None has not been asked."""
    statuses: tuple[str, ...] = ()
    """Those that earlier files had. Any other is new to the user's choice of who left."""
    refreshed_from: str = ""
    """The id of the kept analysis that this one took the place of."""
    assumed: Choices = field(default_factory=Choices)
    """Those of the choices that nobody made: a file of version 1 took them without asking."""

    @property
    def is_edited(self) -> bool:
        return self.edits != Edits() or (self.second is not None and self.second.edits != Edits())

    @property
    def sources(self) -> dict[str, Source]:
        """Every file, by its path among the settings."""
        second = self.second and self.second.source
        return {"source": self.source} | ({"second.source": second} if second else {})


@dataclass(frozen=True)
class View:
    """One way of looking at the data."""

    page: str = "curves"
    question: str | None = None
    """The key of the topic that leads the page. None takes the first that applies."""
    filters: tuple[Filter, ...] = ()
    splits: Annotated[tuple[Split, ...], Len(0, 2)] | None = None
    """None groups by the column that the reader suggests."""
    display: Display = field(default_factory=Display)
    comparing: Comparing = field(default_factory=Comparing)
    forecasting: Forecasting = field(default_factory=Forecasting)
    cohorts: Cohorts = field(default_factory=Cohorts)
    in_money: bool = False
    amount_column: str | None = None
    """What weights people while `in_money`. None takes the likeliest column."""
    log_event: Literal["silence", "return"] | None = None
    """In a pin, what a log's curve followed. One meeting may show both."""

    def get(self, path: str) -> Any:
        return attrgetter(path)(self)

    def set(self, path: str, value: Any) -> "View":
        return _replaced(self, path, value)

    def with_times_scaled(self, factor: float) -> "View":
        scaled = self
        for path in _TIME_SETTINGS:
            if (time := self.get(path)) is not None:
                scaled = scaled.set(path, time * factor)
        milestones = tuple(time * factor for time in self.display.milestones)
        moments = tuple((time * factor, text) for time, text in self.display.moments)
        return replace(
            scaled, display=replace(scaled.display, milestones=milestones, moments=moments)
        )


@dataclass(frozen=True)
class Pin:
    """A finding that is kept for the meeting, with the view in which it was made."""

    topic: str
    view: View
    title: Annotated[str, Len(0, LONGEST_TITLE)] = ""
    """It takes the place of the finding's claim."""
    remark: Annotated[str, Len(0, LONGEST_REMARK)] = ""
    id: Annotated[str, Predicate(str.isalnum)] = field(default_factory=lambda: uuid4().hex[:8])


@dataclass(frozen=True)
class Analysis:
    data: Data
    view: View = View()
    """The one that is open."""
    pins: Annotated[tuple[Pin, ...], Len(0, MOST_PINS)] = ()

    @classmethod
    def of(cls, source: Source) -> "Analysis":
        """A file, with every setting left to be worked out."""
        return cls(Data(source))

    @property
    def views(self) -> list[View]:
        return [self.view, *(pin.view for pin in self.pins)]

    def get(self, path: str) -> Any:
        """The setting of the data or the open view at a path like "display.level"."""
        return attrgetter(path)(self.data) if _is_of_data(path) else self.view.get(path)

    def set(self, path: str, value: Any) -> "Analysis":
        """A copy with another setting at a path like "display.level"."""
        if _is_of_data(path):
            return replace(self, data=_replaced(self.data, path, value))
        return replace(self, view=self.view.set(path, value))

    def opening(self, view: View) -> "Analysis":
        """With a pin's view open, and the log read as it was for that pin."""
        opened = replace(self, view=replace(view, log_event=None))
        if view.log_event in (None, self.data.choices.log_event or "silence"):
            return opened
        return opened.set("choices.log_event", view.log_event)

    def with_each_view(self, change: Callable[[View], View]) -> "Analysis":
        pins = tuple(replace(pin, view=change(pin.view)) for pin in self.pins)
        return replace(self, view=change(self.view), pins=pins)

    def with_times_scaled(self, factor: float) -> "Analysis":
        """Keep every chosen time the same moment when the unit changes."""
        return self.with_each_view(lambda view: view.with_times_scaled(factor))


def _mirrored(low: float | None, high: float | None) -> tuple[float | None, float | None]:
    return (None if high is None else 1 - high), (None if low is None else 1 - low)


def _is_of_data(path: str) -> bool:
    return path.partition(".")[0] in Data.__dataclass_fields__


def _replaced(settings: Settings, path: str, value: Any) -> Settings:
    name, _, rest = path.partition(".")
    if rest:
        value = _replaced(getattr(settings, name), rest, value)
    return replace(settings, **{name: value})


_TIME_SETTINGS = (
    "display.start",
    "display.horizon",
    "comparing.horizon",
    "forecasting.horizon",
    "forecasting.cut",
    "forecasting.pay_every",
)
