"""Where tasks run: in this process, in a process pool beside it, or on a Dask cluster."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent import futures
from functools import partial
from typing import Any, NamedTuple

from reporter.errors import BuildError, make_input_error
from reporter.runtime import SINGLE_THREAD_ENVIRONMENT, tune_process

_POLL_INTERVAL_SECONDS, _PARENT_POLL_INTERVAL_SECONDS = 5, 0.5
# A cluster may replace its workers, but a build does not wait indefinitely.
_WORKER_TIMEOUT_SECONDS = 60


class _PendingTask(NamedTuple):
    handle_result: Callable[[Any], object]
    run_locally: Callable[[], Any] | None


class TaskExecutor:
    """Runs tasks through `start_task`, or at once without it. Results are handled in the calling thread."""

    def __init__(
        self,
        start_task: Callable[[Callable[[], Any]], futures.Future[Any]] | None = None,
        worker_count: int = 0,
        check_workers: Callable[[], object] = lambda: None,
    ) -> None:
        self._start_task, self.worker_count, self._check_workers = start_task, worker_count, check_workers
        self._pending: dict[futures.Future[Any], _PendingTask] = {}

    def submit[Result](
        self,
        task: Callable[[], Result],
        handle_result: Callable[[Result], object],
        run_locally: Callable[[], Result] | None = None,
    ) -> None:
        """Queue the picklable `task`. While it waits, this process may call the equivalent `run_locally` instead."""
        if self._start_task is None:
            handle_result((run_locally or task)())
        else:
            self._pending[self._start_task(task)] = _PendingTask(handle_result, run_locally)

    def handle_finished(self) -> None:
        """Handle the results that have arrived, without waiting."""
        for future in [future for future in self._pending if future.done()]:
            self._pending.pop(future).handle_result(future.result())

    def wait(self, max_pending_count: int = 0) -> None:
        """Return once at most `max_pending_count` tasks remain, running queued tasks in this process meanwhile."""
        self.handle_finished()
        while len(self._pending) > max_pending_count:
            # Cancelling succeeds only for a task that no worker has been given.
            future = next((key for key, task in self._pending.items() if task.run_locally and key.cancel()), None)
            if future is not None:
                handle_result, run_locally = self._pending.pop(future)
                assert run_locally
                handle_result(run_locally())
            elif not futures.wait(self._pending, _POLL_INTERVAL_SECONDS, futures.FIRST_COMPLETED).done:
                self._check_workers()
            self.handle_finished()


def count_cores() -> int:
    """Return the number of cores that this process may use, allowing for a container's quota."""
    import loky

    return int(loky.cpu_count())


@contextlib.contextmanager
def open_process_pool(worker_count: int, warm_up: Callable[[], object]) -> Iterator[TaskExecutor]:
    """Start `worker_count` workers, which may be 0, and have them call the picklable `warm_up`."""
    if not worker_count:
        yield TaskExecutor()
        return
    # loky starts fresh interpreters without running the caller's script again, which notebooks and scripts need.
    import loky

    pool = loky.ProcessPoolExecutor(
        worker_count, initializer=_initialise_worker, initargs=(os.getpid(),), env=SINGLE_THREAD_ENVIRONMENT
    )
    # Tasks wait in this pool, which passes on two for each worker: loky cannot shut down with cancelled tasks.
    feeder = futures.ThreadPoolExecutor(2 * worker_count)

    def run_in_pool(task: Callable[[], Any]) -> Any:
        return pool.submit(task).result()

    try:
        for _ in range(worker_count):
            pool.submit(warm_up)
        yield TaskExecutor(lambda task: feeder.submit(run_in_pool, task), worker_count)
    except loky.BrokenProcessPool as error:
        raise BuildError(
            "A worker process died while making pages, perhaps for lack of memory. Try fewer --jobs."
        ) from error
    finally:
        feeder.shutdown(wait=False, cancel_futures=True)
        pool.shutdown(kill_workers=True)


def _initialise_worker(parent_pid: int) -> None:
    """Leave interrupts to the build process `parent_pid`, and exit when it has died."""
    tune_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, args=(parent_pid,), daemon=True).start()


def _exit_with_parent(parent_pid: int) -> None:
    # os.getppid() would not do: on Windows it keeps its value after the parent dies.
    import psutil

    with contextlib.suppress(psutil.NoSuchProcess):
        parent = psutil.Process(parent_pid)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_PARENT_POLL_INTERVAL_SECONDS)
    os._exit(1)


@contextlib.contextmanager
def connect_cluster(address: str, check_worker: Callable[[], object]) -> Iterator[TaskExecutor]:
    """Connect to the Dask scheduler at `address`, and run the picklable `check_worker` on one of its workers."""
    try:
        import distributed
    except ImportError:
        raise make_input_error("missing_dask", "--scheduler needs the dask extra: pip install distributed") from None
    try:
        client = distributed.Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BuildError(f"The Dask scheduler at {address} cannot be reached: {error}") from error
    with client:
        try:
            wait_for_worker = partial(client.wait_for_workers, 1, timeout=_WORKER_TIMEOUT_SECONDS)
            wait_for_worker()
            pool = client.get_executor(pure=False)
            pool.submit(check_worker).result()
            yield TaskExecutor(pool.submit, sum(client.nthreads().values()), wait_for_worker)
        except (
            distributed.KilledWorker,
            futures.CancelledError,
            TimeoutError,
            distributed.comm.CommClosedError,
        ) as error:
            raise BuildError(f"The Dask cluster at {address} has no workers left to make the PDFs: {error}") from error
