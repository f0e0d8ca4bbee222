"""Which languages have catalogs, and the names by which a user may ask for them."""

import logging
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from babel import Locale, UnknownLocaleError

from reporter.errors import format_quoted_list, make_input_error
from reporter.i18n.catalog import Translation, list_unknown_messages, read_catalog
from reporter.i18n.templates import BUILT_IN_DIRECTORY

SOURCE_LANGUAGE = "en"
LOCALE_DIRECTORY = BUILT_IN_DIRECTORY / "locale"
_NAME_GETTERS = (Locale.get_display_name, Locale.get_language_name)

logger = logging.getLogger("reporter")


def parse_language_tag(text: str) -> str | None:
    """Return `text` as a tag such as "pt-BR", or None if it is not the code of a known locale."""
    with suppress(ValueError, UnknownLocaleError):
        return str(Locale.parse(text.strip().replace("-", "_"))).replace("_", "-")
    return None


def list_catalogs(template_directory: Path | None) -> dict[str, list[Path]]:
    """Map each language tag to its built-in .po file, followed by any under `template_directory`.

    A file is named after its language, as pt_BR.po, or lies in a directory that is, as pt_BR/LC_MESSAGES/reporter.po.
    """
    catalogs: dict[str, list[Path]] = {SOURCE_LANGUAGE: []}
    for directory in filter(None, (LOCALE_DIRECTORY, template_directory)):
        for path in sorted(directory.rglob("[!.]*.po")):
            names = reversed(path.relative_to(directory).with_suffix("").parts)
            tag = next(filter(None, map(parse_language_tag, names)), None)
            if tag is None:
                advice = "Name the file after its language, as en.po or pt_BR.po."
                raise make_input_error("catalog_language_unknown", f"[report] templates: {path}: {advice}")
            catalogs.setdefault(tag, []).append(path)
    return catalogs


def get_base_language(tag: str) -> str:
    return tag.partition("-")[0]


def load_translations(language: str, template_directory: Path | None) -> dict[str, Translation]:
    """Return the messages of `language`. A region's override its base language's, and a club's the built-in ones."""
    catalogs = list_catalogs(template_directory)
    translations: dict[str, Translation] = {}
    for tag in dict.fromkeys((get_base_language(language), language)):
        for path in catalogs.get(tag, ()):
            translations |= (messages := read_catalog(path, tag))
            is_built_in = path.is_relative_to(LOCALE_DIRECTORY)
            if not is_built_in and (unknown := list_unknown_messages(messages, LOCALE_DIRECTORY / "reporter.pot")):
                logger.warning(
                    "%s: reporter has no message %s, so it is not used.", path, format_quoted_list(unknown, 3)
                )
    return translations


def resolve_language(text: str, catalogs: Mapping[str, list[Path]], location: str) -> str:
    """Return the tag for `text`, a code or the name of a language. `location` says where `text` stands, for errors."""
    if text == SOURCE_LANGUAGE:
        return text
    locales = {tag: Locale.parse(tag, sep="-") for tag in catalogs}
    tag = parse_language_tag(text)
    if tag and (tag in catalogs or get_base_language(tag) in catalogs):
        return tag
    # A language without a territory comes first, so that "Portuguese" prefers pt to pt-BR.
    for tag in sorted(catalogs, key=len):
        names = (get_name(locales[tag], display) for display in locales.values() for get_name in _NAME_GETTERS)
        if _normalise_name(text) in {_normalise_name(name) for name in names if name}:
            return tag
    available = format_quoted_list([f"{tag} ({locale.display_name})" for tag, locale in sorted(locales.items())], 40)
    raise make_input_error(
        "language_unknown",
        f'{location}: "{text}" is not an available language. The languages are {available}. '
        "To add one, put its .po file in the directory that [report] templates names.",
        language=text,
    )


def _normalise_name(name: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKD", name.casefold()) if letter.isalpha())
