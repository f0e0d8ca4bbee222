"""Which engine rendered each kind of document in a build, and what the engines warned of."""

import logging
from collections import defaultdict

from reporter.render.assets import format_missing_font_warning
from reporter.render.pdf import FALLBACK_NOTICES
from reporter.render.pdf_result import PdfResult

logger = logging.getLogger("reporter")


class PdfSummary:
    def __init__(self) -> None:
        self._engines_by_kind: dict[str, set[str]] = defaultdict(set)
        self._unavailable_engines: set[str] = set()
        self._missing_characters: set[str] = set()
        self._warnings: set[str] = set()

    def add_result(self, kind: str, preferred_engine: str, result: PdfResult) -> None:
        self._engines_by_kind[kind].add(result.engine)
        self._unavailable_engines |= {preferred_engine} - {result.engine}
        self._missing_characters |= result.missing_characters
        self._warnings.update(result.warnings)

    def describe_engines(self) -> dict[str, str]:
        """Map each kind of document to the engine that rendered it, for run.json."""
        return {kind: ", ".join(sorted(engines)) for kind, engines in sorted(self._engines_by_kind.items())}

    def log_warnings(self) -> list[str]:
        """Log each fallback once. Log and return the warnings about the PDFs' content."""
        for engine in sorted(self._unavailable_engines):
            logger.warning(FALLBACK_NOTICES[engine])
        warnings = [format_missing_font_warning(self._missing_characters)] if self._missing_characters else []
        warnings += [f"While printing: {warning}" for warning in sorted(self._warnings)]
        for warning in warnings:
            logger.warning(warning)
        return warnings
