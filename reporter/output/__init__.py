"""The output directory: its artifacts, its manifest, and its atomic update."""
