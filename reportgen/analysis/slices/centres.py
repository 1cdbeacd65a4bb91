"""How far do centres differ beyond chance, and what should be expected at a new one?

A random-effects model (Paule and Mandel 1982) with the prediction interval of Higgins, Thompson and
Spiegelhalter (2009), on a scale where a centre's variance hardly depends on its value.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.special import chdtri

from reportgen.result.base import Interval
from reportgen.result.scores import MetricInfo
from reportgen.result.slices import Spread
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.quantiles import critical, student

FEWEST_CENTRES = 5
_UPPER_LIMIT = 0.8
"""The range at a new centre takes the variance between centres at this upper confidence limit."""
Scale = Callable[[Any], Any]


def spread_of(
    column: str, metric: MetricInfo, centres: Sequence[Interval], confidence: float
) -> Spread | None:
    """Returns how the centres' true values vary, or None if too few of them have a reliable interval."""
    usable = [(centre.value, *centre.ends) for centre in centres if centre.ends and not centre.unreliable]
    transform, inverse = _scale(metric)
    value, low, high = transform(np.array(usable, dtype=float).reshape(-1, 3)).T
    is_wide = high > low
    if np.count_nonzero(is_wide) < FEWEST_CENTRES:
        return None
    tail = (1 - confidence) / 2
    standard_error = (high - low)[is_wide] / 2 / critical(tail)
    value, variance = value[is_wide], standard_error**2
    between = _between(value, variance, len(value) - 1)
    weight = 1 / (variance + between)
    mean = weight @ value / weight.sum()
    # Few or small centres often show no spread where there is some, so the range allows for a little more.
    between_at_most = _between(value, variance, chdtri(len(value) - 1, _UPPER_LIMIT))
    margin = student(tail, len(value) - 2) * np.sqrt(between_at_most + 1 / weight.sum())
    return Spread(
        column=column,
        metric=metric.name,
        centres=len(value),
        typical=inverse(mean),
        deviation=(inverse(mean + np.sqrt(between)) - inverse(mean - np.sqrt(between))) / 2,
        at_a_new_one=(inverse(mean - margin), inverse(mean + margin)),
    )


def _between(value: Floats, variance: Floats, target: float) -> float:
    """Returns the variance between centres at which Cochran's Q equals `target`, or 0 if Q is below it.

    It is found by Newton's method. With the degrees of freedom as the target, it is Paule and Mandel's
    estimate.
    """
    between = 0.0
    for _step in range(100):
        weight = 1 / (variance + between)
        squares = (value - weight @ value / weight.sum()) ** 2
        excess = weight @ squares - target
        if excess <= 1e-9:
            break
        between += excess / (weight**2 @ squares)
    return between


def _scale(metric: MetricInfo) -> tuple[Scale, Scale]:
    """Returns the transformation that steadies the metric's variance, and its inverse.

    It is the arcsine for a metric between two limits, and the square root for one above a limit.
    """
    lowest, highest = metric.lowest, metric.highest
    if lowest is None:
        return np.asarray, lambda x: min(x, np.inf if highest is None else highest)
    if highest is None:
        return lambda x: np.sqrt(x - lowest), lambda x: lowest + max(x, 0) ** 2
    width = highest - lowest
    return (
        lambda x: np.arcsin(np.sqrt((x - lowest) / width)),
        lambda x: lowest + width * np.sin(np.clip(x, 0, np.pi / 2)) ** 2,
    )
