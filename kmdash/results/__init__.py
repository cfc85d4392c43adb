"""What is worked out from an analysis, and remembered."""
