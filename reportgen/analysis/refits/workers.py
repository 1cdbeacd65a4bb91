"""Worker processes on this machine, started and fed by joblib.

Each worker imports this module as it starts, so it imports nothing heavy.
"""

import os
import pickle
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

T = TypeVar("T")

_SECONDS_BETWEEN_LOOKS_AT_PARENT = 0.1

# joblib keeps one pool for the whole process, so audits that run in several threads take turns with it.
_POOL_IN_USE = threading.RLock()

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


@contextmanager
def local_workers(work: Callable[[int], T], count: int) -> Iterator[Workers[T]]:
    """Yield workers that run `count` tasks at a time, once they are ready, and end them after the block."""
    import cloudpickle
    from joblib import Parallel, delayed, parallel_config
    from joblib.externals.loky import get_reusable_executor

    with parallel_config(
        backend="loky",
        inner_max_num_threads=1,
        initializer=_prepare_worker,
        initargs=(cloudpickle.dumps(work), os.getpid()),
    ):
        # Given one job, joblib would run it in this process, where nothing can end a fit that hangs.
        # So it gets two workers, and one batch at a time.
        parallel = Parallel(
            n_jobs=max(count, 2), pre_dispatch=1 if count == 1 else 2 * count, return_as="generator"
        )
    with _POOL_IN_USE:
        try:
            with parallel:
                with _ctrl_c_held_back():
                    first_answer = parallel([delayed(os.getpid)()])
                list(first_answer)
                yield Workers(parallel, _run_installed_work)
        finally:
            # joblib would keep the workers for five minutes, each with its copy of the user's rows.
            get_reusable_executor(reuse=True).shutdown(kill_workers=True)


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Block SIGINT, so that processes started in the block print no traceback if it comes as they import."""
    if not hasattr(signal, "pthread_sigmask"):  # Windows
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _prepare_worker(pickled_work: bytes, parent: int) -> None:
    global _installed_work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C, and ends its workers
    if os.name == "posix":
        threading.Thread(target=_exit_with_parent, args=(parent,), daemon=True).start()
    _installed_work = pickle.loads(pickled_work)


def _exit_with_parent(parent: int) -> None:
    """End this worker when its parent is gone. A parent that gets SIGTERM cannot end its workers itself."""
    while os.getppid() == parent:
        time.sleep(_SECONDS_BETWEEN_LOOKS_AT_PARENT)
    os._exit(1)


def _run_installed_work(task: int) -> Any:
    return _installed_work(task)
