from types import SimpleNamespace

from kmcore.inputs import Edits
from kmdash.results.study import Study
from kmdash.ui import session_cleanup
from kmdash.ui.state import Session


def test_those_who_left_are_let_go_but_unsaved_edits_are_kept(monkeypatch):
    sessions = {name: Session() for name in ("here", "gone", "gone with edits")}
    editing = sessions["gone with edits"]
    editing.analysis = editing.analysis.set("edits", Edits(cells={2: {"Day 1": "950"}}))
    for session in sessions.values():
        assert Study(session.analysis, session.memo).lines
    monkeypatch.setattr(session_cleanup, "_sessions", dict(sessions))
    monkeypatch.setattr(session_cleanup.st, "get_option", lambda name: 86400)
    closed, last_seen = [], {}
    server = SimpleNamespace(is_active_session="here".__eq__, close_session=closed.append)

    assert not session_cleanup.sweep(server, last_seen, 0)
    assert not session_cleanup.sweep(server, last_seen, 100)
    assert session_cleanup.sweep(server, last_seen, 130)
    assert closed == ["gone"]
    assert (bool(sessions["here"].memo), bool(editing.memo)) == (True, False)
    assert session_cleanup.sweep(server, last_seen, 90_000)
    assert closed == ["gone", "gone with edits"]
