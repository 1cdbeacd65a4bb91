"""The files of other tools, each through its library's one call."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from reportgen.errors import InputError
from reportgen.inputs.limits import check_rows, check_unpacked
from reportgen.inputs.readers.formats import damaged
from reportgen.inputs.readers.table import TOP_ROWS, Table, Wanted, at_line


def _arff(path: Path) -> pd.DataFrame:
    from scipy.io.arff import loadarff

    with path.open(encoding="utf-8") as text:
        frame = pd.DataFrame(loadarff(text)[0])
    words = {name: cells.str.decode("utf-8") for name, cells in frame.items() if cells.dtype == object}
    return frame.assign(**{str(name): cells.mask(cells == "?") for name, cells in words.items()})


def _xport(path: Path) -> pd.DataFrame:
    """pandas reads this format's zero as its least positive number."""
    return pd.read_sas(path, format="xport", encoding="latin-1").replace(16.0**-65, 0.0)


_READERS: dict[str, tuple[str, Callable[[Path], Any]]] = {
    ".dta": ("Stata file", pd.read_stata),
    ".sas7bdat": ("SAS file", lambda path: pd.read_sas(path, format="sas7bdat", encoding="infer")),
    ".xpt": ("SAS transport file", _xport),
    ".arff": ("dense ARFF file of numbers and nominal values", _arff),
}
_ARROW = (".feather", ".arrow", ".ipc")


def read_other(path: Path, name: str, wanted: Wanted) -> Table | None:
    """None unless the name or the kind of path shows one of these formats."""
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if path.is_dir():
        return _of_dataset(path, name, wanted, "parquet", "folder of Parquet files")
    if suffix in _ARROW:
        return _of_dataset(path, name, wanted, "feather", "Feather file")
    if suffix not in _READERS:
        return None
    kind, read = _READERS[suffix]
    check_unpacked(path.stat().st_size, name)
    try:
        frame = read(path)
    except Exception as error:  # each library has errors of its own
        raise damaged(name, kind, error) from error
    header = [str(column) for column in frame.columns]
    positions = wanted.positions(header, lambda i: frame.iloc[:TOP_ROWS, i].tolist())
    return _table(name, header, {i: frame.iloc[:, i].reset_index(drop=True) for i in positions}, len(frame))


def _of_dataset(path: Path, name: str, wanted: Wanted, form: str, kind: str) -> Table:
    """Partitions such as region=north become columns. Files that start with _ or a dot are passed over."""
    import pyarrow.dataset

    try:
        dataset = pyarrow.dataset.dataset(path, format=form, partitioning="hive" if path.is_dir() else None)
        header = [column for column in dataset.schema.names if not column.startswith("__index_level_")]
        check_rows(0 if wanted.rows else dataset.count_rows(), name)
        top = dataset.head(TOP_ROWS)
        positions = wanted.positions(header, lambda i: top[header[i]].to_pylist())
        names = [header[i] for i in positions]
        read = dataset.head(wanted.rows, columns=names) if wanted.rows else dataset.to_table(columns=names)
        read.validate(full=True)
        return _table(name, header, {i: read[header[i]].to_pandas() for i in positions}, read.num_rows)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        hint = " For other files in a folder, give a glob such as 'folder/*.csv'." * path.is_dir()
        raise InputError(f"{damaged(name, kind, error)}{hint}") from error


def _table(name: str, header: list[str], cells: dict[int, "pd.Series[Any]"], rows: int) -> Table:
    return Table(name, header, cells, rows, at_line(range(1, rows + 1), name, "row"))
