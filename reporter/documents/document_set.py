"""Every document of one analysis, for each audience and language."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from reporter._typing import Array
from reporter.analysis.session import AnalysisSession
from reporter.documents.context import FigureFactories, PageContext
from reporter.documents.model import Document, Medium
from reporter.documents.notes import collect_notes
from reporter.documents.phrases import name_level
from reporter.documents.profile.builder import ProfileBuilder
from reporter.documents.report.builder import STAFF_PARTS, build_report, list_figures
from reporter.errors import ErrorCollector
from reporter.i18n.languages import SOURCE_LANGUAGE, get_base_language, list_catalogs, resolve_language
from reporter.i18n.localiser import Localiser
from reporter.model.natural_order import get_natural_sort_key
from reporter.spec.schema import Audience


class DocumentSet:
    """Athletes are given as rows of the squad. A pickled set holds only its session."""

    def __init__(self, session: AnalysisSession) -> None:
        self.session = session
        self._localisers: dict[str, Localiser] = {}
        self._contexts: dict[tuple[Audience, str], PageContext] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return DocumentSet, (self.session,)

    @cached_property
    def language(self) -> str:
        """The language of the staff's documents."""
        spec = self.session.spec
        return resolve_language(spec.language, list_catalogs(spec.report.templates), "language")

    @cached_property
    def athlete_languages(self) -> list[str]:
        spec, squad = self.session.spec, self.session.squad
        if spec.profiles.language is None:
            return [self.language] * len(squad.results)
        labels = squad.get_labels(spec.profiles.language, "[profiles] language")
        catalogs, errors, tags = list_catalogs(spec.report.templates), ErrorCollector(), {"": self.language}
        for athlete_id, label in labels[labels != ""].drop_duplicates().items():
            with errors.collect():
                tags[label] = resolve_language(label, catalogs, f'[profiles] language, of "{athlete_id}"')
        errors.raise_if_any()
        return [tags[label] for label in labels.tolist()]

    @cached_property
    def groups(self) -> dict[str, Array]:
        """The athletes with each value of `[report] split_by`. Those without a value are in no group."""
        column = self.session.spec.report.split_by
        if column is None:
            return {}
        labels = self.session.squad.get_labels(column, "[report] split_by")
        rows = {str(value): np.asarray(rows) for value, rows in labels.groupby(labels).indices.items() if value}
        return {value: rows[value] for value in sorted(rows, key=get_natural_sort_key)}

    def get_localiser(self, language: str) -> Localiser:
        if language not in self._localisers:
            tables = self._user_translations
            translations = tables.get(get_base_language(language), {}) | tables.get(language, {})
            self._localisers[language] = Localiser.for_squad(
                self.session.squad, language, self.session.spec.report.templates, translations
            )
        return self._localisers[language]

    @cached_property
    def _user_translations(self) -> dict[str, dict[str, str]]:
        """The spec's `translations`, by language tag."""
        spec = self.session.spec
        catalogs = list_catalogs(spec.report.templates)
        return {resolve_language(name, catalogs, "[translations]"): table for name, table in spec.translations.items()}

    def get_context(self, audience: Audience, language: str | None = None) -> PageContext:
        key = audience, language or self.language
        if key not in self._contexts:
            self._contexts[key] = PageContext(
                self.session, self.session.get_scope(audience), self.get_localiser(key[1])
            )
        return self._contexts[key]

    def build_report(self, medium: Medium, *, is_staff_only: bool = False) -> Document:
        """Return the squad report. If `is_staff_only`, it has only page one and the squad pages."""
        parts = STAFF_PARTS if is_staff_only else tuple(self.session.spec.report.parts)
        return build_report(self.get_context("report"), medium, parts)

    def build_group_reports(self, value: str, media: list[Medium]) -> dict[Medium, Document]:
        """Return the report on the athletes whose `[report] split_by` is `value`, for each of `media`."""
        whole = self.get_context("report")
        scope = whole.scope.restrict(self.session.squad.results.index[self.groups[value]])
        context, name = (
            PageContext(self.session, scope, whole.localiser),
            name_level(str(whole.spec.report.split_by), value),
        )
        return {medium: build_report(context, medium, STAFF_PARTS, name) for medium in media}

    def build_profile(self, athlete_index: int, audience: Audience = "profile") -> Document:
        """Return an athlete's own page, or with the audience "report" the same page as staff may see it."""
        language = self.athlete_languages[athlete_index] if audience == "profile" else self.language
        return self.get_context(audience, language).compute_once(ProfileBuilder).build_document(athlete_index)

    def format_lead(self, athlete_index: int, language: str | None = None) -> str:
        """Return the opening of a profile as plain text, by default in the athlete's language."""
        context = self.get_context("profile", language or self.athlete_languages[athlete_index])
        return context.format_text(context.compute_once(ProfileBuilder).build_lead(athlete_index))

    @cached_property
    def figures(self) -> FigureFactories:
        """The figures of the report, none of which is drawn until it is called."""
        context = self.get_context("report")
        factories = list_figures(context, tuple(self.session.spec.report.parts))
        return {name: partial(context.get_figure, factories, name) for name in factories}

    def format_notes(self) -> list[tuple[str, bool]]:
        """Return each note in English, whatever the club's templates, with whether it is a warning."""
        localiser = Localiser.for_squad(self.session.squad, SOURCE_LANGUAGE)
        notes = collect_notes(self.session, self.session.get_scope("report"))
        return [(localiser.format_text(note.message), note.is_warning) for note in notes]
