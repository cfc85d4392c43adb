"""A chart as a plain description, from which the screen and the deck both draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from kmcore.arrays import Floats
from kmcore.display import number
from kmdash.figures.axes import Axis
from kmdash.figures.labels import widest
from kmdash.figures.parts import Labels, Part, Series
from kmdash.figures.roles import NAME_ROLES, Role
from kmdash.palette import NEUTRAL

AT_RISK_TITLE = "Number at risk"


@dataclass(frozen=True)
class Panel:
    x: Axis
    y: Axis
    parts: Sequence[Part]
    """From back to front."""


class Key(NamedTuple):
    """An entry in the legend, which explains a role. Lines carry their own names."""

    role: Role
    text: str
    colour: str = NEUTRAL


class AtRiskRow(NamedTuple):
    name: str
    colour: str
    people: Floats

    def texts(self) -> list[str]:
        return [_compact(people) for people in self.people]


class AtRisk(NamedTuple):
    """The table under the time axis, with a column at each of its ticks."""

    times: Floats
    rows: Sequence[AtRiskRow]


@dataclass(frozen=True)
class Chart:
    panels: Sequence[Panel]
    """Side by side, and sharing the first one's y axis, unless they form a grid."""
    height: int
    """In pixels on screen, with the axes and the legend. At-risk rows add to it."""
    keys: Sequence[Key] = ()
    at_risk: AtRisk | None = None
    grid_columns: int | None = None
    drag: Literal["zoom", "refine", "nothing"] = "zoom"
    """What dragging does on screen. To refine is to have the server draw that stretch."""
    least_width: int = 820
    """In pixels on screen. From this width up, its texts keep clear of each other."""
    is_narrow: bool = False
    """On screen, it has tight margins, and each name at risk stands above its numbers."""

    @property
    def parts(self) -> list[Part]:
        return [part for panel in self.panels for part in panel.parts]

    @property
    def is_thinned(self) -> bool:
        return any(isinstance(part, Series) and part.thinned for part in self.parts)

    @property
    def names_width(self) -> float:
        """The room that names need to the right of the panels, in units of the font's size."""
        names = (
            [row.name for row in self.at_risk.rows] if self.at_risk and not self.is_narrow else []
        )
        for part in self.parts:
            if isinstance(part, Labels) and part.role in (*NAME_ROLES, Role.ROW_LABEL):
                names += [label.text for label in part.texts]
        return widest(names)


def _compact(people: float) -> str:
    if people < 100_000:
        return number(people)
    return f"{number(people / 1e3)}k" if people < 999_500 else f"{number(people / 1e6)}M"
