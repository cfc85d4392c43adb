"""The lessons of the Learn page: their numbers, sentences and pictures."""
