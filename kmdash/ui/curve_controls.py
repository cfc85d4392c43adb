"""The controls beside the step curves."""

import math
from dataclasses import replace
from functools import partial

import streamlit as st

from kmcore.models import MODELS
from kmdash.analysis.settings import Display
from kmdash.findings.finding import Finding
from kmdash.results.groups import MOST_DRAWN
from kmdash.results.study import Study
from kmdash.ui import fields, show, state

LEVELS = (0.8, 0.9, 0.95, 0.99)
_LAYERS = {"bands": "Bands", "marks": "Marks", "fits": "Fits", "pooled": "Everyone"}


def toolbar(study: Study) -> None:
    display = study.view.display
    with st.container(horizontal=True, vertical_alignment="center"):
        st.pills(
            "Show",
            offered := [layer for layer in _LAYERS if layer != "fits" or not study.amount],
            selection_mode="multi",
            format_func=_LAYERS.__getitem__,
            label_visibility="collapsed",
            **state.control("layers", list(study.display.layers or ()), _set_layers, offered),
        )
        label = "Share lost" if study.measured.amount else f"Share who {study.words.left}"
        st.toggle(show.plain(label), **state.bind("display.flipped"))
        st.space("stretch")
        if display.start or display.horizon:
            st.button("Zoom out", icon=":material/zoom_out:", on_click=_zoom, args=(0.0, None))
        with st.popover(
            "Settings", icon=":material/tune:", key="settings", on_change="rerun"
        ) as box:
            if box.open:
                _settings(study)


def zoomable_chart(finding: Finding) -> None:
    """A drag sets the stretch in view, so that steps, names and numbers at risk follow it."""

    def zoom_to_selection() -> None:
        for box in st.session_state["curves"].selection.box[:1]:
            start, end = sorted(box["x"])
            if state.study().everyone.counts.is_in_periods:
                start, end = float(math.floor(start)), float(math.ceil(end))
            if end > max(start, 0):
                _zoom(max(start, 0.0), end)

    if finding.chart is not None and len(finding.chart.panels) == 1:
        chart = replace(finding.chart, drag="refine")
        show.chart(chart, "curves", on_select=zoom_to_selection, selection_mode="box")
    else:
        show.chart(finding.chart, "curves")


def _set_layers(layers: list[str]) -> None:
    state.change("display.layers", tuple(layers))


def _zoom(start: float, end: float | None) -> None:
    fields.change_time("display", replace(state.analysis().view.display, start=start, horizon=end))


def _set_start(start: float | None) -> None:
    """Of a start and a horizon that contradict each other, the one typed last holds."""
    end = state.analysis().view.display.horizon
    _zoom(start or 0.0, None if start and end and start >= end else end)


def _set_horizon(end: float | None) -> None:
    start = state.analysis().view.display.start
    _zoom(0.0 if end and start >= end else start, end)


def _axis_end(label: str, display: Display, end: int) -> None:
    """`end` is 0 for the foot and 1 for the top. If they cross, the one typed last holds."""

    def apply(typed: float | None) -> None:
        now = state.analysis().view.display
        limits = list(now.share_limits)
        limits[end] = None if typed is None else typed / 100
        low, high = limits
        if low is not None and high is not None and low >= high:
            limits[1 - end] = None
        state.change("display", now.with_share_limits(*limits))

    share = display.share_limits[end]
    st.number_input(
        label,
        min_value=0.0,
        max_value=100.0,
        value=None,
        step=5.0,
        format="%g",
        placeholder="fit the curves",
        **state.control(f"axis end {end}", None if share is None else round(100 * share, 8), apply),
    )


def _settings(study: Study) -> None:
    words, display = study.words, study.display
    st.segmented_control(
        "Confidence level",
        levels := sorted({*LEVELS, words.level}),
        format_func=lambda level: f"{100 * level:g}%",
        required=True,
        **state.bind("display.level", options=levels),
    )
    with st.container(horizontal=True):
        fields.amount("From", "display.start", "the start", _set_start)
        fields.amount("Horizon", "display.horizon", "all of the data", _set_horizon)
    with st.container(horizontal=True):
        _axis_end("Vertical axis from, in %", display, 0)
        _axis_end("Up to, in %", display, 1)
    fields.numbers(
        "Milestones",
        "milestones",
        study.milestones,
        partial(fields.change_time, "display.milestones"),
        least=0,
    )
    fields.choice("Dashed fit", "display.model", {name: m.title for name, m in MODELS.items()})
    if len(study.lines) > 1:
        names = {line.label: line.name for line in study.lines}
        fields.choices(
            "Groups to draw",
            "display.picked",
            names,
            max_selections=2 * MOST_DRAWN,
            placeholder="All" if len(names) <= MOST_DRAWN else f"The leading {MOST_DRAWN}",
        )
        st.toggle("A small chart for each group", **state.bind("display.small_multiples"))
