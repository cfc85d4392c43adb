"""What the user chose, and how it is saved."""
