"""Cell text to numbers, dates and normalised names."""
