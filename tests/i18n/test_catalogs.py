"""The built-in translations, and a club's own .po files."""

import re
import tomllib

import pypdf
import pytest
from babel.messages import pofile
from babel.messages.extract import extract_from_dir
from factories import make_directed_spec, make_history_frame, make_squad_frame
from helpers import EXAMPLES, extract_text, get_example_paths, get_profile_path

import reporter
from reporter.i18n.languages import LOCALE_DIRECTORY, list_catalogs, resolve_language

LANGUAGES = ["de", "es", "fr", "pt"]
PLACEHOLDER = re.compile(r"%\(\w+\)s")


def read_po(path):
    with path.open("rb") as file:
        return [message for message in pofile.read_po(file) if message.id]


def as_tuple(value):
    return (value,) if isinstance(value, str) else tuple(value)


def build_with_catalog(directory, content, name="en.po", **spec):
    (directory / "mine").mkdir(exist_ok=True)
    (directory / "mine" / name).write_text(content, "utf-8")
    frame = make_squad_frame(8)
    spec = make_directed_spec(frame, report={"templates": directory / "mine", "parts": ["summary"]}, **spec)
    reporter.build(frame, spec, directory / "out", formats="html", profiles=False)
    return directory / "out/report.html"


def load_example_spec(name, **settings):
    spec = tomllib.loads(get_example_paths(name)[1].read_text("utf-8"))
    if "norms" in spec.get("profiles", {}):
        spec["profiles"]["norms"] = EXAMPLES / name / spec["profiles"]["norms"]
    return spec | settings


def test_message_template_lists_exactly_the_messages_of_the_templates():
    (mapping,) = tomllib.loads((EXAMPLES.parent / "pyproject.toml").read_text("utf-8"))["tool"]["babel"]["mappings"]
    methods = [(pattern, mapping["method"]) for pattern in mapping["pattern"]]
    extracted = extract_from_dir(LOCALE_DIRECTORY.parent, methods, dict.fromkeys(mapping["pattern"], mapping))
    expected = {as_tuple(message) for _, _, message, _, _ in extracted}
    assert {as_tuple(message.id) for message in read_po(LOCALE_DIRECTORY / "reporter.pot")} == expected, (
        "Run make messages."
    )


@pytest.mark.parametrize("language", LANGUAGES)
def test_translation_is_complete_current_and_keeps_every_placeholder(language):
    messages = read_po(LOCALE_DIRECTORY / language / "LC_MESSAGES/reporter.po")
    assert {message.id for message in messages} == {
        message.id for message in read_po(LOCALE_DIRECTORY / "reporter.pot")
    }
    assert [message.id for message in messages if message.fuzzy or not all(as_tuple(message.string))] == []
    for message in messages:
        source, translation = as_tuple(message.id)[-1], as_tuple(message.string)[-1]
        assert set(PLACEHOLDER.findall(translation)) == set(PLACEHOLDER.findall(source)), source
        assert translation.count("<b>") == source.count("<b>"), source


@pytest.mark.parametrize("name", ["season", "decathlon", "ais"])
def test_pseudo_locale_finds_no_english_in_a_page_or_figure(name, tmp_path):
    """Every word of a message becomes Cyrillic, so the Latin words that remain did not pass through the catalog."""
    catalog = pofile.Catalog(locale="ru", charset="utf-8")
    for message in read_po(LOCALE_DIRECTORY / "reporter.pot"):
        text = re.sub(r"(%\(\w+\)s|</?b>)|[A-Za-z]", lambda match: match[1] or "ж", as_tuple(message.id)[-1])
        catalog.add(message.id, (text,) * 3 if message.pluralizable else text)
    with (tmp_path / "ru.po").open("wb") as file:
        pofile.write_po(file, catalog)
    data_path, spec_path = get_example_paths(name)
    spec = load_example_spec(name, language="ru")
    spec.setdefault("report", {})["templates"] = tmp_path
    reporter.build(data_path, spec, tmp_path / "out", formats="html")
    user_text = " ".join(path.name + path.read_text("utf-8") for path in [spec_path, *data_path.parent.glob("*.csv")])
    allowed = set(re.findall(r"[A-Za-z]+", re.sub(r"(?m)^#.*", "", user_text))) | {"cos", "oblimin"}
    report = (tmp_path / "out/report.html").read_text("utf-8")
    allowed |= set(re.findall(r"([A-Za-z]+), [A-Z]\.", report.partition('id="references"')[2]))  # Cited authors.
    for path in (tmp_path / "out").rglob("*.html"):
        html = re.sub(
            r'<section id="references".*?</section>|<(style|script)>.*?</\1>',
            "",
            path.read_text("utf-8"),
            flags=re.DOTALL,
        )
        attributes = re.findall(r'(?:alt|title|aria-label|data-search|data-label)="([^"]*)"', html)
        text = re.sub(r"<[^>]*>|&#?\w+;", " ", " ".join([html, *attributes]))
        assert set(re.findall(r"[A-Za-z]{3,}", text)) - allowed == set(), path.name


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("es", "es"),
        ("pt-BR", "pt-BR"),
        ("pt_br", "pt-BR"),
        ("Español", "es"),
        ("espanol", "es"),
        (" GERMAN ", "de"),
        ("Français", "fr"),
        ("English", "en"),
        ("en-US", "en-US"),
    ],
)
def test_language_is_found_by_code_or_name(text, expected):
    assert resolve_language(text, list_catalogs(None), "language") == expected


@pytest.mark.parametrize("text", ["it", "Klingon", "../es"])
def test_unknown_language_lists_those_available(text, tmp_path):
    with pytest.raises(reporter.InputError, match=r"not an available language.*de \(Deutsch\).*es \(español\)"):
        reporter.build(make_squad_frame(), {"language": text}, tmp_path / "out")


def test_each_athlete_gets_a_page_in_their_language_while_tables_stay_english(tmp_path):
    frame = make_squad_frame(8).assign(Language=["Español", "de", *[""] * 6])
    spec = make_directed_spec(frame, language="fr", profiles={"language": "Language"}, report={"parts": ["summary"]})
    built = reporter.build(frame, spec, tmp_path, only=list(frame.Name[:3]))
    for athlete, language in zip(frame.Name, ("es", "de", "fr"), strict=False):
        path = get_profile_path(tmp_path, athlete)
        assert f'<html lang="{language}">' in path.read_text("utf-8")
        assert pypdf.PdfReader(path.with_suffix(".pdf"), strict=True).root_object["/Lang"] == language
        assert f"{frame.set_index('Name').at[athlete, 'Test A']:.2f}".replace(".", ",") in extract_text(path)
    assert pypdf.PdfReader(tmp_path / "report.pdf").root_object["/Lang"] == "fr"
    english = reporter.analyse(frame, make_directed_spec(frame))
    assert built.analysis.tables["leads"].equals(english.tables["leads"])
    assert built.analysis.notes == english.notes


@pytest.mark.parametrize("language", LANGUAGES)
def test_profiles_stay_on_one_page(language, tmp_path):
    spec = load_example_spec("season", language=language)
    spec["report"] = {"paper": "letter", "parts": ["summary"], "pdf_engine": "plutoprint"}
    del spec["email"]
    reporter.build(get_example_paths("season")[0], spec, tmp_path, formats="pdf")
    assert {len(pypdf.PdfReader(path).pages) for path in tmp_path.glob("profiles/*.pdf")} == {1}


def test_club_rewords_english_with_a_po_file(tmp_path):
    content = 'msgid "Squad report"\nmsgstr "<b>Team</b> sheet, 100%% <script>x</script> <b>"\n'
    html = build_with_catalog(tmp_path, content).read_text("utf-8")
    assert "<b>Team</b> sheet, 100% &lt;script&gt;x&lt;/script&gt; &lt;b&gt;" in html


def test_club_adds_a_language_with_its_own_plural_forms(tmp_path):
    content = 'msgid "%(count)s athlete"\nmsgid_plural "%(count)s athletes"\n'
    content += 'msgstr[0] "%(count)s zawodnik"\nmsgstr[1] "%(count)s zawodnicy"\nmsgstr[2] "%(count)s zawodników"\n'
    assert "8 zawodników" in extract_text(build_with_catalog(tmp_path, content, "pl.po", language="polski"))


@pytest.mark.parametrize("translation", ["%(rnak)s", "%(rank)d", "%(rank)", "50% of", "%s"])
def test_broken_placeholder_is_an_error_with_file_and_line(translation, tmp_path):
    with pytest.raises(reporter.InputError, match=r"en\.po, line 3: .*%\(rank\)s, %\(size\)s"):
        build_with_catalog(tmp_path, f'\n# A comment\nmsgid "%(rank)s of %(size)s"\nmsgstr "{translation}"\n')


def test_invalid_syntax_and_unknown_messages_are_reported(tmp_path, caplog):
    with pytest.raises(reporter.InputError, match=r"en\.po, line 2"):
        build_with_catalog(tmp_path, 'msgid "Rank"\nmsgstring "Place"\n')
    build_with_catalog(tmp_path, 'msgid "Sqad report"\nmsgstr "Team sheet"\n')
    assert 'has no message "Sqad report"' in caplog.text


def test_history_of_a_translated_profile_has_local_dates(tmp_path):
    frame = make_history_frame(tests=3)
    reporter.build(frame, make_directed_spec(frame, language="de"), tmp_path, formats="html", only="Zedason")
    assert "15. März 2026" in extract_text(get_profile_path(tmp_path, "Zedason"))


def test_the_users_own_words_follow_each_athletes_language_and_stay_text(tmp_path):
    frame = make_squad_frame(12, 4).assign(Language=["es-MX", *[""] * 11], Sex="F")
    spanish = {"Autumn": "Otoño", "Jump": "<i>Salto</i>", "Power": "Potencia", "laps": "vueltas", "Sex F": "Chicas"}
    spec = make_directed_spec(frame, title="Autumn", data={"group": "Sex"}, profiles={"language": "Language"})
    spec |= {"translations": {"Español": spanish}, "report": {"parts": ["summary"]}}
    spec["metrics"]["Test A"] |= {"label": "Jump", "unit": "laps", "quality": "Power"}
    spec["metrics"]["Test C"]["quality"] = "Power"
    reporter.build(frame, spec, tmp_path, formats="html")
    translated, original = (extract_text(get_profile_path(tmp_path, name)) for name in frame.Name[:2])
    assert [text for text in (*spanish, *spanish.values()) if text in translated] == list(spanish.values())
    assert [text for text in (*spanish, *spanish.values()) if text in original] == list(spanish)


def test_translations_into_an_unknown_language_are_an_error(tmp_path):
    with pytest.raises(reporter.InputError, match=r'\[translations\]: "Espanish" is not an available language'):
        reporter.build(make_squad_frame(), {"translations": {"Espanish": {"Jump": "Salto"}}}, tmp_path, formats="html")
