"""What separates them? Every usable column, ranked, each one click from a verdict."""

from dataclasses import replace

import streamlit as st

from kmcore.compare import RankedColumn
from kmdash.figures.thumbnail import thumbnail
from kmdash.findings import markup
from kmdash.findings.ranking import column_verdict
from kmdash.findings.topics import Topic
from kmdash.results.ranking import held_equal, ranking
from kmdash.results.study import ProgressListener, Study
from kmdash.ui import fields, show, state
from kmdash.ui.groups_panel import group_by

CARDS = 24


def ranking_cards(topic: Topic, study: Study) -> None:
    with show.progress() as report:
        found = ranking(replace(study, progress=ProgressListener(report)))
        if len(study.lifetimes) > show.MANY_ROWS:
            report(1, "Holding the other columns equal")
            held_equal(study)
    show.finding(replace(topic.tell(study), table=None), topic.key)
    if found.ranked:
        show.heading("Each column on its own", 2)
        show.notes("Click a column to see by how much.")

    def choose(entry: RankedColumn) -> None:
        group_by(entry.split)
        state.change("question", "comparison")

    pages = -(-len(found.ranked) // CARDS)
    first = (st.pagination(pages) - 1) * CARDS if pages > 1 else 0
    with st.grid(min_column_width=215):
        for place, entry in enumerate(found.ranked[first : first + CARDS], first + 1):
            with st.container(border=True, height="stretch"):
                st.button(
                    show.plain(f"{place}. {entry.column}"),
                    key=f"rank {place}",
                    type="primary" if place == 1 else "secondary",
                    width="stretch",
                    on_click=choose,
                    args=(entry,),
                )
                st.html(
                    thumbnail(entry.curves) + markup.notes([column_verdict(entry, study.words)])
                )

    put_back = [name for name in study.view.comparing.put_back if name in study.lifetimes.columns]
    if found.set_aside or put_back:
        show.heading("Set aside", 2)
        show.notes(*(f"{name}: {reason}" for name, reason in found.set_aside.items()))
        fields.choices(
            "Put these back", "comparing.put_back", [*put_back, *found.set_aside], width=420
        )
