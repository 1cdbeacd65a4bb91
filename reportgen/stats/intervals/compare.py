"""What an interval says about a difference or a bound."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from reportgen.result.base import Interval, Outcome
from reportgen.stats.intervals.quantiles import critical
from reportgen.wording import _

_POWER = 0.8
_MOST_ROWS = 10**9


def outcome_of(difference: Interval, direction: Literal["higher", "lower"] | None) -> Outcome | None:
    """Better or worse only when the whole interval says so."""
    if direction is None or difference.value is None:
        return None
    if difference.ends is None or difference.ends[0] <= 0 <= difference.ends[1]:
        return "indistinguishable"
    return "better" if (difference.ends[0] > 0) == (direction == "higher") else "worse"


def recovered_margins(
    first: tuple[float, float], second: tuple[float, float], correlation: float
) -> list[float]:
    """Margins (down, up) of first − second, from each side's margins (Zou and Donner 2008)."""
    pairs = (first[0], second[1]), (first[1], second[0])
    return [math.sqrt(max(a * a + b * b - 2 * correlation * a * b, 0)) for a, b in pairs]


def independent_difference(first: Interval, second: Interval) -> Interval:
    """first − second for estimates on different rows, at the confidence of the two intervals."""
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
    """Of independent estimates, by these weights."""
    weight = np.array([size for _one, size in estimates]) / sum(size for _one, size in estimates)
    figures = np.array([(one.value, one.low, one.high) for one, _size in estimates], dtype=float)
    value, (down, up) = (
        float(weight @ figures[:, 0]),
        np.sqrt(weight**2 @ (figures[:, 1:] - figures[:, :1]) ** 2),
    )
    if not np.isfinite(down + up):
        return Interval(
            value=value, reason=next((one.reason for one, _size in estimates if one.reason), None)
        )
    doubt = next((one.unreliable for one, _size in estimates if one.unreliable), None)
    return Interval(value=value, low=value - down, high=value + up, unreliable=doubt)


def independent_ratio(first: Interval, second: Interval) -> Interval:
    """first / second for shares of different rows (Donner and Zou 2012)."""
    assert first.value is not None and first.ends and second.value is not None and second.ends
    if not second.value:
        return Interval(value=None, reason=_("the reference group's rate is zero"))
    product = first.value * second.value
    low, high = (end * (2 * first.value - end) for end in first.ends)
    their_low, their_high = (end * (2 * second.value - end) for end in second.ends)
    # The roots of (first − R second)² = the sum of the squared margins, in forms that never divide by zero.
    return Interval(
        value=first.value / second.value,
        low=low / (product + math.sqrt(max(product**2 - low * their_high, 0))) if product else 0.0,
        high=(product + math.sqrt(max(product**2 - high * their_low, 0))) / their_low,
        method="mover",
    )


def rows_to_settle(interval: Interval, bound: float, rows: int, confidence: float = 0.95) -> int | None:
    """About how many rows in all would clear `bound` four times in five, if the estimate is the truth.

    None when the estimate is on the bound, or so near that no real sample would settle it.
    """
    if interval.value is None or interval.ends is None or interval.value == bound:
        return None
    margin = abs(interval.ends[interval.value < bound] - interval.value)
    safety = 1 + critical(1 - _POWER) / critical((1 - confidence) / 2)
    growth = min(safety * margin / abs(interval.value - bound), _MOST_ROWS) ** 2
    needed = rows * max(growth, 1)
    if needed > _MOST_ROWS:
        return None
    step = 10 ** max(0, math.floor(math.log10(needed)) - 1)
    return int(math.ceil(needed / step) * step)


def at_level(interval: Interval, confidence: float, wanted: float, family: int = 1) -> Interval:
    """Each margin stretched by the ratio of normal quantiles, where there are no resamples to ask again."""
    factor = critical((1 - wanted) / 2 / family) / critical((1 - confidence) / 2 / family)
    return interval if wanted == confidence else interval.stretched(factor)
