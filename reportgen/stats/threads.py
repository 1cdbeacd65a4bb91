"""Array work on several cores."""

import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from contextvars import copy_context
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")


class cached_property(functools.cached_property[T]):
    """Without the lock that Python 3.11 shares among all instances, on which threads would queue."""

    def __init__(self, function: Callable[[Any], T]) -> None:
        super().__init__(function)
        self.lock = nullcontext()


def cores(jobs: int | None) -> int:
    return jobs or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


@functools.cache
def _thread_pools() -> Any:
    return ThreadpoolController()


def map_in_threads(work: Callable[[T], R], items: Sequence[T], threads: int) -> list[R]:
    """In the order of the items. Each is worked in the caller's context, which holds the language."""
    # The products are small, and threads of BLAS's own would only fight these for the cores.
    with _thread_pools().limit(limits=1, user_api="blas"):
        if min(threads, len(items)) < 2:
            return [work(item) for item in items]
        pool, context = ThreadPoolExecutor(threads), copy_context()
        try:
            return list(pool.map(lambda item: context.copy().run(work, item), items))
        finally:
            pool.shutdown(cancel_futures=True)
