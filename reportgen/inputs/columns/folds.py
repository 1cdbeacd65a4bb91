"""`--fold`, and columns that look as if they should have been given to it."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.inputs.column import Column
from reportgen.inputs.columns.labels import read_labels
from reportgen.inputs.columns.order import in_reading_order
from reportgen.inputs.dataset import Slicing
from reportgen.inputs.names import listing
from reportgen.inputs.readers.table import TOP_ROWS, Table, words_of

_NAME = re.compile(
    r"((cv|k|cross[ ._-]?val\w*|outer|test)[ ._-]?)?folds?([ ._-]?(id|no|nr|num|number|index|idx))?"
    r"|resample|cv[ ._-]?(split|iter\w*)"
)
_REPEAT = re.compile(r"(cv[ ._-]?)?rep(eat|etition|licate)?s?([ ._-]?(id|no|nr|num|number))?")
_VALUE = re.compile(r"fold[ ._-]?\d+([ ._-]?rep\w*\d+)?", re.IGNORECASE)


def read_folds(columns: Sequence[Column]) -> Slicing:
    """One for each pair of fold and repeat."""
    if len(columns) > 2:
        raise InputError(f"--fold takes the fold's column and the repeat's, but got {len(columns)} columns.")
    codes, names = np.zeros(len(columns[0]), dtype=np.intp), list[list[str]]()
    for column in reversed(columns):
        column.require(column.gaps(), "fold")
        labels = read_labels(column, most=None)
        names.append(in_reading_order(labels.names, column)[0])
        places = {name: place for place, name in enumerate(names[-1])}
        codes = codes * len(places) + np.array([places[name] for name in labels.names])[labels.codes]
    codes, used = pd.factorize(codes, sort=True)
    if len(used) < 2:
        raise InputError(f"All rows have the same {listing(c.name for c in columns)}, which makes one fold.")
    parts = zip(*np.unravel_index(used, [len(own) for own in names]), strict=True)
    return Slicing(
        codes, tuple(", ".join(own[at] for own, at in zip(names, part, strict=True)) for part in parts)
    )


def look_like_folds(table: Table, used: Collection[str]) -> list[str]:
    """By their name, or by values such as Fold01. One fold alone, or an amount, is none."""
    found = []
    for place, name in enumerate(table.header):
        cells = table.cells.get(place)
        if cells is None or name in used or (cells.dtype == object and not isinstance(cells.iloc[0], str)):
            continue
        top = cells.iloc[:TOP_ROWS].astype(str)
        if _NAME.fullmatch(words_of(name)) or all(_VALUE.fullmatch(str(cell)) for cell in top):
            sizes = cells.value_counts()
            if (
                len(sizes) > 1
                and sizes.max() <= 3 * sizes.min()
                and not top.str.contains(r"\.\d*[1-9]$").any()
            ):
                found.append(name)
    repeats = [name for name in table.header if _REPEAT.fullmatch(words_of(name))]
    return found + repeats[:1] if len(found) == 1 else found
