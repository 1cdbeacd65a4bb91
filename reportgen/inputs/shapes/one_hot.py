"""A truth of one column for each class."""

import re
from collections.abc import Sequence
from dataclasses import replace
from os.path import commonprefix

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.names import find_labels, listing, name_key
from reportgen.inputs.numbers import TEXT
from reportgen.stats.arrays import Floats


def own_names(columns: Sequence[Column]) -> list[str]:
    """Returns the columns' names, less the start that they share up to a separator, such as `was_`."""
    shared = re.match(r"(.*[ ._:=-])?", commonprefix([column.name for column in columns]))  # noqa: RUF071
    assert shared is not None
    return [column.name[shared.end() :] or column.name for column in columns]


def indicators(columns: Sequence[Column]) -> Floats:
    """Returns a table of rows by columns that holds 0, 1, or NaN for a gap."""
    marks = np.full((len(columns[0]), len(columns)), np.nan)
    for place, column in enumerate(columns):
        codes, distinct = pd.factorize(column.values if column.is_typed else column.text.mask(column.gaps()))
        # A gap has the code -1, and so takes the NaN at the end.
        values = np.array([*find_labels(distinct.tolist(), ["0", "1"]), np.nan])[codes]
        if (values < 0).any():
            raise column.fault(
                int((values < 0).argmax()),
                "is not 0 or 1",
                f"Give one indicator column for each class or label. Leave out draws with {flag('where')}.",
            )
        marks[:, place] = values
    return marks


def _class_names(columns: Sequence[Column], scores: Sequence[str]) -> list[str]:
    """Returns the columns' own names, less a shared ending such as `_outcome` that the scores lack."""
    names = own_names(columns)
    ending = re.search(r"[ ._:=-].*", commonprefix([name[::-1] for name in names])[::-1])  # noqa: RUF071
    if ending is None:
        return names
    short = [name.removesuffix(ending[0]) for name in names]

    def any_in_scores(classes: list[str]) -> bool:
        return any(name_key(label) in name_key(score) for label in classes for score in scores)

    return short if all(short) and any_in_scores(short) and not any_in_scores(names) else names


def from_one_hot(columns: Sequence[Column], scores: Sequence[str]) -> Column:
    """Returns each row's class, under a name that matches the names of the columns in `scores`."""
    names, marks = [column.name for column in columns], indicators(columns)
    is_gap = np.isnan(marks).all(axis=1)
    if (is_wrong := (np.nansum(marks, axis=1) != 1) & ~is_gap).any():
        row = int(is_wrong.argmax())
        raise InputError(
            f"In {columns[0].place(row)}, {np.nansum(marks[row]):.0f} of {listing(names)} are 1. A one-hot "
            f"truth has exactly one. For several labels a row, add {flag('task', 'multilabel')}."
        )
    classes = np.array(_class_names(columns, scores), dtype=object)
    labels = np.where(is_gap, "", classes[np.nan_to_num(marks).argmax(axis=1)])
    return replace(columns[0], name=", ".join(names), values=pd.Series(labels, dtype=TEXT))
