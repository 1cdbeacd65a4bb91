"""Worker processes on this machine, started and fed by joblib.

Each worker imports this module as it starts, so it imports nothing of the rest of the audit.
"""

import os
import pickle
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import cloudpickle
from joblib import Parallel
from joblib.externals.loky import ProcessPoolExecutor
from joblib.parallel import AutoBatchingMixin, ParallelBackendBase

T = TypeVar("T")

_SECONDS_BETWEEN_LOOKS_AT_PARENT = 0.1
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")

# Set only in a worker. The work holds all the rows, and as an argument it would be sent with every batch.
_installed_work: Callable[[int], Any]


@dataclass(frozen=True)
class Workers(Generic[T]):
    """Processes that have been sent the work, and wait for the numbers of its tasks."""

    parallel: Any
    """A `joblib.Parallel` that returns a generator."""
    run_task: Callable[..., T]
    """What a worker calls, with `arguments` and then a task's number."""
    arguments: tuple[object, ...] = ()


class _OwnPool(AutoBatchingMixin, ParallelBackendBase):  # type: ignore[misc]
    """A joblib back end for a pool of loky's that nobody else uses.

    joblib's default shares one pool across the process. Starting our workers in it would end the pool of a
    caller who is in the middle of a `Parallel` loop, and that loop would then wait for ever.
    """

    supports_retrieve_callback = True

    def __init__(self, pool: Any, workers: int) -> None:
        super().__init__()
        self._pool, self._workers = pool, workers

    def effective_n_jobs(self, n_jobs: int) -> int:
        """Returns at least two. Given one, joblib would work here, where nothing can end a fit that hangs."""
        return max(2, self._workers)

    def submit(self, func: Any, callback: Any = None) -> Future[Any]:
        future: Future[Any] = self._pool.submit(func)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Future[Any]) -> Any:
        return future.result()


@contextmanager
def local_workers(work: Callable[[int], T], count: int) -> Iterator[Workers[T]]:
    """Yields `count` workers once they are ready, and ends them after the block, even during a fit."""
    pool = ProcessPoolExecutor(
        count,
        initializer=_prepare_worker,
        initargs=(cloudpickle.dumps(work), os.getpid()),
        env=dict.fromkeys(_THREAD_LIMITS, "1"),
    )
    try:
        with _ctrl_c_held_back():
            first_answer = pool.submit(os.getpid)  # the first task starts the workers
        first_answer.result()
        # No more batches than loky's queue holds: it prints a traceback if it is ended while others wait.
        parallel = Parallel(backend=_OwnPool(pool, count), pre_dispatch=2 * count, return_as="generator")
        yield Workers(parallel, _run_installed_work)
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Blocks SIGINT, so that processes started in the block print no traceback if it comes as they import."""
    if not hasattr(signal, "pthread_sigmask"):  # Windows
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _prepare_worker(pickled_work: bytes, parent: int) -> None:
    """Runs once in each new worker: ties its life to its parent's, and unpickles the work."""
    global _installed_work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C, and ends its workers
    if os.name == "posix":
        threading.Thread(target=_exit_with_parent, args=(parent,), daemon=True).start()
    _installed_work = pickle.loads(pickled_work)


def _exit_with_parent(parent: int) -> None:
    """Ends this worker when its parent is gone. A parent that gets SIGTERM cannot end its workers itself."""
    while os.getppid() == parent:
        time.sleep(_SECONDS_BETWEEN_LOOKS_AT_PARENT)
    os._exit(1)


def _run_installed_work(task: int) -> Any:
    return _installed_work(task)
