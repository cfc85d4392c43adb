"""Carrying an analysis over to the next export of its data."""
