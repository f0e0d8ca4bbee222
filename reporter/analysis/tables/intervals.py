"""Tables of bootstrap intervals."""

from collections.abc import Callable

from reporter.analysis.tables.provider import TableFactory
from reporter.stats.bootstrap import BootstrapIntervals


def get_interval_table_names(loadings_name: str, variance_name: str) -> tuple[str, str, str]:
    """Return the names of the interval tables for the tables `loadings_name` and `variance_name`."""
    return f"{loadings_name}_lower", f"{loadings_name}_upper", f"{variance_name}_interval"


def list_interval_tables(
    names: tuple[str, str, str], get_intervals: Callable[[], BootstrapIntervals]
) -> dict[str, TableFactory]:
    """Return a factory for each of `names`. `get_intervals` is not called until one of them is."""
    lower_name, upper_name, variance_name = names
    return {
        lower_name: lambda: get_intervals().lower,
        upper_name: lambda: get_intervals().upper,
        variance_name: lambda: get_intervals().variance_percent,
    }
