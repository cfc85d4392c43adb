"""Rows that several charts' hover texts share."""

from typing import Literal

from kmcore.arrays import Floats
from kmdash.figures.parts import HoverRow, Values
from kmdash.wording import Wording


def time_row(words: Wording, time: Floats, value: Values, meaning: str = "") -> HoverRow:
    """As in "Month 3: 55.2% still active"."""
    unit = (words.unit or "time").capitalize()
    return (f"{unit} ", Values(time, "time"), ": ", value, f" {meaning}".rstrip())


def range_row(
    name: str, lower: Floats, upper: Floats, style: Literal["time", "share", "points"] = "share"
) -> HoverRow:
    """As in "95% interval 52.9% to 57.5%"."""
    return (f"{name} ", Values(lower, style), " to ", Values(upper, style))


def at_risk_row(at_risk: Floats) -> HoverRow:
    return (Values(at_risk, "people"), " at risk")
