"""Wall time and peak memory of whole processes."""

import contextlib
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

REPORTER = Path(sys.executable).with_name("reporter")


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure_command(*command):
    """Run `command` once. Its memory is the peak of the process and its children together."""
    with tempfile.TemporaryFile() as stderr:
        start_time, peak_bytes = time.perf_counter(), 0
        process = psutil.Popen([str(part) for part in command], stdout=subprocess.DEVNULL, stderr=stderr)
        while True:
            with contextlib.suppress(psutil.Error):
                processes = [process, *process.children(recursive=True)]
                peak_bytes = max(peak_bytes, sum(member.memory_info().rss for member in processes))
            with contextlib.suppress(psutil.TimeoutExpired):
                exit_code = process.wait(0.1)
                break
        seconds = time.perf_counter() - start_time
        if exit_code:
            stderr.seek(0)
            sys.exit(f"{command} failed:\n{stderr.read().decode()[-2000:]}")
    return Cost(seconds, peak_bytes / 1e6)


def measure_median(repeat_count, *command):
    """Return the median cost of `command`, to which each run appends a new output directory."""
    costs = []
    for _ in range(repeat_count):
        with tempfile.TemporaryDirectory() as directory:
            costs.append(measure_command(*command, Path(directory) / "out"))
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def time_function(function, repeat_count=3):
    """Return the median wall time of calling `function`, in seconds."""
    durations = []
    for _ in range(repeat_count):
        start_time = time.perf_counter()
        function()
        durations.append(time.perf_counter() - start_time)
    return statistics.median(durations)
