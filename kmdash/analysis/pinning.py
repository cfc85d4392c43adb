"""Changes to the list of pins."""

from dataclasses import replace
from typing import Any

from kmcore import DataError
from kmdash.analysis.settings import MOST_PINS, Analysis, Pin


def added(analysis: Analysis, pin: Pin) -> Analysis:
    for number, other in enumerate(analysis.pins, 1):
        if (other.topic, other.view) == (pin.topic, pin.view):
            raise DataError(f"This is pin {number} already.")
    if len(analysis.pins) >= MOST_PINS:
        raise DataError(f"There can be {MOST_PINS} pins. Remove one on the Share page first.")
    return replace(analysis, pins=(*analysis.pins, pin))


def changed(analysis: Analysis, id: str, **parts: Any) -> Analysis:
    pins = tuple(replace(pin, **parts) if pin.id == id else pin for pin in analysis.pins)
    return replace(analysis, pins=pins)


def removed(analysis: Analysis, id: str) -> Analysis:
    return replace(analysis, pins=tuple(pin for pin in analysis.pins if pin.id != id))


def placed(analysis: Analysis, pin: Pin, place: int) -> Analysis:
    """With the pin at this place, counting from 0, in place of any earlier state of it."""
    others = removed(analysis, pin.id).pins[: MOST_PINS - 1]
    return replace(analysis, pins=(*others[:place], pin, *others[place:]))
