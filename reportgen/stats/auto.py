"""The rule behind `method="auto"`: BCa where it covers, and otherwise the route that fits the metric."""

from reportgen.stats.bootstrap import Draws
from reportgen.stats.confusion import ConfusionMetric, Proportion
from reportgen.stats.losses import MedianError
from reportgen.stats.mean_intervals import bias_aware_t, expanded_bca, mean_interval
from reportgen.stats.profile import table_score
from reportgen.stats.quantiles import Ends, bca
from reportgen.stats.rank_intervals import (
    class_sizes,
    from_both_sides,
    order_statistics,
    rank_score,
    with_unseen_negative,
)
from reportgen.stats.ranking import Auc, AveragePrecision
from reportgen.stats.unseen import with_unseen
from reportgen.stats.wilson import proportion_score

PLENTY = 100
"""Informative units, and rows of each ranked class, from which BCa covers."""
_PLENTY_OF_EACH_OUTCOME = 20


def auto(draws: Draws, tail: float) -> Ends | None:
    ends = _by_route(draws, tail)
    return ends and with_unseen(ends, draws, tail)


def _by_route(draws: Draws, tail: float) -> Ends | None:
    statistic, side = draws.statistic, draws.sides[0].statistic
    if isinstance(statistic, Proportion):
        # Weights often differ by class, which only the table knows of.
        by_table = None if statistic.weight is None else table_score(draws, tail)
        return by_table or proportion_score(draws, statistic, tail)
    if isinstance(statistic, MedianError):
        return order_statistics(draws, statistic, tail)
    if not isinstance(side, Proportion) and _is_rich(draws) and (ends := bca(draws, tail)):
        return ends
    if isinstance(side, ConfusionMetric):
        return table_score(draws, tail) or bias_aware_t(draws, tail)
    if not side.is_linearised:
        return mean_interval(draws, tail)
    if isinstance(statistic, Auc):
        return rank_score(draws, statistic, tail)
    if isinstance(statistic, AveragePrecision):
        return with_unseen_negative(rank_score(draws, statistic, tail), draws, statistic, tail)
    if isinstance(side, Auc | AveragePrecision | MedianError):
        return from_both_sides(draws, tail)
    return expanded_bca(draws, tail)


def _is_rich(draws: Draws) -> bool:
    if draws.informative_units < PLENTY:
        return False
    for part in draws.sides:
        side = part.statistic
        if isinstance(side, Auc | AveragePrecision) and min(map(min, class_sizes(side))) < PLENTY:
            return False
        if isinstance(side, ConfusionMetric) and side.rarest_outcome() < _PLENTY_OF_EACH_OUTCOME:
            return False
    return True
