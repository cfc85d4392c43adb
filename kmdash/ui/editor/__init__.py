"""The table editor: a grid on the Data page, and on every page the inbox for what it sends."""

from kmdash.ui.editor.grid import grid
from kmdash.ui.editor.inbox import acknowledge_edits, collect_edits
from kmdash.ui.editor.preview import preview

__all__ = ["acknowledge_edits", "collect_edits", "grid", "preview"]
