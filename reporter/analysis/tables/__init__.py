"""The results of a session as labelled tables. docs/api.md lists them."""

from reporter.analysis.tables.provider import TableFactory, TableProvider
from reporter.analysis.tables.registry import Tables

__all__ = ["TableFactory", "TableProvider", "Tables"]
