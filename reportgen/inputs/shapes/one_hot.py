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
from reportgen.stats.arrays import Floats


def own_names(columns: Sequence[Column]) -> list[str]:
    """Less what they share up to a separator, such as `was_`."""
    shared = re.match(r"(.*[ ._:=-])?", commonprefix([column.name for column in columns]))  # noqa: RUF071
    assert shared is not None
    return [column.name[shared.end() :] or column.name for column in columns]


def indicators(columns: Sequence[Column]) -> Floats:
    """0, 1, or NaN for a gap."""
    marks = np.full((len(columns[0]), len(columns)), np.nan)
    for place, column in enumerate(columns):
        codes, distinct = pd.factorize(column.values if column.is_typed else column.text.mask(column.gaps()))
        values = np.array([*find_labels(distinct.tolist(), ["0", "1"]), np.nan])[codes]
        if (values < 0).any():
            raise column.fault(
                int((values < 0).argmax()),
                "is not 0 or 1",
                "Give one indicator column for each class or label.",
            )
        marks[:, place] = values
    return marks


def from_one_hot(columns: Sequence[Column]) -> Column:
    names, marks = [column.name for column in columns], indicators(columns)
    is_gap = np.isnan(marks).all(axis=1)
    if (is_wrong := (np.nansum(marks, axis=1) != 1) & ~is_gap).any():
        row = int(is_wrong.argmax())
        raise InputError(
            f"In {columns[0].place(row)}, {np.nansum(marks[row]):.0f} of {listing(names)} are 1. A one-hot "
            "truth has exactly one. For several labels a row, add --task multilabel."
        )
    classes = np.array(own_names(columns), dtype=object)
    labels = np.where(is_gap, "", classes[np.nan_to_num(marks).argmax(axis=1)])
    return replace(columns[0], name=", ".join(names), values=pd.Series(labels, dtype=TEXT))
