"""Colours. All are mid-tones, so a group looks the same in light, dark and print."""

import re

GROUP_COLOURS = (
    "#2B7BD3",
    "#E0670F",
    "#12A187",
    "#C2519B",
    "#B8960C",
    "#7A5AD8",
    "#38A8DB",
    "#C93F45",
    "#6F9A2B",
    "#9A6B45",
    "#287F88",
    "#DB7FA3",
)
NEUTRAL = "#76818F"
GRID = "rgba(128,138,152,0.18)"
SHADE = "rgba(128,138,152,0.10)"


def is_colour(text: str) -> bool:
    return re.fullmatch(r"#[0-9a-fA-F]{6}", text) is not None


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
