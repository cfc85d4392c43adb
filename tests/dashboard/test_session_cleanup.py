from types import SimpleNamespace

from kmdash.ui import session_cleanup
from kmdash.ui.state import Session


def test_sessions_of_those_who_left_end_before_streamlit_forgets_them(monkeypatch):
    monkeypatch.setattr(session_cleanup, "_sessions", {"here": Session(), "gone": Session()})
    monkeypatch.setattr(session_cleanup.st, "get_option", lambda name: 120)
    closed, last_seen = [], {}
    monkeypatch.setattr(session_cleanup, "_end", lambda server, key: closed.append(key))
    server = SimpleNamespace(is_active_session="here".__eq__)

    assert not session_cleanup.sweep(server, last_seen, 0)
    assert not session_cleanup.sweep(server, last_seen, 100)
    assert session_cleanup.sweep(server, last_seen, 115)
    assert not session_cleanup.sweep(server, last_seen, 1000)
    assert closed == ["gone"]
    assert session_cleanup.find("gone") is None
    assert session_cleanup.find("here")
