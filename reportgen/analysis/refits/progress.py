"""How far the refits are: a bar on a terminal, and otherwise a line in the log now and then."""

import logging
import sys
import time
from collections.abc import Generator, Iterable
from typing import TypeVar

from tqdm import tqdm

_SECONDS_BETWEEN_LINES = 10.0
_SECONDS_BEFORE_BAR = 0.3

T = TypeVar("T")

log = logging.getLogger("reportgen")


def with_progress(fits: Iterable[T], total: int, *, quiet: bool) -> Generator[T, None, None]:
    if quiet:
        yield from fits
    elif sys.stderr is not None and sys.stderr.isatty():
        layout = "Refitting {percentage:3.0f}% |{bar}| {n_fmt} of {total_fmt} fits, {remaining} left"
        yield from tqdm(fits, total=total, bar_format=layout, leave=False, delay=_SECONDS_BEFORE_BAR)
    else:
        start = last = time.monotonic()
        for done, fit in enumerate(fits, 1):
            if (now := time.monotonic()) - last >= _SECONDS_BETWEEN_LINES:
                left = tqdm.format_interval((now - start) / done * (total - done))
                log.info("Refitting: %d of %d fits, about %s left", done, total, left)
                last = now
            yield fit
