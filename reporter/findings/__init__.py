"""Typed statements about a study, each with its evidence and decided by a named threshold. No wording."""
