"""The narrow chart beside the editor."""

from dataclasses import replace
from html import escape

import streamlit as st

from kmdash.figures.chart import Chart
from kmdash.figures.curves import curves_figure, shown_lines
from kmdash.figures.parts import Labels
from kmdash.results.study import Study
from kmdash.ui import show

WIDEST_LABEL = 6
"""In units of the font's size. Wider names go below the chart, and leave the curves their room."""


def preview(study: Study) -> None:
    layers = tuple({"bands", "pooled"}.intersection(study.display.layers or ()))
    study = study.having("display.layers", layers)
    chart = curves_figure(study, plot_height=290, full=False)
    names_fit = chart.names_width <= WIDEST_LABEL
    show.chart(chart if names_fit else _without_labels(chart), "beside the editor")
    if not names_fit:
        names = "".join(
            f'<span style="color:{line.colour}">━ {escape(line.name)}</span>'
            for line in shown_lines(study)
        )
        st.html(f'<p class="km-names" style="overflow-wrap:anywhere">{names}</p>')


def _without_labels(chart: Chart) -> Chart:
    parts = [part for part in chart.parts if not isinstance(part, Labels)]
    return replace(chart, panels=[replace(chart.panels[0], parts=parts)])
