"""The rule behind `method="auto"`: BCa where it covers, and otherwise the statistic's own method."""

from dataclasses import replace

from reportgen.stats.intervals.means import expanded_bca, mean_interval
from reportgen.stats.intervals.quantiles import Ends, bca, critical
from reportgen.stats.intervals.route import route_of
from reportgen.stats.intervals.unseen import with_unseen_influence
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.custom import Custom

PLENTY = 100
"""Informative units, and rows of each ranked class, from which BCa covers."""


def auto(draws: Draws, tail: float) -> Ends | None:
    """Returns the interval that suits this statistic and sample, widened for what the sample may lack.

    `tail` is the probability beyond each end. Returns None if no method gives an interval.
    """
    statistic = draws.sides[0].statistic
    level = critical(tail) / critical(0.025)  # scales the allowances, and is 1 for a 95% interval
    if (ends := _by_route(draws, tail)) is None:
        return None
    if isinstance(statistic, Custom) and not statistic.is_of_classes:
        wider = with_unseen_influence(ends, draws, level)
    else:
        wider = route_of(statistic).with_unseen(ends, draws, level)
    before = ends.low, ends.high
    return wider if (wider.low, wider.high) == before else replace(wider, before_allowance=before)


def _by_route(draws: Draws, tail: float) -> Ends | None:
    """Returns the ends from the first method that applies, the most specific first."""
    statistic = draws.sides[0].statistic
    if ends := route_of(draws.statistic).at_any_size(draws, tail):
        return ends
    sides_are_rich = (route_of(part.statistic).is_rich() for part in draws.sides)
    if draws.informative_units >= PLENTY and all(sides_are_rich) and (ends := bca(draws, tail)):
        return ends
    if ends := route_of(statistic).on_a_thin_sample(draws, tail):
        return ends
    return expanded_bca(draws, tail) if statistic.is_linearised else mean_interval(draws, tail)
