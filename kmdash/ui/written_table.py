"""The Cohorts page for a table that gives no curve: one of revenue, or one that rises."""

from functools import partial

import streamlit as st

from kmdash.findings import markup
from kmdash.findings.provenance import source_text
from kmdash.findings.written_table import table_without_curve, written_table_finding
from kmdash.results.cohort_frames import pooled_frame
from kmdash.results.study import Study
from kmdash.ui import show, state


def written_table_page(study: Study) -> None:
    written, finding = table_without_curve(study), written_table_finding(study)
    assert written is not None
    state.session().presenting = False
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(markup.title(finding.title) + markup.chips(source_text(study), []))
        if written.triangle.has_sizes:
            label = "Amounts" if written.is_money else "Counts"
            st.toggle(label, **state.bind("cohorts.counts"))
    show.finding(finding, "triangle")
    with st.container(horizontal=True):
        show.download_csv("Cohort triangle", partial(pooled_frame, written.triangle), "cohorts")
        show.download("HTML report", partial(_report, study), "cohorts.html")
        show.download("PowerPoint deck", partial(_deck, study), "cohorts.pptx")


def _report(study: Study) -> bytes:
    from kmdash.exports.report import report  # Here, to keep start-up quick.

    return report(study)


def _deck(study: Study) -> bytes:
    from kmdash.exports.deck.presentation import deck

    return deck(study)
