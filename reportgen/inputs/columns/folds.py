"""`--fold`, and columns that look as if they should have been given to it."""

import re
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.columns.labels import read_labels
from reportgen.inputs.columns.order import in_reading_order
from reportgen.inputs.dataset import Slicing
from reportgen.inputs.names import listing, name_key
from reportgen.inputs.readers.table import TOP_ROWS, Table
from reportgen.wording import _, quoted

_NAME = re.compile(
    r"((cv|k|cross[ ._-]?val\w*|outer|test)[ ._-]?)?folds?([ ._-]?(id|no|nr|num|number|index|idx))?"
    r"|resample|cv[ ._-]?(split|iter\w*)"
)
_REPEAT = re.compile(r"(cv[ ._-]?)?rep(eat|etition|licate)?s?([ ._-]?(id|no|nr|num|number))?")
_VALUE = r"(?i)fold[ ._-]?\d+(?:[ ._-]?rep\w*\d+)?"


def read_folds(columns: Sequence[Column]) -> Slicing:
    """Returns a slice for each fold, or for each pair of fold and repeat."""
    if len(columns) > 2:
        raise InputError(
            f"{flag('fold')} takes the fold's column and the repeat's, but got {len(columns)} columns."
        )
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
    # Each joint code is taken apart again, into its place among the labels of each column.
    pairs = zip(*np.unravel_index(used, [len(of_column) for of_column in names]), strict=True)
    fold_labels = [
        ", ".join(of_column[place] for of_column, place in zip(names, pair, strict=True)) for pair in pairs
    ]
    return Slicing(codes, tuple(fold_labels))


def look_like_folds(table: Table, used: Collection[str]) -> list[str]:
    """Returns the columns of values such as Fold01, and beside a single one any column of repeats."""
    folds = [name for name, top in _even_parts(table, used) if top.str.fullmatch(_VALUE).all()]
    repeats = [name for name in table.header if _REPEAT.fullmatch(_words_of(name))]
    return folds + repeats[:1] if len(folds) == 1 else folds


def notes_on_folds(table: Table, used: Collection[str]) -> list[str]:
    """Returns a note on each column whose name suggests folds although its values do not.

    It is only a note, since a name alone never raises a finding.
    """
    return [
        _(
            'If {name} holds the folds of a cross-validation, say so (--fold "{column}"): comparisons then '
            "allow for the variance from training.",
            name=quoted(name),
            column=name,
        )
        for name, top in _even_parts(table, used)
        if _NAME.fullmatch(_words_of(name)) and not top.str.fullmatch(_VALUE).all()
    ]


def _even_parts(table: Table, used: Collection[str]) -> Iterator[tuple[str, "pd.Series[str]"]]:
    """Yields the name and first cells of each column that may be folds, if its parts are of like size."""
    for place, name in enumerate(table.header):
        cells = table.cells.get(place)
        if cells is None or name in used or (cells.dtype == object and not isinstance(cells.iloc[0], str)):
            continue
        if _NAME.fullmatch(_words_of(name)) or re.fullmatch(_VALUE, str(cells.iloc[0])):
            sizes, top = cells.value_counts(), cells.iloc[:TOP_ROWS].astype(str)
            is_amount = top.str.contains(r"\.\d*[1-9]$").any()
            if len(sizes) > 1 and sizes.max() <= 3 * sizes.min() and not is_amount:
                yield name, top


def _words_of(name: str) -> str:
    """Returns the name in lower case with camel case split, so that foldId becomes "fold id"."""
    return name_key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
