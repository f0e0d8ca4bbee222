"""CPU time of the polychoric matrix of bfi's 25 items, against psych's. Needs R with psych."""

import io
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from reporter.stats.polychoric import fit_polychoric

DATA_PATH = Path(__file__).parents[1] / "tests" / "data" / "bfi.csv"
REPEAT_COUNT = 3
R_PROGRAM = f"""
options(mc.cores = 1)
items <- read.csv(file("stdin"))
fit <- function() psych::polychoric(items, correct = 0, global = FALSE, smooth = FALSE, progress = FALSE)$rho
matrix <- fit()
cat(min(replicate({REPEAT_COUNT}, sum(system.time(fit())[1:2]))), matrix, sep = "\\n")
"""


def measure_seconds(values):
    start = time.process_time()
    fit_polychoric(values).get_matrix()
    return time.process_time() - start


if __name__ == "__main__":
    items = pd.read_csv(DATA_PATH).filter(regex=r"^[ACENO]\d$")
    process = subprocess.run(
        ["Rscript", "-e", R_PROGRAM], input=items.to_csv(index=False), capture_output=True, text=True, check=True
    )
    psych_seconds, *psych_matrix = np.loadtxt(io.StringIO(process.stdout))
    with threadpool_limits(1):
        seconds = min(measure_seconds(items.to_numpy(float)) for _ in range(REPEAT_COUNT))
    difference = np.abs(fit_polychoric(items.to_numpy(float)).get_matrix().ravel() - psych_matrix).max()
    print(f"{items.shape[1]} items: reporter {seconds:.3f} s, psych {psych_seconds:.2f} s")
    print(f"{psych_seconds / seconds:.0f} times as fast; the largest difference is {difference:.1e}")
