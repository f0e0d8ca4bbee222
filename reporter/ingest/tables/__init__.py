"""Raw tables to rows with an athlete id and a date."""
