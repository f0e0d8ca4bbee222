"""Whether the selected tests cover the planted qualities, and carry in new athletes what was reported."""

import argparse

import numpy as np
import pandas as pd
from retention_study import SIZES, draw_values
from threadpoolctl import threadpool_limits

from reporter.stats.metric_selection import select_metrics
from reporter.stats.sample import Sample

NEW_ATHLETE_COUNT = 2000


def evaluate_squad(rng, athlete_count, metric_count, quality_count):
    """Return whether the first tests cover every quality, and the reported and true percentages."""
    values = draw_values(rng, athlete_count + NEW_ATHLETE_COUNT, metric_count, quality_count, "plain")
    table = select_metrics(Sample(pd.DataFrame(values[:athlete_count]))).table
    first = table.index[:quality_count].to_numpy()
    matrix = np.corrcoef(values[athlete_count:].T)
    predicted = np.linalg.solve(matrix[np.ix_(first, first)], matrix[first]) * matrix[first]
    is_covered = len(set(first % quality_count)) == quality_count
    return 100 * is_covered, table["explained_percent"].iloc[quality_count - 1], 100 * predicted.sum() / metric_count


def has_redundant_test(rng, athlete_count, metric_count):
    return bool(select_metrics(Sample(pd.DataFrame(rng.normal(size=(athlete_count, metric_count))))).dropped)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=50)
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    generator = np.random.default_rng(options.seed)
    print("| Squad | Qualities covered | Reported | True | Noise with a redundant test |\n|" + " --- |" * 5)
    with threadpool_limits(1):
        for size in SIZES:
            counts = np.resize(np.arange(2, min(4, size[1] // 3) + 1), options.repeats)
            means = np.mean([evaluate_squad(generator, *size, count) for count in counts], axis=0)
            redundant = 100 * np.mean([has_redundant_test(generator, *size) for _ in range(options.repeats)])
            print(
                f"| {size[0]} × {size[1]} | {' | '.join(f'{mean:.1f}' for mean in (*means, redundant))} |", flush=True
            )
