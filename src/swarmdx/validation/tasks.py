"""Running independent tasks on this machine's cores or on a Dask cluster, with the same results."""

import warnings
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import threadpool_limits

from swarmdx.errors import InputError, import_extra

Progress = Callable[[int, int], None]
Task = TypeVar("Task")
Result = TypeVar("Result")
Finished = Generator[tuple[int, Any], None, None]

CLUSTER_PATIENCE = 30  # seconds to wait for the scheduler, and again for its first worker


def run_tasks(
    function: Callable[[Any, Task], Result],
    tasks: Sequence[Task],
    *,
    shared: Any = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    processes: bool = False,
    on_result: Callable[[Task, Result], None] | None = None,
) -> list[Result]:
    """Return `function(shared, task)` for every task, in order.

    Tasks run on `jobs` threads (None or -1: all cores), which suits work that releases the GIL. Ask for
    `processes` when it does not. With `scheduler`, they run on that Dask cluster instead. BLAS has one thread
    throughout, so that no sum depends on the number of workers. `on_result` sees each result as it arrives.
    """
    if jobs is not None and jobs < 1 and jobs != -1:
        raise InputError(f"--jobs is {jobs}. Give 1 or more, or leave it out to use every core.")
    if not tasks:
        return []
    if scheduler:
        finished = _on_cluster(function, tasks, shared, scheduler)
    else:
        cores = cpu_count()
        workers = min(cores if jobs in (None, -1) else jobs, cores, len(tasks))
        finished = _on_this_machine(function, tasks, shared, workers, processes)
    report = progress or (lambda done, total: None)
    report(0, len(tasks))
    results: dict[int, Result] = {}
    with closing(finished):
        for index, result in finished:
            results[index] = result
            if on_result:
                on_result(tasks[index], result)
            report(len(results), len(tasks))
    return [results[index] for index in range(len(tasks))]


def _numbered(function: Callable, index: int, task: Any, shared: Any) -> tuple[int, Any]:
    return index, function(shared, task)


def _on_this_machine(
    function: Callable, tasks: Sequence, shared: Any, workers: int, processes: bool
) -> Finished:
    backend = parallel_config("loky", inner_max_num_threads=1) if processes else parallel_config("threading")
    with backend, threadpool_limits(1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*adjusting the input task iterator")  # joblib, when stopped early
        yield from Parallel(workers, return_as="generator_unordered")(
            delayed(_numbered)(function, index, task, shared) for index, task in enumerate(tasks)
        )


def _on_cluster(function: Callable, tasks: Sequence, shared: Any, address: str) -> Finished:
    distributed = import_extra("distributed", "dask")
    with _connect(distributed, address) as client:
        # As a task's result, the shared data travels once to each worker and, unlike scattered data, is
        # rebuilt when every copy dies. `partial` keeps Dask from searching the arguments for its own objects.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            held = client.submit(partial(_hold, shared), pure=False)
        futures = [
            client.submit(partial(_on_worker, function, index, task), held, pure=False)
            for index, task in enumerate(tasks)
        ]
        for future in distributed.as_completed(futures, loop=client.loop):
            yield future.result()


def _connect(distributed: Any, address: str) -> Any:
    try:
        client = distributed.Client(address, timeout=CLUSTER_PATIENCE, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {address!r}. Give the address that `dask scheduler` prints, "
            "such as tcp://127.0.0.1:8786, or leave out --scheduler to work on this machine."
        ) from None
    try:
        client.wait_for_workers(1, timeout=CLUSTER_PATIENCE)
    except TimeoutError:
        client.close()
        raise InputError(
            f"The Dask scheduler has no workers. Start one with: dask worker {address}"
        ) from None
    return client


def _hold(shared: Any) -> Any:
    return shared


def _on_worker(function: Callable, index: int, task: Any, shared: Any) -> tuple[int, Any]:
    threadpool_limits(1)  # never restored, because the worker's other threads rely on it too
    return _numbered(function, index, task, shared)
