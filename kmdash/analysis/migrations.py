"""Settings saved in an earlier version of the format, brought up to the present one."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from kmcore import DataError
from kmcore.display import listed
from kmcore.inputs import Choices, Question, Reading, Table, load_table, read
from kmcore.inputs.detect import roles
from kmcore.inputs.detect.end_column import END_RULES
from kmcore.inputs.detect.start_column import START_RULES
from kmcore.inputs.load import first_known_sheet
from kmdash.analysis.settings import Analysis, Data

Json = dict[str, Any]

_SHAPE_TOLD_BY = {
    **dict.fromkeys(["start", "end", "ends", "renewals", "recorded_since"], "dates"),
    **dict.fromkeys(["timestamp", "inactive_after"], "activity"),
    **dict.fromkeys(["duration", "entry", "longest_row"], "durations"),
}
"""Whoever made one of these choices had the file read in that shape."""
_ASKED_BY_VERSION_1 = (
    *("table", "day_first", "decimal", "left", "longest_row", "ends", "recorded_since"),
    *("scale", "tally", "cap_rises", "first_is_start", "repeats_unreached", "drop_last_period"),
)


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
READER = 2
"""Raise it when the reader asks something new, so that what was saved before keeps its curve."""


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
        table = first_known_sheet(data, replace(choices, overrule=True))
    if table is None:
        return old
    names = {was: now for was, now in table.merged_names.items() if was not in table.names}
    settings: Json = _renamed(old, names)
    own = {one.field: one.value for one in table.options if one.field in ("sheet", "overrule")}
    return settings | {"choices": settings.get("choices", {}) | own}


def with_its_curve(analysis: Analysis) -> Analysis:
    """A version 1 analysis, with the answers that its release took without asking."""
    if (table := _table_of(analysis.data)) is None:
        return analysis
    choices = analysis.data.choices
    choices = replace(choices, shape=_shape_told(choices))
    reading, assumed = _unasked(table, choices, _answer_of_version_1)
    if reading.lifetimes is None:
        # It objected to less, and took any table with a start and an end for one of stays.
        as_dates = [] if choices.shape or not _has_stays(table) else [{"shape": "dates"}]
        changes: list[dict[str, Any]] = [{"overrule": True}, *as_dates]
        assumed = _first_with_a_curve(table, choices, changes, _answer_of_version_1) or assumed
    return _assuming(analysis.set("choices", choices), assumed)


def with_its_guesses(analysis: Analysis) -> Analysis:
    """An analysis saved with an earlier reader, which kept to its guess where this one asks."""
    data = analysis.data
    if (table := _table_of(data)) is None:
        return analysis
    if data.second:  # The joined table is not known here.
        question = table.question
        return _assuming(analysis, {question.field: question.guess} if question else {})
    reading, assumed = _unasked(table, data.choices, _guess)
    if reading.problem and not reading.written:
        changes: list[dict[str, Any]] = [{"overrule": True}, {"shape": _shape_told(data.choices)}]
        assumed = _first_with_a_curve(table, data.choices, changes, _guess) or assumed
    return _assuming(analysis, assumed)


def _shape_told(choices: Choices) -> str | None:
    told = (shape for name, shape in _SHAPE_TOLD_BY.items() if getattr(choices, name) is not None)
    return choices.shape or next(told, None)


def _first_with_a_curve(
    table: Table,
    choices: Choices,
    changes: list[dict[str, Any]],
    answer_to: Callable[[Question, Table], object],
) -> dict[str, Any]:
    """That change with the answers that it needs, or nothing."""
    for change in changes:
        reading, answers = _unasked(table, replace(choices, **change), answer_to)
        if reading.lifetimes is not None:
            return change | answers
    return {}


def _guess(question: Question, table: Table) -> object:
    return question.guess


def _table_of(data: Data) -> Table | None:
    try:
        return load_table(data.source.data, data.source.name, data.choices).edited(data.edits)
    except DataError:  # The page says why.
        return None


def _assuming(analysis: Analysis, answers: dict[str, Any]) -> Analysis:
    data = analysis.data
    # Overruling has a caution of its own.
    noted = {name: value for name, value in answers.items() if name != "overrule"}
    choices, assumed = replace(data.choices, **answers), replace(data.assumed, **noted)
    return replace(analysis, data=replace(data, choices=choices, assumed=assumed))


def _has_stays(table: Table) -> bool:
    return all(
        max(roles.ranks(table, rules).values(), default=0) >= roles.SURE
        for rules in (START_RULES, END_RULES)
    )


def _unasked(
    table: Table, choices: Choices, answer_to: Callable[[Question, Table], object]
) -> tuple[Reading, dict[str, Any]]:
    """The reading once every question that was not asked then is answered, and the answers."""
    assumed: dict[str, Any] = {}
    while question := (reading := read(table, replace(choices, **assumed))).question:
        answer = answer_to(question, table)
        is_made = getattr(choices, question.field) is not None
        if answer is None or is_made or answer == assumed.get(question.field):
            break
        assumed[question.field] = answer
    return reading, assumed


def _answer_of_version_1(question: Question, table: Table) -> object:
    """It kept to its first guess and counted every row. None where it asked too."""
    values = [value for _, value in question.answers]
    if question.guess is not None:
        return question.guess
    if question.field == "end":
        return next(iter(values or roles.ranks(table, END_RULES)), None)
    if question.field in _ASKED_BY_VERSION_1 or not values:
        return None
    if question.field == "shape":
        return None if "dates" not in values else "durations" if "durations" in values else "dates"
    return values[-1] if question.field == "odd_rows" else values[0]


def noting_assumptions(reading: Reading, data: Data) -> Reading:
    """With a caution for each answer that was assumed, until the user gives another."""
    cautions = []
    for option in reading.options:
        value = getattr(data.assumed, option.field)
        if value is not None and value == getattr(data.choices, option.field):
            labels = {True: "yes", False: "no"} | {one: label for label, one in option.values}
            shown = listed(value) if isinstance(value, tuple) else labels.get(value, value)
            cautions.append(
                f"This analysis was saved before the reader asked about '{option.label}', and "
                f"goes on with: {shown}. Another answer gives another curve; see 'Change'."
            )
    if not cautions:
        return reading
    notes, cautions = [*reading.notes, *cautions], [*reading.cautions, *cautions]
    return replace(reading, notes=tuple(notes), cautions=tuple(cautions))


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
