"""The presentation. Every step is in the page, and presenting.js shows one at a time."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from kmdash.exports.lettering import wrapped
from kmdash.findings import markup
from kmdash.findings.provenance import caveats, reading_line
from kmdash.findings.slide import Slide, open_view_as_pin, slide_of
from kmdash.findings.topics import TOPICS, Topic
from kmdash.results.study import Study
from kmdash.ui import show, state, window

_STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
_MOST_PANELS = 12
# A laptop's screen, less the margins in presenting.css. On a larger one the chart grows.
_WIDTH, _HEIGHT = 1290, 660
_TITLE_SIZE, _LEAD_SIZE, _NOTE_SIZE = 32, 21, 15


def present_button(topic: Topic = TOPICS["curves"], primary: bool = False) -> None:
    """Presents the pins or, if there are none, the topic."""
    st.button(
        "Present",
        icon=":material/slideshow:",
        type="primary" if primary else "secondary",
        on_click=_present,
        args=(topic.key,),
    )


def _present(topic: str | None) -> None:
    state.session().presenting = topic


def presentation(topic: str, study: Study) -> None:
    pins = study.analysis.pins or (open_view_as_pin(TOPICS[topic], study),)
    st.html(f"<style>{_STYLE}</style>")
    with st.container(key="presenter", horizontal=True, vertical_alignment="center"):
        st.html(
            f'<nav class="km-steps" data-count="{len(pins)}" aria-label="Steps">'
            '<button data-by="-1" aria-label="Previous">←</button>'
            f'<output data-count="{len(pins)}"></output>'
            '<button data-by="1" aria-label="Next">→</button></nav>',
            width="content",
        )
        st.button(
            "Leave",
            key="leave",
            type="tertiary",
            icon=":material/close:",
            on_click=_present,
            args=(None,),
        )
    for number, pin in enumerate(pins, 1):
        slide = slide_of(pin, replace(study, for_audience=True), _MOST_PANELS)
        with st.container(key=f"step-{number}", height=_HEIGHT, border=False):
            _step(slide, "presented" if number == 1 else f"presented-{number}")


def _step(slide: Slide, key: str) -> None:
    finding, (title, support), remark = slide.finding, slide.heading, slide.pin.remark.strip()
    st.html(markup.slide_heading(slide.subject, title, support, remark))
    notes, chart = " ".join(finding.notes), slide.chart
    is_narrow = window.is_narrow()
    with st.container(horizontal=not is_narrow, height="stretch", wrap=is_narrow):
        if chart:
            texts = [(title, _TITLE_SIZE), (support, _LEAD_SIZE), (remark, _LEAD_SIZE)]
            texts += [(notes, _NOTE_SIZE), (slide.byline, _NOTE_SIZE)]
            # Letters' widths are estimated for a wider font than the page's.
            taken = sum(
                1.3 * s * len(wrapped(text, 1.15 * _WIDTH / s)) for text, s in texts if text
            )
            show.chart(chart, key, projector_height=max(300, _HEIGHT - taken), height="stretch")
        elif table := slide.table:
            st.html(markup.table(replace(table, title="")))
        if finding.key_figures:
            st.html(markup.key_figures(finding.key_figures), width=215)
    source = markup.chips(reading_line(slide.study), caveats(slide.study))
    st.html(markup.notes(filter(None, [notes])) + source)
