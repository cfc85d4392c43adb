"""All groups, ranked, in a table that sorts in the browser."""

import streamlit as st

from kmdash.findings import markup
from kmdash.findings.league import FAIR_SHARE, STANDING, league_footnote
from kmdash.findings.topics import Topic
from kmdash.results.league import league_frame
from kmdash.results.study import Study
from kmdash.ui import show
from kmdash.wording import capitalised

_SHARES = ["survival", "lower", "upper", "allowing_for_size"]
_MOST_ROWS_IN_VIEW = 24


def league_table(topic: Topic, study: Study) -> None:
    words, frame = study.words, league_frame(study)
    st.html(markup.paragraph(topic.tell(study).verdict, "verdict"))
    frame[_SHARES] *= 100
    column, share = st.column_config.NumberColumn, "%.1f%%"
    st.dataframe(
        frame.drop(columns=["time", "left"]),
        key="league",
        hide_index=True,
        placeholder="–",
        height="content" if len(frame) <= _MOST_ROWS_IN_VIEW else 600,
        row_height=28,
        column_config={
            "rank": column("Rank", width=50),
            "group": "Group",
            "people": column(capitalised(words.people), format="localized"),
            "survival": column(
                capitalised(f"{words.stayed} at {words.at(frame.time[0])}"), format=share
            ),
            "lower": column(f"{words.interval}, from", format=share),
            "upper": column("to", format=share),
            "allowing_for_size": st.column_config.ProgressColumn(
                FAIR_SHARE, format=share, min_value=0, max_value=100
            ),
            "against_the_rest": STANDING,
        },
    )
    show.notes(f"Click a heading to sort. {league_footnote(words)}")
