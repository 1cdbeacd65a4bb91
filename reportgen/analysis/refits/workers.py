"""Other processes that take batches of work: local ones, or a Dask cluster. The work is sent to each once.

Workers import this module as they start, so it imports nothing heavy.
"""

import os
import pickle
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from operator import call
from typing import Any, Protocol

from reportgen.errors import InputError

Work = Callable[[range], list[Any]]

_IDLE_SECONDS, _WATCH_SECONDS = 120, 0.1
_CONNECT_SECONDS = 10
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")

_installed: list[Work] = []


class Workers(Protocol):
    @property
    def size(self) -> int:
        """Workers that can take a batch now."""

    def submit(self, batch: range) -> "Future[list[Any]]": ...

    def close(self) -> None: ...


def _leave_with(parent: int) -> None:
    """A parent that is killed cannot stop its workers."""
    while os.getppid() == parent:
        time.sleep(_WATCH_SECONDS)
    os._exit(1)


def _install(payload: bytes, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=_leave_with, args=(parent,), daemon=True).start()
    _installed.append(pickle.loads(payload))


def _run_installed(batch: range) -> list[Any]:
    return _installed[0](batch)


class LocalWorkers:
    """Starts in the background, so that the caller works on in the meantime."""

    def __init__(self, work: Work, workers: int) -> None:
        self._workers = workers
        self._executor: Any = None
        starter = ThreadPoolExecutor(1)
        self._start = starter.submit(self._spawn, work)
        starter.shutdown(wait=False)

    def _spawn(self, work: Work) -> Any:
        import cloudpickle
        from joblib.externals.loky import ProcessPoolExecutor

        self._executor = ProcessPoolExecutor(
            self._workers,
            timeout=_IDLE_SECONDS,
            initializer=_install,
            initargs=(cloudpickle.dumps(work), os.getpid()),
            env=dict.fromkeys(_THREAD_LIMITS, "1"),
        )
        if hasattr(signal, "pthread_sigmask"):
            # Workers inherit this thread's mask, so Ctrl-C cannot catch one in the middle of its imports.
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        return self._executor.submit(_run_installed, range(0))

    def wait(self) -> None:
        self._start.result().result()

    @property
    def size(self) -> int:
        if not (self._start.done() and self._start.result().done()):
            return 0
        self._start.result().result()
        return self._workers

    def submit(self, batch: range) -> "Future[list[Any]]":
        future: Future[list[Any]] = self._executor.submit(_run_installed, batch)
        return future

    def close(self) -> None:
        self._start.exception()  # waits, so that no worker is spawned after the others were stopped
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)


class DaskWorkers:
    def __init__(self, work: Work, address: str) -> None:
        import cloudpickle

        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                "--scheduler needs Dask. Install it with: pip install 'dask[distributed]'"
            ) from None
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(
                "No Dask scheduler answers at the address in --scheduler. Start one, or check the address, "
                "which looks like tcp://127.0.0.1:8786."
            ) from error
        try:
            self._client.wait_for_workers(1, timeout=3 * _CONNECT_SECONDS)
            # Dask keeps a copy on each worker that has needed it.
            (self._payload,) = self._client.scatter([cloudpickle.dumps(work)], hash=False)
            self._work = self._client.submit(pickle.loads, self._payload, pure=False)
            self._client.submit(call, self._work, range(0), pure=False).result()
            self._workers = len(self._client.nthreads())
        except BaseException as error:
            self.close()
            if isinstance(error, Exception):
                raise cluster_error(error) from error
            raise

    @property
    def size(self) -> int:
        return self._workers

    def submit(self, batch: range) -> "Future[list[Any]]":
        future: Future[list[Any]] = self._client.submit(call, self._work, batch, pure=False)
        return future

    def close(self) -> None:
        with suppress(OSError):
            self._client.close()


def cluster_error(error: Exception) -> InputError:
    return InputError(
        f"The Dask cluster could not run the refits ({type(error).__name__}: {error}). It needs at least one "
        "worker, with the same versions of reportgen and of the recipe's libraries as here."
    )
