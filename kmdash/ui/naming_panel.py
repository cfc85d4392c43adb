"""The side panel's title, words, group names, order, colours and marked moments."""

from functools import partial

import streamlit as st

from kmdash.analysis.settings import LARGEST_SETTING
from kmdash.results.shown import ShownGroup
from kmdash.results.study import Study
from kmdash.ui import fields, show, state


def naming_panel(study: Study) -> None:
    st.space("xxsmall")
    with show.fold("Title and words", ":material/title:") as fold:
        if fold.open:
            st.text_input(
                "Title",
                placeholder="Made from the data",
                live=show.TYPING_PAUSE,
                **state.bind("naming.title"),
            )
            st.text_input(
                "Who is counted",
                help="In the plural: subscribers, patients.",
                live=show.TYPING_PAUSE,
                **state.bind("naming.people"),
            )
            st.text_input(
                "Those who stay are…", live=show.TYPING_PAUSE, **state.bind("naming.stayed")
            )
            st.text_input("The others have…", live=show.TYPING_PAUSE, **state.bind("naming.left"))
    with show.fold("Group names and colours", ":material/palette:") as fold, show.refusals():
        if fold.open:
            for place, line in enumerate(study.drawn):
                _group_row(study, place, line)
    with show.fold("Mark a moment", ":material/flag:") as fold:
        if fold.open:
            _moments(study)


def _group_row(study: Study, place: int, line: ShownGroup) -> None:
    def put(path: str, value: str) -> None:
        state.change(path, state.analysis().get(path) | {study.key_of(line.label): value})

    def move_up() -> None:
        order = [other.label for other in study.lines if other is not line]
        order.insert(order.index(study.drawn[place - 1].label), line.label)
        keys = list(map(study.key_of, order))
        others = [key for key in study.data.naming.order if key not in keys]
        state.change("naming.order", (*keys, *others))

    label = line.label
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center", wrap=False):
        colour = state.control(f"colour {line.label}", line.colour, partial(put, "naming.colours"))
        st.color_picker(show.plain(f"Colour of {label}"), label_visibility="collapsed", **colour)
        typed = study.data.naming.groups.get(study.key_of(label), label)
        name = state.control(f"name {line.label}", typed, partial(put, "naming.groups"))
        st.text_input(
            show.plain(f"Name of {label}"),
            placeholder=label,
            label_visibility="collapsed",
            live=show.TYPING_PAUSE,
            **name,
        )
        st.button(
            ":material/arrow_upward:",
            key=f"raise {line.label}",
            help="Move up",
            type="tertiary",
            disabled=place == 0,
            on_click=move_up,
        )


def _moments(study: Study) -> None:
    moments = study.view.display.moments
    for place, (time, text) in enumerate(moments):
        st.button(
            show.plain(f"{text} ({study.words.moment(time)})"),
            key=f"moment {place}",
            icon=":material/close:",
            help="Remove",
            on_click=state.change,
            args=("display.moments", moments[:place] + moments[place + 1 :]),
        )

    def add() -> None:
        time, text = st.session_state["moment time"], st.session_state["moment text"]
        if time is not None:
            fields.change_time("display.moments", (*moments, (time, text)))

    with st.form("moment", clear_on_submit=True, border=False):
        st.number_input(
            "At time", 0.0, LARGEST_SETTING, None, 1.0, "%g", key="moment time", required=True
        )
        st.text_input("Label", placeholder="Trial ends", key="moment text")
        st.form_submit_button("Add", on_click=add)
