"""`--reference`: a stored result, or a table that is audited as today's is."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from reportgen.errors import InputError
from reportgen.history.stored import read_result
from reportgen.output.places import user_path
from reportgen.result.audit import Result
from reportgen.settings import Settings

_NOT_FOR_A_REFERENCE = (
    "by",
    "search",
    "protected",
    "favourable",
    "fold",
    "require",
    "history",
    "period",
    "query",
    "database_env",
    "logo",
)
_OF_REFITS = ("sweep", "train_size", "vary_model_seed")


def reference_of(settings: Settings, measure: Callable[[Settings], Result]) -> Result | None:
    given = getattr(settings.reference, "result", settings.reference)
    if given is None or isinstance(given, Result):
        return given
    if isinstance(given, str | os.PathLike) and _is_a_result(path := user_path(given)):
        return read_result(path)
    plain = {name: Settings.model_fields[name].default for name in (*_NOT_FOR_A_REFERENCE, *_OF_REFITS)}
    plain |= {"data": given, "test": None}
    if settings.estimator is not None:  # a recipe learns from DATA, and the reference is a test set for it
        plain |= {"data": settings.data, "test": given, "refits": 2}
    try:
        if settings.truth_from is not None:
            with suppress(InputError):  # it may well hold its own truth
                return measure(settings.model_copy(update=plain | {"truth_from": None}))
        return measure(settings.model_copy(update=plain))
    except InputError as error:
        raise InputError(f"The --reference cannot be used. {error}") from error


def _is_a_result(path: Path) -> bool:
    """And not a table in JSON."""
    with suppress(OSError), path.open("rb") as file:
        return path.suffix.lower() == ".json" and b'"schema_version"' in file.read(4096)
    return False
