"""Tables that Arrow streams in batches: Feather files, folders of Parquet files and Delta tables."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from reportgen.errors import InputError
from reportgen.inputs.limits import check_rows
from reportgen.inputs.readers.formats import damaged
from reportgen.inputs.readers.table import TOP_ROWS, Table, Wanted, at_line

Scan = Callable[[list[str]], Any]
"""Takes the names of columns, and returns an Arrow `RecordBatchReader` of them."""


def read_feather(path: Path, name: str, wanted: Wanted) -> Table:
    """Returns the wanted columns of a Feather file."""
    import pyarrow.dataset

    with arrow_errors_explained(name, "Feather file"):
        return table_of_dataset(pyarrow.dataset.dataset(path, format="feather"), name, wanted)


@contextmanager
def arrow_errors_explained(name: str, kind: str, hint: str = "") -> Iterator[None]:
    """Turns Arrow's errors into an `InputError` that says what the source was taken for."""
    try:
        yield
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError(f"{damaged(name, kind, error)} {hint}".strip()) from error


def table_of_dataset(dataset: Any, name: str, wanted: Wanted) -> Table:
    """Returns the wanted columns of a `pyarrow.dataset.Dataset`."""
    check_rows(0 if wanted.rows else dataset.count_rows(), name)
    return table_of_scan(dataset.schema.names, lambda names: dataset.scanner(names).to_reader(), name, wanted)


def table_of_scan(columns: list[str], scan: Scan, name: str, wanted: Wanted) -> Table:
    """Returns the wanted ones among `columns`. Of the others, only the first rows are read."""
    # pandas stores an unnamed index as a column: those are row names.
    header = [column for column in columns if not column.startswith("__index_level_")]
    top = _rows_of(scan(header), name, most=TOP_ROWS)
    positions = wanted.positions(header, lambda i: top[header[i]].to_pylist())
    read = _rows_of(scan([header[i] for i in positions]), name, most=wanted.rows)
    read.validate(full=True)
    cells = {i: read[header[i]].to_pandas() for i in positions}
    return Table(name, header, cells, read.num_rows, at_line(range(1, read.num_rows + 1), name, "row"))


def _rows_of(reader: Any, name: str, most: int | None) -> Any:
    """Returns the reader's first `most` rows, or all of them, as an Arrow table."""
    batches, rows = [], 0
    with reader:
        for batch in reader:
            batches.append(batch)
            rows += batch.num_rows
            if most and rows >= most:
                break
            check_rows(rows, name)
        return pa.Table.from_batches(batches, reader.schema).slice(0, most)
