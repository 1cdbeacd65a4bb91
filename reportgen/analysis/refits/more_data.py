"""Would more rows help? Projected from fits on a ninth, a third and all of each split's training rows."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.metrics.definition import Definition
from reportgen.result.base import Curve, Interval
from reportgen.result.choice import MoreData
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.retraining import corrected_t
from reportgen.wording import _

STEP, GROWTH = 3, 4
"""Between the curve's sizes, and from the largest to the size that is asked about."""
HELPS, SURELY_HELPS, SURELY_LITTLE = 0.08, 0.03, 0.18
"""Shares of the error. The gain is judged by the first, and the ends of its range by the others."""
_RANGE = 0.9
_DRAWS = 1000
_FEWEST_ROWS_SHOWN = 2
"""A ninth of a tiny table is less than a row, which is no point on a learning curve."""


def projected_gain(errors: Floats, test_to_train: float) -> Interval:
    """`errors` is (splits, three sizes), each split scored on the same rows.

    Learning curves flatten as a power law does: each step gains a fixed share of what the last one gained,
    from 1 / STEP, as for a model of fixed size, up to the share by which the error itself last fell.
    """
    errors = errors[np.isfinite(errors[:, 1:]).all(axis=1)]
    if len(errors) < 5 or errors[:, 2].mean() <= 0:
        return Interval(value=None, reason=_("too few small fits gave a score, or there is no error left"))
    rng = np.random.default_rng(0)
    has_smallest = np.isfinite(errors[:, 0]).sum() >= max(5, len(errors) / 2)
    errors = errors[np.isfinite(errors[:, 0])] if has_smallest else np.nan_to_num(errors)
    mean, spread = errors.mean(axis=0), np.cov(errors.T) * (1 / len(errors) + test_to_train)
    drawn = np.vstack([mean, rng.multivariate_normal(mean, spread, _DRAWS, "ignore", method="eigh")])
    first, last = drawn[:, 0] - drawn[:, 1], drawn[:, 1] - drawn[:, 2]
    slowest = np.clip(mean[2] / np.maximum(mean[2] + last, 1e-300), 1 / STEP, 0.999)
    measured = (
        last / np.where(first > 0, first, 1e-300) if has_smallest else np.r_[0.6, rng.uniform(0.3, 1, _DRAWS)]
    )
    decay, steps = np.clip(measured, 1 / STEP, slowest), math.log(GROWTH, STEP)
    gains = np.minimum(last * decay * (1 - decay**steps) / (1 - decay) / mean[2], 1)
    low, high = np.quantile(gains[1:], [(1 - _RANGE) / 2, (1 + _RANGE) / 2])
    return Interval(value=gains[0], low=min(low, gains[0]), high=max(high, gains[0]), method="projected")


def more_data_of(
    model: str, metric: Definition, sizes: Sequence[float], scores: Floats, test_to_train: float, tail: float
) -> MoreData:
    """`scores` is (splits, sizes)."""
    info = metric.info
    gain = projected_gain(info.sign * (info.best - scores), test_to_train)
    points = [
        (size, point.value, *point.ends)
        for size, column in zip(sizes, scores.T, strict=True)
        if size >= _FEWEST_ROWS_SHOWN
        and (point := corrected_t(column, test_to_train, tail, metric.bounds)).ends
    ]
    x, y, low, high = np.array(points, dtype=float).reshape(-1, 4).T.tolist()
    curve = Curve(x=[round(size) for size in x], y=y, low=low, high=high) if len(points) > 1 else None
    known = MoreData(model=model, metric=metric.name, outcome="unclear", gain=gain, curve=curve)
    if gain.value is None or gain.ends is None:
        return known
    if gain.value >= HELPS and gain.ends[0] >= SURELY_HELPS:
        return known.model_copy(update={"outcome": "helps"})
    is_little = gain.value < HELPS and gain.ends[1] < SURELY_LITTLE
    return known.model_copy(update={"outcome": "little"}) if is_little else known
