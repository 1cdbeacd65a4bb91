"""The values of an input at which its effect is shown. None of them is a single row's own."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from reportgen.analysis.shared.histograms import quantiles, round_off
from reportgen.inputs.names import spell
from reportgen.result.base import SMALLEST_GROUP
from reportgen.stats.arrays import Floats, Ints

MOST_BINS = 20
_ROWS_A_BIN = 20
_MOST_CATEGORIES = 10
_TAIL, _ROWS_IN_A_TAIL = 0.01, 15
"""A curve stops short of each end by this share or these rows, so that no extreme value draws it out."""
_COMMON = 0.8
"""A number is shown at its own values if a few common ones hold this share of the rows."""


@dataclass(frozen=True, eq=False)
class Grid:
    """Where some rows lie along one input."""

    cell: Ints
    """Each row's bin if `is_binned`, and otherwise its point or category; -1 if it is in none."""
    points: list[float] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    is_binned: bool = False

    @property
    def size(self) -> int:
        """The number of points or categories."""
        return len(self.points or self.categories)

    @property
    def counts(self) -> list[int]:
        """The rows in each bin, or else at each point or category."""
        return [int(count) for count in np.bincount(self.cell[self.cell >= 0])]


def numbers_of(column: "pd.Series[Any]") -> Floats | None:
    """Returns the column as floats with NaN for its gaps, or None if it does not hold plain numbers."""
    if column.dtype == object:
        column = column.infer_objects()
    if column.dtype.kind not in "iuf":
        return None
    values = column.to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(values), values, np.nan)


def grid_of(column: "pd.Series[Any]", output: Floats) -> Grid | None:
    """Returns the column's grid, or None if ten rows share fewer than two values or ranges of it.

    `output` is each row's prediction. Categories without an order of their own are ordered by it, so that
    each is compared with those whose rows are most like its own.
    """
    values = numbers_of(column)
    grid = _of_categories(column, output) if values is None else grid_of_numbers(values)
    return grid if grid.size > 1 else None


def grid_of_numbers(values: Floats) -> Grid:
    """Returns the values themselves if a few are common, and otherwise bins of about equally many rows."""
    known = values[np.isfinite(values)]
    distinct, counts = np.unique(known, return_counts=True)
    is_common = counts >= SMALLEST_GROUP
    if 1 < is_common.sum() <= MOST_BINS + 1 and counts[is_common].sum() >= _COMMON * len(known):
        points = distinct[is_common]
        return Grid(pd.Index(points).get_indexer(pd.Index(values)), points=points.tolist())
    edges = _edges(known)
    while len(edges) > 1:
        is_inside = (values >= edges[0]) & (values <= edges[-1])
        cell = np.where(is_inside, np.searchsorted(edges[1:-1], values, "left"), -1)
        counts = np.bincount(cell[is_inside], minlength=len(edges) - 1)
        if counts.min() >= SMALLEST_GROUP:
            return Grid(cell, points=edges.tolist(), is_binned=True)
        edges = np.delete(edges, max(1, int(counts.argmin())))  # the smallest bin joins a neighbour
    return Grid(np.full(len(values), -1))


def _edges(known: Floats) -> Floats:
    """Returns round edges near evenly spaced quantiles. They are whole numbers if the values are."""
    if len(known) < 2 * _ROWS_IN_A_TAIL + SMALLEST_GROUP:
        return np.empty(0)
    tail, bins = max(_TAIL, _ROWS_IN_A_TAIL / len(known)), min(MOST_BINS, len(known) // _ROWS_A_BIN)
    edges = np.unique(quantiles(known, np.linspace(tail, 1 - tail, bins + 1)))
    if len(edges) < 2:
        return edges
    gaps = np.diff(edges)
    room = np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]]) / 2
    rounded = np.array([round_off(*pair) for pair in zip(edges.tolist(), room.tolist(), strict=True)])
    are_whole = (known == known.round()).all()
    return np.asarray(np.unique(rounded.round() if are_whole else rounded) + 0.0)  # no minus zero


def _of_categories(column: "pd.Series[Any]", output: Floats) -> Grid:
    """Returns the commonest categories, each of ten rows or more."""
    if column.dtype.kind in "mM" or not all(map(pd.api.types.is_scalar, column.dropna()[:1])):
        return Grid(np.full(len(column), -1))
    is_ordered = column.dtype.kind == "b" or bool(getattr(column.dtype, "ordered", False))
    codes, distinct = pd.factorize(column, sort=is_ordered)
    counts = np.bincount(codes[codes >= 0], minlength=len(distinct))
    commonest = np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]
    kept = sorted(code for code in commonest.tolist() if counts[code] >= SMALLEST_GROUP)
    if not is_ordered:
        kept.sort(key=lambda code: output[codes == code].mean())
    cell = pd.Index(kept, dtype=np.intp).get_indexer(pd.Index(codes))
    return Grid(cell, categories=[spell(distinct[code]) for code in kept])
