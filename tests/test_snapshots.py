"""The text and tables of the examples. After an intended change, run pytest --snapshot-update and read the diff."""

import re

import pytest
from helpers import extract_text, get_example_paths, get_profile_path

import reporter
from reporter.version import VERSION

PROFILED_ATHLETE_COUNT = 3
TABLE_ROW_COUNT = 3


def split_sentences(text):
    return re.sub(r"(?<=[a-z)]\.) ", "\n", text.replace(VERSION, "VERSION"))


def summarise_table(table):
    """Return the shape and first rows of `table`, rounded so that the platform cannot change a digit."""
    return f"{table.shape}\n{table.head(TABLE_ROW_COUNT).map(round_cell).to_csv(lineterminator='\n')}"


def round_cell(cell):
    return f"{round(cell, 6) + 0.0:.4g}" if isinstance(cell, float) else cell


@pytest.mark.parametrize("name", ["ais", "decathlon", "season"])
def test_example_matches_snapshot(name, snapshot, tmp_path):
    paths = get_example_paths(name)
    athletes = list(reporter.analyse(*paths).tables["results"].index[:PROFILED_ATHLETE_COUNT])
    built = reporter.build(*paths, tmp_path, formats="html", only=athletes)
    profiles = (extract_text(get_profile_path(tmp_path, athlete)) for athlete in athletes)
    tables = (f"{table_name} {summarise_table(table)}" for table_name, table in built.analysis.tables.items())
    assert split_sentences(extract_text(tmp_path / "report.html")) == snapshot(name="report")
    assert split_sentences("\n\n".join(profiles)) == snapshot(name="profiles")
    assert "\n".join(sorted(tables)) == snapshot(name="tables")
