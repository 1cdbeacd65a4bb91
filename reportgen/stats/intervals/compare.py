"""Combines finished intervals, and says what one shows about a difference or a bound."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from reportgen.result.base import Interval, Outcome, Range
from reportgen.stats.intervals.quantiles import critical
from reportgen.wording import _

POWER: float = 0.8
"""A number of rows settles a question if it does so this often."""
_MOST_ROWS = 10**9
# From this many rows the allowance for a moderate tail costs at most half as many again, on real tables.
_ROWS_THAT_SHOW_A_TAIL, _COST_OF_A_SHOWN_TAIL = 5000, 1.5


def outcome_of(difference: Interval, direction: Literal["higher", "lower"] | None) -> Outcome | None:
    """Returns "better" or "worse" if the whole interval says so, and otherwise "indistinguishable".

    Returns None if the difference is undefined, or the metric has no better side.
    """
    if direction is None or difference.value is None:
        return None
    if difference.ends is None or difference.ends[0] <= 0 <= difference.ends[1]:
        return "indistinguishable"
    return "better" if (difference.ends[0] > 0) == (direction == "higher") else "worse"


def recovered_margins(
    first: tuple[float, float], second: tuple[float, float], correlation: float
) -> list[float]:
    """Returns the margins (down, up) of first − second, from each side's margins (Zou and Donner 2008)."""
    pairs = (first[0], second[1]), (first[1], second[0])
    return [math.sqrt(max(a * a + b * b - 2 * correlation * a * b, 0)) for a, b in pairs]


def independent_difference(first: Interval, second: Interval) -> Interval:
    """Returns first − second for estimates on different rows, at the confidence of the two intervals."""
    if first.value is None or second.value is None:
        return Interval(value=None, reason=first.reason or second.reason)
    value = first.value - second.value
    if first.ends is None or second.ends is None:
        return Interval(value=value, reason=first.reason or second.reason)
    down, up = recovered_margins(
        (first.value - first.ends[0], first.ends[1] - first.value),
        (second.value - second.ends[0], second.ends[1] - second.value),
        correlation=0,
    )
    unreliable = first.unreliable or second.unreliable
    return Interval(value=value, low=value - down, high=value + up, method="mover", unreliable=unreliable)


def mean_of(estimates: Sequence[tuple[Interval, float]]) -> Interval:
    """Returns the weighted mean of independent estimates, given as pairs of an interval and its weight."""
    intervals = [interval for interval, _size in estimates]
    sizes = [size for _interval, size in estimates]
    weight = np.array(sizes) / sum(sizes)
    figures = np.array([(interval.value, interval.low, interval.high) for interval in intervals], dtype=float)
    value = float(weight @ figures[:, 0])
    margins = figures[:, 1:] - figures[:, :1]
    down, up = np.sqrt(weight**2 @ margins**2)
    if not np.isfinite(down + up):
        reason = next((interval.reason for interval in intervals if interval.reason), None)
        return Interval(value=value, reason=reason)
    doubt = next((interval.unreliable for interval in intervals if interval.unreliable), None)
    return Interval(value=value, low=value - down, high=value + up, unreliable=doubt)


def independent_ratio(first: Interval, second: Interval) -> Interval:
    """Returns first / second for shares of different rows (Donner and Zou 2012)."""
    assert first.value is not None and first.ends and second.value is not None and second.ends
    if not second.value:
        return Interval(value=None, reason=_("the reference group's rate is zero"))
    product = first.value * second.value
    # Each of these is value² − margin², for the margin on that side.
    first_low, first_high = (end * (2 * first.value - end) for end in first.ends)
    second_low, second_high = (end * (2 * second.value - end) for end in second.ends)
    # The roots of (first − R second)² = the sum of the squared margins, in forms that never divide by zero.
    low = first_low / (product + math.sqrt(max(product**2 - first_low * second_high, 0))) if product else 0.0
    high = (product + math.sqrt(max(product**2 - first_high * second_low, 0))) / second_low
    return Interval(value=first.value / second.value, low=low, high=high, method="mover")


def rows_to_settle(interval: Interval, bound: float, rows: int, confidence: float = 0.95) -> int | None:
    """Returns about how many rows in all would clear `bound` four times in five, if the estimate is true.

    Returns None when the estimate is on the bound, or so near that no real sample would settle it.
    """
    if interval.value is None or interval.ends is None or interval.value == bound:
        return None
    value, fixed = interval.value, interval.fixed_share or 0.0
    # As in the usual formula for a sample size, the bound must be (z_α + z_β) / z_α margins away.
    safety = 1 + critical(1 - POWER) / critical((1 - confidence) / 2)

    def rows_for(ends: Range) -> float:
        margin = abs((ends[1] if value < bound else ends[0]) - value)
        shrinkage = min(safety * margin / abs(value - bound), _MOST_ROWS)
        if fixed * shrinkage**2 >= 1:
            return math.inf
        # A margin shrinks with the root of the rows, but for its fixed share.
        return rows * max((1 - fixed) * shrinkage**2 / (1 - fixed * shrinkage**2), 1)

    needed = rows_for(interval.ends)
    if interval.allowance == "a long tail" and (plain := interval.ends_without_allowance):
        # The allowance shrinks faster than the rest of the margin.
        needed = min(needed, max(_COST_OF_A_SHOWN_TAIL * rows_for(plain), _ROWS_THAT_SHOW_A_TAIL))
    return rounded_rows(needed)


def rounded_rows(needed: float) -> int | None:
    """Returns the rows rounded up to two significant figures, or None if no real sample has so many."""
    if not 0 < needed <= _MOST_ROWS:
        return None
    step = 10 ** max(0, math.floor(math.log10(needed)) - 1)
    return int(math.ceil(needed / step) * step)


def at_level(interval: Interval, confidence: float, wanted: float, family: int = 1) -> Interval:
    """Returns the interval at the `wanted` confidence, for use where the resamples are no longer at hand.

    Each margin is stretched by the ratio of the two normal quantiles.
    """
    factor = critical((1 - wanted) / 2 / family) / critical((1 - confidence) / 2 / family)
    return interval if wanted == confidence else interval.stretched(factor)
