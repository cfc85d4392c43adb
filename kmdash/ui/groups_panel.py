"""The side panel's grouping and filters, which hold on every page."""

from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import Any, get_args

import streamlit as st

from kmcore import DataError
from kmcore.grouping import FEW_VALUES, CalendarPeriod, Filter, Split, natural_split, values_of
from kmcore.lifetimes import Lifetimes
from kmdash.findings.provenance import filter_text, within_calendar
from kmdash.results.memo import attempt
from kmdash.results.study import Study
from kmdash.ui import fields, show, state

_EPOCH = date(1970, 1, 1)
_QUANTILES = {parts: f"{parts} groups of equal size" for parts in (2, 3, 4, 5, 10)}
_EACH_VALUE, _TYPED = "Each value", "At edges I type"


def groups_panel(study: Study) -> None:
    st.space("xxsmall")
    for place in range(min(2, len(study.splits) + 1)):
        _split_controls(study, place)
    _filter_controls(study)


def group_by(*splits: Split) -> None:
    state.change("splits", splits)
    state.change("display.picked", ())


def _split_controls(study: Study, place: int) -> None:
    splits, lifetimes = study.splits, study.lifetimes
    current = splits[place] if place < len(splits) else None
    taken = {split.column for split in splits if split is not current}
    columns = [name for name in _columns(lifetimes) if name not in taken]
    if place and not columns:
        return

    def put(split: Split | None) -> None:
        group_by(*filter(None, [*splits[:place], split, *splits[place + 1 :]]))

    fields.select(
        "And by" if place else "Group by",
        columns,
        f"split {place}",
        current and current.column,
        lambda name: put(natural_split(lifetimes, name) if name else None),
        "A second column" if place else "Everyone together",
    )
    if current is None or len(ways := _ways_to_cut(lifetimes, current)) < 2:
        return
    way = _TYPED if current.edges else next((w for w in ways if ways[w] == current), _EACH_VALUE)
    fields.select(
        "Cut into",
        list(ways),
        f"cut {place}",
        way,
        lambda new: put(ways[new]),
        label_visibility="collapsed",
    )
    if current.edges and _TYPED in ways:
        fields.numbers(
            "Edges", f"edges {place}", current.edges, lambda e: put(replace(current, edges=e))
        )


def _ways_to_cut(lifetimes: Lifetimes, split: Split) -> dict[str, Split]:
    name, column = split.column, lifetimes.columns[split.column]
    ways = {_EACH_VALUE: Split(name)}
    if column.dates is not None:
        return {
            f"By {period}": Split(name, period=period) for period in get_args(CalendarPeriod)
        } | ways
    if column.numbers is None or len(column.labels) <= 2:
        return ways
    some_value = next((float(value) for value in column.numbers[:100] if value == value), 0.0)
    quantiles = {label: Split(name, quantiles=parts) for parts, label in _QUANTILES.items()}
    return quantiles | {_TYPED: Split(name, edges=(some_value,))} | ways


def _columns(lifetimes: Lifetimes) -> list[str]:
    """Columns that the curve is made of go last: few want to group by them."""
    made_of = set(lifetimes.outcome_columns) - {lifetimes.cohort_column}
    return sorted(
        lifetimes.columns, key=lambda name: name in made_of or name == lifetimes.id_column
    )


def _filter_controls(study: Study) -> None:
    """A filter that has a column but no values yet is only on screen, and filters nothing."""
    lifetimes, screen = study.lifetimes, state.session().screen
    rules = {rule.column: rule for rule in study.view.filters}
    opened = list(dict.fromkeys([*screen.get("filters", []), *rules]))

    def choose(names: tuple[str, ...]) -> None:
        screen["filters"] = names
        state.change(
            "filters", tuple(r for r in state.analysis().view.filters if r.column in names)
        )

    columns = [*_columns(lifetimes), *opened]
    fields.select_many(
        "Filter on",
        columns,
        "filter columns",
        opened,
        choose,
        placeholder="Any column",
        select_all=False,
    )
    for name in opened:
        rule = rules.get(name, Filter(name))
        if name not in lifetimes.columns:
            show.problem(
                f"The filter “{filter_text(rule, lifetimes)}” names a column that is not in this "
                "data. Remove it."
            )
            continue
        column = lifetimes.columns[name]
        is_range = column.dates is not None or column.numbers is not None
        if is_range and len(column.labels) > FEW_VALUES and rule.values is None:
            _range_filter(rule, is_date=column.dates is not None)
        else:
            _value_filter(study, rule)


def _value_filter(study: Study, rule: Filter) -> None:
    known = attempt(lambda: study.memo(values_of, study.lifetimes, rule.column, slot=rule.column))
    too_many = isinstance(known, DataError)
    chosen = list(rule.values or ())
    fields.select_many(
        f"{rule.column} is",
        [*([] if isinstance(known, DataError) else known), *chosen],
        f"filter {rule.column}",
        chosen,
        lambda new: _put_filter(Filter(rule.column, new or None)),
        placeholder="Type a value" if too_many else "Anything",
        accept_new_options=too_many,
    )


def _range_filter(rule: Filter, is_date: bool) -> None:
    def put(end: str, value: Any) -> None:
        value = float((value - _EPOCH).days) if isinstance(value, date) else value
        current = next((r for r in state.analysis().view.filters if r.column == rule.column), rule)
        _put_filter(replace(current, **{end: value}))

    with st.container(horizontal=True, gap="xsmall", vertical_alignment="bottom"):
        for end, label in (("low", f"{rule.column} from"), ("high", "up to")):
            value = getattr(rule, end)
            if is_date and value is not None:
                value = _EPOCH + timedelta(within_calendar(value))
            bound = state.control(f"filter {end} {rule.column}", value, partial(put, end))
            if is_date:
                fields.day(label, **bound)
            else:
                st.number_input(show.plain(label), value=None, format="%g", **bound)


def _put_filter(rule: Filter) -> None:
    rules = {other.column: other for other in state.analysis().view.filters} | {rule.column: rule}
    state.session().screen["filters"] = list(
        dict.fromkeys([*state.session().screen.get("filters", []), *rules])
    )
    state.change("filters", tuple(r for r in rules.values() if r != Filter(r.column)))
