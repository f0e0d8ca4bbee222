"""HTML to PDF, through either engine. This is all that a worker runs, so it imports no other stage."""

import contextlib
import io
import sys
import threading
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module

from reporter.errors import BuildError
from reporter.render.pdf_result import PdfResult

# Called with a stylesheet that has no @font-face rule for the bundled typeface, and the HTML of one document.
type PdfRenderer = Callable[[str, str], PdfResult]

_PANGO_INSTALL_COMMANDS = {
    "linux": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "darwin": "brew install weasyprint",
    "win32": "install MSYS2, then in its shell: pacman -S mingw-w64-ucrt-x86_64-pango",
}
_INSTALL_PANGO = _PANGO_INSTALL_COMMANDS.get(sys.platform, "install Pango with your package manager")
_UNAVAILABLE_MESSAGES = {
    "weasyprint": f"WeasyPrint needs the Pango library, which cannot be loaded. To get it: {_INSTALL_PANGO}",
    "plutoprint": "PlutoPrint is not installed. It has no build for Intel Macs; elsewhere: pip install plutoprint",
}
FALLBACK_NOTICES = {
    "weasyprint": "PlutoPrint printed every PDF, so the report has no tags or bookmarks. "
    + _UNAVAILABLE_MESSAGES["weasyprint"],
    "plutoprint": "WeasyPrint printed every PDF, which is slower, because PlutoPrint is not installed.",
}
# Neither engine's font cache is documented as thread-safe, and a Dask worker has several threads.
_RENDER_LOCK = threading.Lock()


def list_engines(setting: str, *, is_tagged: bool) -> tuple[str, ...]:
    """Return the engines to try, in order, for `[report] pdf_engine = setting` and a document that `is_tagged`."""
    if setting != "auto":
        return (setting,)
    return ("weasyprint", "plutoprint") if is_tagged else ("plutoprint", "weasyprint")


def select_engine(engines: Sequence[str]) -> str:
    """Return the first of `engines` that this process can load, or raise BuildError."""
    if engine := next((engine for engine in engines if _load_renderer(engine)), None):
        return engine
    advice = "Or use --format html,csv." if len(engines) > 1 else 'Or set pdf_engine = "auto" in [report].'
    raise BuildError("\n".join(["No PDF can be made.", *(_UNAVAILABLE_MESSAGES[name] for name in engines), advice]))


def render_pdfs(engines: Sequence[str], stylesheet: str, pages: Sequence[str]) -> list[PdfResult]:
    """Render each HTML document in `pages` with the first of `engines` that loads."""
    with _RENDER_LOCK:
        render_pdf = _load_renderer(select_engine(engines))
        assert render_pdf
        return [render_pdf(stylesheet, page) for page in pages]


@cache
def _load_renderer(engine: str) -> PdfRenderer | None:
    try:
        # Without Pango, WeasyPrint prints advice to standard output before it raises.
        with contextlib.redirect_stdout(io.StringIO()):
            render_pdf: PdfRenderer = import_module(f"reporter.render.pdf_{engine}").render_pdf
    except ImportError, OSError:
        return None
    return render_pdf
