"""Positions for the bars that sit in table rows. They are CSS, which is far cheaper than a chart."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from reportgen.result.base import Interval
from reportgen.result.digits import number
from reportgen.result.performance import MetricInfo

_MARGIN = 0.08
_THINNEST = 0.6  # per cent of the track, so that the narrowest interval can still be seen


@dataclass(frozen=True)
class Scale:
    low: float
    high: float

    def at(self, value: float) -> float:
        """Per cent of the way along the track."""
        return round(100 * min(1.0, max(0.0, (value - self.low) / (self.high - self.low))), 1)

    def width(self, low: float, high: float) -> float:
        return round(max(_THINNEST, self.at(high) - self.at(low)), 1)

    @property
    def labels(self) -> tuple[str, str]:
        decimals = _decimals(self.high - self.low)
        return number(self.low, decimals), number(self.high, decimals)


def _decimals(width: float) -> int:
    return -math.floor(math.log10(width / 3))


def scale_for(marks: Iterable[Interval | float | None], info: MetricInfo | None = None) -> Scale:
    """A track with round ends that holds every mark, and stays within what the metric can be."""
    numbers = [
        value
        for mark in marks
        for value in ((mark.value, mark.low, mark.high) if isinstance(mark, Interval) else (mark,))
        if value is not None
    ] or [0.0]
    least, most = min(numbers), max(numbers)
    margin = _MARGIN * (most - least if most - least > 1e-9 * abs(most) else abs(most) or 1)
    step = 10.0 ** -_decimals(most - least + 2 * margin)
    low, high = (least - margin) // step * step, -(-(most + margin) // step) * step
    if info and info.lowest is not None and info.lowest <= least:
        low = max(low, info.lowest)
    if info and info.highest is not None and info.highest >= most:
        high = min(high, info.highest)
    return Scale(low, high)


def whole_scale(interval: Interval, baseline: float | None, info: MetricInfo) -> Scale:
    """A track from zero to the best possible score, so that a bar's place means something on its own."""
    return scale_for([interval, baseline, 0.0, info.highest], _from_zero(interval, baseline, info))


def _from_zero(interval: Interval, baseline: float | None, info: MetricInfo) -> MetricInfo:
    never_negative = min(interval.low or 0, interval.value or 0, baseline or 0) >= 0
    return info.model_copy(update={"lowest": 0.0}) if never_negative and info.direction else info
