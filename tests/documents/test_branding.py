"""Logos, colours and a club's own templates; and the rules that the built-in templates follow."""

import shutil

import numpy as np
import pypdf
import pytest
from factories import make_directed_spec, make_history_frame, make_squad_frame
from helpers import extract_text, get_profile_path
from jinja2 import nodes
from PIL import Image

import reporter
from reporter.i18n.localiser import Localiser
from reporter.i18n.templates import BUILT_IN_DIRECTORY

TEMPLATE_PATHS = sorted(
    path
    for path in BUILT_IN_DIRECTORY.rglob("*")
    if path.suffix in (".html", ".css", ".txt") and path.name != "OFL.txt"
)
MARKUP_TEMPLATES = {"pieces.html", "report.html", "profile.html"}


@pytest.mark.parametrize("path", TEMPLATE_PATHS, ids=lambda path: str(path.relative_to(BUILT_IN_DIRECTORY)))
def test_template_computes_nothing_and_has_short_lines(path):
    source = path.read_text("utf-8")
    tree = Localiser().templates.environment.parse(source)
    forbidden = (
        nodes.Assign,
        nodes.AssignBlock,
        nodes.Add,
        nodes.Sub,
        nodes.Mul,
        nodes.Div,
        nodes.Concat,
        nodes.CondExpr,
    )
    is_wording = path.suffix == ".html" and path.name not in MARKUP_TEMPLATES
    assert not list(tree.find_all((*forbidden, nodes.If, nodes.For) if is_wording else forbidden))
    assert max(map(len, source.split("\n"))) <= 120


def test_logo_colour_and_templates(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (900, 3000, 3), np.uint8)
    Image.fromarray(noise).save(tmp_path / "club.jpg")
    (tmp_path / "mine/styles").mkdir(parents=True)
    lead = (BUILT_IN_DIRECTORY / "lead.html").read_text("utf-8")
    (tmp_path / "mine/lead.html").write_text(lead.replace("These results are shown", "Bravo, shown"), "utf-8")
    (tmp_path / "mine/styles/club.css").write_text('{% if medium == "screen" %}h1 { color: #123456 }{% endif %}')
    settings = '[report]\nlogo = "club.jpg"\ncolour = "#800020"\ntemplates = "mine"\nparts = "summary"'
    (tmp_path / "spec.toml").write_text(settings)
    built = reporter.build(make_squad_frame(), tmp_path / "spec.toml", tmp_path / "out", only="Zedason")
    page = get_profile_path(built.folder, "Zedason")
    assert "#800020" in page.read_text("utf-8")
    assert "#123456" in page.read_text("utf-8")
    assert page.stat().st_size < 200_000
    assert len(pypdf.PdfReader(page.with_suffix(".pdf")).pages[0].images) == 1
    assert "Bravo, shown" in extract_text(page.with_suffix(".pdf"))
    assert "Bravo, shown" in built.analysis.tables["leads"].lead.iloc[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("club.png", "not a picture", "logo: .*club.png.* not a picture"),
        ("club.svg", "<svg", "logo: .*club.svg"),
        (
            "club.svg",
            '<svg xmlns="http://www.w3.org/2000/svg"><image href="file:///secret.png"/></svg>',
            "outside file",
        ),
        ("mine/profile.html", "ok\n{% if %}", r"profile.html, line 2"),
        ("mine/profile.html", "{{ nmae }}", r"profile.html, line 1: 'nmae' is undefined"),
        ("mine/profile.html", '<title>x</title><img src="secret.png" alt="x">', "outside file|cannot be printed"),
        ("mine/profile.html", '<title>x</title><img src="file:///secret.png" alt="x">', "outside file"),
        ("mine/profil.html", "x", 'Did you mean "profile.html"'),
        # Files as a club would have copied them from the first release.
        ("mine/lead.html", "{% macro lead(it) %}Bravo{% endmacro %}", "has no macro .* earlier release"),
        ("mine/notes.html", "{% macro gaps(count, percent) %}Gaps{% endmacro %}", "notes.html.* earlier release"),
        ("mine/report.html", "{% do contents.append(1) %}", "report.html, line 1.* earlier release"),
        ("mine/styles/report.css", '{{ "#ffffff" | mix(palette.good, 0.2) }}', "report.css, line 1.* earlier release"),
    ],
)
def test_broken_logo_or_template_is_refused_by_name(name, content, message, tmp_path):
    (tmp_path / "mine/styles").mkdir(parents=True)
    (tmp_path / name).write_text(content)
    setting = {"templates": tmp_path / "mine"} if "/" in name else {"logo": tmp_path / name}
    with pytest.raises(reporter.InputError, match=message):
        reporter.build(make_squad_frame(4), {"report": setting | {"parts": ["methods"]}}, tmp_path / "out")
    assert not list((tmp_path / "out").glob("*.*[lfn]"))


def test_copy_of_every_template_changes_nothing(tmp_path):
    shutil.copytree(BUILT_IN_DIRECTORY, tmp_path / "mine")
    frame = make_history_frame()
    for name, report in (("built-in", {}), ("copied", {"templates": tmp_path / "mine"})):
        reporter.build(frame, make_directed_spec(frame, report=report), tmp_path / name, formats="html", only="Zedason")
    for page in ("report.html", "profiles/Zedason.html"):
        assert (tmp_path / "built-in" / page).read_bytes() == (tmp_path / "copied" / page).read_bytes()
