"""Month names in the languages of data files."""

from functools import cache

from reporter.ingest.parsing.normalisation import make_comparison_keys

# An earlier language wins where two use one word for different months.
_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "pl")


def find_month(word: str) -> int | None:
    """Return the number of the month that `word` names or abbreviates, regardless of case and accents."""
    key = make_comparison_keys([word])[0]
    return next((months[key] for language in _LANGUAGES if key in (months := _load_month_names(language))), None)


@cache
def _load_month_names(language: str) -> dict[str, int]:
    from babel.dates import get_month_names

    months = {"mrz": 3} if language == "de" else {}
    for names in (get_month_names("wide", locale=language), get_month_names("abbreviated", locale=language)):
        for month, key in zip(names, make_comparison_keys(names.values()), strict=True):
            months |= {key[:length]: month for length in range(3, len(key) + 1)}
    return months
