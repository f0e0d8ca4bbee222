import os
from functools import partial

import pytest

from reporter.builder.executor import open_process_pool
from reporter.errors import BuildError


@pytest.mark.parametrize("worker_count", [0, 1])
def test_each_task_runs_once_and_the_calling_process_takes_part(worker_count):
    process_ids = []
    with open_process_pool(worker_count, os.getpid) as executor:
        for _ in range(40):
            executor.submit(os.getpid, process_ids.append, run_locally=os.getpid)
        executor.submit(os.getpid, process_ids.append)
        executor.wait()
    assert len(process_ids) == 41
    assert os.getpid() in process_ids
    assert len(set(process_ids)) == 1 + worker_count


def test_dead_worker_is_a_build_error():
    with pytest.raises(BuildError, match="worker process died"), open_process_pool(1, os.getpid) as executor:
        executor.submit(partial(os._exit, 1), print)
        executor.wait()
