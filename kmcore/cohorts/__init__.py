"""People by when they started, and leaving by when it happened."""
