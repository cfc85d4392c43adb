"""The PowerPoint deck."""
