"""How far long work is: a bar on a terminal, and otherwise a line in the log now and then."""

import logging
import shutil
import sys
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from tqdm import tqdm

_SECONDS_BETWEEN_LINES = 10.0
_SECONDS_BEFORE_BAR = 0.3

T = TypeVar("T")

log = logging.getLogger("reportgen")


def with_progress(
    steps: Iterable[T], total: int, *, quiet: bool, work: str = "Refitting", unit: str = "fits"
) -> Generator[T, None, None]:
    """Yields the steps of some work, and shows how many of the `total` are done."""
    if quiet:
        yield from steps
    elif _is_watched():
        layout = work + " {percentage:3.0f}% |{bar}| {n_fmt} of {total_fmt} " + unit + ", {remaining} left"
        yield from _bar(layout, iterable=steps, total=total)
    else:
        start = last = time.monotonic()
        for done, step in enumerate(steps, 1):
            now = time.monotonic()
            if now - last >= _SECONDS_BETWEEN_LINES:
                left = tqdm.format_interval((now - start) / done * (total - done))
                log.info("%s: %d of %d %s, about %s left", work, done, total, unit, left)
                last = now
            yield step


class CallCounter:
    """Shows how often the bootstraps have called the user's own metric functions, which can be slow.

    No total is shown, since the number of calls depends on what the functions return.
    """

    def __init__(self, *, quiet: bool) -> None:
        self._quiet = quiet
        self._is_shown = False
        self._bar: Any = None
        self._calls = 0
        self._last_line = 0.0

    @contextmanager
    def shown(self) -> Iterator[None]:
        """Shows the calls that are made inside the `with` block."""
        self._is_shown, self._calls, self._last_line = not self._quiet, 0, time.monotonic()
        if self._is_shown and _is_watched():
            self._bar = _bar("Resampling your own metric: {n:,} calls in {elapsed}")
        try:
            yield
        finally:
            if self._bar is not None:
                self._bar.close()
            self._is_shown, self._bar = False, None

    def count(self) -> None:
        """Notes one call."""
        self._calls += 1
        if self._bar is not None:
            self._bar.update()
        elif self._is_shown and time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            log.info("Resampling your own metric: %d calls so far", self._calls)
            self._last_line = time.monotonic()


def _bar(layout: str, **options: Any) -> Any:
    """Returns a progress bar. It is given a size, since some containers' terminals report none."""
    columns, lines = shutil.get_terminal_size()
    return tqdm(
        bar_format=layout, leave=False, delay=_SECONDS_BEFORE_BAR, ncols=columns - 1, nrows=lines, **options
    )


def _is_watched() -> bool:
    """Returns whether standard error is a terminal."""
    return sys.stderr is not None and sys.stderr.isatty()
