"""Times each feature through the Python API and the command, on a usual squad and on 10 and 100 times that."""

import argparse
import itertools
import logging
import shutil
import tempfile
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import simulated
import tomlkit
from measurement import REPORTER, measure_command, measure_median, time_function

import reporter

SCALES = (1, 10, 100)
USUAL_SIZE = {"athletes": 30, "dates": 10, "groups": 4}
METRIC_COUNT = 10
WRITERS = {".csv": "to_csv", ".xlsx": "to_excel", ".ods": "to_excel", ".parquet": "to_parquet"}
BASE_SPEC = {
    "data": {"date": "Date", "group": "Position"},
    "metrics": {"Test *": {"better": "higher"}},
    "email": {"from": "team@example.org", "address": "Email"},
}
DERIVED_METRICS = {
    "Test *": {"better": "higher", "target": 50, "limit": 30},
    "Ratio": {"formula": "`Test 1` / `Test 4`"},
    "Asymmetry": {"asymmetry": ["Test 2", "Test 5"], "limit": 30},
}


class Feature(NamedTuple):
    """A build in `formats` with `settings` added to the spec, on a squad that grows in `dimension`."""

    name: str
    dimension: str = "athletes"
    formats: str = "html"
    has_profiles: bool = False
    settings: dict | None = None
    suffix: str = ".csv"
    edit_frame: Callable[[pd.DataFrame], pd.DataFrame] = lambda frame: frame


def remove_results(frame):
    """Leave 15% of the athletes without any result in each test."""
    codes, rng = pd.factorize(frame["Athlete"])[0], np.random.default_rng(1)
    results = frame.filter(like="Test")
    return frame.assign(**results.mask((rng.random((codes.max() + 1, METRIC_COUNT)) < 0.15)[codes]))


def convert_to_ratings(frame):
    return frame.assign(**((frame.filter(like="Test") - 20) / 10).round().clip(1, 5))


FEATURES = [
    *(Feature("HTML report", dimension) for dimension in USUAL_SIZE),
    *(Feature("Tables", dimension, "csv") for dimension in USUAL_SIZE),
    *(Feature("Default build", dimension, "html,pdf,csv", True) for dimension in ("athletes", "dates")),
    Feature("Group reports", "groups", "html,pdf", settings={"report": {"split_by": "Position"}}),
    Feature("`combined.pdf`", formats="pdf", settings={"report": {"combined_pdf": True}}),
    *(Feature("Workbook", dimension, "xlsx") for dimension in ("athletes", "dates")),
    Feature("Word", formats="docx"),
    Feature("Figures", formats="png,svg"),
    *(Feature(f"From {suffix[1:]}", suffix=suffix) for suffix in (".xlsx", ".ods", ".parquet")),
    Feature("15% missing", edit_frame=remove_results),
    Feature("Formulas, targets, norms", settings={"metrics": DERIVED_METRICS, "profiles": {"norms": "norms.csv"}}),
    Feature("Spearman, adjusted", settings={"analysis": {"correlation": "spearman", "adjust": ["Position"]}}),
    Feature("Polychoric", settings={"analysis": {"correlation": "polychoric"}}, edit_frame=convert_to_ratings),
    Feature("Saved model", settings={"analysis": {"model": "usual/model.json"}}),
    Feature("Spanish", settings={"language": "es"}),
]


def make_squad(dimension, scale):
    """Return the usual squad with `scale` times its `dimension`. More groups bring their own athletes."""
    size = USUAL_SIZE | {
        name: USUAL_SIZE[name] * scale for name in (dimension, dimension.replace("groups", "athletes"))
    }
    frame = simulated.make_history(size["athletes"], METRIC_COUNT, size["dates"])
    codes = pd.Series(pd.factorize(frame["Athlete"])[0])
    return frame.assign(
        Position="Position " + (codes % size["groups"] + 1).astype(str), Email="a" + codes.astype(str) + "@example.org"
    )


def time_feature(feature, scale, directory):
    """Return the seconds of the API, whose imports are done, and of the command."""
    data, spec, output_directory = directory / f"data{feature.suffix}", directory / "spec.toml", directory / "out"
    getattr(feature.edit_frame(make_squad(feature.dimension, scale)), WRITERS[feature.suffix])(data, index=False)
    spec.write_text(tomlkit.dumps(BASE_SPEC | (feature.settings or {})))
    build = partial(
        reporter.build, data, spec, output_directory, formats=feature.formats, profiles=feature.has_profiles
    )
    api_seconds = time_function(build, 1)
    shutil.rmtree(output_directory)
    options = ["--format", feature.formats, *([] if feature.has_profiles else ["--no-profiles"])]
    return f"{api_seconds:.1f}, {measure_median(1, REPORTER, 'build', data, spec, *options, '-o').seconds:.1f}"


def time_init(dimension, scale, directory):
    make_squad(dimension, scale).to_csv(data := directory / "data.csv", index=False)
    return f"–, {measure_command(REPORTER, 'init', data).seconds:.1f}"


def time_drafts(scale, directory):
    spec = BASE_SPEC | {"report": {"parts": ["summary"]}}
    reporter.build(make_squad("athletes", scale), spec, directory / f"mail{scale}", formats="pdf")
    return f"–, {measure_command(REPORTER, 'send', directory / f'mail{scale}').seconds:.1f}"


def time_growth(directory, name_filter):
    usual = reporter.build(make_squad("athletes", 1), BASE_SPEC, directory / "usual", formats="html,pdf,csv,xlsx,docx")
    shutil.copy(usual.folder / "tables/group_norms.csv", directory / "norms.csv")
    rows = [(feature.name, feature.dimension, partial(time_feature, feature)) for feature in FEATURES]
    rows += [("`init`", dimension, partial(time_init, dimension)) for dimension in ("athletes", "dates")]
    rows.append(("`send`, drafts", "athletes", time_drafts))
    print("| Seconds: API, command | Grows in | Usual | 10× | 100× |\n| --- | --- | --- | --- | --- |")
    for name, dimension, time_row in rows:
        if name_filter in name:
            cells = itertools.chain((name, dimension), (time_row(scale, directory) for scale in SCALES))
            print(f"| {' | '.join(cells)} |", flush=True)


def time_loading(directory):
    files = {
        "100,000 × 30": (simulated.make_table(100_000, 30), ""),
        "100,000 × 30, 5% `NA`": (simulated.make_table(100_000, 30, missing=0.05), ""),
        "100,000 × 30, a history of 2,000 athletes": (simulated.make_history(2000, 30, 50), '[data]\ndate = "Date"'),
        "300 × 5,000": (simulated.make_table(300, 5000), ""),
        "1,000,000 × 5": (simulated.make_table(1_000_000, 5), ""),
    }
    print("\n| CSV | `analyse` | `pandas.read_csv` |\n| --- | --- | --- |")
    for name, (frame, settings) in files.items():
        frame.to_csv(data := directory / "load.csv", index=False, na_rep="NA")
        seconds = time_function(partial(reporter.analyse, data, tomllib.loads(settings)))
        print(f"| {name} | {seconds:.2f} s | {time_function(partial(pd.read_csv, data)):.2f} s |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help='part of the name of a feature, or "Loading"')
    name_filter = parser.parse_args().only
    logging.getLogger("reporter").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as temporary_directory:
        if name_filter != "Loading":
            time_growth(Path(temporary_directory), name_filter)
        if name_filter in ("", "Loading"):
            time_loading(Path(temporary_directory))
