"""Two tables become one, which is then read like any other."""
