"""Decides where the refits run: in this process, in workers, or on a cluster.

The work is a function from a task's number to its result. Results always come back in the order of the
tasks, so the number of cores changes no figure.
"""

import logging
import time
import warnings
from collections.abc import Callable, Generator
from contextlib import closing
from multiprocessing import TimeoutError as JoblibTimeout
from typing import TypeVar

from joblib import delayed

from reportgen.analysis.refits.time_limit import FitHung, TimeLimit
from reportgen.analysis.refits.workers import Workers, local_workers
from reportgen.errors import InputError
from reportgen.stats.threads import cores

T = TypeVar("T")

_SECONDS_OF_WORK_PER_WORKER = 2.5
"""A worker takes about two seconds to start, so it needs more work than that to be of use."""
_SECONDS_TO_JUDGE_PACE = 0.2

log = logging.getLogger("reportgen")


def results_in_order(
    work: Callable[[int], T],
    tasks: int,
    jobs: int | None,
    scheduler: str | None = None,
    limit: TimeLimit | None = None,
) -> Generator[T, None, None]:
    """Yields `work(0)`, `work(1)` and so on. Closing the generator stops the workers at once.

    Raises `FitHung` if no result comes in the time that `limit` allows.
    """
    if scheduler:
        yield from _on_cluster(work, range(tasks), scheduler, limit)
    elif limit:
        yield from _in_workers(work, range(tasks), cores(jobs), limit)
    else:
        yield from _here_until_workers_pay(work, tasks, cores(jobs))


def _here_until_workers_pay(
    work: Callable[[int], T], tasks: int, most_workers: int
) -> Generator[T, None, None]:
    """Yields results from this process, until their pace shows that workers would finish the rest sooner."""
    seconds_spent = 0.0
    for task in range(tasks):
        if seconds_spent > _SECONDS_TO_JUDGE_PACE:
            seconds_left = seconds_spent / task * (tasks - task)
            workers = min(most_workers, tasks - task, int(seconds_left / _SECONDS_OF_WORK_PER_WORKER))
            if workers > 1:
                yield from _in_workers(work, range(task, tasks), workers, limit=None)
                return
        start = time.perf_counter()
        result = work(task)
        seconds_spent += time.perf_counter() - start
        yield result


def _in_workers(
    work: Callable[[int], T], tasks: range, count: int, limit: TimeLimit | None
) -> Generator[T, None, None]:
    """Yields results from local workers. If the work cannot be pickled or a worker dies, it is done here."""
    done = 0
    try:
        with local_workers(work, count) as workers, closing(_results_of(workers, tasks, limit)) as results:
            for result in results:
                yield result
                done += 1
    except JoblibTimeout:
        raise FitHung from None
    except Exception as error:
        log.warning("Refits go on in one process, because workers failed (%s).", type(error).__name__)
    yield from map(work, tasks[done:])


def _on_cluster(
    work: Callable[[int], T], tasks: range, address: str, limit: TimeLimit | None
) -> Generator[T, None, None]:
    """Yields each task's result from the Dask cluster at `address`. Its failures become an InputError."""
    from reportgen.analysis.refits.cluster import cluster_workers  # Dask is optional, and slow to import

    try:
        with cluster_workers(work, address) as workers:
            yield from _results_of(workers, tasks, limit)
    except JoblibTimeout:
        raise FitHung from None
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"The Dask cluster could not run the refits ({type(error).__name__}: {error}). It needs at least "
            "one worker, with the same versions of reportgen and of the recipe's libraries as here."
        ) from error


def _results_of(workers: Workers[T], tasks: range, limit: TimeLimit | None) -> Generator[T, None, None]:
    """Yields the workers' results, waiting for each no longer than `limit` allows."""
    parallel = workers.parallel
    if limit:
        limit.start_clock()
        parallel.timeout = limit.seconds_to_wait
    results = parallel(delayed(workers.run_task)(*workers.arguments, task) for task in tasks)
    try:
        for result in results:
            yield result
            if limit:
                parallel.timeout = limit.seconds_to_wait
    finally:
        # joblib warns of the tasks that an early stop leaves undone, but that is what a budget is for.
        with warnings.catch_warnings(action="ignore"):
            results.close()
