import pickle

import pandas as pd
import pytest
from factories import make_squad_frame
from helpers import get_example_paths

import reporter
from reporter.analysis.tables.registry import PROVIDERS
from reporter.stats import bootstrap


def test_unknown_table_error_lists_the_available_names():
    with pytest.raises(KeyError, match="pca_variance"):
        reporter.analyse(make_squad_frame()).tables["changes"]


def test_listing_tables_does_not_run_the_bootstrap(monkeypatch):
    monkeypatch.setattr(bootstrap, "create_rng", None)
    tables = reporter.analyse(make_squad_frame(60), {"pca": {"rotation": "varimax"}}).tables
    assert {"pca_axis_swaps", "pca_rotated_loadings_lower", "factor_loadings_upper"} <= set(tables)
    with pytest.raises(TypeError, match="not callable"):
        tables["pca_axis_swaps"]


@pytest.mark.parametrize("example", ["ais", "decathlon", "season"])
def test_providers_declare_every_table_that_they_list(example):
    session = reporter.analyse(*get_example_paths(example))._session
    assert all(set(provider.list_tables(session)) <= set(provider.names) for provider in PROVIDERS)


def test_session_is_picklable_after_computing_every_table():
    analysis = reporter.analyse(*get_example_paths("season"))
    tables = dict(analysis.tables)
    restored = pickle.loads(pickle.dumps(analysis._session))
    pd.testing.assert_frame_equal(restored.multivariate.components.model.variance, tables["pca_variance"])
