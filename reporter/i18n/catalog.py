"""Reading and validation of gettext catalogs."""

import gettext
import io
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from reporter.encoding import decode
from reporter.errors import ErrorCollector, InputIssue, make_input_error

# The plural rule is tried on the counts below this, since it may divide by zero or give a negative index.
_CHECKED_COUNT_LIMIT = 200
_PLACEHOLDER = re.compile(r"%(?:%|\((\w+)\)s)")


@dataclass(frozen=True)
class Translation:
    """`forms` has one text, or one for each plural form of the language. `select_form` maps a count to its index."""

    forms: tuple[str, ...]
    select_form: Callable[[int], int]


def read_catalog(path: Path, language: str) -> dict[str, Translation]:
    """Map each source message of the .po file at `path` to its translation. Empty and fuzzy entries are left out."""
    from babel.messages import pofile

    text = decode(path.read_bytes(), str(path))
    try:
        catalog = pofile.read_po(io.StringIO(text), locale=language.replace("-", "_"), abort_invalid=True)
        select_form = gettext.c2py(catalog.plural_expr)
        if min(map(select_form, range(_CHECKED_COUNT_LIMIT))) < 0:
            raise ValueError("the plural rule gives a negative index")
    except pofile.PoFileError as error:
        raise make_input_error("catalog_invalid", f"{path}, line {error.lineno + 1}: not valid .po syntax.") from error
    except (ValueError, ZeroDivisionError) as error:
        raise make_input_error("catalog_invalid", f"{path}: the header is not valid: {error}") from error
    translations, errors = {}, ErrorCollector()
    for message in catalog:
        sources, forms = (_as_tuple(value) for value in (message.id, message.string or ""))
        if sources[0] and all(forms) and not message.fuzzy:
            translations[sources[0]] = Translation(forms, select_form)
            for cause in filter(None, (_find_placeholder_error(form, sources) for form in forms)):
                errors.add(InputIssue("catalog_placeholder", f"{path}, line {message.lineno}: {cause}"))
    errors.raise_if_any()
    return translations


def list_unknown_messages(translations: Iterable[str], template_path: Path) -> list[str]:
    """Return the source messages among `translations` that the .pot file at `template_path` does not have."""
    from babel.messages import pofile

    with template_path.open("rb") as file:
        template = pofile.read_po(file)
    return [message for message in translations if template.get(message) is None]


def _as_tuple(value: str | tuple[str, ...] | list[str]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value)


def _find_placeholder_error(form: str, sources: tuple[str, ...]) -> str | None:
    """Return why `form` cannot be formatted with the parameters of `sources`, or None if it can."""
    expected = sorted({name for source in sources for name in _PLACEHOLDER.findall(source) if name})
    choices = ", ".join(f"%({name})s" for name in expected) or "none"
    if unknown := [name for name in _PLACEHOLDER.findall(form) if name and name not in expected]:
        return f"%({unknown[0]})s is not a placeholder of this message. Its placeholders are: {choices}."
    if "%" in _PLACEHOLDER.sub("", form):
        return f"a placeholder is broken. This message's placeholders are: {choices}. Write a percent sign as %%."
    return None
