"""Size limits of one file, checked before the memory is allocated."""

from reporter.errors import make_input_error

MAX_BYTES = 1_000_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 6_000
MAX_CELLS = 100_000_000
MAX_WORKBOOK_CELLS = 30_000_000


def check_bytes(label: str, size: int, verb: str = "is") -> None:
    if size > MAX_BYTES:
        message = f"{label} {verb} {size / 1e6:,.0f} MB; the limit is {MAX_BYTES / 1e6:,.0f} MB. Export less."
        raise make_input_error("file_too_large", message, file=label, size=size)


def check_shape(label: str, row_count: int, column_count: int, max_cells: int = MAX_CELLS) -> None:
    for dimension, count, limit in (
        ("rows", row_count, MAX_ROWS),
        ("columns", column_count, MAX_COLUMNS),
        ("cells", row_count * column_count, max_cells),
    ):
        if count > limit:
            message = (
                f"{label} spans {count:,} {dimension}; the limit is {limit:,}. Export less, or delete stray cells."
            )
            raise make_input_error("table_too_large", message, file=label, dimension=dimension, count=count)
