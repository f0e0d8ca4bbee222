"""The built-in templates, and the files of a club that override them."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import nodes

from reporter.errors import InputError, format_quoted_list, make_input_error, suggest_match
from reporter.i18n.translator import Translator
from reporter.version import VERSION

BUILT_IN_DIRECTORY = Path(str(files("reporter.templates")))
_TEMPLATE_SUFFIXES = (".html", ".css", ".txt", ".js")
_PAGE_TEMPLATES = ("report.html", "profile.html")
_UPGRADE_STEP = (
    "If this file was copied from an earlier release, delete it, or copy today's built-in file and repeat your edits. "
    "To change only words, use a .po file: see docs/branding.md."
)


class TemplateSet:
    """A Jinja environment in one language. Files in `override_directory` replace built-in files of the same name."""

    def __init__(self, translator: Translator, override_directory: Path | None = None) -> None:
        self._override_paths = _find_overrides(override_directory) if override_directory else {}
        self._macros: dict[tuple[str, str], Callable[..., str]] = {}
        self.environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader([*filter(None, [override_directory]), BUILT_IN_DIRECTORY], "utf-8-sig"),
            autoescape=jinja2.select_autoescape(["html"]),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            # Compiling the templates would otherwise take a third of a small build.
            bytecode_cache=jinja2.FileSystemBytecodeCache(pattern=f"reporter-{VERSION}-%s.cache"),
            extensions=["jinja2.ext.i18n"],
        )
        self.environment.policies["ext.i18n.trimmed"] = True
        self.environment.install_gettext_callables(  # type: ignore[attr-defined]
            translator.gettext, translator.ngettext, newstyle=True
        )
        for name in self._override_paths:
            self._validate_override(name)

    def render(self, name: str, /, **context: Any) -> str:
        with self.attribute_errors():
            return self.environment.get_template(name).render(context)

    def get_macro(self, template: str, name: str) -> Callable[..., str]:
        """Return the macro `name` of `template`.html or, failing that, of a file in the directory `template`."""
        if (template, name) not in self._macros:
            split_files = sorted(f"{template}/{path.name}" for path in (BUILT_IN_DIRECTORY / template).glob("*.html"))
            with self.attribute_errors():
                modules = (self.environment.get_template(file).module for file in (f"{template}.html", *split_files))
                macro = next((getattr(module, name) for module in modules if hasattr(module, name)), None)
            if macro is None:
                raise LookupError(f'The template "{template}" has no macro "{name}".')
            self._macros[template, name] = macro
        return self._macros[template, name]

    @contextmanager
    def attribute_errors(self) -> Iterator[None]:
        """Turn an exception that passed through an overriding file into an InputError with its path and line."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            paths = {path.resolve() for path in self._override_paths.values()}
            frames = traceback.extract_tb(error.__traceback__)
            frame = next((frame for frame in reversed(frames) if Path(frame.filename).resolve() in paths), None)
            if frame is None:
                raise
            raise _make_template_error(f"{frame.filename}, line {frame.lineno}", f"{error}".rstrip(".")) from error

    def _validate_override(self, name: str) -> None:
        """An overriding file must parse, and define each macro of the built-in file with the same parameters."""
        path = self._override_paths[name]
        try:
            actual = self._read_signatures(path)
        except UnicodeError as error:
            raise _make_template_error(str(path), "it is not UTF-8 text") from error
        except jinja2.TemplateSyntaxError as error:
            raise _make_template_error(f"{path}, line {error.lineno}", f"{error.message}".rstrip(".")) from error
        expected = self._read_signatures(BUILT_IN_DIRECTORY / name)
        if actual and not expected and name.endswith(".html") and name not in _PAGE_TEMPLATES:
            raise _make_template_error(str(path), f"nothing calls its macro {format_quoted_list(actual, 1)}")
        if missing := [signature for signature in expected if signature not in actual]:
            raise _make_template_error(str(path), f"it has no macro {format_quoted_list(missing, 3)}")

    def _read_signatures(self, path: Path) -> list[str]:
        macros = self.environment.parse(path.read_text("utf-8-sig")).find_all(nodes.Macro)
        return [f"{macro.name}({', '.join(argument.name for argument in macro.args)})" for macro in macros]


def _make_template_error(location: str, cause: str) -> InputError:
    return make_input_error("template_invalid", f"[report] templates: {location}: {cause}. {_UPGRADE_STEP}")


def _list_templates(directory: Path) -> dict[str, Path]:
    paths = (path for path in directory.rglob("*") if path.suffix in _TEMPLATE_SUFFIXES and path.name[0] != ".")
    return {path.relative_to(directory).as_posix(): path for path in sorted(paths)}


def _find_overrides(directory: Path) -> dict[str, Path]:
    """Map the name of each built-in template that `directory` overrides to its path there."""
    if not directory.is_dir():
        raise make_input_error("templates_not_found", f"[report] templates: {directory} is not a directory.")
    club_files, built_in_files = _list_templates(directory), _list_templates(BUILT_IN_DIRECTORY)
    overrides = {name: path for name, path in club_files.items() if name in built_in_files}
    if club_files and not overrides:
        name = next(iter(club_files))
        advice = suggest_match(name, built_in_files)
        raise make_input_error("template_unknown", f'[report] templates: "{name}" overrides no template. {advice}')
    return overrides
