"""Format-neutral content of the report and the profiles. Builders here choose what a page says."""
