"""Whether a model was saved by another version of its library than the one that runs it."""

import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.inputs.models.wrapped import final_step, library_of
from reportgen.inputs.names import quote
from reportgen.wording import _

_XGBOOST_JSON = re.compile(rb'"version"\s*:\s*\[\s*(\d+)\s*,\s*(\d+)\s*,\s*(\d+)\s*\]')
_XGBOOST_UBJ = re.compile(rb"version\[#L\0{7}\x03i(.)i(.)i(.)", re.DOTALL)


@dataclass(frozen=True)
class Mismatch:
    """The version of a library that saved a model, if it is known, and the other that runs it."""

    library: str
    saved: str | None
    running: str

    def note(self, name: str) -> str:
        """Returns a sentence for the reader about the model of that name."""
        if self.saved is None:
            return _(
                "{name} was saved by an older {library} and run with {running}, so it may predict otherwise "
                "than it did.",
                name=quote(name),
                library=self.library,
                running=self.running,
            )
        return _(
            "{name} was saved by {library} {saved} and run with {running}, so it may predict otherwise "
            "than it did.",
            name=quote(name),
            library=self.library,
            saved=self.saved,
            running=self.running,
        )


@contextmanager
def warned_versions() -> Iterator[list[Mismatch]]:
    """Yields a list that is filled, on leaving, with the mismatches that loading warned of.

    scikit-learn and XGBoost tell only by a warning, while they are unpickled. Other warnings are passed on.
    """
    mismatches: list[Mismatch] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "(?s)Trying to unpickle|.*loading a serialized model")
        yield mismatches
    for warning in caught:
        message: Any = warning.message
        if hasattr(message, "original_sklearn_version"):
            saved, running = message.original_sklearn_version, message.current_sklearn_version
            mismatches.append(Mismatch("scikit-learn", saved, running))
        elif "loading a serialized model" in str(message) and "xgboost" in sys.modules:
            mismatches.append(Mismatch("XGBoost", None, sys.modules["xgboost"].__version__))
        else:
            warnings.showwarning(message, warning.category, warning.filename, warning.lineno)


def stored_versions(model: Any, file: Path | None) -> list[Mismatch]:
    """Returns the mismatch, if any, that shows in the model itself or in its library's own file."""
    model = final_step(model)
    library = library_of(model)
    running = str(getattr(sys.modules.get(library), "__version__", ""))
    if library == "catboost" and model.is_fitted():
        built = dict(model.get_metadata()).get("catboost_version_info", "")
        if (tag := re.search(r"(?:tags/v|release[ /-])(\d+(?:\.\d+)+)", built)) and tag[1] != running:
            return [Mismatch("CatBoost", tag[1], running)]
    if library == "lightgbm" and file:  # which records its major version only
        with file.open("rb") as opened:
            major = re.search(rb"version=v(\d+)", opened.read(100))
        if major and major[1].decode() != running.partition(".")[0]:
            return [Mismatch("LightGBM", major[1].decode(), running)]
    if library == "xgboost" and file:
        content = file.read_bytes()
        # The last match is read: as digits in JSON, or as one byte a number in binary JSON (UBJ).
        parts = [int(part) for version in _XGBOOST_JSON.findall(content)[-1:] for part in version]
        parts = parts or [ord(part) for version in _XGBOOST_UBJ.findall(content)[-1:] for part in version]
        if parts and parts != [int(part) for part in re.findall(r"\d+", running)[:3]]:
            return [Mismatch("XGBoost", ".".join(map(str, parts)), running)]
    return []
