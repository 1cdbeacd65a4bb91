"""Positions for the bars that sit in table rows. They are CSS, which is far cheaper than a chart."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from reportgen.result.base import Interval
from reportgen.result.digits import number
from reportgen.result.scores import MetricInfo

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
        are_whole = all(math.isclose(end, round(end), abs_tol=1e-15) for end in (self.low, self.high))
        decimals = 0 if are_whole and self.high - self.low >= 1 else _decimals(self.high - self.low)
        return number(self.low, decimals), number(self.high, decimals)


def _decimals(width: float) -> int:
    return -math.floor(math.log10(width / 3))


def _numbers(marks: Iterable[Interval | float | None]) -> list[float]:
    return [
        value
        for mark in marks
        for value in ((mark.value, mark.low, mark.high) if isinstance(mark, Interval) else (mark,))
        if value is not None
    ] or [0.0]


def scale_for(
    marks: Iterable[Interval | float | None], clamp: tuple[float | None, float | None] = (None, None)
) -> Scale:
    """A track with round ends that holds every mark. Its margins stop at `clamp`."""
    numbers = _numbers(marks)
    least, most = min(numbers), max(numbers)
    margin = _MARGIN * (most - least if most - least > 1e-9 * abs(most) else abs(most) or 1)
    step = 10.0 ** -_decimals(most - least + 2 * margin)
    low, high = math.floor((least - margin) / step) * step, math.ceil((most + margin) / step) * step
    if clamp[0] is not None and clamp[0] <= least:
        low = max(low, clamp[0])
    if clamp[1] is not None and clamp[1] >= most:
        high = min(high, clamp[1])
    return Scale(low, high)


def whole_scale(interval: Interval, baseline: float | None, info: MetricInfo) -> Scale:
    """A track from zero to the best possible score, so that a bar's place means something on its own."""
    marks = [interval, baseline, 0.0, info.highest]
    from_zero = info.direction is not None and min(_numbers(marks)) >= 0
    return scale_for(marks, (0 if from_zero else info.lowest, info.highest))


def centred_scale(marks: Iterable[Interval]) -> Scale:
    """For differences: zero is in the middle, so that a column of them shares one upright line."""
    reach = (1 + _MARGIN) * max(map(abs, _numbers(marks))) or 1.0
    return Scale(-reach, reach)
