import numpy as np
import pandas as pd
import pytest

import reporter


@pytest.fixture(scope="session")
def analyse_series():
    """Return a function that analyses athlete "a" with `values` of metric X, among two who are tested once."""

    def analyse(values, baseline="rolling", columns=None, interval="7D", **metric_settings):
        dates = list(pd.date_range("2026-01-05", periods=len(values), freq=interval).strftime("%Y-%m-%d"))
        frame = pd.DataFrame({"Name": "a", "Date": dates, "X": np.array(values, float), **(columns or {})})
        others = pd.DataFrame({"Name": ["b", "c"], "Date": dates[-1], "X": [values[0] + 1, values[0] - 1]})
        spec = {
            "data": {"id": "Name", "date": "Date"},
            "metrics": {"X": {"better": "higher", "typical_error": 1, **metric_settings}},
            "profiles": {"baseline": baseline},
        }
        return reporter.analyse(pd.concat([frame, others]), spec)

    return analyse
