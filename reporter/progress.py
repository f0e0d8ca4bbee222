"""Progress on standard error: a bar with the time remaining on a terminal, and log lines elsewhere."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_LOG_INTERVAL_SECONDS = 5
logger = logging.getLogger("reporter")


@contextmanager
def track_progress(total: int, description: str) -> Iterator[Callable[[], object]]:
    """Yield a function to call after each of `total` steps."""
    if total > 1 and sys.stderr is not None and sys.stderr.isatty():
        from tqdm import tqdm

        with tqdm(total=total, desc=description, unit=" files", leave=False, smoothing=0.05) as bar:
            yield bar.update
        return
    completed_count = 0
    # The rate is measured from the first step, which includes the set-up of all the others.
    first_step_time = last_log_time = 0.0

    def advance() -> None:
        nonlocal completed_count, first_step_time, last_log_time
        completed_count += 1
        now = time.monotonic()
        if completed_count == 1:
            first_step_time = last_log_time = now
        if now - last_log_time > _LOG_INTERVAL_SECONDS and completed_count < total:
            last_log_time = now
            remaining_seconds = (now - first_step_time) * (total - completed_count) / (completed_count - 1)
            logger.info(f"{description}: {completed_count:,} of {total:,}, about {remaining_seconds:.0f} s left")

    yield advance
