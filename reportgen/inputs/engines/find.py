"""Whether a source is for an engine: a lazy frame always is, and files are once they pass a limit."""

import gzip
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from reportgen.errors import InputError
from reportgen.inputs import limits
from reportgen.inputs.options import ColumnOptions, EngineOptions, FormatOptions
from reportgen.inputs.readers.delta import DELTA_LOG
from reportgen.inputs.readers.files import GZIP, PARQUET, first_bytes, parts_of
from reportgen.inputs.readers.formats import unpacked_size
from reportgen.inputs.readers.table import Table, Wanted

if TYPE_CHECKING:
    from reportgen.inputs.engines.lazy_table import LazyTable

_LAZY_FRAMES = {
    ("duckdb", "DuckDBPyRelation"),
    ("polars", "LazyFrame"),
    ("dask", "DataFrame"),
    ("dask_expr", "DataFrame"),
    ("pyspark", "DataFrame"),
    ("reportgen", "LazyTable"),
}
"""The package and the name of each class."""
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".psv", ".tab", ".dat")
_FEWEST_BYTES_IN_A_LINE = 4


@dataclass(frozen=True, eq=False)
class Request:
    """What the audit needs of one table."""

    columns: ColumnOptions
    formats: FormatOptions
    engine: EngineOptions
    wanted: Wanted
    needs_every_row: str | None = None
    """Why the rows may be neither counted nor sampled, as a sentence with advice."""
    applies_where: bool = True
    """It must not if another table or an array is paired with these rows."""
    may_count: bool = True
    may_weigh: bool = True
    is_scored: bool = True
    """It is not if its rows only train."""


def from_engine(source: Any, request: Request) -> Table | None:
    """Returns the rows that an engine gives for the source, or None if the source is not for an engine."""
    table = lazy_table(source, request.wanted, request.formats)
    if table is None:
        return None
    from reportgen.inputs.engines.reduce import reduced

    return reduced(table, request)


def lazy_table(source: Any, wanted: Wanted, formats: FormatOptions) -> "LazyTable | None":
    """Returns the source as a table on an engine, or None if it is to be read in the ordinary way."""
    if (type(source).__module__.partition(".")[0].lstrip("_"), type(source).__name__) in _LAZY_FRAMES:
        from reportgen.inputs.engines.lazy_table import LazyTable

        return source if isinstance(source, LazyTable) else LazyTable.of_frame(source, formats)
    if not isinstance(source, str | PathLike) or source == "-":
        return None
    with suppress(OSError, EOFError, pa.ArrowException):  # the ordinary reader says what is wrong
        parts = parts_of(source)
        if kind := _kind_if_large(parts, wanted):
            name = Path(source).name + (f" ({len(parts)} files)" if len(parts) > 1 else "")
            _require_duckdb(name)
            from reportgen.inputs.engines.files import open_files

            return open_files(kind, parts, name, wanted, formats)
    return None


def files_below(path: Path) -> list[Path]:
    """Returns a file, or a folder's files but for those whose names start with _ or a dot."""
    if not path.is_dir():
        return [path]
    found = (file for file in sorted(path.rglob("*")) if file.is_file())
    return [file for file in found if not any(part[0] in "_." for part in file.relative_to(path).parts)]


def _kind_if_large(parts: dict[Path, list[Path]], wanted: Wanted) -> str | None:
    """Returns "delta", "parquet" or "text" if all the files are of that kind and too large to be read."""
    paths = list(parts)
    if any(parts.values()):
        return "delta" if len(paths) == 1 and _is_large_delta(paths[0]) else None
    files = [file for path in paths for file in files_below(path)]
    if not files or not all(file.is_file() for file in files):  # a pipe can be read only once
        return None
    if first_bytes(files[0]) == PARQUET:
        is_plain = not any(path.is_dir() and any(path.rglob(DELTA_LOG)) for path in paths)
        return "parquet" if is_plain and _is_large_parquet(files, wanted) else None
    is_text = all(path.name.lower().removesuffix(".gz").endswith(_TEXT_SUFFIXES) for path in paths)
    return "text" if is_text and files == paths and _is_large_text(files) else None


def _is_large_parquet(files: Sequence[Path], wanted: Wanted) -> bool:
    """Returns whether the files' footers show too many rows, or one file's columns unpack to too much."""
    import pyarrow.parquet

    rows = 0
    for file in files:
        footer = pyarrow.parquet.read_metadata(file)
        rows += footer.num_rows
        if rows > limits.MAX_ROWS:
            return True
    names = footer.schema.names
    read = {names[place] for place in wanted.positions(names)}
    is_long = rows > limits.MOST_COLLECTED  # a short table of huge cells is no work for an engine
    return len(files) == 1 and is_long and unpacked_size(footer, read) > limits.MAX_UNPACKED_BYTES


def _is_large_delta(root: Path) -> bool:
    """Returns whether the table's current files hold too many rows."""
    try:
        import deltalake
    except ImportError:
        return False
    with suppress(deltalake.exceptions.DeltaError, KeyError):
        rows = pa.table(deltalake.DeltaTable(root).get_add_actions())["num_records"].to_pylist()
        return sum(filter(None, rows)) > limits.MAX_ROWS
    return False


def _is_large_text(files: Sequence[Path]) -> bool:
    """Returns whether the files have too many lines, or a long one that is gzipped unpacks to too much."""
    is_packed = {file: first_bytes(file).startswith(GZIP) for file in files}
    # Rows of scores shrink by a factor of ten at the most.
    most_bytes = sum(file.stat().st_size * (10 if is_packed[file] else 1) for file in files)
    if most_bytes < _FEWEST_BYTES_IN_A_LINE * limits.MAX_ROWS:
        return False
    lines = -len(files)
    for file in files:
        unpacked = 0
        with gzip.open(file) if is_packed[file] else file.open("rb") as stream:
            while block := stream.read(2**20):
                lines += block.count(b"\n")
                unpacked += len(block) * is_packed[file]
                if lines > limits.MAX_ROWS or unpacked > limits.MAX_UNPACKED_BYTES:
                    return lines > min(limits.MOST_COLLECTED, limits.MAX_ROWS)
    return False


def _require_duckdb(name: str) -> None:
    """Stops if DuckDB is not installed."""
    try:
        import duckdb  # noqa: F401
    except ImportError as error:
        raise InputError(
            f"{name} is too large to be read whole, so DuckDB must go through its rows. Install the extra "
            "reportgen-audit[large], or its library alone: pip install duckdb"
        ) from error
