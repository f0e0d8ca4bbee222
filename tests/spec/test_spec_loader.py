"""Loading of specs: accepted forms, and errors that name the key and the fix."""

import datetime as dt

import pytest

from reporter.errors import InputError
from reporter.spec import MetricSpec, load_spec, merge_metric_specs


@pytest.fixture
def load_toml(tmp_path):
    def load_toml(text, encoding="utf-8"):
        (tmp_path / "spec.toml").write_text(text, encoding)
        return load_spec(tmp_path / "spec.toml")

    return load_toml


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ('titel = "x"', 'Did you mean "title"?'),
        ('[data]\ngruop = "x"', '[data] gruop is not a known key. Did you mean "group"?'),
        ('group = "x"', "It belongs under [data]."),
        ('[metrics]\nJump = { beter = "higher" }', 'Did you mean "better"?'),
        ('[metrics]\nJump = { better = "high" }', 'Did you mean "higher"?'),
        ('[metrics]\nLong.jump = { better = "higher" }', 'needs quotes: "Long.jump"'),
        ('[metrics]\nJump = "higher"', "must be a table of keys"),
        ("[metrics]\nJump = { valid = [9, 1] }", "[lowest, highest]"),
        ("[metrics]\nJump = { weight = 0 }", "greater than 0"),
        ('[metrics]\nJump = { typical_error = "small" }', '"4%"'),
        ('[files."a*"]\nrooster = true', 'Did you mean "roster"?'),
        ('[data]\nlong = { metric = "Test" }', "long.value is missing"),
        ('[data]\nsince = "last spring"', '"90 days"'),
        ('[data]\nencoding = "klingon"', "not a known encoding"),
        ('[pca]\ncomponents = "120%"', '"80%"'),
        ('[report]\ncolour = "teal"', "hex colour"),
        ('[metrics]\nJump = { target = "high" }', "Jump.target must be a number"),
        ("[metrics]\nJump = { target = { Back = nan } }", "one for each group"),
        ("[metrics]\nJump = { targets = { Back = 3 } }", 'Did you mean "target"?'),
        ("[metrics]\nJump = { limit = true }", "Jump.limit must be a number"),
        ("[metrics]\nJump = { limit = [400, 30] }", "[lowest, highest]"),
        ('[metrics]\nJump = { better = "higher", limit = [30, 400] }', "needs limit as one number"),
        ('[metrics]\nJump = { transform = "ln" }', '"log"'),
        ('[metrics]\nHop = { asymmetry = ["L", "l"] }', "two different metrics"),
        ('[metrics]\nHop = { asymmetry = ["L", "R"], limit = -10 }', "distances from zero"),
        ('[metrics]\nHop = { asymmetry = ["L", "R"], better = "lower" }', 'an asymmetry has better = "zero"'),
        ('[metrics]\nHop = { asymmetry = ["L", "R"], transform = "log" }', "either sign"),
        ('[metrics]\nHop = { asymmetry = ["L", "R"], formula = "L" }', "both formula and asymmetry"),
        ('[metrics]\nDSI = { formula = "A / B", per = "Mass" }', "cannot have per"),
        ('[data]\naliases = { A = "B", B = "A" }', "must not form a cycle"),
        ('[data]\nrecode = { Pos = { Line = ["OL"], Big = ["ol"] } }', 'only one of "Line" and "Big"'),
        ('[data]\nrecode = { OL = "Line" }', "must be a table of keys"),
        ('[data]\nadjust = "Sex"', "It belongs under [analysis]."),
        ('[data]\ncomment = "Note"', "It belongs under [profiles] or [report]."),
        ('[data]\ntitle = "x"', "at the top level"),
        ('[files."a*"]\ngroup = "Sex"', "It belongs under [data]."),
        ("[analysis]\nadjust = false", "[] for no adjustment"),
        ('[analysis]\ncorrelation = "spearmann"', 'Did you mean "spearman"?'),
        ('[profiles]\nbaseline = "usual"', '"rolling"'),
        ('[profiles]\nbaseline = { colum = "Injured on" }', 'Did you mean "column"?'),
        ('[email]\ngroup_staff = { Line = "a@example.org" }', "toml: [email] group_staff needs [report] split_by"),
        ('[email]\nprovider = "microsoft"', "[email] needs client_id"),
        ('[email]\nclient_id = "abc"', 'needs provider = "microsoft"'),
        ('[email]\ntenant = "example.org/path"', "must be a domain"),
        ("title = “x”", "not valid TOML"),
        ('title =\xa0"x"', "no-break space"),
    ],
)
def test_invalid_spec_reports_fix(load_toml, text, expected_message):
    with pytest.raises(InputError) as exception_info:
        load_toml(text)
    assert str(exception_info.value).startswith("spec.toml") and expected_message in str(exception_info.value)


def test_all_errors_are_reported_with_codes():
    with pytest.raises(InputError) as exception_info:
        load_spec({"titel": "x", "pca": {"scale": "perhaps"}, "factors": {"method": "guess"}})
    assert {issue.parameters["key_path"]: issue.code for issue in exception_info.value.issues} == {
        ("titel",): "spec_unknown_key",
        ("pca", "scale"): "spec_invalid_value",
        ("factors", "method"): "spec_invalid_value",
    }


def test_secret_is_rejected_and_not_echoed(load_toml):
    with pytest.raises(InputError, match="REPORTER_SMTP_PASSWORD") as exception_info:
        load_toml('[email]\npassword = "swordfish"')
    assert "swordfish" not in str(exception_info.value)


def test_missing_spec_file_is_reported(tmp_path):
    with pytest.raises(InputError, match="cannot be opened"):
        load_spec(tmp_path / "absent.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_windows_encodings_are_decoded(load_toml, encoding):
    assert load_toml('title = "Pré-saison"', encoding).title == "Pré-saison"


def test_short_forms_are_normalised(load_toml):
    spec = load_toml('[data]\ngroup = "Sex"\nwhere = { Year = 2000 }\nuntil = "2026-09-01"\n[report]\ncolour = "#F80"')
    assert (spec.data.group, spec.data.where, spec.data.until) == (["Sex"], {"Year": ["2000"]}, dt.date(2026, 9, 1))
    assert spec.report.colour == "#ff8800"


def test_paths_are_relative_to_spec(load_toml, tmp_path):
    spec = load_toml('report.logo = "club.png"\nprofiles.norms = "norms.csv"\nanalysis.model = "2026/model.json"')
    assert spec.report.logo == tmp_path / "club.png"
    assert spec.profiles.norms == tmp_path / "norms.csv"
    assert spec.analysis.model == tmp_path / "2026" / "model.json"


@pytest.mark.parametrize(
    ("key", "text", "expected"),
    [
        ("target", '"6:40.5"', 400.5),
        ("target", '{ Back = 38, Forward = "1:00:00" }', {"Back": 38, "Forward": 3600}),
        ("limit", "[30, inf]", (30, float("inf"))),
        ("valid", '["5:30", "9:00"]', (330, 540)),
        ("missing", "0", [0]),
        ("missing", '[-1, "999", "9:59", "DNS"]', [-1, 999, 599, "DNS"]),
    ],
)
def test_metric_values_are_normalised(load_toml, key, text, expected):
    assert getattr(load_toml(f"metrics.Row.{key} = {text}").metrics["Row"], key) == expected


def test_alias_chains_are_resolved():
    aliases = load_spec({"data": {"aliases": {"A": "B", "B": "C", "C": "C", 7: 8}}}).data.aliases
    assert aliases == {"A": "C", "B": "C", "7": "8"}


def test_single_values_stand_for_lists(load_toml):
    spec = load_toml('data.sheet = 2026\nanalysis.adjust = "Sex"\nprofiles.baseline.column = "Injured on"')
    assert (spec.data.sheet, spec.analysis.adjust, spec.profiles.baseline.column) == (["2026"], ["Sex"], "Injured on")


def test_pattern_supplies_direction_for_target():
    merged = merge_metric_specs("Jump", [MetricSpec(better="higher", unit="in")], MetricSpec(target=40, unit="cm"))
    assert (merged.better, merged.target, merged.unit) == ("higher", 40, "cm")


@pytest.mark.parametrize(
    ("pattern_keys", "metric_keys", "expected_message"),
    [
        ({}, {"target": 40}, "Jump needs better"),
        ({}, {"limit": 40}, "[lowest, highest]"),
        ({"better": "higher"}, {"limit": [1, 2]}, "Jump needs limit as one number"),
    ],
)
def test_merged_keys_are_validated(pattern_keys, metric_keys, expected_message):
    with pytest.raises(InputError) as exception_info:
        merge_metric_specs("Jump", [MetricSpec(**pattern_keys)], MetricSpec(**metric_keys))
    assert expected_message in str(exception_info.value)


def test_derived_metric_inherits_only_unit_free_keys():
    pattern = MetricSpec(better="higher", unit="cm", target=150, per="Height", show=["profile"])
    merged = merge_metric_specs("Hop asymmetry", [pattern], MetricSpec(asymmetry=["L", "R"]))
    assert (merged.better, merged.unit, merged.target, merged.show) == ("zero", "%", None, ["profile"])
