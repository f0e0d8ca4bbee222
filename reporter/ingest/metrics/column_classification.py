"""Whether a column that the spec does not name holds results, and in which unit."""

import numpy as np
import pandas as pd

from reporter.ingest.parsing import header_patterns
from reporter.ingest.parsing.cells import cell_to_text, is_numeric
from reporter.ingest.parsing.numbers import parse_number, parse_numeric_column
from reporter.ingest.parsing.units import FEET_UNIT, split_unit
from reporter.ingest.tables.parsed_table import Column, ParsedTable

type ColumnSources = list[tuple[ParsedTable, Column]]
_SAMPLE_ROWS = 5000


def infer_unit(base_name: str, sources: ColumnSources) -> str:
    """Return the unit in `base_name`, or FEET_UNIT if the cells show it. 6-8 alone could be wins and losses."""
    cells = sources[0][1].cells
    if not is_numeric(cells):
        texts = [text for text in map(cell_to_text, cells.dropna().head(200)) if any(map(str.isdigit, text))]
        feet_texts = [text for text in texts if parse_number(text, FEET_UNIT).form == "feet"]
        has_inch_marks = len(feet_texts) == len(texts) and all('"' in text for text in feet_texts)
        if len(feet_texts) > len(texts) / 2 and (has_inch_marks or header_patterns.LENGTH.search(base_name)):
            return FEET_UNIT
    return split_unit(base_name)[1]


def get_exclusion_reason(base_name: str, sources: ColumnSources) -> str | None:
    """Return why the column is no metric by default: "id", "date", "empty", "text", "counter", "constant" or None."""
    table = sources[0][0]
    if header_patterns.CODE.fullmatch(base_name) or header_patterns.NAME.fullmatch(base_name):
        return "id"
    if header_patterns.DATE.fullmatch(base_name) or header_patterns.YEAR.fullmatch(base_name):
        return "date"
    if table.is_start_time(base_name) and any(map(header_patterns.DATE.fullmatch, table.cells)):
        return "date"
    unit = infer_unit(base_name, sources)
    parsed_columns = [parse_numeric_column(_sample_cells(column.cells), unit) for _, column in sources]
    values = np.concatenate([numbers.values for numbers in parsed_columns])
    values = values[np.isfinite(values)]
    unreadable_count = sum(int(numbers.unreadable_mask.sum()) for numbers in parsed_columns)
    tokens = {token for numbers in parsed_columns for token in numbers.missing_tokens}
    if not len(values) and not unreadable_count and not tokens:
        return "empty"
    if len(values) <= unreadable_count or len(tokens) > max(6, len(values)) or not len(values):
        return "text"
    is_sequence = len(values) >= 10 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())
    label_patterns = (header_patterns.COUNTER, header_patterns.SEX, header_patterns.GROUP)
    if is_sequence or any(pattern.fullmatch(base_name) for pattern in label_patterns):
        return "counter"
    return "constant" if 1 < len(values) < _SAMPLE_ROWS and np.ptp(values) == 0 else None


def _sample_cells(cells: pd.Series) -> pd.Series:
    return cells if len(cells) <= _SAMPLE_ROWS else cells.iloc[np.flatnonzero(pd.notna(cells.array))[:_SAMPLE_ROWS]]
