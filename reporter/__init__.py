"""Squad reports and athlete profiles from test results."""

from typing import TYPE_CHECKING, Any

from reporter.errors import BuildError, InputError
from reporter.version import VERSION as __version__

if TYPE_CHECKING:
    from reporter.analysis_result import Analysis
    from reporter.api import Built, analyse, build

__all__ = ["Analysis", "BuildError", "Built", "InputError", "__version__", "analyse", "build"]


def __getattr__(name: str) -> Any:
    # The API imports pandas, which `reporter --help` and the PDF workers do without.
    if name in __all__:
        from reporter import api

        return getattr(api, name)
    raise AttributeError(f"module 'reporter' has no attribute {name!r}")
