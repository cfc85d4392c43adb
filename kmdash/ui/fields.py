"""Input fields that several pages use. Each shows its setting, and holds no state of its own."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import partial
from typing import Any

import streamlit as st

from kmcore import DataError
from kmdash.analysis.settings import LARGEST_SETTING
from kmdash.analysis.typed import typed_numbers
from kmdash.ui import show, state

Options = Mapping[Any, str] | Iterable[str]
"""Values with their names, or texts that name themselves. They are shown as typed."""


def change_time(path: str, value: Any) -> None:
    """Set a time. It counts in the unit in view, which from then on must not change by itself."""
    state.change("naming.unit", state.study().words.unit)
    state.change(path, value)


def amount(
    label: str,
    path: str,
    placeholder: str = "",
    apply: Callable[[float | None], None] | None = None,
    **settings: Any,
) -> None:
    """A setting above 0, or None once it is cleared."""
    value, change = state.analysis().get(path), apply or partial(state.change, path)
    st.number_input(
        show.plain(label),
        min_value=0.0,
        max_value=LARGEST_SETTING,
        value=None,
        step=1.0,
        format="%g",
        placeholder=placeholder,
        **settings,
        **state.control(
            path,
            float(f"{value:.6g}" if value % 1 else value) if value else None,
            lambda new: change(new or None),
        ),
    )


def time(label: str, path: str, placeholder: str = "", **settings: Any) -> None:
    amount(label, path, placeholder, partial(change_time, path), **settings)


def select(
    label: str,
    options: Options,
    key: str,
    current: Any,
    apply: Callable[[Any], None],
    placeholder: str | None = None,
    **settings: Any,
) -> None:
    """One of the options. With a placeholder it can be cleared, which gives None."""
    names = _named(options)
    shown = current if current in names else None
    st.selectbox(  # noqa: TID251
        show.plain(label),
        list(names),
        index=None if placeholder or shown is None else list(names).index(shown),
        format_func=lambda value: names.get(value, value),
        placeholder=placeholder,
        **settings,
        **state.control(key, shown, apply, names.items()),
    )


def choice(label: str, path: str, options: Options, current: Any = ..., **settings: Any) -> None:
    """A select box for a setting. `current` stands in where that is "work it out"."""
    value = state.analysis().get(path) if current is ... else current
    select(label, options, path, value, partial(state.change, path), **settings)


def select_many(
    label: str,
    options: Options,
    key: str,
    current: Iterable[Any],
    apply: Callable[[tuple[Any, ...]], None],
    **settings: Any,
) -> None:
    names = _named(options)
    shown = [value for value in current if value in names]
    st.multiselect(  # noqa: TID251
        show.plain(label),
        list(names),
        format_func=lambda value: names.get(value, value),
        **settings,
        **state.control(key, shown, lambda new: apply(tuple(new)), names.items()),
    )


def choices(label: str, path: str, options: Options, **settings: Any) -> None:
    current = state.analysis().get(path)
    select_many(label, options, path, current, partial(state.change, path), **settings)


def numbers(
    label: str,
    key: str,
    current: Iterable[float],
    apply: Callable[[tuple[float, ...]], None],
    least: float = -LARGEST_SETTING,
) -> None:
    """A typed list of numbers. What cannot be read stays there to be corrected."""
    screen, text = (
        state.session().screen,
        ", ".join(f"{value:.{6 if value % 1 else 15}g}" for value in current),
    )

    def parse(typed: str) -> None:
        screen.pop(key, None)
        try:
            apply(typed_numbers(typed, least))
        except DataError as error:
            screen[key] = (text, typed, str(error))

    # A draft is dropped once the setting has changed in another way.
    setting, draft, problem = screen.get(key, (None, "", ""))
    st.text_input(label, **state.control(key, draft if setting == text else text, parse))
    if setting == text:
        show.problem(problem)


def day(label: str, **settings: Any) -> None:
    st.date_input(show.plain(label), None, date.min, date.max, format="YYYY-MM-DD", **settings)


def _named(options: Options) -> Mapping[Any, str]:
    return options if isinstance(options, Mapping) else {text: text for text in options}
