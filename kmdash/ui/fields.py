"""Input fields that several pages use."""

import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from typing import Any

import streamlit as st

from kmdash.analysis.settings import LARGEST_SETTING
from kmdash.ui import show, state

MOST_NUMBERS = 24


def amount(
    label: str, path: str, placeholder: str = "", empty: float | None = None, **settings: Any
) -> None:
    """A setting above 0. Cleared, it goes back to `empty`."""
    value = state.analysis().get(path)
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
            path, float(value) if value else None, lambda new: state.change(path, new or empty)
        ),
    )


def choice(
    label: str, path: str, names: Mapping[Any, str], current: Any = ..., **settings: Any
) -> None:
    """A select box for a setting. Its options are literal text, unlike those of pills."""
    value = state.analysis().get(path) if current is ... else current
    shown = value if value in names else next(iter(names))
    st.selectbox(
        label, list(names), format_func=names.__getitem__, **settings, **state.bind(path, shown)
    )


def numbers(
    label: str,
    key: str,
    current: Iterable[float],
    apply: Callable[[tuple[float, ...]], None],
    least: float = -LARGEST_SETTING,
) -> None:
    """A typed list of numbers. What cannot be read stays there to be corrected."""
    screen = state.session().screen

    def parse(text: str) -> None:
        try:
            values = sorted({float(part) for part in re.split(r"[,;\s]+", text) if part})
            if len(values) > MOST_NUMBERS or not all(least <= v <= LARGEST_SETTING for v in values):
                raise ValueError(text)
            if re.search(r"\d,0\d\d\b", text):  # 1,000: one number, or two?
                raise ValueError(text)
        except ValueError:
            screen[key] = text
        else:
            screen.pop(key, None)
            apply(tuple(values))

    shown = screen.get(key, ", ".join(f"{value:.12g}" for value in current))
    st.text_input(label, **state.control(key, shown, parse))
    if key in screen:
        sign = " of 0 or more" * (least == 0)
        show.problem(f"Type up to {MOST_NUMBERS} numbers{sign} between commas, like 3, 6.5, 1200.")


def day(label: str, **settings: Any) -> None:
    st.date_input(show.plain(label), None, date.min, date.max, format="YYYY-MM-DD", **settings)
