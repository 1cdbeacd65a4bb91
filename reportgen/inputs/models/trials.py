"""Which reading of a text file suits a model that hides its categories: it is asked, on a few rows."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from reportgen.inputs.column import Column
from reportgen.inputs.models.cells import as_read_csv, as_written
from reportgen.inputs.numbers import TEXT
from reportgen.wording import N_

DEFAULT = N_("It got the column as pandas.read_csv reads it.")
_STRIPPED = N_("It got the column without leading spaces.")
_WORDS = N_("It got the column with empty cells and words such as NA as values.")
_BOTH = N_("It got the column without leading spaces, and with empty cells and words such as NA as values.")
_TEXT = N_("It got the column as text.")
_SPACED = N_("It got the column with a space before each value.")
_DATES = N_("It got the column as dates.")
_CATEGORICAL = N_("It got the column as a pandas categorical of the values in the file.")
_STYLES = {DEFAULT: (False, False), _STRIPPED: (True, False), _WORDS: (False, True), _BOTH: (True, True)}
"""The `strip` and `keep_words` of `as_read_csv` for each style."""
_ATTEMPTS = ([_STRIPPED], [_WORDS], [_BOTH, _STRIPPED, _WORDS], [_TEXT], [_DATES], [_CATEGORICAL])
"""What is tried, in turn, if the model fails. In each attempt a column takes the first style that it has."""
_ROWS = 100
_NONSENSE = "qzxj0unseen"
"""A value that no model was fitted on."""

Readings = dict[str, "pd.Series[Any]"]
"""By their descriptions, the likeliest first."""


def readings_of(column: Column, is_categorical: bool) -> Readings:
    """Returns the ways of reading the column that give different values, the likeliest first.

    `is_categorical` is for a model that takes only words and whole numbers there.
    """
    default = as_read_csv(column)
    read = as_read_csv
    if default.dtype.kind in "iuf":
        if not is_categorical or default.dtype.kind != "f":
            has_leading_zeros = not column.is_typed and column.text.str.match(r"0\d").any()
            return {DEFAULT: default} | ({_TEXT: as_written(column)} if has_leading_zeros else {})
        read = as_written
    readings: Readings = {}
    for style, (strip, keep_words) in _STYLES.items():
        values = read(column, strip=strip, keep_words=keep_words)
        if not any(values.equals(other) for other in readings.values()):
            readings[style] = values
    return readings


class Trials:
    """Settles the readings of the columns in doubt. `frame` has the likeliest of every column."""

    def __init__(self, output: Callable[[Any], Any], frame: pd.DataFrame, doubts: dict[Any, Readings]):
        self._output, self._doubts = output, doubts
        # The sample has rows spread evenly over the table, rows where two readings differ, and gaps.
        rows = [np.linspace(0, len(frame) - 1, _ROWS).astype(int)]
        for readings in doubts.values():
            first, *others = (values.astype(TEXT).fillna(_NONSENSE) for values in readings.values())
            rows += [np.flatnonzero(first != other)[:_ROWS] for other in others]
            rows.append(np.flatnonzero(first == _NONSENSE)[:_ROWS])
        self._rows = np.unique(np.concatenate(rows))
        self._sample = frame.iloc[self._rows].reset_index(drop=True)

    def settle(self) -> dict[Any, tuple[str, "pd.Series[Any]"]]:
        """Returns the style and values of each column whose reading changes the predictions."""
        chosen = self._first_that_runs()
        if chosen is None:
            return {}  # the audit itself will say why
        self._sample = self._with({label: values for label, (_, values) in chosen.items()})
        for label, readings in self._doubts.items():
            style, values = chosen.get(label, (DEFAULT, readings[DEFAULT]))
            if style in readings and (best := self._best(label, {style: values} | readings)):
                chosen[label] = best
        return chosen

    def _first_that_runs(self) -> dict[Any, tuple[str, "pd.Series[Any]"]] | None:
        """Returns the first changes of reading under which the model runs, or None if there are none.

        All columns change together, since one that is wrong may be enough to make the model raise.
        """
        if self._run({}) is not None:
            return {}
        for styles in _ATTEMPTS:
            chosen = {}
            for label, readings in self._doubts.items():
                options = readings | _converted(readings[DEFAULT], styles[0])
                if style := next((style for style in styles if style in options), None):
                    chosen[label] = style, options[style]
            if chosen and self._run({label: values for label, (_, values) in chosen.items()}) is not None:
                return chosen
        return None

    def _best(self, label: Any, readings: Readings) -> tuple[str, "pd.Series[Any]"] | None:
        """Returns the reading of which the model knows most values, or None if all give one output.

        A model knows a value if it answers otherwise than it does for nonsense.
        """
        tried = {style: self._run({label: values}) for style, values in readings.items()}
        outputs = {style: output for style, output in tried.items() if output is not None}
        if not outputs:
            return None
        best = likeliest = next(iter(outputs))
        on_nonsense = self._run({label: pd.Series(_NONSENSE, index=readings[likeliest].index)})
        if on_nonsense is not None:
            known_rows = {style: _differs(output, on_nonsense) for style, output in outputs.items()}
            best = _best_known(known_rows)
            knows_nothing = not any(rows.any() for rows in known_rows.values())
            if knows_nothing and infer_dtype(readings[best]) == "string":
                spaced = " " + readings[best]  # our reader of ragged files has dropped such spaces
                on_spaced = self._run({label: spaced})
                if on_spaced is not None and _differs(on_spaced, on_nonsense).any():
                    return _SPACED, spaced
        choice_matters = any(_differs(output, outputs[likeliest]).any() for output in outputs.values())
        return (best, readings[best]) if choice_matters else None

    def _with(self, changes: dict[Any, "pd.Series[Any]"]) -> pd.DataFrame:
        """Returns a copy of the sample in which these columns are replaced."""
        sample = self._sample.copy()
        for label, values in changes.items():
            sample[label] = values.iloc[self._rows].reset_index(drop=True)
        return sample

    def _run(self, changes: dict[Any, "pd.Series[Any]"]) -> Any:
        """Returns the model's output on the sample with these columns changed, or None if it fails."""
        sample = self._with(changes)
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            output = pd.DataFrame(np.asarray(self._output(sample)).reshape(len(sample), -1))
            return None if output.isna().any(axis=None) else output
        return None


def _best_known(known_rows: dict[str, Any]) -> str:
    """Returns the first style, unless under a later one the model knows all the same rows and more."""
    best = next(iter(known_rows))
    for style, is_known in known_rows.items():
        loses_none = (is_known >= known_rows[best]).all()
        if loses_none and is_known.sum() > known_rows[best].sum():
            best = style
    return best


def _converted(values: "pd.Series[Any]", style: str) -> Readings:
    """Returns a column of words as categories or dates, if the style asks for that and they fit."""
    if infer_dtype(values) != "string":
        return {}
    if style == _CATEGORICAL:
        return {style: values.astype("category")}
    if style == _DATES:
        with suppress(ValueError):
            return {style: pd.to_datetime(values, format="ISO8601")}
    return {}


def _differs(first: pd.DataFrame, second: pd.DataFrame) -> Any:
    """Returns which rows of two outputs differ.

    Floats may differ by rounding, since a model's threads do not always add in the same order.
    """
    if first.shape != second.shape:
        return np.ones(len(first), dtype=bool)
    a, b = first.to_numpy(), second.to_numpy()
    are_numbers = a.dtype.kind == b.dtype.kind == "f"
    return (~np.isclose(a, b, rtol=1e-9, atol=0) if are_numbers else a != b).any(axis=1)
