"""Excel and OpenDocument workbooks: a survey of each sheet, and then its cells."""
