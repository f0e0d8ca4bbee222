"""Statistics on arrays and frames, independent of `Squad` and `Spec`."""
