"""The squad report: one module for each section."""
