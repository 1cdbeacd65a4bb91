"""The options and the earlier runs with which a stored audit is repeated.

A report may come from anyone. So it never chooses code to run, a database, or a file outside the folders that
are searched: such options have to be given again.
"""

import glob
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any

from reportgen.errors import InputError, flag
from reportgen.history.store import opened, run_files, stamp_of
from reportgen.inputs.columns.given import named_specs
from reportgen.inputs.models.specs import file_of, holds_no_code
from reportgen.inputs.provenance import FILE_OPTIONS, WITHOUT_BEARING, recorded_options
from reportgen.result.audit import Result
from reportgen.settings import OPTIONS, TABLE_OPTIONS, Settings
from reportgen.urls import Place, scheme_of

_NOT_KEPT = re.compile(r"<[^<>]*>")
_CONSENTS = ("allow_pickle", "trust")
_NOT_NEEDED = ("logo", "query", "database_env", *WITHOUT_BEARING)
_TO_BE_FOUND = "history-of-the-report"


def folders_to_search(report: Place, data: object) -> list[Path]:
    """Returns the local folders in which a recorded file is looked for by its name."""
    places = [Path(one) for one in (data, report) if isinstance(one, str | Path) and not scheme_of(one)]
    return list(dict.fromkeys([*(place.absolute().parent for place in places), Path.cwd()]))


def options_to_repeat(
    stored: Result, given: Mapping[str, Any], folders: Sequence[Path]
) -> tuple[dict[str, Any], list[str]]:
    """Returns the recorded options or the given ones in their place, and a message for each that lacks."""
    defaults = recorded_options(Settings(), 0)
    idle = {one.option for one in stored.unused_options}  # these were given, if only at their defaults
    options: dict[str, Any] = {}
    lacking = []
    for name, value in stored.provenance.options.items():
        if name in given:
            options[name] = given[name]
        elif name not in OPTIONS:
            lacking.append(f"The report has the option {name!r}, which this reportgen lacks. Upgrade it.")
        elif name in _NOT_NEEDED or (value == defaults[name] and name not in idle):
            continue
        elif name == "history":
            options[name] = _TO_BE_FOUND
        elif (usable := _usable(name, value, folders)) is not None:
            options[name] = usable
        else:
            lacking.append(_asked_again(name, value))
    if options.keys() & {"model", "estimator"}:
        options = {name: value for name, value in options.items() if name not in _CONSENTS}
    options |= given
    if "query" in given:
        options.pop("data", None)
    elif "data" not in options and stored.provenance.options.get("data") is None:
        lacking.append(
            f"The report was made from arrays or a query. Give its rows as DATA, or {flag('query')}."
        )
    return options, lacking


def _usable(name: str, value: Any, folders: Sequence[Path]) -> Any:
    """Returns a recorded value as the option takes it, or None if it cannot or must not be used."""
    is_kept = not any(_NOT_KEPT.fullmatch(text) for text in _texts_in(value))
    if name in TABLE_OPTIONS:
        return _beside(value, folders) if is_kept and isinstance(value, str) else None
    if name == "model":
        specs = [(key, _beside(str(spec), folders)) for key, spec in named_specs(value)]
        if all(file and holds_no_code(file) for _key, file in specs):
            return [f"{key}={file}" if key else Path(str(file)) for key, file in specs]
        return None
    if name == "metric":
        is_code = any(":" in text or file_of(text) for text in _texts_in(value))
        return value if is_kept and not is_code else None
    # Only an option without a type takes objects; in a title, angle brackets are the user's own.
    is_typed = Settings.model_fields[name].annotation is not Any
    return value if name not in FILE_OPTIONS and (is_kept or is_typed) else None


def _texts_in(value: Any) -> Iterator[str]:
    """Yields the texts in a recorded value."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)
    elif isinstance(value, str):
        yield value


def _beside(name: str, folders: Sequence[Path]) -> str | None:
    """Returns the file, folder or glob of that name in the first of the folders that has it."""
    name = re.sub(r" \(\d+ files\)$", "", PurePath(name).name)
    for folder in folders if name not in ("", "..") else ():
        if os.path.exists(folder / name):  # noqa: PTH110 (Path.exists can raise)
            return str(folder / name)
        pattern = str(Path(glob.escape(str(folder)), name))
        if glob.glob(pattern):  # noqa: PTH207 (it is absolute)
            return pattern
    return None


def _asked_again(name: str, value: Any) -> str:
    """Returns the message that asks for an option which the report alone does not give."""
    shown = ", ".join(_texts_in(value))[:200]
    if name == "data":
        return f"The report was made from {shown}. Name that table after the report."
    if name in TABLE_OPTIONS:
        return f"The report was made with {shown}, which is not beside it. Give {flag(name, 'FILE')}."
    return (
        f"The report was made with {flag(name)} ({shown}). A report holds no arrays or files, and may not "
        "choose code to run, so give that option again, or the audit's TOML file as DATA."
    )


@contextmanager
def earlier_runs(stored: Result, history: object, folders: Sequence[Path]) -> Iterator[Path]:
    """Yields a copy of the history as it was before this run was stored."""
    is_named = isinstance(history, Path) and history != Path(_TO_BE_FOUND)
    places = [history] if isinstance(history, Path) and is_named else _folders_in(folders)
    run = _stored_copy(stored, places)
    if run is None:
        raise InputError(
            "The report compares with earlier runs, and its own run is not in "
            f"{'that history' if is_named else 'any folder beside it'}. Give its folder as "
            f"{flag('history', 'DIR')}."
        )
    files = run_files(run.parent)
    with TemporaryDirectory(prefix="reportgen-") as copy:
        for file in files[: files.index(run)]:
            shutil.copyfile(file, Path(copy, file.name))
        yield Path(copy)


def _folders_in(folders: Sequence[Path]) -> list[Path]:
    """Returns the folders in which a history may be: these, those just below, and that of a kept report."""
    above = [folder.parent for folder in folders if folder.name == "reports"]
    return [place for folder in (*folders, *above) for place in (folder, *sorted(folder.glob("*/")))]


def _stored_copy(stored: Result, folders: Sequence[Path]) -> Path | None:
    """Returns the history's file of this run. If the report has been altered, that is the most alike."""
    alike = []
    for folder in folders:
        with suppress(OSError):
            for file in sorted(folder.glob(f"*-{stamp_of(stored.provenance.created)}*.json")):
                run = opened(file)
                if run == stored:
                    return file
                if run and run.has_data_of(stored):
                    alike.append(file)
    return alike[0] if alike else None
