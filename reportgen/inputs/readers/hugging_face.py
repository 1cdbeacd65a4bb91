"""A Hugging Face `datasets.Dataset` as a table."""

from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.inputs.column import series_of_objects
from reportgen.inputs.names import listing, one_line
from reportgen.inputs.readers.table import NO_GROUPING, TOP_ROWS, Table, Wanted
from reportgen.inputs.table_names import DATASET
from reportgen.inputs.tensors import is_instance, without_tensors

_PLAIN_FEATURES = ("Value", "ClassLabel")


def is_dataset(source: Any) -> bool:
    """Returns whether the source is a `Dataset`, and stops at the library's other containers."""
    if any(is_instance(source, "datasets", name) for name in ("DatasetDict", "IterableDatasetDict")):
        raise InputError(
            f"The data holds the splits {listing(source)}. Give one of them, as in data['test']."
        )
    if is_instance(source, "datasets", "IterableDataset"):
        raise InputError("The data is a stream. Collect its rows first, with Dataset.from_list(list(data)).")
    return is_instance(source, "datasets", "Dataset")


def read_hugging_face(dataset: Any, wanted: Wanted) -> Table:
    """Returns the wanted columns as the dataset's rows give them: chosen, shuffled, decoded and transformed.

    The names of a `ClassLabel` become the column's value labels.
    """
    try:
        if dataset.format["type"] == "custom":
            header, cells = _transformed(dataset)
        else:
            header, cells = _stored(dataset, wanted)
    except InputError:
        raise
    except Exception as error:  # the user's own transform, or a decoder
        raise InputError(f"The dataset cannot be read ({one_line(error)}). Check data[:2].") from error
    labels = {}
    for place, values in cells.items():
        names = getattr(dataset.features.get(header[place]), "names", None)
        if names and values.dtype.kind in "if":
            labels[place] = {float(code): name for code, name in enumerate(names)}
            cells[place] = values.where(values != -1)  # the library's mark for a row without a label
    return Table(DATASET, header, cells, len(dataset), value_labels=labels)


def _stored(dataset: Any, wanted: Wanted) -> tuple[list[str], dict[int, "pd.Series[Any]"]]:
    """Returns the header and the wanted columns. Only those are decoded, since images take long."""
    header, arrow = list(dataset.column_names), dataset.with_format("arrow")
    is_plain = [type(dataset.features[name]).__name__ in _PLAIN_FEATURES for name in header]
    top = arrow[:TOP_ROWS]
    positions = wanted.positions(header, lambda i: top[header[i]].to_pylist() if is_plain[i] else NO_GROUPING)
    # An image is a picture, an array or a tensor by the format that the user has set.
    decoded = dataset if dataset.format["type"] in ("numpy", "torch") else dataset.with_format(None)
    cells = {}
    for place in positions:
        name = header[place]
        if is_plain[place]:
            cells[place] = arrow.select_columns([name])[:][name].to_pandas()
        else:
            cells[place] = _series(
                decoded.with_format(decoded.format["type"]).select_columns([name])[:][name]
            )
    return header, cells


def _transformed(dataset: Any) -> tuple[list[str], dict[int, "pd.Series[Any]"]]:
    """Returns the header and the columns that the dataset's transform gives, which the stored ones lack."""
    columns = dict(dataset[:])
    return list(columns), dict(enumerate(map(_series, columns.values())))


def _series(values: Any) -> "pd.Series[Any]":
    """Returns a batch of cells as a series. A cell may itself be a list, an array or an image."""
    values = without_tensors(values)
    if isinstance(values, np.ndarray) and values.ndim == 1:
        return pd.Series(values)
    return series_of_objects(values).infer_objects()
