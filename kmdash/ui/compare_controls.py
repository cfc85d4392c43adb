"""The controls of the Compare page."""

import streamlit as st

from kmdash.results.adjusting import adjustable_columns, adjusted
from kmdash.results.comparison import compare, usual_horizon
from kmdash.results.largest_gap import GapSearch
from kmdash.results.reasons import ReasonShares, offered_columns
from kmdash.results.study import Study
from kmdash.ui import fields, show


def comparison_controls(study: Study) -> None:
    comparison, search = compare(study), GapSearch(study)
    with st.container(horizontal=True):
        names = {line.label: line.name for line in search.drawn}
        fields.choice(
            "Compare against", "comparing.reference", names, comparison.reference.label, width=240
        )
        _horizon(study, usual_horizon(search))
        if columns := adjustable_columns(study):
            fields.choices(
                "Adjust for",
                "comparing.adjust_by",
                columns,
                placeholder="Nothing",
                help="How much of the gap goes with these columns? They are held equal.",
                width=440,
            )
    if len(study.lifetimes) > show.MANY_ROWS and (held := adjusted(study)):
        with show.progress() as report:
            for done, contrast in enumerate(comparison.contrasts):
                report(done / len(comparison.contrasts), f"Adjusting {contrast.line.name}")
                held.models.ratio(contrast.line.label, contrast.reference.label)
                held.gap(contrast)


def reason_controls(study: Study) -> None:
    with st.container(horizontal=True):
        if len(columns := offered_columns(study)) > 1:
            current = ReasonShares(study).column
            fields.choice("Reasons from", "comparing.reason_column", columns, current, width=240)
        _horizon(study, study.usual_horizon)


def _horizon(study: Study, usual: float) -> None:
    label = f"Horizon, in {study.words.units}"
    fields.time(label, "comparing.horizon", f"{usual:g}", width=180)
