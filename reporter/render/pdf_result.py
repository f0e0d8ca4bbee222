"""What both PDF engines return and raise."""

from dataclasses import dataclass, field

from reporter.errors import InputError, make_input_error


@dataclass(frozen=True)
class PdfResult:
    """`missing_characters` are those that no installed font has."""

    engine: str
    pdf: bytes
    page_count: int
    missing_characters: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)


def make_render_error(cause: str) -> InputError:
    return make_input_error("pdf_render_failed", f"[report]: the logo or a template cannot be printed: {cause}")


def make_external_resource_error(detail: str) -> InputError:
    return make_render_error(f"it refers to an outside file, which is never fetched: {detail}")
