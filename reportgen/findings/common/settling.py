"""Works out what an undecided check needs: how many rows, or what else is lacking.

The number of rows is a power calculation. Standard errors shrink with the root of the rows, and the check is
settled once no interval reaches across its limit. That must happen four times in five.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from reportgen.findings.common.rule import Needs
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.data import FEWEST_UNITS, units_in_words
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.compare import POWER, rounded_rows
from reportgen.stats.intervals.quantiles import critical
from reportgen.wording import _

_GROWTHS = np.geomspace(1, 1e6, 700)
"""The multiples of today's rows that are tried."""
_LEAST_GROWTH = 1.2
"""A check that bad luck alone left open still needs some more rows."""
_HALVINGS, _FAR_IN_ERRORS = 14, 32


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


def to_settle(doubts: Sequence[Doubt], result: Result, rows: int | None = None) -> Needs:
    """Returns what would settle all the doubts at once. They rest on `rows`, by default the scored ones."""
    intervals = [doubt.interval for doubt in doubts]
    if any(interval.value is None or interval.ends is None for interval in intervals):
        return reliable_interval(result)
    chance = np.prod([_chance_of_settling(doubt, result.provenance.confidence) for doubt in doubts], axis=0)
    growth = float(_GROWTHS[chance >= POWER].min(initial=math.inf))
    if growth < _LEAST_GROWTH and any(interval.unreliable for interval in intervals):
        return reliable_interval(result)  # the intervals are short enough already
    return times_the_rows(growth, result, rows)


def times_the_rows(growth: float, result: Result, rows: int | None = None) -> Needs:
    """Returns the need for `growth` times as many rows, or says that no real sample would be enough."""
    rows = rows or result.rows or result.data.training_rows or 0
    needed = rounded_rows(rows * max(growth, _LEAST_GROWTH))
    if needed:
        return Needs(rows=needed)
    return Needs(
        other=_("The figure is too near the limit for more {cases} to settle it: judge it yourself.")
    )


def in_both_runs(needs: Needs) -> Needs:
    """Returns the needs of a comparison with an earlier run, whose noise more rows today cannot lessen."""
    if needs.rows is None:
        return needs
    return Needs(needs.rows, _("The run that it is compared with must grow by the same factor."))


def reliable_interval(result: Result) -> Needs:
    """Returns what a check needs when an interval is missing or cannot be trusted."""
    sampling = result.data.sampling
    if sampling and sampling.units < FEWEST_UNITS:
        return Needs(other=_("It needs at least {units}.", units=units_in_words(FEWEST_UNITS, sampling.unit)))
    return Needs(other=_("It needs more of the {cases} that are too scarce here for a reliable interval."))


def rows_of_the_table(result: Result) -> int:
    """Returns the training rows and the held-out ones together, on which a check of a recipe rests."""
    return (result.data.training_rows or 0) + result.rows


def _chance_of_settling(doubt: Doubt, confidence: float) -> Floats:
    """Returns, for each of `_GROWTHS`, the chance that the interval lies wholly on the truth's side."""
    assert doubt.interval.value is not None and doubt.interval.ends is not None
    low, high = doubt.interval.ends
    truth = doubt.interval.value if doubt.sound is None else min(max(doubt.sound, low), high)
    z = critical((1 - confidence) / 2 / doubt.family)
    error = (high - low) / 2 / z
    below, above = (_errors_to_the_limit(doubt.matters, truth, step) for step in (-error, error))
    shrinking = np.sqrt(_GROWTHS)
    return np.asarray(np.maximum(ndtr(below * shrinking - z) + ndtr(above * shrinking - z) - 1, 0))


def _errors_to_the_limit(matters: Callable[[float], bool], truth: float, step: float) -> float:
    """Returns after how many steps from `truth` the answer of `matters` changes, or infinity if never."""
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
