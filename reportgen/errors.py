"""Errors that the user can fix. Each message names the cause and the fix.

The fix is often an option, which the command and Python spell differently. So a message never spells one
out. It holds `flag("task", "regression")`, which the command shows as `--task regression`, and a caller from
Python sees as `task='regression'`.
"""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

# Sets an option off from the text around it. Unicode keeps this code point for a program's internal use.
_MARK = "\ufdd0"
_PLACEHOLDERS = ("COL", "DIR", "FILE", "LABEL", "SPEC")


def flag(name: str, value: object = "") -> str:
    """Returns a mention of the option `name`, a field of `Settings`, for the message of an `InputError`."""
    return f"{_MARK}{name} {value}{_MARK}"


def spelled(message: str, keywords: Collection[str] = ()) -> str:
    """Returns the message with the options in `keywords` spelt as in Python, and the others as flags."""
    parts = message.split(_MARK)
    for place in range(1, len(parts), 2):  # text and options alternate
        name, _, value = parts[place].partition(" ")
        if name in keywords:
            parts[place] = f"{name}={_as_python(value)}"
        else:
            parts[place] = f"--{name.replace('_', '-')} {value}".rstrip()
    return "".join(parts)


def _as_python(value: str) -> str:
    """Returns an option's value in quotes, unless it has them already or is a number or a placeholder."""
    is_number = value.removeprefix("-").replace(".", "", 1).isdecimal()
    if not value or is_number or value in _PLACEHOLDERS or value.startswith(("'", '"')):
        return value
    return repr(value)


class InputError(ValueError):
    """The data, a model or an option cannot be used as given."""

    @property
    def template(self) -> str:
        """The message with its options not yet spelt out, for use inside the message of another error."""
        return super().__str__()

    def __str__(self) -> str:
        return spelled(self.template)


class OutputError(InputError):
    """An output could not be written."""


@contextmanager
def naming_keywords(keywords: Collection[str]) -> Iterator[None]:
    """Around an entry point for Python: the errors that leave it name these options as keywords."""
    try:
        yield
    except InputError as error:
        error.args = (spelled(error.template, keywords),)
        raise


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
