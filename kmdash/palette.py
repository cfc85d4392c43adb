"""Colours. All are mid-tones, so a group looks the same in light, dark and print."""

import re

# Any two, and the neutral, stay at least 13 CIELAB units apart under simulated protanopia,
# deuteranopia and tritanopia.
GROUP_COLOURS = (
    "#2B7BD3",
    "#E0670F",
    "#10B088",
    "#904898",
    "#A89858",
    "#B82068",
    "#A890D0",
    "#885800",
    "#78A830",
    "#4858D0",
    "#E078B0",
    "#A04848",
)
NEUTRAL = "#76818F"
GRID = "rgba(128,138,152,0.18)"


def is_colour(text: str) -> bool:
    return re.fullmatch(r"#[0-9a-fA-F]{6}", text) is not None


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
