"""Counts the cores that an audit may use, and spreads array work over them in threads."""

import functools
import math
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from pathlib import Path
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")

_CGROUP = Path("/sys/fs/cgroup")
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])
"""Where versions 2 and 1 of Linux's control groups give a quota of CPU time, and then its period."""
_MOST_CORES_ON_WINDOWS = 60
"""A pool of processes cannot wait for more workers there."""
_ROWS_FOR_THREADS = 50_000
"""With fewer, the time goes to Python, which runs in one thread at a time."""
_MOST_THREADS = 4
"""Each holds about a hundred bytes a row."""
_jobs: ContextVar[int | None] = ContextVar("jobs", default=1)


class cached_property(functools.cached_property[T]):
    """`functools.cached_property` without Python 3.11's lock, on which the threads of all instances queue."""

    def __init__(self, function: Callable[[Any], T]) -> None:
        super().__init__(function)
        self.lock = nullcontext()


def cores(jobs: int | None) -> int:
    """Returns how many threads or processes to use: `jobs` if given, else the cores open to this process.

    It agrees with `joblib.cpu_count`, which an audit of predictions would have to import joblib for.
    """
    if jobs:
        return jobs
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if os.name == "nt":
        return min(count, _MOST_CORES_ON_WINDOWS)
    return min(count, _container_quota() or count)


@functools.cache
def _container_quota() -> int | None:
    """Returns the cores that a container's limit on CPU time amounts to, or None if there is no limit."""
    for names in _QUOTA_FILES:
        try:
            quota, period = " ".join((_CGROUP / name).read_text() for name in names).split()
        except (OSError, ValueError):
            continue
        return None if quota in ("max", "-1") else math.ceil(int(quota) / int(period))
    return None


@functools.cache
def _thread_pools() -> Any:
    """Returns the controller of BLAS's threads. It is made once, since it scans the loaded libraries."""
    return ThreadpoolController()


@contextmanager
def using_jobs(jobs: int | None) -> Iterator[None]:
    """Lets `map_columns` use the cores that `--jobs` allows, within the block."""
    token = _jobs.set(jobs)
    try:
        yield
    finally:
        _jobs.reset(token)


def map_columns(work: Callable[[T], R], columns: Sequence[T], rows: int) -> list[R]:
    """Returns `work(column)` for each column of so many rows, in order, and in threads where that pays."""
    threads = threads_for(rows, _jobs.get())
    return map_in_threads(work, columns, threads) if threads > 1 else [work(column) for column in columns]


def threads_for(rows: int, jobs: int | None) -> int:
    """Returns how many threads should each work on a whole column, or model, of so many rows."""
    return min(cores(jobs), _MOST_THREADS) if rows >= _ROWS_FOR_THREADS else 1


def map_in_threads(work: Callable[[T], R], items: Sequence[T], threads: int) -> list[R]:
    """Returns `work(item)` for each item, in order.

    Each call runs in a copy of the caller's context, so its messages are in the caller's language.
    """
    # The products are small, and threads of BLAS's own would only fight these for the cores.
    with _thread_pools().limit(limits=1, user_api="blas"):
        if min(threads, len(items)) < 2:
            return [work(item) for item in items]
        pool, context = ThreadPoolExecutor(threads), copy_context()
        try:
            return list(pool.map(lambda item: context.copy().run(work, item), items))
        finally:
            pool.shutdown(cancel_futures=True)
