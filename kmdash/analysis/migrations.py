"""Settings saved in an earlier version of the format, brought up to the present one."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


def _one_view(old: Json) -> Json:
    """Version 1 held the data's settings and those of a single view side by side."""
    of_data = ("source", "choices", "edits", "whole_periods", "naming")
    # Its unit only renamed a file's numbers, and its defaults were days and exact times.
    file_unit = old.get("naming", {}).get("unit")
    data = {"file_unit": file_unit, "unit_suits_dates": False, "whole_periods": False}
    data |= {name: old[name] for name in of_data if name in old}
    of_view = ("filters", "splits", "display", "comparing", "forecasting")
    return {"data": data, "views": [{name: old[name] for name in of_view if name in old}]}


_STEPS: list[Callable[[Json], Json]] = [_one_view]
"""The first leads from version 1 to 2, and so on."""

VERSION = len(_STEPS) + 1


def migrated(settings: Json, version: int) -> Json:
    for step in _STEPS[version - 1 :]:
        settings = step(settings)
    return settings
