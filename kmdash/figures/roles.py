"""What a part of a chart can stand for, and how each role looks wherever it is drawn."""

from enum import Enum, auto
from typing import Literal, NamedTuple

FONT_SIZE = 13


class Role(Enum):
    CURVE = auto()
    LEADING_CURVE = auto()
    FAINT_TAIL = auto()
    QUIET_CURVE = auto()
    QUIET_TAIL = auto()
    BACKGROUND_CURVE = auto()
    FIT = auto()
    PROJECTION = auto()
    RESIDUAL = auto()

    BAND = auto()
    CROWDED_BAND = auto()
    PROJECTION_BAND = auto()

    CENSORED = auto()
    GAP = auto()
    ESTIMATE = auto()
    TREND = auto()

    REFERENCE = auto()
    ZERO = auto()
    MOMENT = auto()
    STRETCH = auto()

    END_LABEL = auto()
    QUIET_LABEL = auto()
    LEADER = auto()
    LINE_END = auto()
    PANEL_TITLE = auto()
    VALUE_LABEL = auto()
    REMARK = auto()

    HEAT = auto()
    LAYER = auto()
    LAYER_EDGE = auto()
    ROW_LABEL = auto()
    BAR = auto()
    EXPECTED = auto()


NAME_ROLES = (Role.END_LABEL, Role.QUIET_LABEL)
"""Names of lines. They are given at the lines' ends, and whoever draws them finds them room."""


class Look(NamedTuple):
    """Lengths are in pixels on screen. The colour is the part's own."""

    width: float = 0.0
    """Of the line; 0 for none."""
    dash: Literal["dash", "dot"] | None = None
    opacity: float = 1.0
    swatch_opacity: float = 0.0
    """Of an area's sample in the legend, which is too small to show at the area's own."""
    marker: Literal["dot", "tick"] | None = None
    marker_size: float = 0.0
    interval_width: float = 0.0
    interval_opacity: float = 1.0
    bold: bool = False
    side: Literal["right", "top"] = "right"
    """Where a text stands, seen from its point."""
    scale: tuple[str, ...] = ()
    """Evenly spaced colours for the shades from 0 to 1. All are light enough for dark type."""


LOOKS = {
    Role.CURVE: Look(width=2.5),
    Role.LEADING_CURVE: Look(width=3.5),
    Role.FAINT_TAIL: Look(width=2.5, opacity=0.4),
    Role.QUIET_CURVE: Look(width=1.3, opacity=0.52),
    Role.QUIET_TAIL: Look(width=1.3, opacity=0.28),
    Role.BACKGROUND_CURVE: Look(width=1, opacity=0.6),
    Role.FIT: Look(width=1.4, dash="dash"),
    Role.PROJECTION: Look(width=2.5, dash="dash"),
    Role.RESIDUAL: Look(width=1.6),
    Role.BAND: Look(opacity=0.14, swatch_opacity=0.25),
    Role.CROWDED_BAND: Look(opacity=0.07, swatch_opacity=0.25),
    Role.PROJECTION_BAND: Look(opacity=0.2, swatch_opacity=0.33),
    Role.CENSORED: Look(marker="tick", marker_size=7),
    Role.GAP: Look(width=1.5, marker="dot", marker_size=7),
    Role.ESTIMATE: Look(marker="dot", marker_size=10, interval_width=3),
    Role.TREND: Look(width=2, marker="dot", marker_size=6, interval_width=2, interval_opacity=0.55),
    Role.REFERENCE: Look(width=1.5),
    Role.ZERO: Look(width=1),
    Role.MOMENT: Look(width=1, dash="dot"),
    Role.STRETCH: Look(opacity=0.1),
    Role.END_LABEL: Look(bold=True),
    Role.QUIET_LABEL: Look(),
    Role.LEADER: Look(width=1, dash="dot"),
    Role.LINE_END: Look(marker="dot", marker_size=4),
    Role.PANEL_TITLE: Look(bold=True),
    Role.VALUE_LABEL: Look(bold=True, side="top"),
    Role.REMARK: Look(),
    Role.LAYER: Look(opacity=0.6),
    Role.LAYER_EDGE: Look(width=1),
    Role.ROW_LABEL: Look(),
    Role.HEAT: Look(scale=("#F0924A", "#F9CFAE", "#F3F4F6", "#B5D2F1", "#62A0E3")),
    Role.BAR: Look(opacity=0.85, swatch_opacity=0.85),
    Role.EXPECTED: Look(width=2, marker="dot", marker_size=5),
}
