"""Features of any kind as plain numbers, for the checks that fit small models of their own."""

import math
from typing import Any

import numpy as np
import pandas as pd

from reportgen.inputs.column import comparable
from reportgen.inputs.dataset import Learner
from reportgen.inputs.models.cells import decimals_as_numbers
from reportgen.stats.arrays import Floats

_MOST_NUMBERS_AS_COLUMNS = 1000
_LARGEST = float(np.finfo(np.float32).max) / 4
"""Larger values are capped, so that they stay finite in single precision."""


def reads(learner: Learner, column: Any) -> bool:
    """Returns whether the model is given this column."""
    if isinstance(learner.columns, str):
        return bool(column == learner.columns)
    return learner.columns is None or column in learner.columns


def is_sparse(features: Any) -> bool:
    """Returns whether the features are a SciPy sparse matrix."""
    return hasattr(features, "tocsr")


def are_large_arrays(features: Any) -> bool:
    """Returns whether each row is an image or the like, with too many numbers to go through one by one."""
    if not isinstance(features, np.ndarray) or features.dtype.kind not in "biuf":
        return False
    return features.ndim > 2 and math.prod(features.shape[1:]) > _MOST_NUMBERS_AS_COLUMNS


def as_frame(features: Any) -> pd.DataFrame:
    """Returns dense features as a data frame, with each row flattened."""
    if hasattr(features, "iloc"):
        return pd.DataFrame(features)
    return pd.DataFrame(np.reshape(features, (len(features), -1)), copy=False)


def as_numbers(*tables: Any) -> list[Any] | None:
    """Returns the tables in single precision and coded alike, or None if no column can be used."""
    if is_sparse(tables[0]):
        return [table.tocsr().astype(np.float32) for table in tables]
    if are_large_arrays(tables[0]):
        return [np.nan_to_num(table.reshape(len(table), -1).astype(np.float32)) for table in tables]
    frame = pd.concat([as_frame(table) for table in tables], ignore_index=True)
    matrix, used = np.empty(frame.shape, dtype=np.float32), 0
    for _, column in frame.items():
        values = column_as_numbers(column)
        if values is not None:
            matrix[:, used] = values
            used += 1
    table_ends = np.cumsum([len(table) for table in tables])
    return np.split(matrix[:, :used], table_ends[:-1]) if used else None


def column_as_numbers(column: "pd.Series[Any]") -> Floats | None:
    """Returns the column as numbers from 0 up, with its gaps well below 0.

    It is None for free text and ids, in which hardly a value repeats.
    """
    column = decimals_as_numbers(comparable(column).infer_objects())
    if column.dtype.kind in "mM":  # durations and dates
        column = (column - column.min()).dt.total_seconds()
    if column.dtype.kind in "biuf":
        values = column.to_numpy(dtype=float, na_value=np.nan)
    else:
        codes, distinct = pd.factorize(column.astype(str) if column.dtype == object else column, sort=True)
        if len(distinct) > len(column) / 2:
            return None
        values = np.where(codes < 0, np.nan, codes)
    known = np.isfinite(values)
    if not known.any():
        return None
    shifted = np.minimum(values - values[known].min(), _LARGEST)
    gap_value = -(shifted[known].max() or 1) / 2
    return np.where(known, shifted, gap_value)
