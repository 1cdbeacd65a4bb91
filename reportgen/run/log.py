"""Where progress and warnings go."""

import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from reportgen.render.formats.terminal import terminal_safe

LOG = logging.getLogger("reportgen")


def say(text: str, stream: TextIO) -> None:
    """Prints a line. A reader that has gone, as with `| head`, does not change the exit status."""
    try:
        print(terminal_safe(text), file=stream, flush=True)
    except BrokenPipeError:
        # Later writes, and the flush at exit, then go nowhere and raise nothing.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def quietened(quiet: bool) -> Iterator[None]:
    """Logs only errors during the block, if `quiet` is set."""
    level = LOG.level
    LOG.setLevel(logging.ERROR if quiet else level)
    try:
        yield
    finally:
        LOG.setLevel(level)


class _PlainLines(logging.Handler):
    """Prints each record on standard error, without a time or a logger's name."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        say(prefix + record.getMessage(), sys.stderr)


@contextmanager
def logging_to_stderr(quiet: bool) -> Iterator[None]:
    """Prints our own lines during the block, and libraries' warnings without their source paths."""
    handler, level = _PlainLines(), LOG.level
    LOG.addHandler(handler)
    LOG.setLevel(logging.ERROR if quiet else logging.INFO)
    # Without a handler on the root, logging prints other libraries' warnings itself.
    silencer = logging.NullHandler()
    logging.root.addHandler(silencer)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: LOG.warning("%s", message)
            yield
    finally:
        logging.root.removeHandler(silencer)
        LOG.removeHandler(handler)
        LOG.setLevel(level)
