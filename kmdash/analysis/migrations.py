"""Settings saved in an earlier version of the format, brought up to the present one."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from kmcore import DataError
from kmcore.inputs import Choices
from kmcore.inputs.load import first_known_sheet

Json = dict[str, Any]


def _one_view(old: Json) -> Json:
    """Version 1 held the data's settings and those of a single view side by side."""
    of_data = ("source", "choices", "edits", "whole_periods", "naming")
    # Its unit only renamed a file's numbers, and its defaults were days and exact times.
    file_unit = old.get("naming", {}).get("unit")
    data = {"file_unit": file_unit, "unit_suits_dates": False, "whole_periods": False}
    data |= {name: old[name] for name in of_data if name in old}
    of_view = ("filters", "splits", "display", "comparing", "forecasting")
    view = {name: old[name] for name in of_view if name in old}
    comparing = view["comparing"] = dict(view.get("comparing", {}))
    if (column := comparing.pop("adjust_for", None)) is not None:
        comparing["adjust_by"] = [column]
    return {"data": data, "view": view}


_STEPS: list[Callable[[Json], Json]] = [_one_view]
"""The first leads from version 1 to 2, and so on."""

VERSION = len(_STEPS) + 1


def migrated(settings: Json, version: int) -> Json:
    for step in _STEPS[version - 1 :]:
        settings = step(settings)
    return settings


def on_its_own_table(old: Json, data: bytes, choices: Choices) -> Json:
    """Version 1 settings, tied to the sheet and the columns that they were made on.

    That release read the first sheet of a known shape, even if it held shares and a later one
    counts, and it named columns by one row of the header.
    """
    table = None
    with suppress(DataError):  # The page says why, when it loads the file.
        table = first_known_sheet(data, choices)
    if table is None:
        return old
    names = {was: now for was, now in table.merged_names.items() if was not in table.names}
    settings: Json = _renamed(old, names)
    return settings | {"choices": settings.get("choices", {}) | {"sheet": table.options[0].value}}


def _renamed(value: Any, names: dict[str, str], has_column_keys: bool = False) -> Any:
    """Columns are named in values, in the keys of edits, and in groups' keys like "plan: Basic"."""
    if isinstance(value, dict):
        return {
            _renamed(key, names) if has_column_keys else key: _renamed(
                item, names, has_column_keys or key in ("cells", "groups", "colours")
            )
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_renamed(item, names) for item in value]
    if isinstance(value, str):
        columns, colon, label = value.partition(": ")
        return " · ".join(names.get(name, name) for name in columns.split(" · ")) + colon + label
    return value
