"""Whatever was given as data, to a table."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Spelling, as_array, check_pairing, series_of_objects
from reportgen.inputs.limits import check_rows
from reportgen.inputs.names import one_line
from reportgen.inputs.numbers import has_decimal_comma
from reportgen.inputs.options import FormatOptions, SourceOptions
from reportgen.inputs.readers.database import read_query
from reportgen.inputs.readers.extra_rows import without_totals
from reportgen.inputs.readers.files import read_files
from reportgen.inputs.readers.hugging_face import is_dataset, read_hugging_face
from reportgen.inputs.readers.table import TOP_ROWS, Table, Wanted, no_rows
from reportgen.inputs.table_names import ARRAY, DATA_FRAME
from reportgen.inputs.tensors import is_instance, without_tensors


def read_data(
    sources: SourceOptions, wanted: Wanted, formats: FormatOptions, *, has_arrays: bool = False
) -> Table | None:
    """Returns the data from a database or from what was given, or None if all columns are given as arrays."""
    if sources.database_env or sources.query:
        if sources.data is not None:
            raise InputError(
                f"Both a table and a database are given. Leave out DATA, or {flag('query')} and "
                f"{flag('database_env')}."
            )
        table = read_query(sources.database_env, sources.query, wanted)
        return checked(without_totals(table, wanted), wanted, formats)
    return None if sources.data is None else read_table(sources.data, wanted, formats, has_arrays=has_arrays)


def read_table(source: Any, wanted: Wanted, formats: FormatOptions, *, has_arrays: bool = False) -> Table:
    """Returns the table of a path, a glob, a frame or an array, without any row of totals.

    `has_arrays` says that arrays are paired with a frame's rows by position, so that none can be left out.
    """
    if isinstance(source, Table):  # a recipe's training rows, already read and chosen, beside a reference
        return source
    if isinstance(source, str | PathLike):
        return checked(read_files(source, wanted, formats), wanted, formats)
    if is_dataset(source):
        whole = read_hugging_face(source, wanted)
    elif hasattr(source, "collect_schema"):
        whole = _of_polars(source, wanted)
    else:
        frame = as_frame(source)
        whole = _of_matrix(source) if frame is None else _of_frame(frame, wanted)
    table = without_totals(whole, wanted)
    if table.rows < whole.rows and has_arrays:
        raise InputError(
            "The data frame has a totals row, whose numbers are the sums or means of the other rows. Leave "
            "it out of the frame and of the arrays that go with it."
        )
    return checked(table, wanted, formats)


def as_frame(source: Any) -> pd.DataFrame | None:
    """Returns the source as a pandas frame, or None if it has no column names."""
    if isinstance(source, pd.DataFrame):
        return source
    try:
        if hasattr(source, "columns") and hasattr(source, "to_pandas"):  # polars or Arrow
            return pd.DataFrame(source.to_pandas())
        if isinstance(source, Mapping):
            check_pairing([(repr(name), values) for name, values in source.items()])
            return pd.DataFrame(dict(source))
        is_records = isinstance(source, list) and bool(source) and isinstance(source[0], Mapping)
        if is_records or getattr(getattr(source, "dtype", None), "names", None):
            return pd.DataFrame(source)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"The data cannot be made a table ({one_line(error)}). Give a pandas frame."
        ) from error
    return None


def _of_polars(frame: Any, wanted: Wanted) -> Table:
    """Returns the table of a Polars frame. Only the wanted columns are converted."""
    header = frame.collect_schema().names()
    top = frame.lazy().head(TOP_ROWS).collect()
    positions = wanted.positions(header, lambda i: top[header[i]].to_list())
    read = frame.lazy().select(header[i] for i in positions).collect()
    return Table(DATA_FRAME, header, {i: read[header[i]].to_pandas() for i in positions}, len(read))


def _of_frame(frame: pd.DataFrame, wanted: Wanted) -> Table:
    """Returns the table of a pandas frame. A named index counts as a column, after the others."""
    header = [str(name) for name in frame.columns]
    positions = wanted.positions(header, lambda i: frame.iloc[:TOP_ROWS, i].tolist())
    cells = {i: frame.iloc[:, i].reset_index(drop=True) for i in positions}
    for level, name in enumerate(frame.index.names):
        if name is not None and str(name) not in header:
            cells[len(header)] = pd.Series(frame.index.get_level_values(level))
            header.append(str(name))
    return Table(DATA_FRAME, header, cells, len(frame), original=frame)


def _of_matrix(source: Any) -> Table:
    """Returns a table of features without names: an array, a sparse matrix, or a text for each row."""
    if hasattr(source, "tocsr"):
        return Table("the sparse matrix", [], {}, source.shape[0], original=source.tocsr())
    if is_instance(source, "torch", "DataLoader") or is_instance(source, "torch", "Dataset"):
        raise InputError(
            f"The data is a {type(source).__name__}. Join its inputs into one tensor and its labels into "
            "another, as with torch.cat, and give those."
        )
    source = without_tensors(source)
    first = source[0] if isinstance(source, list | tuple) and source else None
    if hasattr(first, "getbands"):  # Pillow's images, which NumPy would unpack
        source = series_of_objects(source).to_numpy()
    elif isinstance(first, np.ndarray) and len({np.shape(row) for row in source}) == 1:
        source = np.stack(source)
    matrix = as_array(source, "The data")
    if not matrix.ndim:
        raise InputError(f"The data is a {type(source).__name__}. Give a path, a data frame or an array.")
    if isinstance(source, list | tuple) and all(isinstance(cell, Real) for cell in matrix.flat):
        matrix = matrix.astype(np.float64)
    return Table(ARRAY, [], {}, len(matrix), original=matrix)


def checked(table: Table, wanted: Wanted, formats: FormatOptions) -> Table:
    """Returns the table with the spelling of its numbers and dates, if it has rows and not too many."""
    check_rows(table.rows, table.name)
    if not table.rows:
        raise no_rows(table.name)
    # A decimal comma among the first cells of any column of text puts the dots of all columns in doubt.
    texts = [column for column in table.needed(wanted) if isinstance(column.values.dtype, pd.StringDtype)]
    tops = [column.values.iloc[:200] for column in texts]
    doubt_dots = table.spelling.doubt_dots or (bool(tops) and has_decimal_comma(pd.concat(tops)))
    spelling = Spelling(formats.decimal, formats.date_order, doubt_dots, table.spelling.counts_from_1960)
    return table if spelling == table.spelling else replace(table, spelling=spelling)  # which parses anew
