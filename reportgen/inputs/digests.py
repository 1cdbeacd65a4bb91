"""The SHA-256 of each file that an audit reads, as `sha256sum` gives it."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from reportgen.errors import InputError
from reportgen.inputs.columns.given import named_specs
from reportgen.inputs.models.specs import file_of
from reportgen.inputs.readers.files import files_of
from reportgen.result.provenance import InputFile
from reportgen.settings import CODE_OPTIONS, TABLE_OPTIONS, Settings


def input_files(settings: Settings) -> list[InputFile]:
    """Returns a record of each table, model and file of code that the settings name.

    A frame, a query or a pipe has none. Nor has a file that cannot be read, which its reader then reports.
    """
    records = []
    for option, source in _sources(settings):
        with suppress(InputError, OSError):
            if files := _files_in(source):
                name = Path(source).name
                records.append(InputFile(option=option, name=name, sha256=_digest(files), files=len(files)))
    return list(dict.fromkeys(records))  # several models may come from one file of code


def _sources(settings: Settings) -> Iterator[tuple[str, Any]]:
    """Yields each option that names a file, a folder or a glob, with that name."""
    for option in TABLE_OPTIONS:
        source = getattr(settings, option)
        if isinstance(source, str | os.PathLike) and source != "-":
            yield option, source
    for option in CODE_OPTIONS:
        for _name, spec in named_specs(getattr(settings, option)):
            if file := file_of(spec):
                yield option, file


def _files_in(source: str | os.PathLike[str]) -> list[Path]:
    """Returns the regular files that a path or a glob stands for. Reading a pipe would use it up."""
    paths = [file for path in files_of(source) for file in (path.rglob("*") if path.is_dir() else [path])]
    return [path for path in paths if path.is_file()]


def _digest(files: list[Path]) -> str:
    """Returns a file's SHA-256. For several it is that of the lines which `sha256sum` prints for them.

    The lines name each file from the folder that they share, since a partition's name is part of the data.
    """
    if len(files) == 1:
        with files[0].open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    shared = os.path.commonpath([file.absolute() for file in files])
    named = sorted((file.absolute().relative_to(shared).as_posix(), file) for file in files)
    lines = "".join(f"{_digest([file])}  {name}\n" for name, file in named)
    return hashlib.sha256(os.fsencode(lines)).hexdigest()
