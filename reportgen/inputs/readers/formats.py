"""Parquet and JSON Lines, and cells that come with a type."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from reportgen.errors import InputError
from reportgen.inputs.limits import check_rows, check_unpacked
from reportgen.inputs.names import one_line
from reportgen.inputs.numbers import TEXT
from reportgen.inputs.readers.delimited import TextFile
from reportgen.inputs.readers.table import NO_GROUPING, TOP_ROWS, Table, Wanted, at_line

_LINES_AT_ONCE = 200


def read_parquet(path: Path, name: str, wanted: Wanted) -> Table:
    """Returns the wanted columns of a Parquet file."""
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            # pandas stores an unnamed index as a column: those are row names.
            header = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
            positions = wanted.positions(header, _first_cells(file, header))
            names = list(dict.fromkeys(header[i] for i in positions))
            if wanted.rows and file.metadata.num_rows:
                read = next(file.iter_batches(wanted.rows, columns=names))
            else:
                check_rows(file.metadata.num_rows, name)
                check_unpacked(unpacked_size(file.metadata, set(names)), name)
                read = file.read(columns=names)
        read.validate(full=True)
        cells = {
            i: read[read.schema.names.index(header[i])].to_pandas().reset_index(drop=True) for i in positions
        }
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise damaged(name, "Parquet file", error) from error
    return Table(name, header, cells, read.num_rows, at_line(range(1, read.num_rows + 1), name, "row"))


def _first_cells(file: Any, header: list[str]) -> Callable[[int], list[Any]]:
    """Returns a function that gives a column's first cells, to judge whether it may mark groups.

    Fractions and nested values cannot, which shows in the schema, so they are not read.
    """
    types = pa.types
    fields = [f for f in file.schema_arrow if not (types.is_floating(f.type) or types.is_nested(f.type))]
    first = next(file.iter_batches(TOP_ROWS, columns=[field.name for field in fields]), None)
    cells = {} if first is None else {name: first.column(i) for i, name in enumerate(first.schema.names)}
    return lambda i: cells[header[i]].to_pandas().tolist() if header[i] in cells else NO_GROUPING


def unpacked_size(metadata: Any, names: set[str]) -> int:
    """Returns how many bytes the named columns take when uncompressed."""
    columns = [
        i for i in range(metadata.num_columns) if metadata.schema.column(i).path.split(".")[0] in names
    ]
    groups = [metadata.row_group(i) for i in range(metadata.num_row_groups)]
    return sum(group.column(i).total_uncompressed_size for group in groups for i in columns)


def read_json_lines(file: TextFile, wanted: Wanted) -> Table:
    """Returns the wanted fields of a file with one JSON object on each line. Any line may bring new ones."""
    if not wanted.rows:
        file.count_lines()  # refuses a file that is too long
    header: dict[str, None] = {}
    columns: dict[str, list[Any]] = {}
    lines: list[int] = []
    numbered = enumerate(islice(file.lines(), wanted.rows), start=1)
    while block := list(islice(numbered, _LINES_AT_ONCE)):
        texts = {line: text for line, text in block if not text.isspace()}
        records = _records(texts, file.name)
        has_new_keys = not set().union(*records) <= header.keys()
        if has_new_keys:
            for record in records:
                if record.keys() <= header.keys():
                    continue
                header |= dict.fromkeys(record)
                keys = list(header)
                for position in wanted.positions(keys, partial(_field, record, keys)):
                    columns.setdefault(keys[position], [None] * len(lines))
        for key, column in columns.items():
            column += [record.get(key) for record in records]
        lines += texts
    cells = {i: series_of(columns[key]) for i, key in enumerate(header) if key in columns}
    return Table(file.name, list(header), cells, len(lines), at_line(lines, file.name), is_text=True)


def _field(record: dict[str, Any], keys: list[str], position: int) -> list[Any]:
    """Returns a record's value for the key at that position, as the only first cell of its column."""
    return [record.get(keys[position])]


def _records(texts: dict[int, str], name: str) -> list[dict[str, Any]]:
    """Returns the object on each line. `texts` holds the lines by their numbers.

    Many lines at once are several times quicker to parse. If that fails, one by one they show which is at
    fault.
    """
    with suppress(ValueError, RecursionError):
        records = json.loads(f"[{','.join(texts.values())}]")
        if len(records) == len(texts) and set(map(type, records)) <= {dict}:
            return list(records)
    if len(texts) > 1:
        return [record for line, text in texts.items() for record in _records({line: text}, name)]
    raise InputError(
        f"Line {min(texts)} of {name} is not a whole JSON object. Write JSON Lines: one object on each line."
    )


def series_of(cells: Sequence[Any], decimal: str | None = None) -> "pd.Series[Any]":
    """Returns numbers if all cells are numbers, lists and records as they are, and otherwise text."""
    present = [None if cell == "" else cell for cell in cells]
    kinds = set(map(type, present))
    if kinds & {list, dict}:
        return pd.Series(present, dtype=object)
    if kinds <= {int, float, type(None)}:
        numbers = pd.Series(present)
        if numbers.dtype.kind in "if" and not (numbers.abs() >= 2**53).any():  # long ids stay exact as text
            return numbers
    return pd.Series([cell_text(cell, decimal) for cell in present], dtype=TEXT)


def cell_text(cell: Any, decimal: str | None = None) -> str:
    """Returns a typed cell as a text file would hold it."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal or ".")
    return "" if cell is None else str(getattr(cell, "value", cell))  # as of the error #DIV/0!


def damaged(name: str, kind: str, error: BaseException) -> InputError:
    """Returns the error for a file that its library cannot read as the `kind` it was taken for."""
    return InputError(f"{name} cannot be read as a {kind} ({one_line(error)}). Export it again.")
