"""Compare: who stays longer, what separates them, whether it is getting worse, and when."""

from kmdash.ui.topic_page import topic_page

topic_page("compare")
