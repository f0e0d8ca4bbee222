"""Columns to the measurements of each metric."""
