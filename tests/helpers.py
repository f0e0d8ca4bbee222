"""Paths of the test data, and readers of what a build wrote."""

import html
import json
import re
from pathlib import Path

import pypdfium2

EXAMPLES = Path(__file__).parent.parent / "examples"


def get_example_paths(name):
    return EXAMPLES / name / f"{name}.csv", EXAMPLES / name / "spec.toml"


def extract_text(path, with_dialogs=False):
    """Return the visible text of an HTML or PDF file, on one line. `with_dialogs` adds the athletes' details."""
    if Path(path).suffix == ".pdf":
        with pypdfium2.PdfDocument(path) as pdf:
            return " ".join(" ".join(page.get_textpage().get_text_range() for page in pdf).split())
    hidden_tags = "style|script|nav|title" + ("" if with_dialogs else "|dialog")
    page = re.sub(rf"<({hidden_tags})\b.*?</\1>", " ", Path(path).read_text("utf-8"), flags=re.DOTALL)
    page = re.sub(r"</?(b|a|bdi)\b[^>]*>", "", page)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def read_run_manifest(directory):
    return json.loads((directory / "run.json").read_text("utf-8"))


def get_profile_path(directory, athlete, suffix="html"):
    return directory / f"{read_run_manifest(directory)['profiles'][athlete]}.{suffix}"


def read_directory(directory):
    """Map the relative path of each file under `directory` to its content."""
    files = (path for path in directory.rglob("*") if path.is_file() and path.name != "lock")
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in files}


def get_public_data_path(name):
    """Return the path of a public data set, which is under examples/ or tests/data/."""
    example_path = EXAMPLES / Path(name).stem / name
    return example_path if example_path.exists() else Path(__file__).parent / "data" / name


def get_reference_paths(name):
    spec_path = Path(__file__).parent / "reference" / name / "spec.toml"
    return get_public_data_path(spec_path.read_text().splitlines()[0].removeprefix("# data: ")), spec_path
