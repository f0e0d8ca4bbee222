"""Stored tables from FactoMineR, psych and missMDA. Signs and order count."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import get_reference_paths

import reporter

REFERENCE = Path(__file__).parent.parent / "reference"


def get_tolerance(case, table):
    """Return the tolerance for `table` in `case`. It is wider where R's iterative solvers stop early."""
    if stated := re.search(r"^# tolerance: (.+)", (REFERENCE / case / "spec.toml").read_text(), re.MULTILINE):
        return {"atol": float(stated[1]), "rtol": 0}
    if (REFERENCE / case / "completed.csv").exists():
        return {"atol": 5e-3, "rtol": 1e-3}
    if table == "factor_scores":
        return {"atol": 1e-2, "rtol": 0}
    if table.startswith(("factor_", "pca_rotated", "retention")):
        return {"atol": 2e-3, "rtol": 1e-3 * table.startswith("factor_")}
    return {"atol": 1e-6, "rtol": 1e-6}


@pytest.mark.parametrize("case", sorted(path.parent.name for path in REFERENCE.glob("*/spec.toml")))
def test_tables_match(case):
    tables = reporter.analyse(*get_reference_paths(case)).tables
    paths = sorted((REFERENCE / case).glob("*.csv"))
    assert paths
    for path in paths:
        expected = pd.read_csv(path, index_col=0, converters={0: str})
        actual = tables[path.stem].rename(index=str).loc[expected.index.map(str), expected.columns].to_numpy(float)
        is_specified = expected.notna().to_numpy()
        tolerance = get_tolerance(case, path.stem)
        expected_values = expected.to_numpy(float)[is_specified]
        max_errors = np.maximum(tolerance["atol"], tolerance["rtol"] * np.abs(expected_values))
        assert (np.abs(actual[is_specified] - expected_values) <= max_errors).all(), path.stem
