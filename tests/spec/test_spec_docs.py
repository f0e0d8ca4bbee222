"""docs/spec.md lists every key of the model with its default, and no other."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from reporter.spec import MetricSpec, ReadOptions, Spec, load_spec
from reporter.spec.schema import FileSpec, SpecModel

DOCUMENTATION = (Path(__file__).parents[2] / "docs" / "spec.md").read_text("utf-8")
TOP_LEVEL_KEYS = ("title", "language", "translations")
TABLES = {name: field.annotation for name, field in Spec.model_fields.items() if name not in TOP_LEVEL_KEYS}
MODELS: dict[str, type[SpecModel]] = TABLES | {"files": FileSpec, "metrics": MetricSpec}
FIELDS = {f"[{name}]": model.model_fields for name, model in MODELS.items()} | {
    "Top level": {name: field for name, field in Spec.model_fields.items() if name not in TABLES},
    "[files]": {name: field for name, field in FileSpec.model_fields.items() if name not in ReadOptions.model_fields},
}


@pytest.mark.parametrize("heading", FIELDS)
def test_every_key_is_documented_with_its_default(heading):
    section = DOCUMENTATION.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    documented_defaults = dict(re.findall(r"^\| `(\w+)` \| (.+?) \| .+ \|$", section, re.MULTILINE))
    defaults = {field.alias or name: field.default for name, field in FIELDS[heading].items()}
    assert documented_defaults.keys() == defaults.keys()
    for key, default in defaults.items():
        if default not in (None, [], {}):
            assert documented_defaults[key] == f"`{json.dumps(default)}`"


def test_example_is_valid_spec():
    (example,) = re.findall(r"```toml\n(.*?)```", DOCUMENTATION, re.DOTALL)
    assert load_spec(tomllib.loads(example)).metrics["Jump"].trials == "best"
