"""What kmdash is measured against. It runs in .venv-peers."""
