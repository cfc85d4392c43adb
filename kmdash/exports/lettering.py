"""Text on a fixed page: its colours and where it wraps."""

import re

from kmdash.figures.text import text_width

INK, SOFT_INK, ACCENT, RULE = "#1B2430", "#5F6B7A", "#1F6BBF", "#DCE2EA"

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Without the control characters that would make an XML document unreadable."""
    return _NOT_IN_XML.sub(" ", text)


def wrapped(text: str, width: float) -> list[str]:
    """Lines of at most `width`, in units of the font's size. Letters' widths are estimated."""
    lines, used = [""], 0.0
    for word in re.findall(r"\s*\S+", text):
        for piece in [word] if text_width(word) <= width else word:
            if used + text_width(piece) > width and lines[-1]:
                lines.append("")
                used, piece = 0.0, piece.lstrip()
            lines[-1] += piece
            used += text_width(piece)
    return lines
