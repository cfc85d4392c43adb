"""Colours. All are mid-tones, so a group looks the same in light, dark and print."""

import re
from collections.abc import Sequence
from functools import lru_cache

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
# Models and milestones start away from the colours that the first few groups have.
MODEL_COLOURS = tuple(GROUP_COLOURS[turn] for turn in (5, 4, 6, 7, 8, 10, 9, 11, 3))
MILESTONE_COLOURS = tuple(GROUP_COLOURS[turn] for turn in (9, 5, 8, 6, 7))
# For groups with an order. It grows lighter all along, and runs from blue to orange, so that the
# order also shows in grey and to colour-blind readers.
ORDERED_SCALE = ("#3D5BD6", "#8A50C8", "#C4489A", "#DD5A55", "#D97D0A")
FURTHER_ON_SCALE = ("#B39A12", "#7DA62B", "#35A558", "#0E9FA8")
"""For groups that come after the last, while the others keep their colours."""
OFF_SCALE = "#10B088"
REASON_COLOURS = tuple(GROUP_COLOURS[turn] for turn in (9, 5, 8, 6, 7, 10, 4))
NEUTRAL = "#76818F"
GRID = "rgba(128,138,152,0.18)"
_TEXT_LUMINANCE = 0.195
"""It gives the same contrast, 4.3 to 1, on the light page and on the dark one."""


def is_colour(text: str) -> bool:
    return re.fullmatch(r"#[0-9a-fA-F]{6}", text) is not None


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


@lru_cache(maxsize=1024)
def legible(colour: str) -> str:
    """The same hue, lightened or darkened so that text in it can be read in either theme."""
    # sRGB's own curve, to amounts of light and back.
    shares = [byte / 255 for byte in bytes.fromhex(colour[1:])]
    light = [s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares]
    luminance = 0.2126 * light[0] + 0.7152 * light[1] + 0.0722 * light[2]
    if luminance > _TEXT_LUMINANCE:
        light = [each * _TEXT_LUMINANCE / luminance for each in light]
    else:
        light = [1 - (1 - each) * (1 - _TEXT_LUMINANCE) / (1 - luminance) for each in light]
    shares = [12.92 * a if a <= 0.0031308 else 1.055 * a ** (1 / 2.4) - 0.055 for a in light]
    return "#" + bytes(round(255 * share) for share in shares).hex().upper()


def on_scale(scale: Sequence[str], share: float) -> str:
    """The colour at `share` of the way along evenly spaced colours."""
    place = share * (len(scale) - 1)
    first = min(int(place), len(scale) - 2)
    pairs = zip(*(bytes.fromhex(colour[1:]) for colour in scale[first : first + 2]), strict=True)
    return "#" + bytes(round(a + (b - a) * (place - first)) for a, b in pairs).hex().upper()
