"""The command line. Each command imports its implementation only when it runs."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from reporter.errors import BuildError, InputError, make_input_error
from reporter.version import VERSION

_PATH_TYPE = click.Path(path_type=Path)
_only_option = click.option("--only", multiple=True, metavar="ID", help="This athlete only. Repeatable.")


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="reporter")
def main() -> None:
    """Squad reports and athlete profiles from test results."""


@contextmanager
def _handle_errors() -> Iterator[None]:
    """Log to standard error, and exit with 2 on an InputError or 1 on a BuildError."""
    logger, handler = logging.getLogger("reporter"), logging.StreamHandler(sys.stderr)
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    except (InputError, BuildError) as error:
        click.echo(str(error), err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        logger.removeHandler(handler)


@main.command()
@click.argument("files", nargs=-1, required=True, type=_PATH_TYPE, metavar="DATA... [SPEC.toml]")
@click.option(
    "-o", "--out", type=_PATH_TYPE, default="report", show_default=True, metavar="DIR", help="Output directory."
)
@click.option(
    "--format",
    "formats",
    default="html,pdf,csv",
    show_default=True,
    metavar="LIST",
    help="Any of html, pdf, csv, xlsx, docx, png and svg.",
)
@click.option("--no-profiles", is_flag=True, help="Make no athlete profiles.")
@_only_option
@click.option("--replace", is_flag=True, help="Remove the previous build in DIR, even if it is of another squad.")
@click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Processes for pages. [default: every core]")
@click.option("--scheduler", metavar="ADDRESS", help="Make the PDFs on this Dask cluster.")
def build(files: tuple[Path, ...], no_profiles: bool, **options: Any) -> None:
    """Write the squad report, a profile for each athlete, and the tables."""
    spec_paths = [file for file in files if file.suffix.lower() == ".toml"]
    with _handle_errors():
        if len(spec_paths) > 1:
            message = f"Give one spec, not {len(spec_paths)}: {', '.join(map(str, spec_paths))}."
            raise make_input_error("multiple_specs", message, paths=list(map(str, spec_paths)))
        from reporter import api

        data = [file for file in files if file not in spec_paths]
        api.build(data, next(iter(spec_paths), None), profiles=not no_profiles, **options)


@main.command()
@click.argument("files", nargs=-1, required=True, type=_PATH_TYPE, metavar="DATA...")
@click.option("-o", "--out", type=_PATH_TYPE, metavar="SPEC.toml", help="Write the spec to this new file.")
def init(files: tuple[Path, ...], out: Path | None) -> None:
    """Draft a commented spec from the data files."""
    with _handle_errors():
        from reporter.spec_inference import draft_spec

        draft = draft_spec(files)
        if out is None:
            click.echo(draft.text.encode(), nl=False)
        else:
            try:
                with out.open("x", encoding="utf-8") as file:
                    file.write(draft.text)
            except OSError as error:
                message = f"{out} cannot be written: {error.strerror}. Choose another name."
                raise make_input_error("spec_unwritable", message, path=str(out)) from error
            click.echo(f"Wrote {out}.", err=True)
        for line in draft.advice:
            click.echo(line, err=True)


@main.command()
@click.argument("directory", type=_PATH_TYPE, metavar="DIR")
@click.option("--yes", is_flag=True, help="Send. Without it, nothing leaves this computer.")
@click.option("--to", metavar="ADDRESS", help="With --yes, send one sample to this address and nothing to anyone else.")
@_only_option
@click.option("--allow-shared", is_flag=True, help="Confirm that athletes who share an address are meant to.")
@click.option("--resend", is_flag=True, help="Include the messages that were sent before.")
@click.option("--resend-unknown", is_flag=True, help="Send again the messages whose delivery is unknown.")
@click.option("--mark-sent", is_flag=True, help="Record the drafts as sent by hand, and send nothing.")
def send(directory: Path, **options: Any) -> None:
    """Show who would get what and write drafts; with --yes, send."""
    with _handle_errors():
        from reporter.mail.command import send_directory

        send_directory(directory, **options)
