"""Folders of Parquet files, and the folders whose files are not simply the rows of a table.

Delta, Iceberg and Hudi keep the files of deleted and replaced rows beside the current ones, and only their
logs tell the two apart. A Spark job that has not finished has written only some of its rows.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from reportgen.errors import InputError, flag
from reportgen.inputs.readers.arrow_tables import arrow_errors_explained, table_of_dataset
from reportgen.inputs.readers.delta import DELTA_LOG
from reportgen.inputs.readers.table import Table, Wanted

_LOGS_NOT_READ = {
    ".hoodie": "a Hudi table",
    "metadata/*.metadata.json*": "an Iceberg table",
    "snapshot/snapshot-[0-9]*": "a Paimon table",
    "_spark_metadata": "the output of a Spark stream",
}
"""What a folder is, by a pattern that its log matches."""
_WORK_IN_PROGRESS = ("_temporary", ".spark-staging-*")
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


def refuse_unread_logs(paths: Iterable[Path]) -> None:
    """Stops if a path is, or lies in, a table whose log reportgen cannot read."""
    folders = {path if path.is_dir() else path.parent for path in map(Path.resolve, paths)}
    for folder in sorted({above for start in folders for above in (start, *start.parents)}):
        _refuse_unread_log(folder)


def refuse_unfinished_jobs(paths: Iterable[Path]) -> None:
    """Stops if a path is, or lies in, the output of a Spark or Hadoop job that has not finished."""
    for folder in sorted({path if path.is_dir() else path.parent for path in map(Path.resolve, paths)}):
        for above in (folder, *folder.parents):
            if above.name == "_temporary":
                _refuse_unfinished_job(above.parent)
        while "=" in folder.name:  # a partition, whose job works in the table's own folder
            folder = folder.parent
        _refuse_unfinished_job(folder)


def _refuse_unread_log(folder: Path) -> None:
    """Stops if the folder holds the log of a table format that is not read."""
    for pattern, kind in _LOGS_NOT_READ.items():
        if any(folder.glob(pattern)):
            raise InputError(
                f"{folder.name} is {kind}. Its files may hold deleted or repeated rows, and reportgen "
                "cannot read the log that says which. Export its current rows to Parquet, or give them with "
                f"{flag('database_env')} and {flag('query')}."
            )


def _refuse_unfinished_job(folder: Path) -> None:
    """Stops if the folder holds the working files of a job."""
    for pattern in _WORK_IN_PROGRESS:
        for leftover in folder.glob(pattern):
            raise InputError(
                f"{folder.name} holds {leftover.name}, so the job that writes it is still running or has "
                f"failed, and rows may be missing. Let it finish or run it again; if all the rows are there, "
                f"remove {leftover.name}."
            )


def read_parquet_folder(folder: Path, name: str, wanted: Wanted) -> Table:
    """Returns the rows of all files below `folder`, but for those whose names start with _ or a dot.

    Partitions such as region=north become columns.
    """
    import pyarrow.dataset

    refuse_tables_below(folder, name)
    hint = "For other files in a folder, give a glob such as 'folder/*.csv'."
    with arrow_errors_explained(name, "folder of Parquet files", hint):
        files = pyarrow.dataset.dataset(folder, format="parquet")
        # Left alone, Arrow takes the first file's columns and types for those of all.
        schemas = [file.physical_schema for file in files.get_fragments()]
        stored = pa.unify_schemas(schemas or [files.schema], promote_options="permissive")
        partitions = partition_schema((Path(file).relative_to(folder) for file in files.files), stored)
        dataset = pyarrow.dataset.dataset(
            folder,
            schema=pa.unify_schemas([stored, partitions]),
            format="parquet",
            partitioning=pyarrow.dataset.partitioning(partitions, flavor="hive"),
        )
        return table_of_dataset(dataset, name, wanted)


def refuse_tables_below(top: Path, name: str) -> None:
    """Stops if any folder below `top` is a table with a log, or an unfinished job."""
    for place, subfolders, _files in os.walk(top):
        folder = Path(place)
        if DELTA_LOG in subfolders:
            raise InputError(
                f"{name} holds the Delta table {folder.name}, which must be read by its log. Give that "
                "table's own folder."
            )
        if subfolders:
            _refuse_unread_log(folder)
            _refuse_unfinished_job(folder)
        subfolders[:] = [child for child in subfolders if not child.startswith(("_", "."))]


def partition_schema(files: Iterable[Path], stored: Any) -> Any:
    """Returns the columns that the folders' names give. They are text unless all are plain integers.

    Arrow's own guess would turn the code 01 into the number 1.
    """
    values: dict[str, set[str]] = {}
    for file in files:
        for key, sign, value in (part.partition("=") for part in file.parent.parts):
            if sign:
                values.setdefault(unquote(key), set()).add(value)

    def type_of(key: str) -> Any:
        if key in stored.names:
            return stored.field(key).type
        are_integers = all(map(_PLAIN_INTEGER.fullmatch, values[key] - {_HIVE_NULL}))
        return pa.int64() if are_integers else pa.string()

    return pa.schema([(key, type_of(key)) for key in values])
