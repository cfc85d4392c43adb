"""How groups are named and put in order."""

import re

MISSING = "(missing)"
"""The group of those who have no value."""

_LEADING_NUMBER = re.compile(r"-?\d+(\.\d+)?(?![\d.])", re.ASCII)
_DIGITS = re.compile(r"(\d{1,18})", re.ASCII)


def natural_key(label: object) -> tuple[bool, float, list[str | int]]:
    """Sorts Group 2 before Group 10, numbers by their value, and the missing last."""
    text = str(label)
    number = _LEADING_NUMBER.match(text)
    parts = _DIGITS.split(text.casefold())
    return (
        text == MISSING,
        float(number[0]) if number else float("inf"),
        [int(part) if place % 2 else part for place, part in enumerate(parts)],
    )
