"""An analysis under a new file's spelling of its columns and values."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from kmcore.inputs.choices import JOIN_FIELDS, SPECS
from kmdash.analysis.settings import Analysis, View

_READING = tuple(
    f"choices.{name}"
    for name, spec in SPECS.items()
    if spec.kind in ("one", "many")
    and spec.metavar == "COLUMN"
    and not spec.values
    and name not in JOIN_FIELDS
)
_COLUMN_SETTINGS = (
    "comparing.adjust_by",
    "comparing.put_back",
    "comparing.reason_column",
    "forecasting.revenue_column",
    "amount_column",
)
_GROUP_SETTINGS = ("display.picked", "comparing.reference", "forecasting.group", "cohorts.group")
_AND = " · "

Setting = str | tuple[str, ...] | None


def reading_columns(analysis: Analysis) -> list[str]:
    return _texts(*map(analysis.get, _READING))


def view_columns(view: View) -> list[str]:
    """Those on which the view's numbers depend."""
    settings = (view.get(path) for path in _COLUMN_SETTINGS if path != "comparing.put_back")
    splits, filters = (s.column for s in view.splits or ()), (f.column for f in view.filters)
    return _texts(*splits, *filters, *settings)


def chosen_groups(view: View) -> list[str]:
    return _texts(*map(view.get, _GROUP_SETTINGS))


def named_groups(analysis: Analysis) -> list[str]:
    """The keys, like "plan: Basic", of the groups that the user named, coloured or moved."""
    naming = analysis.data.naming
    return _texts(*naming.groups, *naming.colours, naming.order)


def values_used(analysis: Analysis, column: str) -> list[str]:
    """The column's values that a filter, a name, a colour or a choice of groups refers to."""
    values = []

    def note(name: str, value: str) -> tuple[str, ...]:
        if name == column:
            values.append(value)
        return (value,)

    with_values(analysis, note)
    return _texts(*values)


def with_columns(analysis: Analysis, names: Mapping[str, str]) -> Analysis:
    """A column that is renamed to "" is no longer used."""

    def renamed(name: str) -> str:
        return names.get(name, name)

    def in_view(view: View) -> View:
        for path in _COLUMN_SETTINGS:
            view = view.set(path, _each(view.get(path), renamed))
        splits = view.splits and tuple(
            replace(split, column=name) for split in view.splits if (name := renamed(split.column))
        )
        filters = (replace(f, column=name) for f in view.filters if (name := renamed(f.column)))
        return replace(view, splits=splits, filters=tuple(filters))

    def in_key(key: str) -> str:
        columns, colon, label = key.partition(": ")
        return _AND.join(renamed(name) or name for name in columns.split(_AND)) + colon + label

    for path in _READING:
        analysis = analysis.set(path, _each(analysis.get(path), renamed))
    return _with_keys(analysis.with_each_view(in_view), in_key)


def with_values(analysis: Analysis, spellings: Callable[[str, str], tuple[str, ...]]) -> Analysis:
    """`spellings` gives those of a column's value. A filter takes all, and a group the first."""

    def in_label(columns: list[str], label: str) -> str:
        values = label.split(_AND, len(columns) - 1)
        if len(values) != len(columns):
            return label
        return _AND.join(spellings(*pair)[0] for pair in zip(columns, values, strict=True))

    def in_view(view: View) -> View:
        columns = [split.column for split in view.splits or ()]
        for path in _GROUP_SETTINGS if columns else ():
            view = view.set(path, _each(view.get(path), lambda label: in_label(columns, label)))
        filters = (
            replace(rule, values=tuple(_texts(*(spellings(rule.column, v) for v in rule.values))))
            if rule.values
            else rule
            for rule in view.filters
        )
        return replace(view, filters=tuple(filters))

    def in_key(key: str) -> str:
        columns, colon, label = key.partition(": ")
        return columns + colon + in_label(columns.split(_AND), label)

    return _with_keys(analysis.with_each_view(in_view), in_key)


def _with_keys(analysis: Analysis, renamed: Callable[[str], str]) -> Analysis:
    for path in ("naming.groups", "naming.colours", "naming.earlier_colours"):
        analysis = analysis.set(path, {renamed(k): v for k, v in analysis.get(path).items()})
    return analysis.set("naming.order", _each(analysis.data.naming.order, renamed))


def _each(setting: Setting, renamed: Callable[[str], str]) -> Setting:
    if isinstance(setting, tuple):
        return tuple(filter(None, map(renamed, setting)))
    return (renamed(setting) or None) if setting else setting


def _texts(*settings: Setting) -> list[str]:
    texts = (text for one in settings if one for text in ((one,) if isinstance(one, str) else one))
    return list(dict.fromkeys(texts))
