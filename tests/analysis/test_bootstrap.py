import numpy as np
from factories import make_squad_frame
from helpers import get_example_paths

import reporter
from reporter.stats import bootstrap, resampling


def test_second_decathlon_component_swaps_in_a_quarter_of_resamples():
    swaps = reporter.analyse(*get_example_paths("decathlon")).tables["pca_axis_swaps"]
    assert swaps.loc["PC1", "PC1"] > 0.95
    assert 0.18 < swaps.loc["PC2", "PC3"] < 0.32


def test_factor_intervals_have_nominal_coverage():
    covered = []
    for seed in range(25):
        tables = reporter.analyse(make_squad_frame(120, 6, 1, seed), {"factors": {"count": 1}}).tables
        covered.append((tables["factor_loadings_lower"] < 0.8) & (tables["factor_loadings_upper"] > 0.8))
    assert 0.88 <= np.mean(covered) <= 0.99


def test_m_out_of_n_bootstrap_preserves_interval_widths(monkeypatch):
    def compute_widths():
        tables = reporter.analyse(make_squad_frame(2000, 6, 1), {"pca": {"components": 1}}).tables
        return [
            (tables[f"{name}_upper"] - tables[f"{name}_lower"]).mean(axis=None)
            for name in ("factor_loadings", "pca_metric_cor")
        ]

    full_size_widths = compute_widths()
    for module in (bootstrap, resampling):
        monkeypatch.setattr(module, "MAX_ROWS", 300)
    np.testing.assert_allclose(compute_widths(), full_size_widths, rtol=0.1)


def test_intervals_contain_the_estimate_after_imputation():
    tables = reporter.analyse(make_squad_frame(300, 8, 1, missing=0.3)).tables
    assert (tables["pca_metric_cor_lower"] < tables["pca_metric_cor"]).all(axis=None)
    assert (tables["pca_metric_cor"] < tables["pca_metric_cor_upper"]).all(axis=None)
