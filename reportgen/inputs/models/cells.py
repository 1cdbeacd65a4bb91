"""The ways in which a column's cells can become a feature's values."""

from collections import Counter
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.inputs.column import Column
from reportgen.inputs.names import tidy
from reportgen.inputs.numbers import GAPS, TEXT

PANDAS_GAPS = (
    *("", "NA", "N/A", "n/a", "<NA>", "NULL", "null", "None", "NaN", "nan", "-NaN", "-nan"),
    *("#N/A", "#N/A N/A", "#NA", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"),
)
"""What `pandas.read_csv` takes for missing, unless told otherwise."""
_MOST_SHARE_OF_WORDS, _MOST_WORDS, _MOST_CODES = 0.05, 3, 20
"""A measurement has few cells with words, few different words, and more values than a set of codes."""
_LARGEST_EXACT_INTEGER = 2**53
"""Beyond this, a float cannot hold every whole number."""
_CELLS_SEARCHED_FOR_DECIMALS = 1000


def typed(column: Column, as_words: bool = False) -> "pd.Series[Any]":
    """Returns the column as numbers with NaN for gaps, as booleans, or as text without outer spaces."""
    if column.values.dtype.kind in "biuM" or isinstance(column.values.dtype, pd.CategoricalDtype):
        return column.values
    if not as_words and holds_numbers(column):
        numbers = column.numbers()
        is_whole = (numbers == numbers.round()).all() and np.abs(numbers).max() < _LARGEST_EXACT_INTEGER
        return pd.Series(numbers.astype(np.int64) if is_whole else numbers)
    text = column.text.mask(column.text.isin(GAPS))
    is_beyond_ascii = text.str.contains("[^ -~]").any()
    text = text.str.normalize("NFC") if is_beyond_ascii else text  # an accent can be encoded in two ways
    return _flags_or_words(text)


def holds_numbers(column: Column) -> bool:
    """Returns whether the column is a measurement, though a few cells may be such as "?"."""
    if column.is_numeric or column.is_typed:
        return True
    is_bad = column.parsed.is_bad
    has_few_words = is_bad.mean() < _MOST_SHARE_OF_WORDS and column.text[is_bad].nunique() <= _MOST_WORDS
    return bool(has_few_words and column.text.nunique() > _MOST_CODES)


def decimals_as_numbers(values: "pd.Series[Any]") -> "pd.Series[Any]":
    """Returns Python's and Arrow's decimals as floats, and any other column as it is."""
    if isinstance(values.dtype, pd.ArrowDtype) and pa.types.is_decimal(values.dtype.pyarrow_dtype):
        values = values.astype(object)
    if values.dtype != object:
        return values
    if not any(isinstance(cell, Decimal) for cell in values.dropna().iloc[:_CELLS_SEARCHED_FOR_DECIMALS]):
        return values
    if not all(isinstance(cell, Decimal | Real) for cell in values.dropna()):
        return values
    return values.mask(values.isna(), np.nan).astype(np.float64)


def as_read_csv(column: Column, *, strip: bool = False, keep_words: bool = False) -> "pd.Series[Any]":
    """Returns the column as `pandas.read_csv` would.

    `strip` stands for its `skipinitialspace=True`, and `keep_words` for `keep_default_na=False`.
    """
    if column.is_typed:
        return column.values
    if holds_numbers(column):
        numbers = typed(column)
        # pandas reads "1.0" as a float, though it is whole.
        has_decimal_point = numbers.dtype.kind == "i" and column.text.str.contains(r"\.0*$").any()
        return numbers.astype(np.float64) if has_decimal_point else numbers
    return _flags_or_words(as_written(column, strip=strip, keep_words=keep_words))


def as_written(column: Column, *, strip: bool = False, keep_words: bool = False) -> "pd.Series[Any]":
    """Returns the column as text, even if it holds numbers. The options are those of `as_read_csv`."""
    text = column.values.astype(TEXT)
    text = text.str.lstrip(" ") if strip else text
    if keep_words:
        return _native(text.fillna("" if column.is_typed else "NA"))  # only R's bare NA is read as a gap
    return _native(text.mask(text.isin(PANDAS_GAPS)))


def as_known(column: Column, known: "pd.Index[Any]", takes_gaps: bool) -> tuple["pd.Series[Any]", int]:
    """Returns each cell as the model spells it, and in how many cells that differs from the file.

    A cell matches one of the `known` values exactly, or else loosely (see `_key`) if only one value fits that
    way. A cell that matches none stays as it is, unless pandas would read it as a gap.
    """
    exact = {value if isinstance(value, str) else str(value): value for value in known}
    counts = Counter(map(_key, exact))
    loose = {_key(text): value for text, value in exact.items() if counts[_key(text)] == 1}
    text = as_written(column, keep_words=True)
    if column.is_typed:  # a workbook's whole numbers
        text = text.str.removesuffix(".0").where(~text.isin(exact), text)
    is_gap = column.values.isna().to_numpy() & takes_gaps & (not column.is_typed)
    codes, distinct = pd.factorize(text)

    def value_of(cell: str) -> Any:
        if cell in exact:
            return exact[cell]
        if _key(cell) in loose and not (cell in PANDAS_GAPS and takes_gaps):
            return loose[_key(cell)]
        return np.nan if cell.lstrip(" ") in PANDAS_GAPS else cell

    values = np.array([value_of(cell) for cell in distinct], dtype=object)
    differs = np.array([isinstance(v, str) and v != cell for v, cell in zip(values, distinct, strict=True)])
    series = pd.Series(values[codes], dtype=object)
    if "NA" not in exact:
        series = series.mask(is_gap)
    is_words = all(isinstance(value, str) for value in known)
    respelled = int(differs[codes].sum())
    return (_native(series.astype(TEXT)) if is_words else series), respelled


def _key(text: str) -> str:
    """Returns the text without outer spaces and quotes. After a space, pandas keeps a cell's quotes too."""
    return tidy(tidy(text).strip('"'))


def _flags_or_words(text: "pd.Series[Any]") -> "pd.Series[Any]":
    """Returns booleans if every filled cell is "true" or "false", and otherwise the text."""
    if text.count() and text.str.lower().isin(("true", "false")).sum() == text.count():
        return text.str.lower().map({"true": True, "false": False})
    return _native(text)


def _native(text: "pd.Series[Any]") -> "pd.Series[Any]":
    """Returns the text in the dtype that the installed pandas gives to strings."""
    return text.astype(pd.Series([""]).dtype)  # pandas 2 holds text as objects
