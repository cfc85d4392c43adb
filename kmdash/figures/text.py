"""How much room a text takes, and how a long name is cut."""

import textwrap
import unicodedata

LONGEST_LABEL = 34
BOLD_WIDENING = 1.07


def shortened(text: str, most: int = LONGEST_LABEL) -> str:
    """Cut in the middle, since long names tend to differ at either end."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def in_lines(text: str, most: int) -> list[str]:
    """Lines of at most so many letters. Only a text of over twice the longest label is cut."""
    # Names from a database have underscores for spaces, so a line may end after one.
    text = " ".join(shortened(text, 2 * LONGEST_LABEL).split()).replace("_", "_\v")
    lines = textwrap.wrap(text, most, replace_whitespace=False)
    return [line.replace("\v", "") for line in lines] or [""]


def text_width(text: str) -> float:
    """An estimate, in units of the font's size, and rather too much than too little."""
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF" or letter in "MW%@…":
        return 1.0
    if letter in " .,:;'()fijlt":
        return 0.3
    return 0.76 if letter.isupper() or letter in "mw" else 0.57
