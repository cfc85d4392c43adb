"""Cohort tables, in every layout."""
