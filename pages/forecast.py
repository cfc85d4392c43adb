"""Forecast: how many will go, who is next, what they are worth, and how the curve goes on."""

from kmdash.ui.topic_page import topic_page

topic_page("forecast")
