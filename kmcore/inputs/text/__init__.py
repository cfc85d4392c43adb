"""Cells become numbers and dates, and headers become meanings."""
