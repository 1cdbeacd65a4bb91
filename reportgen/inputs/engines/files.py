"""Large Parquet, Delta and CSV files as a table of embedded DuckDB."""

import gzip
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from glob import escape
from pathlib import Path
from typing import Any

import duckdb
import narwhals as nw
import pyarrow as pa
import pyarrow.parquet

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Spelling
from reportgen.inputs.engines.find import files_below
from reportgen.inputs.engines.lazy_table import LazyTable, errors_explained
from reportgen.inputs.engines.native import by_position, column_at
from reportgen.inputs.names import name_key
from reportgen.inputs.options import FormatOptions
from reportgen.inputs.readers.delimited import Layout, TextFile, find_layout
from reportgen.inputs.readers.delta import delta_rows
from reportgen.inputs.readers.files import GZIP, first_bytes, known_encoding, not_text
from reportgen.inputs.readers.folders import partition_schema, refuse_tables_below
from reportgen.inputs.readers.table import Wanted
from reportgen.stats.threads import cores

_ENCODINGS = {
    None: "utf-8",
    "utf-8": "utf-8",
    "utf-8-sig": "utf-8",
    "utf-16": "utf-16",
    "iso8859-1": "latin-1",
}
"""Python's name for each encoding that DuckDB reads without an extension, with DuckDB's."""
_MEGABYTES, _MEGABYTES_FOR_A_CORE = 300, 100
_BYTES_OF_HEAD = 2**22


def open_files(
    kind: str, parts: dict[Path, list[Path]], name: str, wanted: Wanted, formats: FormatOptions
) -> LazyTable:
    """Returns the files as one table. `kind` is "delta", "parquet" or "text"."""
    if name_key(formats.model_column) == "file" and len(parts) > 1:
        raise InputError(
            f"{name} is too large for {flag('model_column', 'file')}. Put each model's name in a column."
        )
    spelling = Spelling(formats.decimal, formats.date_order)
    with errors_explained(name):
        if kind == "text":
            return _of_text(list(parts), name, wanted, formats)
        if kind == "parquet":
            relation = _of_parquet(list(parts), name)
        else:
            ((root, chosen),) = parts.items()
            rows, schema = delta_rows(root, chosen)
            relation = _connection(schema).from_arrow(rows)
        return LazyTable(name, *by_position(relation), is_of_files=True, spelling=spelling)


@cache
def _scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    """Returns a private folder for what DuckDB cannot hold in memory. It goes when the process ends."""
    return tempfile.TemporaryDirectory(prefix="reportgen-")


def _connection(schema: Any = ()) -> duckdb.DuckDBPyConnection:
    """Returns a DuckDB in memory that fetches no extension, and so opens no connection.

    DuckDB shows all times in one zone, which is to be the zone that the Arrow `schema` has.
    """
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "threads": cores(None),
            "memory_limit": f"{_MEGABYTES + _MEGABYTES_FOR_A_CORE * cores(None)}MB",
            "temp_directory": tempfile.mkdtemp(dir=_scratch_folder().name),
        }
    )
    connection.execute("SET enable_progress_bar = false")
    connection.execute("SET enable_external_file_cache = false")  # it would fill the memory with files
    zones = [zone for field in schema if (zone := getattr(field.type, "tz", None))]
    for zone in ("UTC", *zones[:1]):
        with suppress(duckdb.Error):
            connection.execute("SET TimeZone = ?", [zone])
    return connection


def _of_parquet(paths: Sequence[Path], name: str) -> duckdb.DuckDBPyRelation:
    """Returns the rows of Parquet files. As for small ones, only a folder's partitions become columns."""
    files = [file for path in paths for file in files_below(path)]
    schema, partitions = pyarrow.parquet.read_schema(files[0]), {}
    if paths[0].is_dir():
        refuse_tables_below(paths[0], name)
        found = partition_schema((file.relative_to(paths[0]) for file in files), schema)
        own = (field for field in found if field.name not in schema.names)
        partitions = {field.name: "BIGINT" if field.type == pa.int64() else "VARCHAR" for field in own}
    options = "hive_types = $types, hive_partitioning = true" if partitions else "hive_partitioning = false"
    types = ", ".join(f"{_quoted(column)}: {_quoted(kind)}" for column, kind in partitions.items())
    # Parameters would make DuckDB run the query at once.
    source = (
        f"read_parquet({_listed(files)}, union_by_name = true, {options.replace('$types', f'{{{types}}}')})"
    )
    relation = _connection(schema).sql(f"FROM {source}")
    # pandas stores an unnamed index as a column: those are row names.
    kept = [place for place, column in enumerate(relation.columns) if not column.startswith("__index_level_")]
    return relation.select(", ".join(f"#{place + 1}" for place in kept))


def _of_text(files: Sequence[Path], name: str, wanted: Wanted, formats: FormatOptions) -> LazyTable:
    """Returns the rows of text files, as text. Their layout is found as that of a small file is."""
    encoding = known_encoding(formats.encoding)
    if encoding not in _ENCODINGS:
        raise InputError(
            f"{name} is too large to be read as {formats.encoding}. Convert it to UTF-8, as with iconv, or "
            f"give {flag('encoding')} as latin-1 or utf-16 if one of those fits."
        )
    alike: dict[tuple[Any, ...], list[Path]] = {}
    layouts = {file: _layout_of(file, wanted, formats) for file in files}
    for file, layout in layouts.items():
        shape = (layout.separator, layout.header_line, layout.first_width, *layout.header)
        alike.setdefault(shape, []).append(file)
    first = layouts[files[0]]
    queries = [_query_of(group, layouts[group[0]], first.header, encoding) for group in alike.values()]
    frame, _names = by_position(_connection().sql(" UNION ALL ".join(queries)))
    spelling = Spelling(formats.decimal, formats.date_order, doubt_dots=first.separator == ";")
    table = LazyTable(name, frame, first.header, is_of_files=True, is_text=True, spelling=spelling)
    # Files that were joined end to end repeat their header.
    named = [place for place, column in enumerate(first.header) if name_key(column) in wanted.names]
    if len(named) < 2:
        return table
    is_header = nw.all_horizontal(
        *((nw.col(column_at(place)) == first.header[place]).fill_null(False) for place in named),
        ignore_nulls=True,
    )
    return replace(table, frame=frame.filter(~is_header))


def _layout_of(file: Path, wanted: Wanted, formats: FormatOptions) -> Layout:
    """Returns the layout that the file's first lines show, or stops if DuckDB cannot follow it."""
    with tempfile.TemporaryDirectory(prefix="reportgen-") as folder:
        head = file
        if first_bytes(file).startswith(GZIP):
            head = Path(folder, "head")
            with gzip.open(file) as stream:
                head.write_bytes(stream.read(_BYTES_OF_HEAD))
        try:
            layout = find_layout(TextFile(head, file.name, known_encoding(formats.encoding)), wanted)
        except UnicodeError as error:
            raise not_text(file.name, formats.encoding) from error
    if layout.separator == " ":
        raise InputError(
            f"{file.name} is too large to be read with spaces between its cells. Save it as Parquet, or with "
            "commas or tabs."
        )
    return layout


def _query_of(files: Sequence[Path], layout: Layout, header: Sequence[str], encoding: str | None) -> str:
    """Returns the query for files of one layout, with their columns in the order of the `header`."""
    places = list(range(len(header)))
    if layout.header != header:
        own, keys = list(map(name_key, layout.header)), list(map(name_key, header))
        if sorted(own) != sorted(set(keys)):
            raise InputError(
                f"{files[0].name} has other columns than the first file. Large files must all have the same."
            )
        places = list(map(own.index, keys))
    width = max(layout.first_width, len(layout.header))
    columns = ", ".join(f"'{column_at(place)}': 'VARCHAR'" for place in range(width))
    gaps = "['', 'NA']" if layout.bare_na_is_gap else "''"
    compression = "gzip" if first_bytes(files[0]).startswith(GZIP) else "none"
    return (
        f"SELECT {', '.join(map(column_at, places))} FROM read_csv({_listed(files)}, auto_detect = false, "
        f"header = false, skip = {layout.header_line}, delim = {_quoted(layout.separator)}, quote = '\"', "
        f"escape = '\"', columns = {{{columns}}}, nullstr = {gaps}, allow_quoted_nulls = false, "
        f"encoding = '{_ENCODINGS[encoding]}', compression = '{compression}', hive_partitioning = false)"
    )


def _listed(files: Sequence[Path]) -> str:
    """Returns the paths as a list in SQL. DuckDB would take [, * and ? in a name for a pattern."""
    return f"[{', '.join(_quoted(escape(str(file.absolute()))) for file in files)}]"


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
