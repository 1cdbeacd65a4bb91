"""Errors that the user can fix. Each message names the cause and the fix."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(ValueError):
    """The data, a model or an option cannot be used as given."""


class OutputError(InputError):
    """An output could not be written."""


@contextmanager
def users_code() -> Iterator[None]:
    """Around work that runs a model or a metric: it may not end the process, or move our outputs."""
    folder = Path.cwd()
    try:
        yield
    except SystemExit as error:
        code = "" if error.code is None else repr(error.code)[:200]
        raise InputError(
            f"A model or metric called sys.exit({code}), so the audit did not finish. Remove the cause."
        ) from error
    finally:
        if Path.cwd() != folder:
            os.chdir(folder)
