"""The unit of registration for tables."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pandas as pd

from reporter.analysis.session import AnalysisSession

type TableFactory = Callable[[], pd.DataFrame]


@dataclass(frozen=True)
class TableProvider:
    """`list_tables` returns a factory for each of `names` that exists in a session, and computes as little as it can.

    It must be a module-level function, so that the provider can be pickled.
    """

    names: tuple[str, ...]
    list_tables: Callable[[AnalysisSession], Mapping[str, TableFactory]]
