"""Positions for the bars that sit in table rows. They are CSS, which is far cheaper than a chart."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from reportgen.result.base import Interval
from reportgen.result.digits import number
from reportgen.result.scores import MetricInfo

_MARGIN = 0.08  # the room at each end of a track, as a share of what it holds
_THINNEST = 0.6  # per cent of the track, so that the narrowest interval can still be seen


@dataclass(frozen=True)
class Scale:
    """The values at the two ends of a bar's track."""

    low: float
    high: float

    def at(self, value: float) -> float:
        """Returns how far along the track the value lies, in per cent."""
        share = (value - self.low) / (self.high - self.low)
        return round(100 * min(1.0, max(0.0, share)), 1)

    def width(self, low: float, high: float) -> float:
        """Returns the per cent of the track that an interval covers, and never too little to be seen."""
        return round(max(_THINNEST, self.at(high) - self.at(low)), 1)

    @property
    def labels(self) -> tuple[str, str]:
        """The texts of the track's two ends."""
        are_whole = all(math.isclose(end, round(end), abs_tol=1e-15) for end in (self.low, self.high))
        decimals = 0 if are_whole and self.high - self.low >= 1 else _decimals(self.high - self.low)
        return number(self.low, decimals), number(self.high, decimals)


def _decimals(width: float) -> int:
    """Returns the decimal place of a round step that divides this width into three parts or more."""
    return -math.floor(math.log10(width / 3))


def _numbers(marks: Iterable[Interval | float | None]) -> list[float]:
    """Returns every value and end among the marks, or a lone zero if there is none."""
    numbers: list[float | None] = []
    for mark in marks:
        numbers += [mark.value, mark.low, mark.high] if isinstance(mark, Interval) else [mark]
    return [value for value in numbers if value is not None] or [0.0]


def scale_for(
    marks: Iterable[Interval | float | None], clamp: tuple[float | None, float | None] = (None, None)
) -> Scale:
    """Returns a track with round ends that holds every mark. Its margins stop at the limits in `clamp`."""
    numbers = _numbers(marks)
    least, most = min(numbers), max(numbers)
    is_a_point = most - least <= 1e-9 * abs(most)
    margin = _MARGIN * ((abs(most) or 1) if is_a_point else most - least)
    step = 10.0 ** -_decimals(most - least + 2 * margin)
    low, high = math.floor((least - margin) / step) * step, math.ceil((most + margin) / step) * step
    lowest, highest = clamp
    if lowest is not None and lowest <= least:
        low = max(low, lowest)
    if highest is not None and highest >= most:
        high = min(high, highest)
    return Scale(low, high)


def whole_scale(interval: Interval, baseline: float | None, info: MetricInfo) -> Scale:
    """Returns a track from zero to the best possible score, on which a bar's place means something."""
    marks = [interval, baseline, 0.0, info.highest]
    from_zero = info.direction is not None and min(_numbers(marks)) >= 0
    return scale_for(marks, (0 if from_zero else info.lowest, info.highest))


def centred_scale(marks: Iterable[Interval]) -> Scale:
    """Returns a track with zero in the middle, so that a column of differences shares one upright line."""
    reach = (1 + _MARGIN) * max(map(abs, _numbers(marks))) or 1.0
    return Scale(-reach, reach)
