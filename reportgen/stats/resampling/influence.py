"""How far each single row moves a statistic."""

import numpy as np

from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.resampling.custom import Custom
from reportgen.stats.resampling.statistic import Statistic

_BLOCK_CELLS = 1 << 17
_MOST_CALLS = 2000  # of a user's function
_MOST_EXACT_CELLS = 1 << 24  # rows times sums, beyond which the first order serves


def leave_one_out(statistic: Statistic) -> Floats | None:
    """Returns, for each row, the statistic without it less the statistic with it; NaN where undefined.

    It is exact for functions of sums and for binary AUC, but of first order on very large tables. Returns
    None for a user's function on many rows, which would take a call for each.
    """
    rows = statistic.rows
    if isinstance(statistic, Custom):
        if rows > _MOST_CALLS:
            return None
        return statistic.on_counts(~np.eye(rows, dtype=bool)) - statistic.value
    width = len(statistic.totals)
    if rows * width > _MOST_EXACT_CELLS:
        return first_order(statistic)
    size = max(1, _BLOCK_CELLS // width)
    blocks = (np.arange(start, min(start + size, rows)) for start in range(0, rows, size))
    return np.concatenate([statistic.without(_parts(statistic, block)) for block in blocks]) - statistic.value


def _parts(statistic: Statistic, rows: Ints) -> Floats:
    """Returns each of these rows' part of the statistic's sums, as (rows, sums)."""
    weight, group_of_row = statistic.row_weights[rows], np.arange(len(rows))
    return np.hstack(
        [tally.take(rows).by_group(weight, group_of_row, len(rows)) for tally in statistic.tallies]
    )


def first_order(statistic: Statistic) -> Floats:
    """Returns `leave_one_out` to first order, from the statistic's gradient. Not for a user's function."""
    totals = statistic.totals
    scale = np.maximum(np.abs(totals), 1e-6 * np.abs(totals).max())
    slopes = np.nan_to_num(statistic.gradient(totals[None], scale)[0])
    change, start = np.zeros(statistic.rows), 0
    for tally in statistic.tallies:
        slope = slopes[start if tally.cells is None else start + tally.cells]
        change -= slope if tally.values is None else slope * tally.values
        start += tally.width
    return change * statistic.row_weights
