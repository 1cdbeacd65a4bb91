"""Rounding that keeps a single row's own value out of a report.

A mean gives no row away, but an order statistic does: a median, a percentile or a maximum of the errors is
the error of one row, and so is its value on each resample.
"""

import math
from collections.abc import Callable

from reportgen.result.base import Interval, Range
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.statistic import Statistic

_FEWEST_STEPS_IN_A_STANDARD_ERROR = 5


def without_row_values(interval: Interval, draws: Draws) -> Interval:
    """Returns the interval with each figure that is a row's own value rounded. Ends move outward."""
    if interval.value is None:
        return interval

    def widened(ends: Range | None) -> Range | None:
        return ends and (shown(ends[0], draws, math.floor), shown(ends[1], draws, math.ceil))

    value = shown(interval.value, draws)
    figures = {"value": value, "percentile": widened(interval.percentile), "bca": widened(interval.bca)}
    if ends := widened(interval.ends):
        return interval.model_copy(update=figures | {"low": min(ends[0], value), "high": max(ends[1], value)})
    return interval.model_copy(update=figures)


def shown(figure: float, draws: Draws, to_whole: Callable[[float], int] = round) -> float:
    """Returns a figure of this statistic as it is, or rounded if it is a row's own value."""
    return rounded(figure, draws, to_whole) if draws.statistic.is_value_of_a_row(figure) else figure


def shown_without_resamples(figure: float, statistic: Statistic) -> float | None:
    """Returns the figure, to three digits if it is a row's own value, or None if it is undefined."""
    if not math.isfinite(figure):
        return None
    return float(f"{figure:.3g}") if statistic.is_value_of_a_row(figure) else figure


def rounded(figure: float, draws: Draws, to_whole: Callable[[float], int] = round) -> float:
    """Returns the figure without the digits that are far below its standard error.

    Where the resamples do not vary, two significant figures are kept.
    """
    error = float(draws.ordered.std()) if len(draws.ordered) else 0.0
    largest_step = error / _FEWEST_STEPS_IN_A_STANDARD_ERROR if error > draws.rounding else abs(figure) / 10
    if not largest_step > 0:
        return figure
    decimals = -math.floor(math.log10(largest_step))
    # The inner rounding keeps 0.1 + 0.2 from being rounded up to 0.31.
    steps = to_whole(round(figure * 10.0**decimals, 6))
    return round(steps * 10.0**-decimals, decimals)
