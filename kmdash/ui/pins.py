"""The button that pins a finding, and the list of pins on the Share page."""

from dataclasses import replace
from functools import partial

import streamlit as st

from kmcore import DataError
from kmdash.analysis import pinning
from kmdash.analysis.settings import LONGEST_REMARK, LONGEST_TITLE, Pin
from kmdash.findings import markup
from kmdash.findings.slide import pin_of, slide_of, topic_of
from kmdash.findings.topics import Topic
from kmdash.results.study import Study
from kmdash.ui import show, state
from kmdash.ui.presenting import present_button

_REOPENED, _UNDO, _OUTCOME = "reopened pin", "pin to restore", "pinning outcome"


def pin_button(topic: Topic) -> None:
    """If the topic was reopened from a pin, there is also a button that updates that pin."""
    session = state.session()

    def add() -> None:
        try:
            session.analysis = pinning.added(session.analysis, pin_of(topic, state.study()))
        except DataError as error:
            session.screen[_OUTCOME] = str(error)
        else:
            session.memo.hand_on("", session.analysis.pins[-1].id)
            session.screen[_OUTCOME] = f"Pin {len(session.analysis.pins)} is on the Share page."

    def update(pin: Pin, number: int) -> None:
        _update(pin.id)
        session.screen[_OUTCOME] = f"Pin {number} is updated."

    for number, pin in enumerate(session.analysis.pins, 1):
        if (pin.id, pin.topic) == (session.screen.get(_REOPENED), topic.key):
            label, key = f"Update pin {number}", f"update {topic.key}"
            st.button(label, key=key, type="primary", on_click=update, args=(pin, number))
    st.button("Pin", key=f"pin {topic.key}", icon=":material/keep:", on_click=add)
    # A callback in a fragment cannot show anything itself.
    keys = (f"pin {topic.key}", f"update {topic.key}")
    if any(map(st.session_state.get, keys)) and (outcome := session.screen.pop(_OUTCOME, "")):
        st.toast(outcome, icon=":material/keep:")


def pin_list(study: Study) -> None:
    pins = study.analysis.pins
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(markup.title("Your pins, in order" if pins else "Nothing is pinned yet", 3))
        if undo := state.session().screen.get(_UNDO):
            label, pin, place = undo
            st.button(label, icon=":material/undo:", on_click=_restore, args=(pin, place))
        if pins:
            present_button(primary=True)
    if not pins:
        show.notes(
            "To choose what the meeting sees, click Pin beside any finding. Until then, the "
            "downloads hold up to six findings under the present grouping and filters."
        )
    for place, pin in enumerate(pins):
        with st.container(border=True, key=f"pinned-{pin.id}", gap="xxsmall"):
            _row(pin, place, study)


def _row(pin: Pin, place: int, study: Study) -> None:
    slide, number, last = slide_of(pin, study), place + 1, len(study.analysis.pins) - 1
    button = partial(st.button, type="tertiary")
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.html(markup.paragraph(f"{number}. {slide.subject}", "topic"))
        for label, icon, to in (("Earlier", "upward", place - 1), ("Later", "downward", place + 1)):
            button(
                label,
                key=f"{label} {pin.id}",
                icon=f":material/arrow_{icon}:",
                disabled=not 0 <= to <= last,
                on_click=_move,
                args=(pin.id, to - place),
            )
        button("Reopen", key=f"reopen {pin.id}", on_click=_reopen, args=(pin,))
        button(
            "Update",
            key=f"update {pin.id}",
            help="Give it the grouping, filters and settings that are in use now.",
            disabled=pin_of(slide.topic, study).view == pin.view,
            on_click=_update,
            args=(pin.id,),
        )
        button("Remove", key=f"remove {pin.id}", on_click=_remove, args=(pin.id,))
    if not slide.is_told:
        show.problem(slide.finding.verdict)
    title, remark = st.columns([3, 2], gap="xsmall")
    with title:
        _text_field(pin, "title", f"Title of pin {number}", slide.claim, LONGEST_TITLE)
    with remark:
        _text_field(pin, "remark", f"Remark on pin {number}", "Add a remark", LONGEST_REMARK)


def _text_field(pin: Pin, part: str, label: str, placeholder: str, longest: int) -> None:
    def apply(text: str) -> None:
        state.session().analysis = pinning.changed(state.analysis(), pin.id, **{part: text})

    st.text_input(
        label,
        placeholder=placeholder,
        max_chars=longest,
        label_visibility="collapsed",
        live=show.TYPING_PAUSE,
        **state.control(f"{part} of {pin.id}", getattr(pin, part), apply),
    )


def _find(id: str) -> list[tuple[int, Pin]]:
    """The pin as it is now, with its place. A second click may find that it is gone."""
    return [(place, pin) for place, pin in enumerate(state.analysis().pins) if pin.id == id]


def _move(id: str, by: int) -> None:
    for place, pin in _find(id):
        state.session().analysis = pinning.placed(state.analysis(), pin, max(0, place + by))


def _reopen(pin: Pin) -> None:
    session = state.session()
    session.analysis = session.analysis.opening(pin.view)
    session.memo.hand_on(pin.id, "")
    session.screen, session.destination = {_REOPENED: pin.id}, topic_of(pin).page


def _update(id: str) -> None:
    session = state.session()
    for place, pin in _find(id):
        view = pin_of(topic_of(pin), state.study()).view
        session.screen[_UNDO] = (f"Undo the update of pin {place + 1}", pin, place)
        session.analysis = pinning.changed(session.analysis, id, view=view)
        session.memo.hand_on("", id)


def _remove(id: str) -> None:
    session = state.session()
    for place, pin in _find(id):
        session.screen[_UNDO] = ("Bring back the removed pin", pin, place)
        session.analysis = pinning.removed(session.analysis, id)
        session.memo.forget(id)


def _restore(pin: Pin, place: int) -> None:
    session = state.session()
    for place_now, now in _find(pin.id):  # Only its view was updated.
        pin, place = replace(now, view=pin.view), place_now
    session.analysis = pinning.placed(session.analysis, pin, place)
    session.screen.pop(_UNDO, None)
