"""Runs numbered tasks here and on workers, and gives the results in order, so the cores change no number.

`joblib.Parallel` leaves this process idle while its workers start, which made audits 10% to 16% slower.
"""

import logging
import time
from collections import deque
from collections.abc import Generator
from concurrent.futures import Future
from typing import Any

from joblib import cpu_count

from reportgen.analysis.refits.time_limit import TimeLimit
from reportgen.analysis.refits.workers import DaskWorkers, LocalWorkers, Work, Workers, cluster_error

_BATCH_SECONDS = 0.08
_WORKER_PAYS_AFTER = 3.5
"""Seconds of work left for each worker to be started. Starting one takes about two."""
_BATCHES_AHEAD = 6
"""For each process: bounds the results that wait for an earlier one."""

log = logging.getLogger("reportgen")


class _Hung(Exception):
    pass


class Dispatcher:
    """This process works too, unless there is a cluster or a time limit. So a short run never waits."""

    def __init__(
        self, work: Work, tasks: int, jobs: int | None, scheduler: str | None, limit: TimeLimit | None = None
    ) -> None:
        self._work, self._tasks = work, tasks
        self._spare_cores = 0 if scheduler else (jobs or cpu_count()) - 1
        self._is_remote = scheduler is not None
        self._pool: Workers | None = DaskWorkers(work, scheduler) if scheduler else None
        self._waiting: deque[tuple[range, Future[list[Any]] | list[Any]]] = deque()
        self._handed_out = self._timed = 0
        self._seconds = 0.0
        self._limit, self.has_hung = limit, False

    def results(self) -> Generator[Any, None, None]:
        """Closing the generator stops the workers at once."""
        try:
            if self._limit and not self._is_remote:
                self._start_all(self._limit)
            while self._waiting or self._handed_out < self._tasks:
                workers = self._feed_workers()
                if self._waiting and (self._first_is_done() or not self._can_work(workers)):
                    yield from self._collect()
                else:
                    self._work_here()
        except _Hung:
            self.has_hung = True
        finally:
            self._stop_workers()

    def _start_all(self, limit: TimeLimit) -> None:
        self._pool = pool = LocalWorkers(self._work, self._spare_cores + 1)
        self._spare_cores = 0
        try:
            pool.wait()
        except Exception as error:
            self._go_on_alone(error)
        limit.started = time.monotonic()

    @property
    def _only_hands_out(self) -> bool:
        return self._is_remote or (self._limit is not None and self._pool is not None)

    def _first_is_done(self) -> bool:
        first = self._waiting[0][1]
        return isinstance(first, list) or first.done()

    def _has_room(self, workers: int) -> bool:
        return self._handed_out < self._tasks and len(self._waiting) < _BATCHES_AHEAD * (workers + 1)

    def _can_work(self, workers: int) -> bool:
        return not self._only_hands_out and self._has_room(workers)

    def _next_batch(self) -> range:
        size = int(_BATCH_SECONDS * self._timed / self._seconds) if self._seconds else 1
        start = self._handed_out
        # Tasks differ in length, so batches grow only as fast as the evidence does.
        self._handed_out = min(self._tasks, start + max(1, min(size, self._timed)))
        return range(start, self._handed_out)

    def _work_here(self) -> None:
        batch, start = self._next_batch(), time.perf_counter()
        self._waiting.append((batch, self._work(batch)))
        self._note_time(len(batch), start)
        left = (self._tasks - self._handed_out) * self._seconds / self._timed
        wanted = min(self._spare_cores, int(left / _WORKER_PAYS_AFTER))
        if wanted and self._seconds > 2 * _BATCH_SECONDS:
            self._pool, self._spare_cores = LocalWorkers(self._work, wanted), 0

    def _note_time(self, tasks: int, start: float, processes: int = 1) -> None:
        self._timed += tasks
        self._seconds += (time.perf_counter() - start) * processes

    def _feed_workers(self) -> int:
        """Keeps batches waiting behind the one that each worker has, and fewer towards the end."""
        if self._pool is None:
            return 0
        try:
            workers = self._pool.size
            busy = sum(not (isinstance(sent, list) or sent.done()) for _, sent in self._waiting)
            while self._has_room(workers) and busy < min(
                3 * workers, workers + (self._tasks - self._handed_out) // 3
            ):
                batch = self._next_batch()
                self._waiting.append((batch, self._submit(self._pool, batch)))
                busy += 1
        except Exception as error:
            self._go_on_alone(error)
            return 0
        return workers

    def _submit(self, pool: Workers, batch: range) -> Future[list[Any]]:
        try:
            return pool.submit(batch)
        except Exception:
            self._handed_out = batch.start
            raise

    def _collect(self) -> list[Any]:
        batch, sent = self._waiting.popleft()
        if isinstance(sent, list):
            return sent
        start = time.perf_counter()
        try:
            results = sent.result(self._limit.patience if self._limit else None)
        except Exception as error:
            if isinstance(error, TimeoutError) and not sent.done():
                raise _Hung from None
            self._go_on_alone(error)
            return self._work(batch)
        if self._only_hands_out and self._pool:
            self._note_time(len(batch), start, self._pool.size)
        return results

    def _go_on_alone(self, error: Exception) -> None:
        if self._is_remote:
            raise cluster_error(error) from error
        if self._pool is not None:
            log.warning("Refits go on in one process, because workers failed (%s).", type(error).__name__)
        self._stop_workers()

    def _stop_workers(self) -> None:
        pool, self._pool = self._pool, None
        if pool is not None:
            pool.close()
