"""The manual's commands run, its links lead somewhere, and its list of tables is complete."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from factories import make_squad_frame
from helpers import EXAMPLES, get_example_paths, get_reference_paths

import reporter
from reporter.spec import load_spec

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/*.md")]


def read_code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.fixture
def clone(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    return tmp_path


def test_the_readmes_commands(clone):
    install_command, usage_commands, make_commands = read_code_blocks("README.md", "sh")
    assert install_command == f"uv tool install --python {(ROOT / '.python-version').read_text().strip()} .\n"
    assert re.findall(r"^make (\w+)", make_commands, re.MULTILINE) == ["demo", "test"]
    demo = re.search(r"^demo:.*\n\t\$\(BIN\)/(.*)", (ROOT / "Makefile").read_text(), re.MULTILINE)[1]
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["bash", "-ec", f"{demo}\n{usage_commands}"], cwd=clone, env=os.environ | path, check=True)
    assert len(list(clone.glob("demo/profiles/*.pdf"))) == 41
    assert len(list(clone.glob("report/profiles/*.pdf"))) == 31


@pytest.mark.parametrize(("page", "expected"), [("README.md", "32.719"), ("docs/api.md", "Drews.html")])
def test_python_snippets(page, expected, clone):
    (snippet,) = read_code_blocks(page, "python")
    assert (
        expected
        in subprocess.run([sys.executable, "-c", snippet], cwd=clone, capture_output=True, text=True, check=True).stdout
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    targets = re.findall(r'(?:\]\(|src=")(?!https?:|#)([^)"#]+)', page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_table_is_described():
    cases = ("decathlon-new-athletes", "decathlon-varimax-components", "un98-dropped")
    sources = [get_example_paths("season"), *map(get_reference_paths, cases), get_reference_paths("un98-imputed")]
    sources.append((pd.concat([make_squad_frame(), pd.DataFrame({"Name": ["Untested"]})]), None))
    actual = {name for source in sources for name in reporter.analyse(*source).tables}
    rows = (ROOT / "docs/api.md").read_text("utf-8").partition("## Tables")[2]
    assert {
        name for row in re.findall(r"^\| (`.*?) \|", rows, re.MULTILINE) for name in re.findall(r"`(\w+)`", row)
    } == actual


@pytest.mark.parametrize("page", ["docs/recipes.md", "docs/branding.md"])
def test_spec_snippets_are_valid(page):
    snippets = read_code_blocks(page, "toml")
    assert snippets
    assert all(load_spec(tomllib.loads(snippet)) != load_spec(None) for snippet in snippets)
