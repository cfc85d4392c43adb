"""Bytes become a table of text, within limits."""
