"""Workers on a Dask cluster, for --scheduler, fed through joblib's Dask back end."""

import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import cloudpickle
from joblib import Parallel, parallel_config

from reportgen.analysis.refits.workers import Workers
from reportgen.errors import InputError, flag

try:
    from distributed import Client
except ImportError:
    raise InputError(
        f"{flag('scheduler')} needs Dask. Install it with: pip install 'dask[distributed]'"
    ) from None

from joblib._dask import DaskDistributedBackend

T = TypeVar("T")

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_FIRST_WORKER = 30


class _Backend(DaskDistributedBackend):  # type: ignore[misc]
    """joblib's back end, mended in two places."""

    def effective_n_jobs(self, n_jobs: int) -> int:
        """Returns at least two, since joblib would pass over a cluster of one thread and work here."""
        return max(2, int(super().effective_n_jobs(n_jobs)))

    def submit(self, func: Any, callback: Any = None) -> Future[Any]:
        """Returns the batch's future. If its worker dies, tells joblib, which would wait for ever."""

        def report_failure(done: Future[Any]) -> None:
            if error := done.exception():
                callback(error)

        future: Future[Any] = super().submit(func, callback)
        future.add_done_callback(report_failure)
        return future


@contextmanager
def cluster_workers(work: Callable[[int], T], address: str) -> Iterator[Workers[T]]:
    """Yields the workers of the cluster at this address, and disconnects after the block."""
    client = _connect(address)
    try:
        client.wait_for_workers(1, timeout=_SECONDS_FOR_FIRST_WORKER)
        # The work is sent once. Dask keeps a copy on each worker that has needed it.
        (pickled_work,) = client.scatter([cloudpickle.dumps(work)], hash=False)
        remote_work = client.submit(pickle.loads, pickled_work, pure=False)
        client.submit(callable, remote_work).result()  # raises if a library is missing there
        parallel = Parallel(backend=_Backend(client=client), return_as="generator")
        yield Workers(parallel, _run_task, (remote_work,))
    finally:
        with suppress(OSError):
            client.close()


def _connect(address: str) -> Any:
    try:
        return Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"No Dask scheduler answers at the address in {flag('scheduler')}. Start one, or check the "
            "address, which looks like tcp://127.0.0.1:8786."
        ) from error


def _run_task(work: Callable[[int], T], task: int) -> T:
    # Left alone, the back end would send a forest's trees round the cluster, whatever its `n_jobs`.
    with parallel_config(backend="sequential"):
        return work(task)
