"""What `python -m kmcore` and `kmdash export` share: their flags, and how they speak."""
