"""Compare: who stays longer, what separates them, and when they leave."""

from kmdash.ui.topic_page import topic_page

topic_page("compare")
