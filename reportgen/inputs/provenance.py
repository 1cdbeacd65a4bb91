"""What a report says about its own making: when, with what, and for whose review."""

import base64
import inspect
import os
import platform
import re
import sys
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path, PurePath
from typing import Any

import numpy as np
from pydantic import JsonValue

from reportgen.errors import InputError, flag
from reportgen.inputs.dataset import Dataset
from reportgen.inputs.fingerprint import reviewed_fingerprint, with_equal_truths
from reportgen.inputs.models.wrapped import final_step, native
from reportgen.inputs.readers.table import Table
from reportgen.output.writing import reason_of
from reportgen.result.provenance import Provenance, Review
from reportgen.settings import CODE_OPTIONS, MODEL_OPTIONS, OPTIONS, TABLE_OPTIONS, Settings

MAX_LOGO_BYTES = 1_000_000

_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn")
_SILENT_GROUPS = {"Review", "Output", "Verdict", "Monitoring"}
# `data` is shown as the source; a query or an address may be confidential; cores never change a number.
_SILENT_OPTIONS = {"data", "query", "database_env", "scheduler", "jobs"}
_SHOWN_ANYWAY = {"reference", "watch"}
_NAMES_FILES = re.compile("DATA|FILE|DIR|SPEC")
FILE_OPTIONS = {
    *CODE_OPTIONS,
    *(name for name, option in OPTIONS.items() if _NAMES_FILES.search(option.metavar or "")),
}
_WITHHELD = {"query", "database_env", "history", "logo"}
"""Only that these were given is recorded."""
WITHOUT_BEARING = {"jobs", "scheduler", *(name for name in OPTIONS if OPTIONS[name].group == "Output")}
"""These say where the work is done and where it goes. Their values would give one audit many results."""
_LABEL_LISTS = {
    "classes",
    "class_names",
    "drop_truth",
    "train_size",
    "sweep",
    "where",
    "features",
    "exclude",
    "metric",
    "runs",
    "trust",
}
_LONGEST_LIST = 12
_FOLDERS = re.compile(r"[^=]*[/\\]")
_SECRET = re.compile(r"(?i)passw|pwd|secret|credential|auth|(token|key)s?$")


def current_time() -> datetime:
    """Returns the local time, or SOURCE_DATE_EPOCH in UTC where that is set."""
    epoch = os.environ.get("SOURCE_DATE_EPOCH", "").strip()
    if not epoch:
        return datetime.now().astimezone()
    try:
        return datetime.fromtimestamp(int(epoch), UTC)
    except (ValueError, OverflowError, OSError):
        raise InputError(
            f"SOURCE_DATE_EPOCH is {epoch!r}. Set it to whole seconds since 1970, or unset it."
        ) from None


def review_of(settings: Settings) -> Review:
    """Returns the details that head the report, such as its title and its logo."""
    details = {name: getattr(settings, name) for name in Review.model_fields}
    return Review.model_validate(details | {"logo": settings.logo and _logo_uri(settings.logo)})


def _logo_uri(path: Path) -> str:
    """Returns the image as a data URI, so that the report needs no other file."""
    try:
        with path.open("rb") as file:
            image = file.read(MAX_LOGO_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot read the logo {path.name}: {reason_of(error)}. Check {flag('logo')}."
        ) from None
    if len(image) > MAX_LOGO_BYTES:
        raise InputError(f"The logo {path.name} is over 1 MB, and every report holds it. Use a smaller one.")
    if image.startswith(b"\x89PNG\r\n\x1a\n"):
        kind = "png"
    elif image.startswith(b"\xff\xd8\xff"):
        kind = "jpeg"
    elif b"<svg" in image:
        kind = "svg+xml"
    else:
        raise InputError(f"The logo {path.name} is not a PNG, JPEG or SVG image. Convert it to one of those.")
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def provenance_of(settings: Settings, dataset: Dataset) -> Provenance:
    """Returns what a reader needs to repeat the audit: hashes, options and versions."""
    scored = dataset.test or dataset.rows
    if dataset.is_unlabelled:
        scored = with_equal_truths(scored)
    has_table = settings.data is not None or settings.query is not None
    table_rows = dataset.origin.rows_read if has_table else 0
    return Provenance(
        created=current_time().astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        data_hash=dataset.origin.data_hash,
        unordered_hash=dataset.origin.unordered_hash,
        reviewed_hash=reviewed_fingerprint(scored, dataset.reviewed) if settings.history else None,
        method=settings.method,
        resamples=settings.resamples,
        confidence=settings.confidence,
        seed=settings.seed,
        has_history=settings.history is not None,
        settings=_shown_settings(settings, table_rows),
        options=recorded_options(settings, table_rows),
        versions={
            "reportgen": _version("reportgen-audit"),
            "python": platform.python_version(),
            **{library: _version(library) for library in _LIBRARIES},
            **dict(_model_libraries(dataset)),
        },
    )


def _model_libraries(dataset: Dataset) -> Iterator[tuple[str, str]]:
    """Yields each other library that a model's class comes from or builds on, with its version."""
    for learner in (*dataset.fitted.values(), *dataset.recipes.values()):
        whole = native(learner.estimator)
        for kind in (*type(whole).__mro__, *type(final_step(whole)).__mro__):
            package = kind.__module__.partition(".")[0]
            version = getattr(sys.modules.get(package), "__version__", None)
            if isinstance(version, str) and package not in ("sklearn", "reportgen", "__main__"):
                yield package, str(version)


@cache
def _version(distribution: str) -> str:
    """Returns the version of an installed package, or "unknown" if it is not installed."""
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "unknown"


def _shown_settings(settings: Settings, table_rows: int) -> dict[str, JsonValue]:
    """Returns the options that differ from their defaults, in a form that is safe to publish."""
    shown = {}
    for name, field in Settings.model_fields.items():
        if (OPTIONS[name].group in _SILENT_GROUPS and name not in _SHOWN_ANYWAY) or name in _SILENT_OPTIONS:
            continue
        described = _described(getattr(settings, name), name, table_rows)
        if described != _described(field.default, name, table_rows):
            shown[name] = described
    return shown


def recorded_options(settings: Settings, table_rows: int) -> dict[str, JsonValue]:
    """Returns every option, in a form that is safe to publish. A new field of `Settings` joins by itself."""
    recorded: dict[str, JsonValue] = {}
    # The first model that is given is the one under review, so its option stays in front.
    first = next((name for name in settings.given if name in MODEL_OPTIONS), None)
    for name, value in sorted(settings, key=lambda option: option[0] != first):
        if name in WITHOUT_BEARING:
            recorded[name] = "<no bearing>"
        elif name in _WITHHELD and value is not None:
            recorded[name] = "<given>"
        else:
            recorded[name] = _described(value, name, table_rows)
    return recorded


def _described(value: Any, option: str, table_rows: int) -> JsonValue:
    """Returns names and numbers as they are, a file's name alone, and only the kind of other objects."""
    if isinstance(value, PurePath | Table):
        return value.name
    if isinstance(value, str) and option in TABLE_OPTIONS:
        return PurePath(value).name
    if isinstance(value, str):
        return _FOLDERS.sub("", value) if option in FILE_OPTIONS else value
    if value is None or isinstance(value, bool | int):
        return value
    if isinstance(value, float):
        return value if abs(value) < float("inf") else str(value)
    if isinstance(value, Mapping) and option not in TABLE_OPTIONS:
        return {str(key): _described(item, option, table_rows) for key, item in value.items()}
    if isinstance(value, list | tuple) and not _may_be_rows(value, option, table_rows):
        return [_described(item, option, table_rows) for item in value]
    if isinstance(value, np.generic):
        return _described(value.item(), option, table_rows)
    return _constructor(value) if option in ("model", "estimator") else _kind(value)


def _kind(value: Any) -> str:
    """Returns the name of a function or of an object's type in angle brackets, as in <ndarray>."""
    return f"<{getattr(value, '__name__', type(value).__name__)}>"


def _constructor(value: Any) -> str:
    """Returns an estimator as it would be written. Its own repr may hold paths, keys or data."""
    if hasattr(value, "get_params") and not isinstance(value, type):
        parameters = inspect.signature(type(value)).parameters
        defaults = {name: _constructor(parameter.default) for name, parameter in parameters.items()}
        given = {name: _constructor(item) for name, item in value.get_params(deep=False).items()}
        changed = [
            f"{name}={'<hidden>' if _SECRET.search(name) else text}"
            for name, text in given.items()
            if text != defaults.get(name, "None")
        ]
        return f"{type(value).__name__}({', '.join(changed)})"
    if isinstance(value, list | tuple) and len(value) <= _LONGEST_LIST:
        return f"[{', '.join(map(_constructor, value))}]"
    is_plain = isinstance(value, int | float | None) or (
        isinstance(value, str) and not _FOLDERS.search(value)
    )
    return repr(value) if is_plain else _kind(value)


def _may_be_rows(values: list[Any] | tuple[Any, ...], option: str, table_rows: int) -> bool:
    """Returns whether a list could be a column's values, which no report may show, and not names."""
    is_typed = Settings.model_fields[option].annotation is not Any  # an option with a type takes no arrays
    if is_typed or option in _LABEL_LISTS or option in ("model", "estimator"):
        return False
    if option in TABLE_OPTIONS:
        return True
    if option == "watch" and len(values) < table_rows:  # too short to be a column, however many names it has
        return not all(isinstance(item, str) for item in values) or len(set(values)) < len(values)
    is_names = len(values) < min(table_rows, _LONGEST_LIST) and all(isinstance(item, str) for item in values)
    return option in ("truth", "time", "weight", "grade", "exposure", "count") or not is_names
