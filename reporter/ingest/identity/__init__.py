"""One id for each athlete, and one athlete for each id."""
