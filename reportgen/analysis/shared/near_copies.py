"""Finds the inputs that are nearly copies. Shuffled one at a time, each would hide the other."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from reportgen.analysis.refits.sampling import some_rows
from reportgen.inputs.models.cells import decimals_as_numbers
from reportgen.inputs.models.input_table import Columns, InputTable
from reportgen.stats.arrays import Floats, Ints

NEAR_COPY = 0.95
"""Numbers are near copies from this rank correlation on, and categories from this association."""
_MOST_ROWS = 2000
_FEWEST_ROWS_A_CATEGORY = 5
"""With fewer on average, two unrelated columns can seem to name each other's values."""
_MOST_CATEGORIES = 300


def input_groups(table: InputTable, seed: int, among: Sequence[int] | None = None) -> list[Columns]:
    """Returns each column together with its near copies, in the order of the table.

    With `among`, only the groups that hold one of those columns are looked for.
    """
    among = range(table.width) if among is None else among
    rows = some_rows(len(table.cells), _MOST_ROWS, seed)
    columns = [decimals_as_numbers(table.column(place, rows).infer_objects()) for place in range(table.width)]
    group = np.arange(table.width)
    for first, second in (*_alike_numbers(columns, among), *_alike_categories(columns, among)):
        group[group == group[second]] = group[first]
    return sorted(tuple(np.flatnonzero(group == code).tolist()) for code in set(group[list(among)].tolist()))


def is_number(column: "pd.Series[Any]") -> bool:
    """Returns whether the column's values have an order and a distance, as dates also do."""
    return column.dtype.kind in "biufmM"


def _alike_numbers(columns: "list[pd.Series[Any]]", among: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Yields the pairs of numeric columns whose ranks go together, or against each other, almost exactly."""
    places = np.array([place for place, column in enumerate(columns) if is_number(column)], dtype=np.intp)
    if len(places) < 2:
        return
    ranks = np.column_stack([columns[place].rank().to_numpy(float, na_value=np.nan) for place in places])
    is_known = np.isfinite(ranks).astype(float)
    ranks, wanted = np.nan_to_num(ranks), np.isin(places, among)

    def over_shared_rows(first: Floats, second: Floats) -> Floats:
        return np.asarray(first[:, wanted].T @ second)

    # Each pair is compared on the rows where both are known, which must be most of those where either is.
    shared, known = over_shared_rows(is_known, is_known), is_known.sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        first_sum, second_sum = over_shared_rows(ranks, is_known), over_shared_rows(is_known, ranks)
        covariance = over_shared_rows(ranks, ranks) - first_sum * second_sum / shared
        first_spread = over_shared_rows(ranks**2, is_known) - first_sum**2 / shared
        second_spread = over_shared_rows(is_known, ranks**2) - second_sum**2 / shared
        is_alike = np.abs(covariance) >= NEAR_COPY * np.sqrt(first_spread * second_spread)
    # Ranks move in halves, so a column that varies at all has a spread above a tenth.
    is_alike &= (np.minimum(first_spread, second_spread) > 0.1) & (shared >= 2 * _FEWEST_ROWS_A_CATEGORY)
    is_alike &= 2 * shared > np.maximum.outer(known[wanted], known)
    first, second = np.nonzero(is_alike)
    yield from zip(places[wanted][first].tolist(), places[second].tolist(), strict=True)


def _alike_categories(columns: "list[pd.Series[Any]]", among: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Yields the pairs in which each column all but names the other's value, as a label and its code do."""
    if all(map(is_number, columns)):
        return
    most = min(_MOST_CATEGORIES, len(columns[0]) // _FEWEST_ROWS_A_CATEGORY)
    coded = {}
    for place, column in enumerate(columns):
        values = column.astype(str) if column.dtype == object else column
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        if 2 <= len(distinct) <= most:
            coded[place] = codes
    wanted = set(among)
    for first, second in combinations(coded, 2):
        is_asked = {first, second} & wanted and not (is_number(columns[first]) and is_number(columns[second]))
        if is_asked and _association(coded[first], coded[second]) >= NEAR_COPY:
            yield first, second


def _association(first: Ints, second: Ints) -> float:
    """Returns the root of the weaker of Goodman and Kruskal's two τ. For two by two, that is r."""
    shape = first.max() + 1, second.max() + 1
    joint = np.bincount(first * shape[1] + second, minlength=shape[0] * shape[1]).reshape(shape) / len(first)

    def explained(shares: Floats) -> float:
        by_chance = (shares.sum(axis=0) ** 2).sum()
        return float(((shares**2 / shares.sum(axis=1, keepdims=True)).sum() - by_chance) / (1 - by_chance))

    return float(np.sqrt(max(min(explained(joint), explained(joint.T)), 0)))
