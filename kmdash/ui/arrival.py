"""A tab's address names its analysis, so that a new session can take up where the last ended."""

import streamlit as st

from kmcore import DataError
from kmdash.analysis.keeping.disk import chosen_home
from kmdash.analysis.keeping.keeper import Keeper, finish_writing
from kmdash.analysis.keeping.store import Store
from kmdash.analysis.samples import SAMPLES, sample
from kmdash.ui.browser_cookie import visitor_is_local, visitors_cookie
from kmdash.ui.state import Proposal, Session

_GONE = (
    "The work that was open in this tab is gone, because it was not being kept. If you saved it "
    "as a file, upload that to carry on."
)
_CHANGES_GONE = "Your latest changes were not kept, and are gone. This is the last state that was."
_NOT_HERE = (
    "This address names an analysis that is not kept for this browser. It was deleted, never "
    "kept, or made in another browser."
)


def visitors_store() -> Store | None:
    cookie = visitors_cookie()
    return Store.of(cookie) if cookie and server_keeps_work() else None


def server_keeps_work() -> bool:
    return visitor_is_local() or chosen_home() is not None


def address_of(session: Session) -> dict[str, str]:
    """A sample has an id too, so that a reload straight after its first change finds that."""
    keeper = session.keeper
    address = {"analysis": keeper.slot.id}
    if keeper.is_untouched_sample:
        address["sample"] = keeper.analysis.data.source.name
        if question := keeper.analysis.view.question:
            address["question"] = question
    if keeper.is_at_risk:
        address["kept"] = "no"
    return address


def new_session(at_front_page: bool) -> Session:
    """With the analysis that the address names or, if it names none, the latest."""
    address, store = st.query_params, visitors_store()
    id, name, lost = address.get("analysis"), address.get("sample"), address.get("kept") == "no"
    named = sample(name).set("question", address.get("question")) if name in SAMPLES else None
    session = Session(named, store)
    if store:
        finish_writing(store)
        if id is None and name is None and store.is_keeping:
            id = next(iter(store.ids()), None)
    if store and id and store.has(id):
        try:
            session.accept(Proposal(Keeper.reopen(store, id), notice=_CHANGES_GONE if lost else ""))
        except DataError as error:
            session.notice = f"Your earlier work was not reopened. {error}"
        if "analysis" in address or not at_front_page:
            session.destination = None
    elif id and name is None:
        session.notice = _GONE if lost or not (store and store.is_keeping) else _NOT_HERE
    return session
