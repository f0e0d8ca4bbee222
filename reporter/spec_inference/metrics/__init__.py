"""The [metrics] table of a draft: candidates from the columns, their selection, and their entries."""
