"""One metric's measurements from every table, merged into its trials."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.ingest.metrics.measurements import MetricMeasurements
from reporter.ingest.tables.parsed_table import ParsedTable
from reporter.model.observations import MetricTrials


def merge_trials(
    measurements: MetricMeasurements, athlete_indices: Mapping[ParsedTable, Array], days: Mapping[ParsedTable, Array]
) -> MetricTrials:
    """Concatenate `measurements`. `athlete_indices` and `days` hold one value for each row of each table."""
    table_indices = {part.table: index for index, part in enumerate(measurements.parts)}
    table_columns = []
    for part in measurements.parts:
        table, row_count = part.table, len(part.table.ids)
        row_arrays = athlete_indices[table], days[table], table.seconds_of_day
        # Complete columns share their arrays, which saves memory and lets later steps sort them once.
        selected = row_arrays if len(part.rows) == row_count else [array[part.rows] for array in row_arrays]
        table_columns.append((*selected, part.values, np.broadcast_to(table_indices[table], len(part.rows))))
    athlete, day, seconds, value, source = (
        np.concatenate(column) if len(column) > 1 else column[0] for column in zip(*table_columns, strict=True)
    )
    is_kept = ~np.isnan(day)
    if len(table_indices) > 1:
        # Overlapping exports repeat rows, which must not count twice among a day's trials.
        is_kept &= source == pd.Series(source).groupby([athlete, day, seconds, value]).transform("min").to_numpy()
    return MetricTrials(athlete, day, seconds, value).select(is_kept)
