"""What to say where the data cannot tell two groups apart."""

import math

from kmcore.compare import sensitivity
from kmcore.display import number
from kmdash.results.contrast import Contrast
from kmdash.wording import Wording


def sensitivity_sentence(contrast: Contrast, level: float, words: Wording) -> str:
    """`level` is that at which the gap would have had to be clear. Empty without intervals."""
    curves = [line.group.curve(level) for line in (contrast.line, contrast.reference)]
    found = sensitivity(curves[0], curves[1], contrast.horizon)
    if not math.isfinite(found.people_needed):
        return ""
    people = sum(curve.counts.people for curve in curves)
    needed = float(f"{found.people_needed:.2g}")
    could = (
        f"are enough to detect a gap of about {number(100 * found.detectable_gap, 2)} points"
        if found.detectable_gap < 1
        else "are too few to detect any gap"
    )
    return (
        f"These {number(people)} {words.people} {could}; about {number(needed)} would settle "
        f"one of {number(100 * found.gap_to_settle, 2)}."
    )
