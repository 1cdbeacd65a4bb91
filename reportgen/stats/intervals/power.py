"""How many more rows would bring an interval wholly to one side of a limit.

Standard errors shrink with the root of the rows, and a doubt is settled once its interval no longer reaches
across the limit. That must happen four times in five.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from reportgen.result.base import Interval
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.compare import POWER
from reportgen.stats.intervals.quantiles import critical

_GROWTHS = np.geomspace(1, 1e6, 700)
"""The multiples of today's rows that are tried."""

_HALVINGS, _FAR_IN_ERRORS = 14, 32
"""A limit is located by this many bisections, and is sought up to this many standard errors away."""


@dataclass(frozen=True)
class Doubt:
    """An interval that a check needs to have wholly on one side of a limit."""

    interval: Interval
    matters: Callable[[float], bool]
    """Returns whether the figure would show a fault if it had this value."""
    sound: float | None = None
    """A sound model has this value. The truth is taken to be as near it as the interval allows. Without it,
    the truth is taken to be the estimate."""
    family: int = 1
    """The interval is widened for this many comparisons."""


def growth_to_settle(doubts: Sequence[Doubt], confidence: float) -> float:
    """Returns how many times today's rows settle all the doubts at once, or infinity if none would."""
    chance = np.prod([_chance_of_settling(doubt, confidence) for doubt in doubts], axis=0)
    return float(_GROWTHS[chance >= POWER].min(initial=math.inf))


def _chance_of_settling(doubt: Doubt, confidence: float) -> Floats:
    """Returns, for each of `_GROWTHS`, the chance that the interval lies wholly on the truth's side."""
    assert doubt.interval.value is not None and doubt.interval.ends is not None
    low, high = doubt.interval.ends
    truth = doubt.interval.value if doubt.sound is None else min(max(doubt.sound, low), high)
    z = critical((1 - confidence) / 2 / doubt.family)
    standard_error = (high - low) / 2 / z
    below, above = (
        _errors_to_the_limit(doubt.matters, truth, step) for step in (-standard_error, standard_error)
    )
    shrinking = np.sqrt(_GROWTHS)
    return np.asarray(np.maximum(ndtr(below * shrinking - z) + ndtr(above * shrinking - z) - 1, 0))


def _errors_to_the_limit(matters: Callable[[float], bool], truth: float, step: float) -> float:
    """Returns after how many steps from `truth` the answer of `matters` changes, or infinity if never.

    A step is one standard error. The distance is doubled until it passes the limit, and then bisected.
    """
    at_the_truth = matters(truth)
    near, far = 0.0, 1.0
    while matters(truth + far * step) == at_the_truth:
        if far >= _FAR_IN_ERRORS:
            return math.inf
        near, far = far, 2 * far
    for _halving in range(_HALVINGS):
        middle = (near + far) / 2
        if matters(truth + middle * step) == at_the_truth:
            near = middle
        else:
            far = middle
    return near
