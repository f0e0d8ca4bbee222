"""Factories of input tables, and a draft read back with the files it was drafted from."""

import tomllib

import numpy as np
import pandas as pd
from ingest.workspace import ATHLETE_NAMES

from reporter.spec_inference import draft_spec


class DraftResult:
    def __init__(self, workspace, data):
        if isinstance(data, pd.DataFrame):
            data = to_csv(data)
        files = workspace.save_files(data)
        draft = draft_spec(files)
        self.text, self.advice = draft.text, "\n".join(draft.advice)
        self.spec = tomllib.loads(draft.text)
        self.metrics = self.spec["metrics"]
        self.squad = workspace.read(files, draft.text)

    def get_line(self, key):
        """Return the one line that sets `key`, whether or not it is commented out."""
        prefixes = (f'"{key}" =', f"{key} =")
        (line,) = [line for line in self.text.splitlines() if line.removeprefix("# ").startswith(prefixes)]
        return line


def make_frame(*random_headers, seed=0, id_header="Name", **columns):
    """Return twelve athletes with `columns`, and uncorrelated results near 40 under `random_headers`."""
    rng = np.random.default_rng(seed)
    results = {header: rng.normal(40, 3, len(ATHLETE_NAMES)).round(1) for header in random_headers}
    return pd.DataFrame({id_header: ATHLETE_NAMES} | columns | results)


def make_results(medians, seed=0, athlete_count=24):
    """Return uncorrelated results within about 10% of `medians`, which are keyed by header."""
    rng = np.random.default_rng(seed)
    results = {header: (median * rng.normal(1, 0.05, athlete_count)).round(3) for header, median in medians.items()}
    return pd.DataFrame({"Name": [f"Athlete {index:03}" for index in range(athlete_count)]} | results)


def to_csv(*frames):
    return pd.concat(frames).to_csv(index=False)
