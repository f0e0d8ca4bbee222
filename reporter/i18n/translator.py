"""The gettext functions that templates call."""

import html
import re
from collections.abc import Mapping

from jinja2 import pass_eval_context
from jinja2.nodes import EvalContext

from reporter.i18n.catalog import Translation
from reporter.i18n.terminology import replace_terms

_ESCAPED_BOLD = re.compile(r"&lt;b&gt;(.*?)&lt;/b&gt;", re.DOTALL)


class Translator:
    """Looks messages up in `translations`. One that is not there stays in English, with `term_replacements` applied."""

    def __init__(self, translations: Mapping[str, Translation], term_replacements: Mapping[str, str]) -> None:
        self._translations, self._term_replacements = translations, dict(term_replacements)
        self._cache: dict[tuple[str, bool, bool], str] = {}

    @pass_eval_context
    def gettext(self, context: EvalContext, message: str) -> str:
        translation = self._translations.get(message)
        return self._prepare(translation.forms[0] if translation else message, not translation, context.autoescape)

    @pass_eval_context
    def ngettext(self, context: EvalContext, singular: str, plural: str, count: int) -> str:
        if translation := self._translations.get(singular):
            text = translation.forms[min(translation.select_form(int(count)), len(translation.forms) - 1)]
        else:
            text = singular if count == 1 else plural
        return self._prepare(text, not translation, context.autoescape)

    def _prepare(self, text: str, is_source: bool, is_html: bool) -> str:
        """In HTML, a closed <b> element is the only markup that `text` can hold."""
        key = text, is_source, is_html
        if key not in self._cache:
            text = replace_terms(text, self._term_replacements) if is_source else text
            self._cache[key] = _ESCAPED_BOLD.sub(r"<b>\1</b>", html.escape(text, quote=False)) if is_html else text
        return self._cache[key]
