"""The editor's code in the browser. The grid and the outbox share one module, and so its state."""

from pathlib import Path
from typing import Any

import streamlit as st

_HERE = Path(__file__).parent
# A component takes one script, so the parts are joined, each after those that it uses.
_PARTS = ("outbox", "sheet", "clipboard", "view", "requests", "grid", "controls", "main")
_SCRIPT = "\n".join((_HERE / f"{part}.js").read_text(encoding="utf-8") for part in _PARTS)
_STYLE = (_HERE / "grid.css").read_text(encoding="utf-8")


def mount(part: str, data: dict[str, Any]) -> None:
    # Not isolated: from a shadow root, Streamlit would take a typed "r" for its rerun shortcut.
    component = st.components.v2.component("editor", css=_STYLE, js=_SCRIPT, isolate_styles=False)
    component(data={"part": part, **data}, key=f"editor-{part}", on_message_change=lambda: None)


def message_from(part: str) -> dict[str, Any]:
    """What this part last sent. Every run carries it, so an interrupted run loses nothing."""
    message: dict[str, Any] | None = st.session_state.get(f"editor-{part}", {}).get("message")
    return message or {}
