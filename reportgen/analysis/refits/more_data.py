"""Would more rows help? Projected from fits on a ninth, a third and all of each split's training rows."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.metrics.definition import Definition
from reportgen.result.base import Curve, Interval
from reportgen.result.stability import MoreData
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.retraining import corrected_t
from reportgen.wording import _

STEP, GROWTH = 3, 4
"""The ratio of each training size to the one before, and of the projected size to the largest."""
HELPS, SURELY_HELPS, SURELY_LITTLE = 0.08, 0.03, 0.18
"""Shares of the error. More data helps if the gain reaches the first and its whole range the second. It does
little if the gain is under the first and its whole range under the third."""
_RANGE = 0.9
_DRAWS = 1000
"""The gain's range holds the share `_RANGE` of so many simulated learning curves."""
_TYPICAL_DECAY, _PLAUSIBLE_DECAYS = 0.6, (0.3, 1)
_LARGEST_DECAY = 0.999
"""Just under 1, where the sum of the geometric series would divide by zero."""
_TINY = 1e-300
"""Stands in for a divisor that is zero or negative."""
_FEWEST_ROWS_SHOWN = 2
"""A ninth of a tiny table is less than a row, which is no point on a learning curve."""
_FEWEST_SPLITS = 5
"""A size of training sample needs a score in this many splits."""


def projected_gain(errors: Floats, test_to_train: float) -> Interval:
    """Returns the share of the error that `GROWTH` times the rows would remove, with a 90% range.

    `errors` has a row for each split and a column for each of three training sizes, the smallest first.
    Learning curves flatten as a power law does: each step in size gains a fixed share, the decay, of what the
    last step gained. The decay is kept between 1 / STEP, as for a model of fixed size, and the share of the
    error that the last step left.
    """
    errors = errors[np.isfinite(errors[:, 1:]).all(axis=1)]
    if len(errors) < _FEWEST_SPLITS or errors[:, 2].mean() <= 0:
        return Interval(value=None, reason=_("too few small fits gave a score, or there is no error left"))
    rng = np.random.default_rng(0)
    has_smallest = np.isfinite(errors[:, 0]).sum() >= max(_FEWEST_SPLITS, len(errors) / 2)
    errors = errors[np.isfinite(errors[:, 0])] if has_smallest else np.nan_to_num(errors)
    mean = errors.mean(axis=0)
    # The splits share their training rows, hence the correction of Nadeau and Bengio (2003).
    covariance = np.cov(errors.T) * (1 / len(errors) + test_to_train)
    # The first curve is the measured one, which gives the estimate. The simulated ones give its range.
    curves = np.vstack([mean, rng.multivariate_normal(mean, covariance, _DRAWS, "ignore", method="eigh")])
    first_gain, last_gain = curves[:, 0] - curves[:, 1], curves[:, 1] - curves[:, 2]
    if has_smallest:
        decay = last_gain / np.where(first_gain > 0, first_gain, _TINY)
    else:  # two sizes cannot show the decay, so take a typical one and a wide range
        decay = np.r_[_TYPICAL_DECAY, rng.uniform(*_PLAUSIBLE_DECAYS, _DRAWS)]
    error_now = mean[2]
    share_left = error_now / np.maximum(error_now + last_gain, _TINY)
    slowest_decay = np.clip(share_left, 1 / STEP, _LARGEST_DECAY)
    decay = np.clip(decay, 1 / STEP, slowest_decay)
    steps = math.log(GROWTH, STEP)
    further_gain = last_gain * decay * (1 - decay**steps) / (1 - decay)  # a geometric series
    gains = np.minimum(further_gain / error_now, 1)
    low, high = np.quantile(gains[1:], [(1 - _RANGE) / 2, (1 + _RANGE) / 2])
    return Interval(value=gains[0], low=min(low, gains[0]), high=max(high, gains[0]), method="projected")


def more_data_of(
    model: str, metric: Definition, sizes: Sequence[float], scores: Floats, test_to_train: float, tail: float
) -> MoreData:
    """Returns the learning curve, the projected gain, and whether more rows would help.

    `scores` has a row for each split and a column for each of `sizes`.
    """
    info = metric.info
    errors = info.sign * (info.best - scores)  # how far each score falls short of the best possible
    gain = projected_gain(errors, test_to_train)
    points = []
    for size, column in zip(sizes, scores.T, strict=True):
        point = corrected_t(column, test_to_train, tail, metric.bounds)
        if size >= _FEWEST_ROWS_SHOWN and point.ends:
            points.append((size, point.value, *point.ends))
    x, y, low, high = np.array(points, dtype=float).reshape(-1, 4).T.tolist()
    curve = Curve(x=[round(size) for size in x], y=y, low=low, high=high) if len(points) > 1 else None
    record = MoreData(model=model, metric=metric.name, outcome="unclear", gain=gain, curve=curve)
    if gain.value is None or gain.ends is None:
        return record
    if gain.value >= HELPS and gain.ends[0] >= SURELY_HELPS:
        return record.model_copy(update={"outcome": "helps"})
    is_little = gain.value < HELPS and gain.ends[1] < SURELY_LITTLE and not metric.is_bounded_by_luck
    return record.model_copy(update={"outcome": "little"}) if is_little else record
