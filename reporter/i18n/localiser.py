"""Messages and typed values to HTML or plain text."""

import html
import math
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self

import numpy as np
from markupsafe import Markup

from reporter.i18n.languages import SOURCE_LANGUAGE, get_base_language, load_translations
from reporter.i18n.locale_formatter import MISSING, NO_BREAK_SPACE, LocaleFormatter
from reporter.i18n.templates import TemplateSet
from reporter.i18n.terminology import get_term_replacements
from reporter.i18n.translator import Translator
from reporter.i18n.user_text import isolate_text, truncate_middle
from reporter.model import messages
from reporter.model.messages import Content, Message
from reporter.model.squad import DateWindow, Metric, Squad

MAX_LABEL_LENGTH = 60
_SECONDS_PER_MINUTE, _INCHES_PER_FOOT = 60, 12
_SEPARATORS = {"comma": ", ", "semicolon": "; ", "dot": " · "}
# Concrete types, since a test against numbers.Integral is several times slower.
_INTEGER_TYPES = (int, np.integer)


class _Count(int):
    """An integer that selects a plural form by its value and prints as `text`."""

    text: str

    def __new__(cls, value: int, text: str) -> Self:
        count = super().__new__(cls, value)
        count.text = text
        return count

    def __html__(self) -> str:
        return self.text


class Localiser:
    """Words and formats content in one language.

    `names` maps athlete ids to display names, `window` says how dates are shown, and `id_column` selects the English
    word for an athlete. Files in `template_directory` override the built-in templates. `user_translations` maps the
    user's own labels and titles to theirs in this language.
    """

    def __init__(
        self,
        language: str = SOURCE_LANGUAGE,
        template_directory: Path | None = None,
        *,
        names: Mapping[str, str] | None = None,
        window: DateWindow | None = None,
        id_column: str = "",
        user_translations: Mapping[str, str] | None = None,
    ) -> None:
        self.language, self.names, self._window = language, names or {}, window
        self._user_translations = user_translations or {}
        self.formatter = LocaleFormatter(language)
        translations = load_translations(language, template_directory)
        term_replacements = get_term_replacements(id_column) if get_base_language(language) == SOURCE_LANGUAGE else {}
        self.templates = TemplateSet(Translator(translations, term_replacements), template_directory)
        self._call_macro = lru_cache(8192, typed=True)(self._call_macro_uncached)
        self._format_day = lru_cache(4096)(self._format_day_uncached)
        self._format_ordinal = lru_cache(8192)(self._format_ordinal_uncached)
        formatter = self.formatter
        self._formatters: dict[type, Callable[[Any], str]] = {
            type(None): lambda _: "",
            str: self._format_user_text,
            int: formatter.format_integer,
            float: formatter.format_decimal,
            list: lambda items: self._format_series(messages.Series(items)),
            tuple: lambda items: self._format_series(messages.Series(items)),
            Metric: lambda metric: _escape(truncate_middle(self.translate(metric.label), MAX_LABEL_LENGTH)),
            Message: self._format_message,
            messages.Sentences: lambda sentences: " ".join(map(self._format, sentences.items)),
            messages.Series: self._format_series,
            messages.Strong: lambda strong: f"<b>{self._format(strong.content)}</b>",
            messages.Quoted: lambda quoted: self._word("quoted", text=truncate_middle(quoted.text, quoted.max_length)),
            messages.AthleteName: lambda name: _escape(self.get_name(name.athlete_id)),
            messages.Number: lambda number: formatter.format_decimal(number.value, number.decimals, number.signed),
            messages.Significant: lambda number: formatter.format_significant(number.value, number.digits),
            messages.Percent: self._format_percent,
            messages.PValue: lambda p: html.escape(formatter.format_p_value(p.value)),
            messages.Ordinal: lambda ordinal: self._format_ordinal(round(ordinal.value)),
            messages.Result: self._format_result,
            messages.Difference: self._format_difference,
            messages.Day: lambda day: self._format_day(day.number, day.skeleton),
            # Subclasses, such as NumPy's scalars, match in this order.
            Integral: formatter.format_integer,
            Real: formatter.format_decimal,
        }

    @classmethod
    def for_squad(
        cls,
        squad: Squad,
        language: str = SOURCE_LANGUAGE,
        template_directory: Path | None = None,
        user_translations: Mapping[str, str] | None = None,
    ) -> Self:
        return cls(
            language,
            template_directory,
            names=_get_display_names(squad),
            window=squad.timeline.calendar if squad.timeline else None,
            id_column=squad.id_column,
            user_translations=user_translations,
        )

    def translate(self, user_text: str) -> str:
        """Return the user's translation of `user_text`, or the text itself."""
        return self._user_translations.get(user_text, user_text)

    def format_html(self, content: Content) -> Markup:
        """Return `content` as HTML whose only elements are <b>."""
        return Markup(self._format(content))

    def format_text(self, content: Content) -> str:
        return html.unescape(self._format(content).replace("<b>", "").replace("</b>", ""))

    def get_name(self, athlete_id: str) -> str:
        """Return the display name, or the id of someone who is not in the squad."""
        return self.names.get(athlete_id) or truncate_middle(athlete_id, MAX_LABEL_LENGTH)

    def _format(self, content: Content) -> str:
        formatter = self._formatters.get(type(content))
        if formatter is None:
            formatter = next((value for key, value in self._formatters.items() if isinstance(content, key)), None)
            if formatter is None:
                raise TypeError(f"Content of type {type(content).__name__} cannot be formatted.")
        return formatter(content)

    def _format_user_text(self, text: str) -> str:
        return _escape(self.translate(text))

    def _format_message(self, message: Message) -> str:
        parameters = message.parameters
        arguments = [
            int(value) if isinstance(value, _INTEGER_TYPES) else self._format(value) for value in parameters.values()
        ]
        return self._call_macro(message.template, message.name, tuple(parameters), *arguments)

    def _call_macro_uncached(self, template: str, name: str, keywords: tuple[str, ...], *arguments: int | str) -> str:
        values = (
            _Count(argument, self._format(argument)) if isinstance(argument, int) else Markup(argument)
            for argument in arguments
        )
        with self.templates.attribute_errors():
            return str(self.templates.get_macro(template, name)(**dict(zip(keywords, values, strict=True)))).strip()

    def _word(self, name: str, **parameters: Content) -> str:
        return self._format_message(Message("wording", name, **parameters))

    def _format_series(self, series: messages.Series) -> str:
        items = list(series.items)
        if len(items) > series.max_count + 1:
            items[series.max_count :] = [Message("wording", "more_items", count=len(items) - series.max_count)]
        texts = [self._format(item) for item in items if item is not None]
        if series.style in _SEPARATORS:
            return _SEPARATORS[series.style].join(texts)
        return self.formatter.format_list(texts, "or" if series.style == "or" else "standard")

    def _format_percent(self, percent: messages.Percent) -> str:
        """A value that only rounds to 0% or 100% is called under or over the nearest step."""
        step = 10.0**-percent.decimals
        if 1e-7 < percent.value <= step / 2:
            return self._word("under_percent", percent=messages.Percent(step, percent.decimals))
        if 100 - step / 2 <= percent.value < 100 - 1e-7:
            return self._word("over_percent", percent=messages.Percent(100 - step, percent.decimals))
        return self._append_unit(self.formatter.format_decimal(percent.value, percent.decimals), "%")

    def _format_ordinal_uncached(self, number: int) -> str:
        category = self.formatter.locale.ordinal_form(number)
        return self._word(f"ordinal_{category if category in ('one', 'two', 'few') else 'other'}", number=number)

    def _format_result(self, result: messages.Result) -> str:
        value, metric, formatter = result.value, result.metric, self.formatter
        unit = metric.unit if result.with_unit else ""
        if not math.isfinite(value):
            return MISSING
        if metric.notation == "clock" and abs(value) >= _SECONDS_PER_MINUTE:
            return formatter.format_duration(value, min(metric.decimals, 3))
        if metric.notation == "feet":
            decimals = min(metric.decimals, 2)
            feet, inches = divmod(round(value, decimals), _INCHES_PER_FOOT)
            return f"{feet:.0f}′{formatter.format_decimal(inches, decimals)}″"
        if metric.notation == "side" and round(value, metric.decimals):
            magnitude = self._append_unit(formatter.format_decimal(abs(value), metric.decimals), unit)
            return magnitude + NO_BREAK_SPACE + self._side_letters[bool(value > 0)]
        return self._append_unit(formatter.format_decimal(value, metric.decimals), unit)

    @cached_property
    def _side_letters(self) -> tuple[str, str]:
        return self._word("left_side_letter"), self._word("right_side_letter")

    def _format_difference(self, difference: messages.Difference) -> str:
        value, metric = difference.value, difference.metric
        if metric.notation == "clock" and abs(value) >= _SECONDS_PER_MINUTE:
            sign = "+" if difference.signed and value > 0 else ""
            return sign + self.formatter.format_duration(value, min(metric.decimals, 3))
        number = self.formatter.format_decimal(value, metric.decimals, difference.signed)
        return self._append_unit(number, "in" if metric.notation == "feet" else metric.unit)

    def _append_unit(self, number: str, unit: str) -> str:
        return number if number == MISSING else self.formatter.append_unit(number, self._format_user_text(unit))

    def _format_day_uncached(self, number: float, skeleton: str) -> str:
        if self._window and number in self._window.as_typed:
            return self._format_user_text(self._window.as_typed[number])
        return self.formatter.format_date(number, "y" if self._window and self._window.yearly else skeleton)


@lru_cache(4096)
def _escape(text: str) -> str:
    return html.escape(isolate_text(text))


def _get_display_names(squad: Squad) -> dict[str, str]:
    """Map ids to names, adding the id to a name that two athletes share."""
    is_shared = squad.names.duplicated(keep=False).tolist()
    return {
        athlete_id: truncate_middle(f"{name} ({athlete_id})" if shared else name, MAX_LABEL_LENGTH)
        for athlete_id, name, shared in zip(squad.names.index.tolist(), squad.names.tolist(), is_shared, strict=True)
    }
