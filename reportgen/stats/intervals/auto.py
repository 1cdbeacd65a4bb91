"""The rule behind `method="auto"`: BCa where it covers, and otherwise the statistic's own route."""

from reportgen.stats.intervals.means import expanded_bca, mean_interval
from reportgen.stats.intervals.quantiles import Ends, bca, critical
from reportgen.stats.intervals.route import route_of
from reportgen.stats.intervals.unseen import with_unseen_pull
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.custom import Custom

PLENTY = 100
"""Informative units, and rows of each ranked class, from which BCa covers."""


def auto(draws: Draws, tail: float) -> Ends | None:
    side, level = draws.sides[0].statistic, critical(tail) / critical(0.025)
    if (ends := _by_route(draws, tail)) is None:
        return None
    allow = (
        with_unseen_pull
        if isinstance(side, Custom) and not side.is_of_classes
        else route_of(side).with_unseen
    )
    return allow(ends, draws, level)


def _by_route(draws: Draws, tail: float) -> Ends | None:
    side = draws.sides[0].statistic
    if ends := route_of(draws.statistic).at_any_size(draws, tail):
        return ends
    is_rich = draws.informative_units >= PLENTY and all(route_of(s.statistic).is_rich() for s in draws.sides)
    general = expanded_bca if side.is_linearised else mean_interval
    ends = bca(draws, tail) if is_rich else None
    return ends or route_of(side).on_a_thin_sample(draws, tail) or general(draws, tail)
