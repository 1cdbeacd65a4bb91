"""Writing a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reportgen.errors import OutputError
from reportgen.output.storage import put
from reportgen.urls import Place, Url


def check_writable(folder: Path) -> None:
    """Creates the folder and tries it: permission bits say nothing of read-only mounts or of root."""
    folder.mkdir(parents=True, exist_ok=True)
    with staged(folder, b""):
        pass


def reason_of(error: Exception) -> str:
    """Returns the system's reason for the error, without the paths that its message carries."""
    if isinstance(error, FileExistsError):
        return "a file is in the place of the folder"
    return (getattr(error, "strerror", None) or "it is not a usable path").lower()


@contextmanager
def staged(folder: Path, content: bytes) -> Iterator[Path]:
    """Yields a hidden file that holds `content` safely on disk.

    It is removed after the block, unless the block has renamed it.
    """
    path = folder / f".reportgen-{secrets.token_hex(8)}.tmp"
    try:
        with path.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield path
    finally:
        with suppress(OSError):
            path.unlink()


def write_whole(out: Place, content: bytes) -> None:
    """Writes the file so that a reader sees the old one or the new one, never a part. A link to it stays a
    link."""
    if isinstance(out, Url):
        put(out, content)
        return
    target = out.resolve()
    try:
        with staged(target.parent, content) as path:
            with suppress(OSError):
                shutil.copymode(target, path)
            path.replace(target)
    except OSError as error:
        raise OutputError(
            f"Cannot write {out}: {reason_of(error)}. Free some space, or choose another place."
        ) from None
