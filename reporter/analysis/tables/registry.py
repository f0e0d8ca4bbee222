"""The lazy mapping from table names to frames."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from reporter.analysis.session import AnalysisSession
from reporter.analysis.tables import components, factors, monitoring, multivariate
from reporter.analysis.tables.provider import TableFactory, TableProvider

PROVIDERS = (*monitoring.PROVIDERS, *multivariate.PROVIDERS, *components.PROVIDERS, *factors.PROVIDERS)


class Tables(Mapping[str, pd.DataFrame]):
    """The tables of `session`. Each is computed on first use, by its own provider alone."""

    def __init__(self, session: AnalysisSession, extra_providers: Sequence[TableProvider] = ()) -> None:
        self._session = session
        self._providers = (*PROVIDERS, *extra_providers)
        self._cache: dict[str, pd.DataFrame] = {}

    def _find_factory(self, name: object) -> TableFactory | None:
        provider = next((provider for provider in self._providers if name in provider.names), None)
        return provider.list_tables(self._session).get(str(name)) if provider else None

    def _iter_factories(self) -> Iterator[tuple[str, TableFactory]]:
        for provider in self._providers:
            yield from provider.list_tables(self._session).items()

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._cache:
            if (factory := self._find_factory(name)) is None:
                raise KeyError(f'There is no table "{name}" for this data and spec. There are: {", ".join(self)}.')
            self._cache[name] = factory()
        return self._cache[name].copy(deep=False)

    def __contains__(self, name: object) -> bool:
        return self._find_factory(name) is not None

    def __iter__(self) -> Iterator[str]:
        return (name for name, _ in self._iter_factories())

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"Tables({', '.join(self)})"

    def _ipython_key_completions_(self) -> list[str]:
        return list(self)

    def iter_uncached(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """Yield each name with its table, without caching the table."""
        return ((name, factory()) for name, factory in self._iter_factories())
