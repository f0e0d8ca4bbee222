"""Paths and DataFrames to raw tables, whatever their format."""

import hashlib
import io
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from reporter.errors import make_input_error
from reporter.ingest.parsing.cells import cell_to_text
from reporter.ingest.readers import limits
from reporter.ingest.readers.raw_table import RawTable, build_table
from reporter.ingest.readers.requested_columns import RequestedColumns
from reporter.model.notes import DataNote
from reporter.spec import ReadOptions

type Source = str | os.PathLike[str] | pd.DataFrame
type Data = Source | Sequence[Source]
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class LoadedSource:
    """One table, or for a workbook one for each sheet that is read."""

    tables: list[RawTable]
    sha256: str
    notes: list[DataNote] = field(default_factory=list)


def list_sources(data: Data) -> dict[str, Path | pd.DataFrame]:
    """Map a short, distinct label to each source in `data`."""
    sources = [data] if isinstance(data, str | os.PathLike | pd.DataFrame) else list(data)
    if not sources:
        raise make_input_error("no_data", "No data file was given.")
    paths = [Path(source) for source in sources if not isinstance(source, pd.DataFrame)]
    names = [path.name for path in paths]
    sources_by_label: dict[str, Path | pd.DataFrame] = {
        path.name if names.count(path.name) == 1 else path.as_posix(): path for path in paths
    }
    frames = [source for source in sources if isinstance(source, pd.DataFrame)]
    return sources_by_label | {
        f"DataFrame {number}" if len(frames) > 1 else "DataFrame": frame for number, frame in enumerate(frames, 1)
    }


def load_source(
    label: str, source: Path | pd.DataFrame, options: ReadOptions, requested: RequestedColumns | None = None
) -> LoadedSource:
    """Read `source`. Its content decides its format, and `requested` guides the choice of header and sheets."""
    if not isinstance(source, Path):
        frame = _replace_containers(source)
        content = pd.util.hash_pandas_object(frame).to_numpy().tobytes() + repr(list(frame.columns)).encode()
        return LoadedSource([_convert_frame(label, frame)], hashlib.sha256(content).hexdigest())
    try:
        limits.check_bytes(label, source.stat().st_size)
        raw = source.read_bytes()
    except OSError as error:
        raise make_input_error(
            "unreadable_file", f"{source} cannot be opened: {error.strerror}.", file=label
        ) from error
    sha256, requested = hashlib.sha256(raw).hexdigest(), requested or RequestedColumns()
    # Each format's library is imported only for a file of that format.
    if raw.startswith(_WORKBOOK_SIGNATURES):
        from reporter.ingest.readers.workbook import read_workbook

        tables, notes = read_workbook(label, raw, options, requested)
        return LoadedSource(tables, sha256, notes)
    if raw.startswith(b"PAR1"):
        return LoadedSource([_convert_frame(label, _read_parquet(label, raw))], sha256)
    from reporter.ingest.readers.delimited import read_delimited

    return LoadedSource([read_delimited(label, raw, options, requested)], sha256)


def read_table(path: Path) -> RawTable:
    """Read the one table in the file at `path`, with default options."""
    tables = load_source(path.name, path, ReadOptions()).tables
    if len(tables) > 1:
        sheets = [table.sheet for table in tables]
        message = (
            f"{path.name} has {len(sheets)} sheets of one layout, but must hold one table. Put their rows in one sheet."
        )
        raise make_input_error("ambiguous_sheet", message, file=path.name, sheets=sheets)
    return tables[0]


def _read_parquet(label: str, raw: bytes) -> pd.DataFrame:
    try:
        import pyarrow.parquet
    except ImportError:
        message = f"{label} is a Parquet file, which needs the parquet extra: pip install pyarrow"
        raise make_input_error("missing_parquet_extra", message, file=label) from None
    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(raw))
        limits.check_shape(label, file.metadata.num_rows, file.metadata.num_columns)
        return _replace_containers(file.read().to_pandas())
    except (pyarrow.ArrowException, OSError) as error:
        message = f"{label} looks like a Parquet file but cannot be opened: {error}"
        raise make_input_error("corrupt_file", message, file=label) from error


def _replace_containers(frame: pd.DataFrame) -> pd.DataFrame:
    """Return `frame` with a word in each cell that holds a list or a dict, such as a force trace."""
    flat_frame, is_hashable = frame.copy(deep=False), pd.api.types.is_hashable
    for index, (_, cells) in enumerate(frame.items()):
        if cells.dtype == object and not all(map(is_hashable, cells)):
            flat_frame.isetitem(index, cells.map(lambda cell: cell if is_hashable(cell) else "[…]").to_numpy())
    return flat_frame


def _convert_frame(label: str, frame: pd.DataFrame) -> RawTable:
    limits.check_shape(label, *frame.shape)
    index = frame.index
    if (any(index.names) or index.dtype.kind not in "iu") and not set(index.names) & set(frame.columns):
        names = [name or ("Level" if level else "Athlete") for level, name in enumerate(index.names)]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    header = [
        " ".join(map(cell_to_text, title)).strip() if isinstance(title, tuple) else cell_to_text(title)
        for title in frame.columns
    ]
    return build_table(label, [header], 0, frame.set_axis(pd.RangeIndex(1, len(frame) + 1)))
