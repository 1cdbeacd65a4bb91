"""Which rows move the headline metric most?"""

import math

import numpy as np

from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.scoring import MainMetric, value_without
from reportgen.inputs.dataset import Rows
from reportgen.result.intervals import Influence, InfluentialRow, IntervalsPart
from reportgen.stats.intervals.rounding import shown

_FEWEST_LISTED, _MOST_LISTED = 3, 10
_NEGLIGIBLE = 0.02
"""A row is not listed if its effect is no more than this share of the largest."""


def applies(context: Context) -> bool:
    """Returns whether some metric is defined on the scored rows."""
    return context.main_metric is not None


def measure(context: Context) -> IntervalsPart:
    """Returns the rows that move the main metric most."""
    assert context.main_metric is not None
    return IntervalsPart(influence=influence_of(context.main_metric, context.rows))


def influence_of(main: MainMetric, rows: Rows) -> Influence | None:
    """Returns the top 1% of the rows, but from three to ten of them, less those that the first one dwarfs.

    A counted row stands for several identical ones, and it is the effect of one of those that is measured.
    """
    if main.changes is None:
        return None
    times = np.ones(len(rows)) if rows.times is None else rows.times
    changes = main.changes / times
    size = np.nan_to_num(np.abs(changes), posinf=0)
    one_percent = math.ceil(rows.cases / 100)
    count = min(max(one_percent, _FEWEST_LISTED), _MOST_LISTED, rows.cases // 4, len(rows))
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
