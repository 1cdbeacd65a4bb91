"""Which rows move the headline metric most?"""

import math

import numpy as np

from reportgen.analysis.scoring import MainMetric
from reportgen.inputs.dataset import Rows
from reportgen.result.intervals import Influence, InfluentialRow
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.rounding import shown
from reportgen.stats.resampling.custom import Custom

_FEWEST_LISTED, _MOST_LISTED = 3, 10
_NEGLIGIBLE = 0.02


def influence_of(main: MainMetric, rows: Rows) -> Influence | None:
    """Returns the top 1% of the rows, but from three to ten of them, less those that the first one dwarfs.

    A counted row stands for several identical ones, and it is the effect of one of those that is measured.
    """
    if main.changes is None:
        return None
    times = np.ones(len(rows)) if rows.times is None else rows.times
    changes = main.changes / times
    size = np.nan_to_num(np.abs(changes), posinf=0)
    count = min(max(math.ceil(rows.cases / 100), _FEWEST_LISTED), _MOST_LISTED, len(rows) // 4)
    if not count or size.max() <= main.draws.rounding:
        return None
    candidates = np.flatnonzero(size >= np.partition(size, -count)[-count])
    top = candidates[np.argsort(-size[candidates], kind="stable")[:count]]
    top = top[size[top] > max(main.draws.rounding, _NEGLIGIBLE * size.max())]
    squares = (size / size.max()) ** 2
    return Influence(
        metric=main.metric.name,
        rows=[InfluentialRow(row=rows.numbers[row], change=shown(changes[row], main.draws)) for row in top],
        typical_change=np.average(size, weights=times),
        value_without=value_without(main, top, left=1 - 1 / times[top]),
        variance_share=min(1.0, squares[top].sum() / (squares @ times)),
    )


def value_without(main: MainMetric, rows: Ints, left: Floats | float = 0.0) -> float | None:
    """Returns the metric when only the share `left` of each of these rows is kept. Nothing is sorted anew."""
    statistic = main.draws.statistic
    kept = np.ones((1, statistic.rows))
    kept[0, rows] = left
    if isinstance(statistic, Custom):
        value = float(statistic.on_counts(kept)[0])
    else:
        value = float(statistic.exact(kept * statistic.row_weights)[0])
    return shown(value, main.draws) if math.isfinite(value) else None
