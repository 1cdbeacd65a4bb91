"""Intervals for proportions and rank metrics that hold where the bootstrap has too little to resample."""

import numpy as np

from reportgen.stats.arrays import Floats
from reportgen.stats.bootstrap import Draws
from reportgen.stats.confusion import Proportion
from reportgen.stats.dependence import design_effect
from reportgen.stats.losses import MedianError
from reportgen.stats.quantiles import Ends, critical
from reportgen.stats.ranking import Auc, AveragePrecision
from reportgen.stats.wilson import effective_size, wilson

_TOWARD_AN_EDGE = np.linspace(0, 1, 401)[1:-1] ** 3


def proportion_score(draws: Draws, statistic: Proportion, tail: float) -> Ends:
    hits, trials = statistic.hits_and_trials(draws.group_sums)
    _, squares = statistic.hits_and_trials(statistic.squared_weight_totals[None])
    size = effective_size(draws.bootstrap, hits[:, None], trials[:, None], squares, tail)
    low, high = statistic.from_share(np.concatenate(wilson(hits.sum() / trials.sum(), size, tail)))
    return Ends(float(low), float(high), "wilson")


def class_sizes(statistic: Auc | AveragePrecision) -> tuple[Floats, Floats]:
    """Effective rows in each ranked class, and outside it."""
    weights, squares = statistic.class_weights(np.array([statistic.totals, statistic.squared_weight_totals]))
    outside = (weights.sum() - weights[:-1]) ** 2 / (squares.sum() - squares[:-1])
    return weights[:-1] ** 2 / squares[:-1], outside


def _scaled_to_sample(draws: Draws, model_variance: float, tail: float) -> float:
    """The factor that brings a model's variance to the sample's, as far as the sample can be believed."""
    measured = draws.variance / model_variance if model_variance > 0 else 0.0
    return float(design_effect(draws.bootstrap, measured, draws.informative_units, np.inf, tail))


def newcombe(draws: Draws, statistic: Auc, tail: float) -> Ends:
    """Newcombe's (2006) score interval for AUC, with Hanley and McNeil's variance at each candidate."""
    inside, outside = class_sizes(statistic)
    classes = len(inside)
    # Each class's errors are also the others' errors.
    pooling = 1 / (classes * (classes - 1)) if classes > 1 else 1
    by_pairs = pooling * (1 / (inside * outside)).sum()
    by_rows = pooling * (((inside + outside) / 2 - 1) / (inside * outside)).sum()

    def variance(auc: Floats) -> Floats:
        return auc * (1 - auc) * (by_pairs + by_rows * ((1 - auc) / (2 - auc) + auc / (1 + auc)))

    value = min(max(draws.value, 0), 1)
    reach = critical(tail) * np.sqrt(_scaled_to_sample(draws, float(variance(np.array(value))), tail))

    def end(edge: float) -> float:
        if abs(edge - value) < 1e-9:
            return edge
        candidates = value + (edge - value) * _TOWARD_AN_EDGE
        return float(np.interp(reach, np.abs(candidates - value) / np.sqrt(variance(candidates)), candidates))

    # As with Wilson's interval, the near end after few misranked rows is too far from the edge.
    spread = reach * np.sqrt(draws.variance) * (draws.informative_units < 4)
    return Ends(min(end(0), value - spread), max(end(1), value + spread), "newcombe")


def precision_score(draws: Draws, statistic: AveragePrecision, tail: float) -> Ends:
    """Average precision as a share of the positives (Boyd, Eng and Page 2013), by Wilson's interval."""
    (positives,), _ = class_sizes(statistic)
    value = min(draws.value, 1)
    size = positives / _scaled_to_sample(draws, value * (1 - value) / positives, tail)
    low, high = wilson(np.array(value), np.array(size), tail)
    return Ends(float(low), float(high), "wilson")


def order_statistics(draws: Draws, statistic: MedianError, tail: float) -> Ends:
    """Woodruff's (1952) interval: that of the share of rows below the median, read back as quantiles."""
    rows = statistic.totals[0] ** 2 / statistic.squared_weight_totals[0]
    trials, excess = draws.group_sums[:, :1], draws.group_sums[:, 1:]
    (size,) = effective_size(draws.bootstrap, trials / 2 + excess, trials, statistic.squared_weight_totals[:1], tail)
    reach = critical(tail) * 0.5 / np.sqrt(size) + 0 * rows
    low, high = statistic.quantile(np.array([0.5 - reach, 0.5 + reach]))
    return Ends(float(low), float(high), "order statistics")
