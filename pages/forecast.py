"""Forecast: a projection with its range, its back-test, and what people are worth."""

from kmdash.ui.topic_page import topic_page

topic_page("forecast")
