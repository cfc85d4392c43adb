"""What the pages share: the analysis, its results, figures, sentences, exports and controls."""
