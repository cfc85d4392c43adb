"""Keeping work on disk as it is done."""
