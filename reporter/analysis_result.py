"""`Analysis`, the result of `reporter.analyse`, and how it is displayed in a notebook."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from reporter.analysis.session import AnalysisSession
from reporter.analysis.tables import TableFactory, TableProvider, Tables
from reporter.errors import suggest_match

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from reporter.documents.document_set import DocumentSet


class Figures(Mapping[str, "Figure"]):
    """The figures of the report by name. Each is drawn on first use, and the same object is returned afterwards."""

    def __init__(self, documents: DocumentSet) -> None:
        self._documents = documents
        self._cache: dict[str, Figure] = {}

    def __getitem__(self, name: str) -> Figure:
        if name not in self._cache:
            if name not in self:
                advice = suggest_match(str(name), list(self))
                raise KeyError(f'There is no figure "{name}" for this data and spec. {advice}')
            from reporter.figures.matplotlib_backend import render_figure

            figure = self._documents.figures[name]()
            title = self._documents.get_context("report").format_text(figure.title or figure.alt_text)
            self._cache[name] = render_figure(figure.drawing, title)
        return self._cache[name]

    def __contains__(self, name: object) -> bool:
        return name in self._documents.figures

    def __iter__(self) -> Iterator[str]:
        return iter(self._documents.figures)

    def __len__(self) -> int:
        return len(self._documents.figures)

    def __repr__(self) -> str:
        return f"Figures({', '.join(self)})"

    def _ipython_key_completions_(self) -> list[str]:
        return list(self)


class Analysis:
    """The results of one squad, as `analyse` returns them. It displays a summary in a notebook, and can be pickled.

    Attributes
    ----------
    tables : Mapping of str to pandas.DataFrame
        The tables that exist for this data and spec. Each is computed on first use.
    figures : Mapping of str to matplotlib.figure.Figure
        The figures of the report. Each is drawn on first use. In a chart with axes, ``figure.axes[0]`` is in data
        coordinates. Changes to a figure are not pickled with the analysis.
    notes : list of str
        What a reader should know about the data, in English.

    Examples
    --------
    >>> analysis = reporter.analyse("decathlon.csv", "spec.toml")  # doctest: +SKIP
    >>> analysis.figures["athlete_map"].savefig("map.pdf")  # doctest: +SKIP
    """

    def __init__(self, session: AnalysisSession) -> None:
        self._session = session
        self.tables = Tables(session, [TableProvider(("leads",), self._list_lead_tables)])

    def __reduce__(self) -> tuple[Any, ...]:
        return Analysis, (self._session,)

    @cached_property
    def _documents(self) -> DocumentSet:
        from reporter.documents.document_set import DocumentSet

        return DocumentSet(self._session)

    @cached_property
    def figures(self) -> Figures:
        return Figures(self._documents)

    @property
    def notes(self) -> list[str]:
        return [text for text, _ in self._documents.format_notes()]

    def _list_lead_tables(self, _session: AnalysisSession) -> dict[str, TableFactory]:
        return {"leads": self._tabulate_leads}

    def _tabulate_leads(self) -> pd.DataFrame:
        ids = self._session.squad.results.index
        leads = [self._documents.format_lead(index, "en") for index in range(len(ids))]
        return pd.DataFrame({"lead": leads}, ids, dtype=object)

    def __repr__(self) -> str:
        squad = self._session.squad
        return f"<Analysis athletes={len(squad.results)} metrics={len(squad.tested)}: see .tables, .figures and .notes>"

    def _repr_html_(self) -> str:
        from reporter.documents.report.builder import build_header
        from reporter.documents.report.opening import describe_opening

        context = self._documents.get_context("report")
        header, format_html = build_header(context, None), context.localiser.format_html
        return "".join(
            [
                f"<h3>{escape(header.title)}</h3><p>{format_html(header.subtitle)}</p>",
                f"<p>{format_html(describe_opening(context))}</p>",
                f"<p>{escape(self._describe_models())}</p>",
                _format_attribute("notes", [f"<li>{escape(note)}</li>" for note in self.notes], "ul"),
                _format_attribute("tables", _format_keys(self.tables), "p"),
                _format_attribute("figures", _format_keys(self.figures), "p"),
            ]
        )

    def _describe_models(self) -> str:
        multivariate = self._session.multivariate
        if not (components := multivariate.components):
            return "This data gives no PCA."
        percent = components.model.variance["percent"].iloc[: components.count].sum()
        factor_count = factors.count if (factors := multivariate.factors) else 0
        return f"Components retained: {components.count} ({percent:.1f}% of the variance). Factors: {factor_count}."


def _format_keys(keys: Iterable[str]) -> list[str]:
    return [f"<code>{escape(key)}</code>" for key in keys]


def _format_attribute(name: str, items: list[str], tag: str) -> str:
    """Return a collapsible list of the HTML `items` in the attribute `name`, inside the element `tag`."""
    summary = f"<summary><code>.{name}</code> ({len(items)})</summary>"
    return f"<details open>{summary}<{tag}>{' '.join(items)}</{tag}></details>" if items else ""
