"""Chooses the limits and the ticks of a plot's axes."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from matplotlib.ticker import MaxNLocator

from reportgen.render.charts.chart import Axis, Bars, Columns, Line, Mark, Range, Rule, Shade, Ticks, extent

_LETTERS_ACROSS = 42
"""The room along an axis for its ticks' texts, with a gap of two letters for each."""


@dataclass(frozen=True)
class Scale:
    """An axis with nothing left to choose."""

    label: str
    limits: Range
    ticks: Ticks
    is_log: bool
    open_ends: Ticks = ()
    """These of the ticks stand under open bars."""


def x_scale(axis: Axis, marks: Iterable[Mark]) -> Scale:
    """Returns the x axis, with a little room at each end unless it starts where bars do."""
    values: list[float] = []
    has_bars = False
    for mark in marks:
        match mark:
            case Line():
                values += mark.x
            case Columns():
                values += mark.edges
            case Rule():
                values.append(mark.x)
            case Shade():
                values += mark.ends
            case Bars():
                values += (0, *map(sum, zip(mark.starts, mark.lengths, strict=True)))
                has_bars = True
    limits = _padded(axis.limits or extent(values), 0.02, axis.is_log)
    return _scale(axis, (0, limits[1]) if has_bars else limits)


def y_scale(axis: Axis, marks: Iterable[Mark]) -> Scale:
    """Returns the y axis, with a little room at each end unless a histogram stands on it."""
    values: list[float] = []
    has_columns = False
    for mark in marks:
        if isinstance(mark, Line):
            values += mark.y + mark.low + mark.high
        elif isinstance(mark, Columns):
            values += (0, *mark.counts)
            has_columns = True
    if axis.limits:
        return _scale(axis, _padded(axis.limits, 0.015, axis.is_log))
    limits = _padded(extent(values), 0.06, axis.is_log)
    return _scale(axis, (0, limits[1]) if has_columns else limits)


def _padded(limits: Range, share: float, is_log: bool) -> Range:
    """Returns the limits with this share of their distance added at each end.

    Limits that coincide have no distance, so each moves by a tenth of its value, or by 0.5 from zero.
    """
    first, last = map(math.log, limits) if is_log else limits
    is_a_point = abs(last - first) <= 1e-9 * abs(last)
    margin = (0.1 * abs(last) or 0.5) if is_a_point else share * (last - first)
    first, last = first - margin, last + margin
    return (math.exp(first), math.exp(last)) if is_log else (first, last)


def _scale(axis: Axis, limits: Range) -> Scale:
    """Returns the axis with these limits, and with round ticks unless it brings its own."""
    ticks = axis.ticks
    if ticks is None:
        ticks = _round_ticks(axis, limits, most=6)
        if sum(len(text) + 2 for _place, text in ticks) > _LETTERS_ACROSS:
            ticks = _round_ticks(axis, limits, most=3)
    low, high = sorted(limits)
    within = tuple(tick for tick in ticks if low <= tick[0] <= high)
    if axis.open_ends:
        first, last = axis.open_ends
        within = (first, *(tick for tick in within if first[0] < tick[0] < last[0]), last)
    return Scale(axis.label, limits, within, axis.is_log, axis.open_ends)


def _round_ticks(axis: Axis, limits: Range, most: int) -> Ticks:
    """Returns ticks that are written out in full, since an offset in the corner is easily missed.

    They cut the axis into at most `most` steps.
    """
    locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=axis.whole, min_n_ticks=1 if axis.whole else 2)
    places = [float(place) for place in locator.tick_values(*limits)]
    factor, unit = (100, "%") if axis.in_percent else (1, "")
    step = factor * (places[1] - places[0])
    return tuple((place, _written(factor * place, step) + unit) for place in places)


def _written(value: float, step: float) -> str:
    """Returns a tick's text, with as many decimals as the step between ticks needs."""
    decimals = -math.floor(math.log10(step) + 1e-6)  # a step of 0.0999… from rounding counts as 0.1
    value = round(value, decimals) or 0.0  # no minus before a zero
    is_extreme = not -9 < decimals < 7
    return (f"{value:.12g}" if is_extreme else f"{value:,.{max(decimals, 0)}f}").replace("-", "−")
