"""The rule behind `method="auto"`: BCa where it covers, and otherwise the route that fits the metric."""

import math
from dataclasses import replace

from scipy.special import ndtr

from reportgen.stats import small_sample
from reportgen.stats.bootstrap import Draws
from reportgen.stats.confusion import ConfusionMetric, Proportion
from reportgen.stats.losses import MedianError
from reportgen.stats.profile import table_score
from reportgen.stats.quantiles import Ends, bca, critical, studentised
from reportgen.stats.ranking import Auc, AveragePrecision
from reportgen.stats.statistic import Smooth

PLENTY = 100
"""Informative units from which BCa covers."""


def auto(draws: Draws, tail: float) -> Ends | None:
    statistic = draws.statistic
    side = (draws.parts or [draws])[0].statistic
    if isinstance(statistic, Proportion):
        return small_sample.proportion_score(draws, statistic, tail)
    if isinstance(statistic, MedianError):
        return small_sample.order_statistics(draws, statistic, tail)
    if isinstance(side, ConfusionMetric):
        return table_score(draws, tail) or _expanded_bca(draws, tail)
    if draws.informative_units >= PLENTY:
        return bca(draws, tail)
    if isinstance(statistic, Auc):
        return small_sample.newcombe(draws, statistic, tail)
    if isinstance(statistic, AveragePrecision):
        return small_sample.precision_score(draws, statistic, tail)
    if isinstance(side, Smooth):
        return studentised(draws, tail)
    if draws.parts and isinstance(side, Auc | AveragePrecision | MedianError):
        return _from_both_sides(draws, *draws.parts, tail)
    return _expanded_bca(draws, tail)


def _expanded_bca(draws: Draws, tail: float) -> Ends | None:
    units = draws.bootstrap.effective_units
    reach = critical(tail, units - 1) * math.sqrt(units / max(units - 1, 1))
    ends = bca(draws, float(ndtr(-reach)))
    return ends and replace(ends, method="expanded bca")


def _from_both_sides(draws: Draws, first: Draws, second: Draws, tail: float) -> Ends | None:
    one, other = auto(first, tail), auto(second, tail)
    if one is None or other is None:
        return None
    apart = first.ordered.var() + second.ordered.var()
    measured = draws.ordered.var() / apart if apart > 0 else 1
    trust = draws.informative_units / (draws.informative_units + 1)
    share = math.sqrt(max(measured, measured**trust * 0.5 ** (1 - trust)))
    down = share * math.hypot(first.value - one.low, other.high - second.value)
    up = share * math.hypot(one.high - first.value, second.value - other.low)
    return Ends(draws.value - down, draws.value + up, "mover")
