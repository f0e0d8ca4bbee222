"""Tables that repeat their header further down. Each block is read by its own header."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from reporter.ingest.parsing.cells import cell_to_text, get_non_empty_mask, is_numeric
from reporter.ingest.parsing.header_patterns import DATE, NAME
from reporter.ingest.parsing.normalisation import normalise_name
from reporter.ingest.readers.header import NUMBER_LIKE


def list_spellings(header: Sequence[str]) -> set[str]:
    return {
        spelling
        for cell in header
        if cell
        for text in (cell, cell.lower(), cell.upper(), cell.title())
        for spelling in (text, f"{text} ")
    }


def find_repeated_headers(header: Sequence[str], body: pd.DataFrame) -> dict[int, list[str]]:
    """Return the cells of each row of `body` that is a header like `header`, by row position."""
    spellings, names = list_spellings(header), {normalise_name(cell) for cell in header if cell}
    is_candidate = np.zeros(len(body), bool)
    for _, cells in body.items():
        if not is_numeric(cells) and not spellings.isdisjoint(cells.tolist()):
            is_candidate |= cells.isin(spellings).to_numpy()
    headers = {}
    for position, row in zip(np.flatnonzero(is_candidate), body[is_candidate].to_numpy(object), strict=True):
        texts = [cell_to_text(cell) for cell in row]
        known = {text for text in texts if normalise_name(text) in names}
        unknown = [text for text in texts if text and text not in known]
        is_named = any(map(NAME.fullmatch, known)) and bool(unknown)
        if (len(known) >= 2 or is_named) and not any(map(NUMBER_LIKE.fullmatch, unknown)):
            headers[int(position)] = texts
    return headers


def align_blocks(
    header: Sequence[str], band: Sequence[str], body: pd.DataFrame, repeated_headers: dict[int, list[str]]
) -> tuple[list[str], pd.DataFrame]:
    """Return `header` with any new columns, and `body` without its `repeated_headers` and aligned under it.

    `band` is the row above `header`.
    """
    width = body.shape[1]
    full_header = [*header, *[""] * width][:width]
    is_data = _find_data_rows(band, body, repeated_headers)
    starts = [*repeated_headers, len(body)]
    positions_by_header: dict[tuple[str, ...], list[range]] = {tuple(full_header): [range(starts[0])]}
    for (start, block_header), stop in zip(repeated_headers.items(), starts[1:], strict=True):
        positions_by_header.setdefault(tuple(block_header), []).append(range(start, stop))
    if len(positions_by_header) == 1:
        return full_header, body[is_data]
    blocks = []
    for cells, ranges in positions_by_header.items():
        positions = np.concatenate([np.arange(rows.start, rows.stop) for rows in ranges])
        block = body.iloc[positions[is_data[positions]]].astype(object)
        blocks.append(block.set_axis(_map_columns(cells, full_header), axis=1))
    return full_header, pd.concat(blocks).sort_index().reindex(columns=range(len(full_header)))


def _map_columns(block_header: Sequence[str], header: list[str]) -> list[int]:
    """Return the index in `header` of each cell of `block_header`. New names are appended to `header`."""
    block_names = set(map(normalise_name, block_header))
    unused = dict(enumerate(header))
    indices: dict[int, int] = {}
    # Named columns first, so that a column without a header cannot take the position of one of them.
    for position, cell in sorted(enumerate(block_header), key=lambda item: not item[1]):
        replaced = [index for index, name in unused.items() if normalise_name(name) not in block_names or not name]
        if cell:
            matches = [index for index, name in unused.items() if normalise_name(name) == normalise_name(cell)]
            matches += [
                index
                for pattern in (NAME, DATE)
                for index in replaced
                if pattern.fullmatch(cell) and pattern.fullmatch(header[index])
            ]
        else:
            matches = [position] if position in replaced else []
        if matches:
            del unused[matches[0]]
        else:
            header.append(cell)
        indices[position] = matches[0] if matches else len(header) - 1
    return [indices[position] for position in range(len(block_header))]


def _find_data_rows(band: Sequence[str], body: pd.DataFrame, repeated_headers: dict[int, list[str]]) -> np.ndarray:
    """Return the mask of rows that are not a repeated header, or the group headings or title above one."""
    cell_counts = np.sum([get_non_empty_mask(cells) for _, cells in body.items()], axis=0)
    is_data = cell_counts > 0
    positions = np.flatnonzero(is_data)
    row_numbers, band_cells = body.index.to_numpy()[positions], list(filter(None, band))
    for position in repeated_headers:
        is_data[position] = False
        if (index := int(np.searchsorted(positions, position)) - 1) > 0:
            above = positions[index]
            is_title = cell_counts[above] == 1 and row_numbers[index] > row_numbers[index - 1] + 1
            if is_title or (band_cells and list(filter(None, map(cell_to_text, body.iloc[above]))) == band_cells):
                is_data[above] = False
    return np.asarray(is_data)
