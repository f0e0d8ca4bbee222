"""Settings for the processes that reporter owns: the command and its workers. The API leaves its caller's alone."""

import gc
import os

# Threads only slow the many small matrices of a build, and starting them delays the import of NumPy.
SINGLE_THREAD_ENVIRONMENT = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# Imports and documents allocate many objects and few cycles, so frequent collections find nothing.
_GC_ALLOCATION_THRESHOLD = 200_000


def tune_process() -> None:
    os.environ.update(SINGLE_THREAD_ENVIRONMENT)
    gc.set_threshold(_GC_ALLOCATION_THRESHOLD)
