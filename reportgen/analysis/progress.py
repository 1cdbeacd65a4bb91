"""How far long work is: a bar on a terminal, and otherwise a line in the log now and then."""

import logging
import shutil
import sys
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import Any, TypeVar

from tqdm import tqdm

from reportgen.stats.resampling.plan import Plan

_SECONDS_BETWEEN_LINES = 10.0
_SECONDS_BEFORE_BAR = 0.3

T = TypeVar("T")

log = logging.getLogger("reportgen")


def with_progress(fits: Iterable[T], total: int, *, quiet: bool) -> Generator[T, None, None]:
    if quiet:
        yield from fits
    elif _is_watched():
        layout = "Refitting {percentage:3.0f}% |{bar}| {n_fmt} of {total_fmt} fits, {remaining} left"
        yield from _bar(layout, iterable=fits, total=total)
    else:
        start = last = time.monotonic()
        for done, fit in enumerate(fits, 1):
            if (now := time.monotonic()) - last >= _SECONDS_BETWEEN_LINES:
                left = tqdm.format_interval((now - start) / done * (total - done))
                log.info("Refitting: %d of %d fits, about %s left", done, total, left)
                last = now
            yield fit


@contextmanager
def calls_counted(plan: Plan, *, quiet: bool) -> Iterator[Plan]:
    """Yield a plan whose bootstraps show how often they have called the user's own metrics.

    No total is shown, since the number of calls depends on what the metrics return.
    """
    if quiet:
        yield plan
        return
    layout = "Resampling your own metric: {n:,} calls in {elapsed}"
    bar = _bar(layout) if _is_watched() else None
    calls, last = count(1), time.monotonic()

    def to_log() -> None:
        nonlocal last
        done = next(calls)
        if (now := time.monotonic()) - last >= _SECONDS_BETWEEN_LINES:
            log.info("Resampling your own metric: %d calls so far", done)
            last = now

    try:
        yield replace(plan, count_call=to_log if bar is None else bar.update)
    finally:
        if bar is not None:
            bar.close()


def _bar(layout: str, **options: Any) -> Any:
    """tqdm alone shows nothing on a terminal that reports no size, as in some containers."""
    columns, lines = shutil.get_terminal_size()
    return tqdm(
        bar_format=layout, leave=False, delay=_SECONDS_BEFORE_BAR, ncols=columns - 1, nrows=lines, **options
    )


def _is_watched() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()
