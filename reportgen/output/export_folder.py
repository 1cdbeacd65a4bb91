"""The folder of an export: which files may go there, and which of an earlier export's are cleared away.

A hidden list in the folder gives the SHA-256 of each file that the last export wrote. Only a file on that
list, and unchanged since, is ever removed.
"""

import hashlib
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from reportgen.errors import OutputError, flag
from reportgen.output.places import Protected
from reportgen.output.writing import check_writable, reason_of, write_whole

_LIST = ".reportgen-export"


def check_export_folder(folder: Path, names: Iterable[str], protected: Protected) -> None:
    """Creates the folder, or raises an error if files of these names could not, or must not, go there."""
    try:
        problem = next(filter(None, (_objection(folder / name, protected) for name in (*names, _LIST))), None)
        if problem is None:
            check_writable(folder)
    except (OSError, ValueError, RuntimeError) as error:  # RuntimeError is a loop of links
        problem = reason_of(error)
    if problem:
        raise OutputError(
            f"Cannot export to {folder}: {problem}. Choose another folder for {flag('export')}."
        )


def write_export_folder(folder: Path, files: Mapping[str, bytes], protected: Protected) -> None:
    """Writes each file whole, and removes those of the last export that this one does not replace."""
    check_export_folder(folder, files, protected)
    for name in _listed_files(folder).keys() - files.keys():
        if is_exported(folder / name) and not protected.objection(folder / name):
            with suppress(OSError):
                (folder / name).unlink()
    # The list goes first, so that the next export also clears away what an interrupted one leaves.
    lines = (f"{_digest(content)}  {name}\n" for name, content in files.items())
    write_whole(folder / _LIST, "".join(lines).encode())
    for name, content in files.items():
        write_whole(folder / name, content)


def is_exported(file: Path) -> bool:
    """Returns whether the last export to its folder wrote this file, and it has not changed since."""
    digest = _listed_files(file.parent).get(file.name)
    try:
        return digest is not None and file.is_file() and _digest(file.read_bytes()) == digest
    except OSError:
        return False


def _objection(file: Path, protected: Protected) -> str | None:
    """Returns why this file must not be written, if there is a reason."""
    objection = protected.objection(file)
    if objection:
        return f"it would write {file.name}, and {objection}"
    if file.is_symlink():
        return f"{file.name} is a link, so another file would be replaced"
    if file.exists() and not file.is_file():
        return f"{file.name} is a folder or a device"
    if file.exists() and not os.access(file, os.W_OK):
        return f"{file.name} is read-only"
    return None


def _listed_files(folder: Path) -> dict[str, str]:
    """Returns the digest of each file that the last export wrote here. A name with a folder is ignored."""
    try:
        lines = (folder / _LIST).read_text(encoding="utf-8").splitlines()
    except (OSError, ValueError):
        return {}
    entries = (line.partition("  ") for line in lines)
    return {name: digest for digest, _gap, name in entries if name and Path(name).name == name}


def _digest(content: bytes) -> str:
    """Returns the SHA-256 of a file's content."""
    return hashlib.sha256(content).hexdigest()
