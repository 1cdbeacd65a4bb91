"""The history folder: one JSON file a run, written whole and never replaced."""

import logging
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from reportgen.errors import InputError, OutputError
from reportgen.history.stored import UnreadableResult, read_result
from reportgen.output.writing import check_writable, reason_of, staged, write_whole
from reportgen.result.audit import Result

KEPT_SUFFIXES = (".html", ".pdf")

_RUN_NAME = re.compile(r"([0-9]{6,})-[0-9]+T[0-9]+Z")
_log = logging.getLogger("reportgen")


@dataclass(frozen=True)
class StoredRun:
    """A run that opens, and the way back to those before it."""

    result: Result
    damaged: tuple[str, ...] = ()
    """Later files that were passed over to reach it."""
    older_files: tuple[Path, ...] = ()

    @cached_property
    def older(self) -> "StoredRun | None":
        return _first_readable(self.older_files, self.damaged)

    def and_older(self) -> Iterator["StoredRun"]:
        run: StoredRun | None = self
        while run:
            yield run
            run = run.older


def latest_run(folder: Path) -> StoredRun | None:
    """Opens only as many files as it must, however long the history."""
    return _first_readable(tuple(reversed(run_files(folder)))) if folder.is_dir() else None


def _first_readable(files: tuple[Path, ...], damaged: tuple[str, ...] = ()) -> StoredRun | None:
    for place, file in enumerate(files):
        try:
            return StoredRun(read_result(file), damaged, files[place + 1 :])
        except UnreadableResult as error:
            _warn_skipped(file, error)
            damaged = (*damaged, file.name)
    return None


def _warn_skipped(file: Path, error: UnreadableResult) -> None:
    _log.warning("Skipped %s in the history: %s.", file.name, error.reason)


def run_files(folder: Path) -> list[Path]:
    """In the order they were stored, which holds even when clocks disagree. Files put there by hand lead."""
    try:
        files = [file for file in folder.iterdir() if file.suffix == ".json" and file.is_file()]
    except OSError as error:
        raise InputError(
            f"Cannot read the history {folder}: {reason_of(error)}. Give the folder that --history names."
        ) from None
    return sorted(files, key=lambda file: (_number_of(file), file.name))


def _number_of(file: Path) -> int:
    match = _RUN_NAME.match(file.name)
    return int(match[1]) if match else 0


def check_history(folder: Path) -> None:
    try:
        check_writable(folder)
    except (OSError, ValueError) as error:
        raise _cannot_store(folder, error) from None


def _cannot_store(folder: Path, error: Exception) -> OutputError:
    return OutputError(f"Cannot store runs in {folder}: {reason_of(error)}. Check the --history folder.")


def store_run(folder: Path, result: Result) -> Path:
    stamp = re.sub("[^0-9TZ]", "", result.provenance.created)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with staged(folder, result.model_dump_json().encode()) as whole:
            number = max(map(_number_of, run_files(folder)), default=0) + 1
            while not (path := _claim(whole, folder / f"{number:06}-{stamp}.json")):
                number += 1
    except OSError as error:
        raise _cannot_store(folder, error) from None
    _sync(folder)
    return path


def _claim(whole: Path, path: Path) -> Path | None:
    """Give the file its name unless another run has it. Unlike a rename, a hard link never replaces."""
    try:
        path.hardlink_to(whole)
    except FileExistsError:
        return None
    except OSError:  # a file system without hard links
        return whole.rename(path.with_stem(f"{path.stem}-{secrets.token_hex(8)}"))
    return path


def _sync(folder: Path) -> None:
    """Make the new name survive a power cut, where the system can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _kept_report(run: Path, suffix: str) -> Path:
    return run.parent / "reports" / (run.stem + suffix)


def keep_report(run: Path, suffix: str, content: bytes) -> None:
    """A copy for the history page to link to, since the next run may overwrite the report itself."""
    copy = _kept_report(run, suffix)
    check_history(copy.parent)
    write_whole(copy, content)


def read_history(folder: Path) -> tuple[list[tuple[Path, Result]], list[tuple[str, str]]]:
    """The runs, oldest first, and the name of each file that was skipped with the reason."""
    runs, skipped = [], []
    for file in run_files(folder):
        try:
            runs.append((file, read_result(file)))
        except UnreadableResult as error:
            _warn_skipped(file, error)
            skipped.append((file.name, error.reason))
    if not runs:
        raise InputError(f"{folder} holds no stored run that opens. Audit with --history {folder} first.")
    return sorted(runs, key=lambda run: run[1].provenance.created), skipped


def report_links(run: Path, page: Path) -> dict[str, str]:
    """Relative URLs from the history page to the run's kept reports, by suffix."""
    copies = {suffix: _kept_report(run, suffix) for suffix in KEPT_SUFFIXES}
    return {
        suffix: quote(Path(os.path.relpath(copy.resolve(), page.resolve().parent)).as_posix())
        for suffix, copy in copies.items()
        if copy.is_file()
    }
