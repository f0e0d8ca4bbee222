"""Applies the statistics to a `Squad` as its `Spec` asks. Results are frozen, and hold no wording or figure."""
