"""The one-page profile of an athlete."""
