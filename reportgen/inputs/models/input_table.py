"""A model's inputs as a table whose columns can be changed, for asking what the model would then predict."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from reportgen.inputs.dataset import Learner
from reportgen.inputs.names import tidy
from reportgen.stats.arrays import Array, Floats, Ints

Columns = tuple[int, ...]
"""Positions among a model's columns."""

_ROWS_INSPECTED = 200
_ROWS_A_CALL, _CELLS_A_CALL = 10_000, 8_000_000
"""Small changes share one call of the model up to these sizes, since each call has a cost of its own."""


@dataclass(frozen=True, eq=False)
class Change:
    """Some rows of a table, in which `columns` hold the cells of the rows `donors`, or else `values`."""

    rows: Ints
    columns: Columns = ()
    donors: Ints | None = None
    values: Floats | None = None


class InputTable:
    """The columns that one model reads, in the form in which it reads them."""

    def __init__(self, cells: Any, names: Sequence[str] = ()) -> None:
        self.cells, self.names = cells, list(names)
        self.is_frame = isinstance(cells, pd.DataFrame)
        self.width: int = cells.shape[1]

    @classmethod
    def of(cls, learner: Learner, features: Any) -> "InputTable | None":
        """Returns the model's inputs, or None if they are no table, as images, tensors and text are not."""
        cells = learner.select(features)
        if isinstance(cells, pd.DataFrame):
            table = cls(cells, [tidy(label) for label in cells.columns])
        elif isinstance(cells, np.ndarray) and cells.ndim == 2:
            table = cls(cells, [f"column {place}" for place in learner.columns or range(cells.shape[1])])
        else:
            return None
        first_rows = np.arange(min(len(cells), _ROWS_INSPECTED))
        columns = (table.column(place, first_rows) for place in range(table.width))
        return table if any(map(_holds_numbers_or_categories, columns)) else None

    def column(self, place: int, rows: Ints) -> "pd.Series[Any]":
        """Returns one column's cells in these rows, indexed from 0."""
        cells = self.cells.iloc[:, place].array if self._matrix is None else self._matrix[:, place]
        column: pd.Series[Any] = pd.Series(cells[rows], dtype=cells.dtype if self.is_frame else None)
        return column

    @cached_property
    def _matrix(self) -> Array | None:
        """The cells as one array if they are of one plain type, since that is far quicker to change."""
        if not self.is_frame:
            return np.asarray(self.cells)
        first, *others = set(self.cells.dtypes)
        is_plain = not others and isinstance(first, np.dtype) and first.kind in "biuf"
        return self.cells.to_numpy() if is_plain else None

    def batches(self, changes: Sequence[Change], most_rows: float = math.inf) -> Iterator[Sequence[Change]]:
        """Yields the changes in order, as many at a time as may share one call of the model."""
        most_rows = min(most_rows, _ROWS_A_CALL, _CELLS_A_CALL // self.width)
        batch: list[Change] = []
        rows = 0
        for change in changes:
            if batch and rows + len(change.rows) > most_rows:
                yield batch
                batch, rows = [], 0
            batch.append(change)
            rows += len(change.rows)
        if batch:
            yield batch

    def changed(self, changes: Sequence[Change]) -> Any:
        """Returns the rows of all the changes, one after another. Every column keeps its type."""
        rows = np.concatenate([change.rows for change in changes])
        ends = np.cumsum([len(change.rows) for change in changes]).tolist()
        parts = [(slice(end - len(one.rows), end), one) for end, one in zip(ends, changes, strict=True)]
        if self._matrix is None:
            return self._changed_frame(rows, parts)
        # A frame keeps each column's cells together, and copying is quickest along them.
        by_column = self._matrix.flags.f_contiguous
        matrix = self._matrix.T.take(rows, axis=1).T if by_column else self._matrix.take(rows, axis=0)
        for span, change in parts:
            for place in change.columns:
                cells = change.values if change.donors is None else self._matrix[change.donors, place]
                matrix[span, place] = cells
        return pd.DataFrame(matrix, columns=self.cells.columns, copy=False) if self.is_frame else matrix

    def _changed_frame(self, rows: Ints, parts: list[tuple[slice, Change]]) -> Any:
        """Returns what `changed` does, for a frame whose columns are of several types."""
        columns = {}
        for place, (_label, original) in enumerate(self.cells.items()):
            cells = original.array.take(rows)
            for span, change in (part for part in parts if place in part[1].columns):
                if change.donors is not None:
                    cells[span] = original.array.take(change.donors)
                else:
                    cells[span] = pd.Series(change.values).astype(original.dtype).array
            columns[place] = pd.Series(cells, dtype=original.dtype, copy=False)
        return pd.DataFrame(columns).set_axis(self.cells.columns, axis=1)


def _holds_numbers_or_categories(column: "pd.Series[Any]") -> bool:
    """Returns whether the cells are plain values, and not free text, paths, images or lists."""
    if column.dtype == object:
        column = column.infer_objects()
    if column.dtype.kind in "biufmM":
        return True
    is_plain = all(map(pd.api.types.is_scalar, column))
    return is_plain and column.nunique() <= len(column) / 2


def shuffled(rows: Ints, weight: Floats | None, rng: np.random.Generator) -> Ints:
    """Returns, for each of the rows, the place among them of the row whose input it is given.

    That is a permutation. With weights, each row gives as often as its weight asks, so that the inputs come
    from the population that the weights describe.
    """
    order = rng.permutation(len(rows))
    if weight is None:
        return order
    evenly_spaced = (np.arange(len(rows)) + rng.random()) / len(rows) * weight.sum()
    drawn = np.searchsorted(weight[order].cumsum(), evenly_spaced).clip(max=len(rows) - 1)
    return rng.permutation(order[drawn])
