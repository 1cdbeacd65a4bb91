"""Reads and writes object storage through fsspec.

A library's own message may quote a key or a signed link, so none is ever passed on: only its kind is.
"""

import glob
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from reportgen.errors import InputError, OutputError, flag
from reportgen.urls import Url, scheme_of

_PACKAGES = {"s3": "s3fs", "gs": "gcsfs", "gcs": "gcsfs", "az": "adlfs", "abfs": "adlfs", "abfss": "adlfs"}
_WEB = ("http", "https")
_LOGS = {"_delta_log", ".hoodie", "_spark_metadata", "_temporary"}
"""Beside one of these, a folder's files are not simply the rows of its table."""
_ICEBERG_LOG = "metadata/*.metadata.json"


def filesystem_of(url: Url) -> tuple[Any, str]:
    """Returns fsspec's file system for the URL and the path in it, or says what to install."""
    scheme = scheme_of(url) or ""
    try:
        import fsspec
    except ImportError:
        raise _not_installed(scheme) from None
    if scheme not in {*fsspec.available_protocols(), *fsspec.registry}:
        raise InputError(
            f"{scheme}:// is no kind of storage that fsspec knows. For a database, put the URL in an "
            f"environment variable and give {flag('database_env')} and {flag('query')}."
        )
    try:
        filesystem, path = fsspec.url_to_fs(url.address)
    except ImportError:
        raise _not_installed(scheme) from None
    except Exception as error:
        raise InputError(f"Cannot open {url}: {_reason(error)}.") from None
    filesystem.invalidate_cache()  # another run may have written since this process last looked
    return filesystem, path


def _not_installed(scheme: str) -> InputError:
    package = "aiohttp" if scheme in _WEB else _PACKAGES.get(scheme, f"fsspec's package for {scheme}")
    return InputError(f"A URL such as {scheme}://... needs the `storage` extra, and {package}. Install them.")


def _reason(error: Exception) -> str:
    """Returns what went wrong, from the error's type alone."""
    kind = type(error).__name__
    if isinstance(error, FileNotFoundError):
        return "it, or its bucket, does not exist"
    if isinstance(error, PermissionError):
        return "access was denied. Check the credentials and their rights"
    if "Credentials" in kind:
        return "the environment has no usable credentials for it"
    if isinstance(error, ConnectionError | TimeoutError) or re.search("Connect|Timeout", kind):
        return "the storage did not answer. Check its address"
    return f"the storage refused with {kind}"


@contextmanager
def _reading(url: Url) -> Iterator[tuple[Any, str]]:
    """Yields the file system and the path, and turns any failure in the block into an InputError."""
    located = filesystem_of(url)
    try:
        yield located
    except InputError:
        raise
    except Exception as error:  # each back end has errors of its own
        raise InputError(f"Cannot read {url}: {_reason(error)}.") from None


def put(url: Url, content: bytes) -> None:
    """Writes an object. The storage shows it only once it is whole."""
    filesystem, path = filesystem_of(url)
    try:
        filesystem.pipe_file(path, content)
    except Exception as error:
        raise OutputError(f"Cannot write {url}: {_reason(error)}.") from None


def names_in(folder: Url) -> list[str]:
    """Returns the names of the files in a folder. In object storage an empty folder does not exist."""
    with _reading(folder) as (filesystem, path):
        try:
            entries = filesystem.ls(path, detail=True)
        except FileNotFoundError:
            return []
    return [posixpath.basename(entry["name"]) for entry in entries if entry["type"] == "file"]


def download_files(folder: Url, names: Sequence[str], into: Path) -> None:
    """Copies these files of a folder into a local one."""
    with _reading(folder) as (filesystem, path):
        _copy(filesystem, {posixpath.join(path, name): name for name in names}, into)


def download(url: Url, into: Path) -> Path:
    """Copies a file, a folder or a glob's matches into a local folder, and returns their path or glob.

    Names are kept, since they give the report its source, and partitions their values.
    """
    with _reading(url) as (filesystem, path):
        if scheme_of(url) in _WEB:  # which has no folders, and where ? starts a query
            name = url.name or "data"
            filesystem.get_file(path, str(into / name))
            return into / name
        parts = path.rstrip("/").split("/")
        first = next((i for i, part in enumerate(parts) if glob.has_magic(part)), len(parts) - 1)
        above, below = "/".join(parts[:first]), "/".join(parts[first:])
        if glob.has_magic(below):
            matches = filesystem.glob(path, detail=True)
            files = [name for name, entry in matches.items() if entry["type"] == "file"]
            lowest = {posixpath.dirname(file) for file in files if file.endswith(".parquet")}
        else:
            is_file = filesystem.info(path)["type"] == "file"
            files = [path] if is_file else filesystem.find(path)
            lowest = {above} if not is_file or path.endswith(".parquet") else set()
        if not files:
            raise InputError(f"No file matches {url}. Check the address.")
        _refuse_part_of_a_table(filesystem, lowest, url)
        _copy(filesystem, {file: file[len(above) :].lstrip("/") for file in files}, into)
    return into / below


def _copy(filesystem: Any, names: Mapping[str, str], into: Path) -> None:
    """Copies each object to its name below the local folder, several at a time."""
    from concurrent.futures import ThreadPoolExecutor

    def fetch(source: str) -> None:
        target = into / names[source]
        target.parent.mkdir(parents=True, exist_ok=True)
        filesystem.get_file(source, str(target))

    # An object's name may be any text, also one that would lead out of the folder.
    if any(".." in PurePosixPath(name.replace("\\", "/")).parts for name in names.values()):
        raise InputError("An object in the storage has .. in its name, so it cannot be copied. Rename it.")
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(fetch, [source for source in names if not source.endswith("/")]))


def _refuse_part_of_a_table(filesystem: Any, folders: set[str], url: Url) -> None:
    """Stops if one of the folders lies in a table whose log would not be copied with the files."""
    around = {str(above) for folder in map(PurePosixPath, folders) for above in (folder, *folder.parents)}
    for folder in sorted(around - {".", "/"}):
        with suppress(PermissionError, FileNotFoundError):  # the rights may end at the table's own folder
            names = {posixpath.basename(name.rstrip("/")) for name in filesystem.ls(folder, detail=False)}
            if names & _LOGS or ("metadata" in names and filesystem.glob(f"{folder}/{_ICEBERG_LOG}")):
                raise InputError(
                    f"{url} is part of {posixpath.basename(folder)}, a table with a log or an unfinished "
                    "job, so its files may hold deleted rows or lack some. Give that table's own folder."
                )
