"""Delta tables, which are read by their log: the folder also holds the files of deleted rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import pyarrow as pa

from reportgen.errors import InputError, flag
from reportgen.inputs.names import one_line
from reportgen.inputs.readers.arrow_tables import arrow_errors_explained, table_of_dataset, table_of_scan
from reportgen.inputs.readers.table import Table, Wanted

DELTA_LOG = "_delta_log"


def delta_table_around(path: Path) -> Path | None:
    """Returns the folder of the Delta table that `path` is or lies in, or None if there is none."""
    path = path.resolve()
    return next((folder for folder in (path, *path.parents) if (folder / DELTA_LOG).is_dir()), None)


def read_delta(root: Path, chosen: Sequence[Path], wanted: Wanted) -> Table:
    """Returns the current rows of the table at `root` that lie in the `chosen` files and folders."""
    name = root.name
    try:
        import deltalake
    except ImportError as error:
        raise InputError(
            f"{name} is a Delta table, and only its log says which files hold its current rows. Install the "
            "extra reportgen-audit[delta] to read it, or its library alone: pip install deltalake"
        ) from error

    with arrow_errors_explained(name, "Delta table"):
        try:
            table = deltalake.DeltaTable(root)
            files = _chosen_files(table, root, chosen)
            if files is None:
                schema = pa.schema(table.schema().to_arrow())
                return table_of_scan(schema.names, partial(_scan, table, schema), name, wanted)
            return table_of_dataset(_dataset_of(table, root, files), name, wanted)
        except deltalake.exceptions.DeltaError as error:
            raise InputError(
                f"The Delta table {name} cannot be read ({one_line(error)}). Give the table's own folder "
                f"and choose rows with {flag('where')}, or export its current rows to Parquet."
            ) from error


def delta_rows(root: Path, chosen: Sequence[Path]) -> tuple[Any, Any]:
    """Returns the same rows unread, as an Arrow source that an engine can scan again and again, and their
    schema."""
    import deltalake

    table = deltalake.DeltaTable(root)
    schema, files = pa.schema(table.schema().to_arrow()), _chosen_files(table, root, chosen)
    if files is None and table.protocol().min_reader_version > 1:  # it may have deletion vectors
        return _Stream(table, schema), schema
    return _dataset_of(table, root, files or _current_files(table, root)), schema


@dataclass(frozen=True)
class _Stream:
    """All of a table's rows, from the start each time. Unlike a dataset, it cannot skip files."""

    table: Any
    schema: Any

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        return _scan(self.table, self.schema, self.schema.names).__arrow_c_stream__(requested_schema)


def _chosen_files(table: Any, root: Path, chosen: Sequence[Path]) -> set[Path] | None:
    """Returns the current files that lie in the `chosen` files and folders, or None if all of them do."""
    current, places = _current_files(table, root), {path.resolve() for path in chosen}
    files = {file for file in current if not places.isdisjoint((file, *file.parents))}
    if current and not files:
        raise InputError(
            f"The path lies in the Delta table {root.name}, but holds none of its current rows. Give the "
            f"table's own folder, and choose rows with {flag('where')}."
        )
    return None if files == current else files


def _current_files(table: Any, root: Path) -> set[Path]:
    """Returns the files that the log names. A shallow clone's lie elsewhere, and are not fetched."""
    paths = pa.table(table.get_add_actions())["path"].to_pylist()
    if any(urlsplit(path).scheme or Path(path).is_absolute() for path in paths):
        raise InputError(
            f"The Delta table {root.name} keeps its rows outside its folder, as a shallow clone does. Make a "
            "deep clone, or export its current rows to Parquet."
        )
    return {root / unquote(path) for path in paths}


def _scan(table: Any, schema: Any, columns: list[str]) -> Any:
    """Returns a reader of whole columns, which honours deletion vectors and renamed columns."""
    # In one partition, the rows come in the same order each time, so a seed gives the same intervals.
    batches = table.scan(columns, session_config={"datafusion.execution.target_partitions": 1})
    return pa.RecordBatchReader.from_stream(batches).cast(pa.schema(map(schema.field, columns)))


def _dataset_of(table: Any, root: Path, files: set[Path]) -> Any:
    """Returns some of the table's files. deltalake refuses this for a table with deletion vectors."""
    import pyarrow.dataset
    import pyarrow.fs

    disk = pyarrow.fs.SubTreeFileSystem(str(root), pyarrow.fs.LocalFileSystem())
    whole = table.to_pyarrow_dataset(filesystem=disk)
    parts = [part for part in whole.get_fragments() if root / part.path in files]
    parts.sort(key=lambda part: part.path)
    return pyarrow.dataset.FileSystemDataset(parts, whole.schema, whole.format, disk)
