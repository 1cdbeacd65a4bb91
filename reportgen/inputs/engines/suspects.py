"""Columns without a role whose rows seem to err together, so that counting must not merge them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from reportgen.inputs.column import Column
from reportgen.inputs.columns.sampling import FEWEST_GROUPS, id_codes, joint_codes
from reportgen.stats.arrays import Floats, Ints

_BANDS = 50
_CLEAR = 4.0
"""So many standard errors show that rows go together. A false alarm costs only a longer table."""


def errs_together(column: Column, truth: Column, alike: Sequence[Column]) -> bool:
    """Returns whether rows that share the column's value miss their truths alike.

    A miss is measured from the rows that agree in the columns `alike`: the predictions and the slices.
    """
    filled = np.flatnonzero(~column.gaps())
    groups = id_codes(column.take(filled)) if len(filled) else filled
    if not FEWEST_GROUPS <= groups.max(initial=0) + 1 < len(filled):
        return False
    cells = np.zeros(len(truth), dtype=np.intp)
    for other in alike:
        cells = joint_codes(cells, _bands(other))
    truths = _bands(truth)
    misses = _centred((truths == np.bincount(truths).argmax()).astype(float), cells)
    return any(_pairs_agree(series[filled], groups) for series in (misses, _centred(np.abs(misses), cells)))


def _bands(column: Column) -> Ints:
    """Returns a code for each of a column's values, or for ranges of them if they are many numbers."""
    codes = pd.factorize(column.values, use_na_sentinel=False)[0]
    if codes.max() < _BANDS or column.parsed.is_bad.mean() > 0.5:
        return codes
    ranks = pd.Series(column.parsed.values).rank(pct=True, na_option="bottom")
    return np.asarray(ranks * _BANDS, dtype=np.intp)


def _centred(values: Floats, cells: Ints) -> Floats:
    return np.asarray(values - (np.bincount(cells, values) / np.bincount(cells).clip(1))[cells])


def _pairs_agree(values: Floats, groups: Ints) -> bool:
    """Returns whether the products of pairs of values within groups add up to more than chance would give."""
    sums, squares, fourths = (np.bincount(groups, values**power) for power in (1, 2, 4))
    variance = 2 * (squares**2 - fourths).sum()
    return bool(variance > 0 and (sums**2 - squares).sum() > _CLEAR * np.sqrt(variance))
