"""Which rows move the headline metric most?"""

import math

import numpy as np

from reportgen.analysis.scoring import MainMetric
from reportgen.result.performance import Influence, InfluentialRow
from reportgen.stats.arrays import Ints
from reportgen.stats.resampling.custom import Custom

_FEWEST_LISTED, _MOST_LISTED = 3, 10
_NEGLIGIBLE = 0.02


def influence_of(main: MainMetric, numbers: Ints) -> Influence | None:
    """The top 1% of the rows, but from three to ten of them, less those that the first one dwarfs."""
    if main.changes is None:
        return None
    size, rows = np.nan_to_num(np.abs(main.changes), posinf=0), len(numbers)
    count = min(max(math.ceil(rows / 100), _FEWEST_LISTED), _MOST_LISTED, rows // 4)
    if not count or size.max() <= main.draws.rounding:
        return None
    candidates = np.flatnonzero(size >= np.partition(size, -count)[-count])
    top = candidates[np.argsort(-size[candidates], kind="stable")[:count]]
    top = top[size[top] > max(main.draws.rounding, _NEGLIGIBLE * size.max())]
    squares = (size / size.max()) ** 2
    return Influence(
        metric=main.metric.name,
        rows=[InfluentialRow(row=numbers[row], change=main.changes[row]) for row in top],
        typical_change=size.mean(),
        value_without=value_without(main, top),
        variance_share=min(1.0, squares[top].sum() / squares.sum()),
    )


def value_without(main: MainMetric, rows: Ints) -> float | None:
    """The metric with these rows left out, without sorting the others again."""
    statistic = main.draws.statistic
    kept = np.ones((1, statistic.rows))
    kept[0, rows] = 0
    if isinstance(statistic, Custom):
        value = float(statistic.on_counts(kept)[0])
    else:
        value = float(statistic.exact(kept * statistic.row_weights)[0])
    return value if math.isfinite(value) else None
