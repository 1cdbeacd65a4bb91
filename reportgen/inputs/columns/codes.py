"""Are a column's values amounts, codes or ids? Only the values say, so that renaming it changes nothing."""

import numpy as np
import pandas as pd

from reportgen.inputs.column import Column
from reportgen.result.base import SMALLEST_GROUP
from reportgen.stats.arrays import Floats
from reportgen.stats.counted import counts_by_code

MOST_UNBINNED = 12
"""Up to this many different numbers each get a slice, whatever they stand for."""
MOST_CATEGORIES = 60
_ROWS_OF_AN_ID = 20
"""The most that the group of a typical row may hold."""
_FIRST_YEAR, _LAST_YEAR = 1800, 2100
_ROWS_AT_A_GLANCE = 1000
"""These first rows usually show that there are many values, which spares counting them all."""
_SHARE_IN_COMMON_CODES = 0.8
"""In a column of codes, at least this share of the rows have a value that ten rows share."""
_UNEVEN_BEYOND_CHANCE = 4
"""The variance of the values' counts over their mean. Chance alone gives about 1."""
_SHARE_OF_ROUND_AMOUNTS = 0.6
"""Numbers are amounts if this share of them are multiples of five."""
_SHARE_NEXT_IN_LINE = 0.9
"""Of ids that repeat, more than this share follow on from the id before."""


def holds_codes(numbers: Floats, times: Floats | None) -> bool:
    """Returns whether each of these finite numbers stands for a category, and ranges would mean nothing."""
    glance_then_all = numbers[:_ROWS_AT_A_GLANCE], numbers
    if any((part != part.round()).any() for part in glance_then_all):
        return all(len(pd.unique(part)) <= MOST_UNBINNED for part in glance_then_all)
    codes, values = pd.factorize(numbers, sort=True)
    sizes = counts_by_code(codes, times)
    if len(values) <= MOST_UNBINNED:
        return True
    if sizes[sizes >= SMALLEST_GROUP].sum() < _SHARE_IN_COMMON_CODES * sizes.sum():
        return False
    steps = np.diff(values)
    is_dense = np.median(steps) == 1
    if is_dense and values[0] > 100 and values[0] % 100 == 1:  # numbered from 101 or 1001
        return True
    if np.ptp(sizes) > 1 and _is_smooth(np.log(sizes)):
        return False
    if is_dense:
        # Codes are numbered from the start, or differ in size far beyond chance. Ages begin anywhere.
        return bool(values[0] % 100 <= 1 or sizes.var() > _UNEVEN_BEYOND_CHANCE * sizes.mean())
    # Prices and sums are multiples of a step or heap on round numbers, and postcodes are scattered.
    return bool(np.ptp(steps) > 0 and np.average(values % 5 == 0, weights=sizes) < _SHARE_OF_ROUND_AMOUNTS)


def _is_smooth(series: Floats) -> bool:
    """Returns whether neighbours are alike beyond chance, as the bars in the histogram of an amount are.

    The autocorrelation at lag 1 must pass 0.5, or three times its standard error under chance, 1 / √n.
    """
    centred = series - series.mean()
    return bool(centred[1:] @ centred[:-1] > min(0.5, 3 / np.sqrt(len(series))) * (centred @ centred))


def numbers_the_rows(column: Column) -> bool:
    """Returns whether it holds whole numbers that never repeat, and count up or fill their range.

    Amounts in whole units can all differ too, but do neither. Years do both, and are no ids.
    """
    values = column.parsed.values
    if not (values == values.round()).all() or _FIRST_YEAR <= values.min() <= values.max() <= _LAST_YEAR:
        return False
    if (np.diff(values) > 0).all():
        return True
    fill_their_range = np.ptp(values) < 2 * len(values)
    return bool(fill_their_range and pd.Index(values).is_unique)


def holds_ids(column: Column) -> bool:
    """Returns whether a column without gaps has too many values, each in too few rows, for categories."""
    codes, distinct = pd.factorize(column.values) if column.is_typed else column.spellings
    sizes = np.bincount(codes, column.times)
    # The size of a row's group, averaged over the rows.
    typical_size = sizes @ sizes / max(column.cases, 1)
    if len(distinct) <= MOST_CATEGORIES or typical_size > _ROWS_OF_AN_ID:
        return False
    if not column.is_numeric:
        return bool(sizes.max() < SMALLEST_GROUP)
    # A run is a stretch of neighbouring rows with one value.
    run_starts = np.flatnonzero(np.diff(codes, prepend=-1))
    if len(run_starts) == column.cases:
        return numbers_the_rows(column)
    # Numbers that repeat are ids if the rows of each stand together, and a new one is the next in line.
    if len(run_starts) != len(distinct):
        return False
    steps = np.diff(column.parsed.values[run_starts])
    return bool(np.mean(steps == 1) > _SHARE_NEXT_IN_LINE)
