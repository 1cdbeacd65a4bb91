"""A truth of one column for each class."""

import re
from collections.abc import Sequence
from dataclasses import replace
from os.path import commonprefix

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.inputs.column import Column
from reportgen.inputs.names import find_labels, listing
from reportgen.inputs.numbers import TEXT


def from_one_hot(columns: Sequence[Column]) -> Column:
    """Classes are named as their columns, less what those share up to a separator, such as `was_`."""
    names = [column.name for column in columns]
    shared = re.match(r"(.*[ ._:=-])?", commonprefix(names))  # noqa: RUF071 (not paths)
    assert shared is not None
    marks = np.full((len(columns[0]), len(columns)), np.nan)
    for place, column in enumerate(columns):
        codes, distinct = pd.factorize(column.text.mask(column.gaps()))
        values = np.array([*find_labels(distinct, ["0", "1"]), np.nan])[codes]
        if (values < 0).any():
            raise column.fault(
                int((values < 0).argmax()), "is not 0 or 1", "Several truth columns must be one-hot."
            )
        marks[:, place] = values
    is_gap = np.isnan(marks).all(axis=1)
    if (is_wrong := (np.nansum(marks, axis=1) != 1) & ~is_gap).any():
        row = int(is_wrong.argmax())
        raise InputError(
            f"In {columns[0].place(row)}, {np.nansum(marks[row]):.0f} of {listing(names)} are 1. A one-hot "
            "truth has exactly one. For several labels a row, audit each column on its own."
        )
    classes = np.array([name[shared.end() :] or name for name in names], dtype=object)
    labels = np.where(is_gap, "", classes[np.nan_to_num(marks).argmax(axis=1)])
    return replace(columns[0], name=", ".join(names), values=pd.Series(labels, dtype=TEXT))
