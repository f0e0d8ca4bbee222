"""The pages, their wording and their typeface. A club may override any of these files."""
