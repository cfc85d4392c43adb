"""Analysis: everything the user chose, as one value. Pages, exports and the saved file use it.

Field names are those of the saved file. Renaming or removing one needs a new format version.
"""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal
from uuid import uuid4

from annotated_types import Interval, Len, Predicate

from kmcore.grouping import Filter, Split
from kmcore.inputs import Choices, Edits
from kmcore.models import MODELS
from kmdash.palette import is_colour

LARGEST_SETTING = 1e15

Time = Annotated[float, Interval(ge=0, le=LARGEST_SETTING)]
Length = Annotated[float, Interval(gt=0, le=LARGEST_SETTING)]
ModelName = Annotated[str, Predicate(MODELS.__contains__)]
Layer = Literal["bands", "marks", "fits", "pooled"]


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes = field(repr=False, compare=False)
    credit: str = ""
    """Where a sample comes from."""
    token: str = field(default_factory=lambda: uuid4().hex)
    """Stands in for the bytes when sources are compared."""


@dataclass(frozen=True)
class Naming:
    """The user's own words and colours. Groups are keyed by column and label: "plan: Basic"."""

    title: str = ""
    people: str = "people"
    stayed: str = "still active"
    left: str = "left"
    unit: str | None = None
    """None takes the file's unit, if it tells one. With dates, this also sets the time scale."""
    groups: dict[str, str] = field(default_factory=dict)
    colours: dict[str, Annotated[str, Predicate(is_colour)]] = field(default_factory=dict)
    order: tuple[str, ...] = ()


@dataclass(frozen=True)
class Display:
    layers: tuple[Layer, ...] | None = None
    """None shows them all, unless there are so many groups that they would hide the curves."""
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

    def shows(self, layer: Layer) -> bool:
        return self.layers is None or layer in self.layers


@dataclass(frozen=True)
class Comparing:
    reference: str | None = None
    horizon: Length | None = None
    adjust_for: str | None = None
    put_back: tuple[str, ...] = ()
    """Columns that the ranking would set aside, and the user wants ranked."""
    turning_point: str | None = None
    """The first start date (ISO), or the first cohort, that counts as "after"."""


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


@dataclass(frozen=True)
class Analysis:
    source: Source
    choices: Choices = field(default_factory=Choices)
    edits: Edits = field(default_factory=Edits)
    filters: tuple[Filter, ...] = ()
    splits: Annotated[tuple[Split, ...], Len(0, 2)] | None = None
    """None groups by the column that the reader suggests."""
    whole_periods: bool = False
    """Whole-number durations are declared to be whole periods."""
    naming: Naming = field(default_factory=Naming)
    display: Display = field(default_factory=Display)
    comparing: Comparing = field(default_factory=Comparing)
    forecasting: Forecasting = field(default_factory=Forecasting)

    @property
    def is_edited(self) -> bool:
        return self.edits != Edits()

    def get(self, path: str) -> Any:
        """The setting at a path like "display.level"."""
        part, _, name = path.rpartition(".")
        return getattr(getattr(self, part) if part else self, name)

    def set(self, path: str, value: Any) -> "Analysis":
        """A copy with another setting at a path like "display.level"."""
        part, _, name = path.rpartition(".")
        if part:
            name, value = part, replace(getattr(self, part), **{name: value})
        return replace(self, **{name: value})

    def with_times_scaled(self, factor: float) -> "Analysis":
        """Keep every chosen time the same moment when the unit changes."""
        scaled = self
        for path in _TIME_SETTINGS:
            if (time := self.get(path)) is not None:
                scaled = scaled.set(path, time * factor)
        milestones = tuple(time * factor for time in self.display.milestones)
        moments = tuple((time * factor, text) for time, text in self.display.moments)
        return scaled.set("display.milestones", milestones).set("display.moments", moments)

    def with_data(self, source: Source) -> "Analysis":
        """Next month's export under the same settings, less what held for the old rows alone."""
        choices = replace(self.choices, as_of=None, encoding=None, delimiter=None)
        return replace(self, source=source, choices=choices, edits=Edits())


_TIME_SETTINGS = (
    "display.start",
    "display.horizon",
    "comparing.horizon",
    "forecasting.horizon",
    "forecasting.cut",
    "forecasting.pay_every",
)
