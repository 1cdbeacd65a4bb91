"""A path, a glob or standard input to one table."""

import codecs
import glob
import gzip
import re
import sys
import tempfile
import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from os import PathLike, fspath
from os.path import commonpath
from pathlib import Path
from typing import IO, Any

import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import ValueLabels, stack_places
from reportgen.inputs.limits import check_rows, check_unpacked
from reportgen.inputs.names import did_you_mean, name_key, quote
from reportgen.inputs.numbers import TEXT
from reportgen.inputs.options import FormatOptions
from reportgen.inputs.readers.delimited import TextFile, read_delimited
from reportgen.inputs.readers.delta import DELTA_LOG, delta_table_around, read_delta
from reportgen.inputs.readers.evaluation_logs import (
    harness_logs,
    harness_logs_in,
    refuse_tasks_with_other_marks,
    with_task,
)
from reportgen.inputs.readers.extra_rows import without_extra_rows, without_totals
from reportgen.inputs.readers.folders import read_parquet_folder, refuse_unfinished_jobs, refuse_unread_logs
from reportgen.inputs.readers.formats import read_parquet
from reportgen.inputs.readers.json_records import read_json
from reportgen.inputs.readers.other_tools import read_other
from reportgen.inputs.readers.table import Table, Wanted
from reportgen.inputs.readers.workbook import read_workbook

_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*\{|[\[{]\s*$)')
GZIP = b"\x1f\x8b"
PARQUET = b"PAR1"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_FORMATS = (".zip", ".bz2", ".xz", ".zst", ".7z", ".pkl", ".npy", ".rds")


def files_of(source: str | PathLike[str]) -> list[Path]:
    """Returns the file of that name, those that it matches as a glob, or a folder's logs, by name."""
    pattern = fspath(source)
    if "://" in pattern:  # not shown, as it may hold a password
        raise InputError(
            "The data is given as a URL. Download a file first; for a database, put the URL in an "
            f"environment variable and give {flag('database_env')} and {flag('query')}."
        )
    try:
        path = Path(pattern).expanduser()
        if path.exists():
            return (path.is_dir() and harness_logs_in(path)) or [path]
        matches = sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207 (may be absolute)
        if files := [match for match in matches if match.is_file()]:
            return files
        beside = [entry.name for entry in path.parent.glob("*")]
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"{quote(pattern)} is not a path that can be read. Check it.") from error
    hint = did_you_mean(path.name, beside, 3)
    missing = "No file matches" if glob.has_magic(pattern) else "There is no file"
    raise InputError(f"{missing} {pattern!r}. {hint or 'Check the path.'}")


def read_files(source: str | PathLike[str], wanted: Wanted, formats: FormatOptions) -> Table:
    """Returns one table with the rows of all the files that `source` names, or of standard input for `-`."""
    if source == "-":
        return _read_file(None, "standard input", wanted, formats)
    try:
        parts = parts_of(source)
    except OSError as error:
        raise _unreadable(Path(source).name, error) from error
    files = list(parts)
    if len(files) > 1:  # one file's text, such as 0,5, may say how another's is to be read
        wanted = replace(wanted, predictions=frozenset())
    tables, rows = [], 0
    logs = harness_logs(files, has_model_column=bool(formats.model_column or wanted.rows))
    names = {}
    if name_key(formats.model_column) == "file":
        names = {file: log.model for file, log in logs.items()} or _model_names(files)
    for path in files[:1] if wanted.rows else files:
        if parts[path]:
            table = without_totals(read_delta(path, parts[path], wanted), wanted)
        else:
            table = _read_file(path, path.name, wanted, formats)
        if logs:
            table = with_task(table, logs[path].task)
        if names and not table.matches("file"):
            table = table.with_column("file", pd.Series([names[path]] * table.rows, dtype=TEXT))
        tables.append(table)
        rows += tables[-1].rows
        check_rows(rows, Path(source).name)
    if len(tables) == 1:
        return tables[0]
    refuse_tasks_with_other_marks(dict(zip(logs.values(), tables, strict=False)), wanted)
    return _joined(tables, f"{Path(source).name} ({len(tables)} files)", wanted)


def parts_of(source: str | PathLike[str]) -> dict[Path, list[Path]]:
    """Returns the files and folders to read. A Delta table comes once, with the paths chosen within it."""
    paths = files_of(source)
    is_one_named_file = paths == [Path(source).expanduser()] and paths[0].is_file()
    if not is_one_named_file:
        refuse_unfinished_jobs(paths)
    parts: dict[Path, list[Path]] = {}
    for path in paths:
        # A glob also finds the log, and the .bin files of deletion vectors.
        may_be_of_table = _may_be_parquet(path) or path.suffix == ".bin" or DELTA_LOG in path.parts
        if may_be_of_table and (root := delta_table_around(path)):
            parts.setdefault(root, []).append(path)
        else:
            parts[path] = []
    refuse_unread_logs(path for path, in_delta in parts.items() if not in_delta and _may_be_parquet(path))
    return parts


def _may_be_parquet(path: Path) -> bool:
    return path.is_dir() or path.suffix == ".parquet"


def _model_names(files: Sequence[Path]) -> dict[Path, str]:
    """Returns the model that each file holds, for `--model-column file`."""
    # A forecast hub has a folder for each model, with a file for each round: MODEL/2024-01-06-MODEL.csv.
    if all(re.match(rf"\d{{4}}-\d\d-\d\d-{re.escape(file.parent.name)}\.", file.name) for file in files):
        return {file: file.parent.name for file in files}
    # Runs in folders of their own often have files of one name, or of one but for a time stamp.
    if len({file.stem for file in files}) < len(files):
        shared = commonpath([file.absolute() for file in files])
        return {file: str(file.absolute().relative_to(shared)) for file in files}
    tasks = {re.sub(r"\d{4}-\d\d-\d\dT.*", "", file.stem) for file in files}
    has_a_folder_each = len({file.parent.name for file in files}) == len(files)
    is_by_folder = len(files) > 1 and len(tasks) == 1 and has_a_folder_each
    return {file: file.parent.name if is_by_folder else file.stem for file in files}


def _read_file(path: Path | None, name: str, wanted: Wanted, formats: FormatOptions) -> Table:
    """Returns the table in one file or folder, or in standard input if `path` is None.

    The format mostly shows in the first bytes, so that a pipe needs no name.
    """
    if name.lower().endswith(_OTHER_FORMATS):  # else the message would blame the encoding
        raise InputError(
            f"{name} is in a format that is not read. Unpack it, or save it as CSV (which may be gzipped), "
            "Parquet, Feather, xlsx or JSON Lines."
        )
    try:
        if path and path.is_dir():
            return without_totals(read_parquet_folder(path, name, wanted), wanted)
        with _plain_file(path, name) as plain:
            if table := read_other(plain, name, wanted, known_encoding(formats.encoding)):
                return without_totals(table, wanted)
            start = first_bytes(plain)
            if start.startswith(PARQUET):
                return without_totals(read_parquet(plain, name, wanted), wanted)
            if start.startswith(_WORKBOOKS):
                return without_extra_rows(
                    read_workbook(plain, name, wanted, formats.sheet, formats.decimal), wanted
                )
            text = TextFile(plain, name, known_encoding(formats.encoding))
            first_line = next((line for line in text.lines() if line.strip()), "")
            if _JSON_START.match(first_line) or re.search(r"(?i)\.(jsonl?|ndjson)\b", name):
                return without_totals(read_json(text, wanted), wanted)
            return without_extra_rows(read_delimited(text, wanted), wanted)
    except UnicodeError as error:
        raise not_text(name, formats.encoding) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged or unfinished gzip file. Copy or write it again.") from error
    except OSError as error:
        raise _unreadable(name, error) from error


def not_text(name: str, encoding: str | None) -> InputError:
    """Returns the error for a file that is not text in that encoding."""
    return InputError(
        f"{name} is not {encoding or 'UTF-8'} text. Name its encoding with {flag('encoding')}: usually "
        "cp1252 (Excel on Windows), utf-16 (Excel's Unicode text), utf-16-le, latin-1, gb18030 or shift_jis."
    )


def _unreadable(name: str, error: OSError) -> InputError:
    """Returns the error for a file that the operating system will not open or read."""
    return InputError(f"{name} cannot be read ({error.strerror}). Check the file and its rights.")


def known_encoding(name: str | None) -> str | None:
    """Returns Python's own name for the encoding, or None if none was given."""
    try:
        "".encode(name or "utf-8")
    except (LookupError, ValueError):
        raise InputError(
            f"{flag('encoding', quote(name))} is unknown. Try cp1252, utf-16 or latin-1."
        ) from None
    return name and codecs.lookup(name).name


def first_bytes(path: Path) -> bytes:
    """Returns the first four bytes, which show most binary formats."""
    with path.open("rb") as file:
        return file.read(4)


@contextmanager
def _plain_file(path: Path | None, name: str) -> Iterator[Path]:
    """Yields a file that can be read twice. Pipes and gzip are copied to a private temporary one.

    Where the system allows, the copy has no name, so that it is gone however the process ends.
    """
    with ExitStack() as stack:

        def copy(stream: IO[bytes] | gzip.GzipFile) -> Path:
            """Returns the path of a temporary file with the stream's bytes."""
            if sys.platform == "linux":
                nameless = stack.enter_context(tempfile.TemporaryFile())
                target = Path(f"/proc/self/fd/{nameless.fileno()}")
            else:
                target = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="reportgen-")), "table")
            with target.open("wb") as file:
                file.writelines(_blocks(stream, name))
            return target

        if path is None:
            if sys.stdin is None or sys.stdin.isatty():
                raise InputError("Nothing is piped to standard input. Pipe a table in, or name a file.")
            path = copy(sys.stdin.buffer)
        elif not path.is_file():
            path = copy(stack.enter_context(path.open("rb")))
        if first_bytes(path).startswith(GZIP):
            with gzip.open(path) as stream:
                deque(_blocks(stream, name), maxlen=0)  # so that too large a file never reaches the disk
                stream.seek(0)
                path = copy(stream)
        yield path


def _blocks(stream: IO[bytes] | gzip.GzipFile, name: str) -> Iterator[bytes]:
    """Yields the stream's bytes in blocks, and stops once they pass the limit."""
    size = 0
    while block := stream.read(2**20):
        size += len(block)
        check_unpacked(size, name)
        yield block


def _joined(tables: list[Table], name: str, wanted: Wanted) -> Table:
    """Returns the tables end to end. Columns are matched by name, so their order may differ."""
    filled = [table for table in tables if table.rows] or tables[:1]
    first = filled[0]
    for table in filled:
        for column in table.header:
            if name_key(column) in wanted.names:
                first.position(column)  # raises if the first file lacks a named column that another has

    cells: dict[int, pd.Series[Any]] = {}
    value_labels = {}
    for i in first.cells:
        column = first.header[i]
        is_needed = name_key(column) in wanted.names or (wanted.everything and column.strip())
        places = [sorted(table.cells.keys() & table.matches(column)) for table in filled]
        if is_needed and len(first.matches(column)) == 1:
            places = [[table.position(column)] for table in filled]
        if all(places):
            parts = [table.cells[positions[0]] for table, positions in zip(filled, places, strict=True)]
            cells[i] = pd.concat(parts, ignore_index=True)
            labels = [
                t.value_labels.get(positions[0], {}) for t, positions in zip(filled, places, strict=True)
            ]
            value_labels[i] = _shared_labels(labels, column, name) if is_needed else {}
    return replace(
        first,
        name=name,
        cells=cells,
        value_labels=value_labels,
        rows=sum(table.rows for table in filled),
        place=stack_places([(table.rows, table.place) for table in filled]),
        dropped=tuple(part for table in tables for part in table.dropped),
        notes=tuple(note for table in tables for note in table.notes),
    )


def _shared_labels(of_each_file: list[ValueLabels], column: str, name: str) -> ValueLabels:
    """Returns a column's value labels from all the files, which must agree on what each number means."""
    shared: dict[float, str] = {}
    for labels in of_each_file:
        for number, label in labels.items():
            if shared.setdefault(number, label) != label:
                raise InputError(
                    f"In {name}, {number:g} in {quote(column)} stands for {quote(shared[number])} in one "
                    f"file and for {quote(label)} in another. Code them alike, or decode the column."
                )
    return shared
