"""Intervals for AUC, average precision and the median, which the bootstrap gets wrong on few rows."""

import math
from dataclasses import replace

import numpy as np

from reportgen.stats.arrays import Floats
from reportgen.stats.bootstrap import Draws
from reportgen.stats.dependence import design_effect, guessed_effect, trust_in
from reportgen.stats.losses import MedianError
from reportgen.stats.quantiles import Ends, bca, critical
from reportgen.stats.ranking import Auc, AveragePrecision
from reportgen.stats.statistic import kish
from reportgen.stats.wilson import effective_size

_TOWARD_AN_EDGE = np.linspace(0, 1, 301)[1:-1] ** 2 * (3 - 2 * np.linspace(0, 1, 301)[1:-1])
_HALF_TRUST = 5.0


def class_sizes(statistic: Auc | AveragePrecision) -> tuple[Floats, Floats]:
    """Effective rows in each ranked class, and outside it."""
    weights, squares = statistic.class_weights(np.array([statistic.totals, statistic.squared_weight_totals]))
    others = 1 - np.eye(len(weights))[:-1]  # summed, since a difference would lose a very light class
    return weights[:-1] ** 2 / squares[:-1], (others @ weights) ** 2 / (others @ squares)


def _hanley_mcneil(statistic: Auc, auc: Floats) -> Floats:
    """The variance of AUC, in Newcombe's symmetric form."""
    inside, outside = class_sizes(statistic)
    classes = len(inside)
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    by_pairs, by_rows = (
        (1 / (inside * outside)).sum(),
        (((inside + outside) / 2 - 1) / (inside * outside)).sum(),
    )
    # With several classes, each one's errors are also the others' errors.
    return np.asarray(auc * (1 - auc) * (by_pairs + by_rows * shape) / max(classes * (classes - 1), 1))


def _away_from_edges(precision: float, positives: float) -> float:
    """Near 0 and 1, average precision varies less than a share of the positives would: by this factor.

    With few positives an estimate near the edge may be luck, so the factor stays 1.
    """
    smoothed = (precision * positives + 1) / (positives + 2)
    return min(1.0, max(float(7 * smoothed * (1 - smoothed)) ** 1.5, float(16 / positives) ** 2))


def rank_score(draws: Draws, statistic: Auc | AveragePrecision, tail: float) -> Ends:
    """A score interval: the values that the estimate is within z of, by the variance at each value.

    For AUC that variance is Hanley and McNeil's (Newcombe 2006); for average precision that of a share of
    the positives (Boyd, Eng and Page 2013). Both are scaled to the sample's, as far as it can be believed.
    """
    inside, outside = class_sizes(statistic)
    value = min(max(draws.value, 0), 1)
    candidates = np.r_[value, value * (1 - _TOWARD_AN_EDGE), value + (1 - value) * _TOWARD_AN_EDGE]
    is_auc = isinstance(statistic, Auc)
    if isinstance(statistic, Auc):
        modelled = _hanley_mcneil(statistic, candidates)
    else:
        modelled = _away_from_edges(value, inside[0]) * candidates * (1 - candidates) / inside[0]
    observed = max(draws.variance, draws.ordered.var() if len(draws.ordered) else 0)
    rows = min(inside.min(), outside.min())
    units = min(rows, np.nanmin(kish(statistic.class_weights(draws.group_sums))))
    misranked = min(value, 1 - value) * float((inside * outside).mean() if is_auc else 10 * inside[0])
    effect = design_effect(
        draws.bootstrap,
        tail,
        measured=observed / modelled[0] if modelled[0] > 0 else 0.0,
        trust=trust_in(units * len(inside), _HALF_TRUST) * trust_in(misranked, _HALF_TRUST),
        rows=rows,
        units=units,
    )
    distance = np.abs(candidates - value) / np.sqrt(np.maximum(effect * modelled, 1e-300))
    low, high = (
        float(np.interp(critical(tail), far, values))
        for far, values in zip(np.split(distance[1:], 2), np.split(candidates[1:], 2), strict=True)
    )
    # BCa mends the end near 1, which a score interval keeps too far away after few misranked rows.
    return Ends(low, high, "newcombe" if is_auc else "score").holding(bca(draws, tail))


def with_unseen_negative(ends: Ends, draws: Draws, statistic: AveragePrecision, tail: float) -> Ends:
    """Average precision is biased upward, most when the sample lacks a negative that scores very high."""
    plausible = math.sqrt(_away_from_edges(statistic.value, class_sizes(statistic)[0][0]))
    fall = 0.45 * critical(tail) * plausible * statistic.cost_of_a_top_negative()
    fall *= math.sqrt(guessed_effect(draws.bootstrap))
    return replace(ends, low=statistic.value - math.hypot(statistic.value - ends.low, fall))


def order_statistics(draws: Draws, statistic: MedianError, tail: float) -> Ends:
    """Woodruff's (1952) interval: that of the share of rows below the median, read back as quantiles."""
    trials, excess = draws.group_sums[:, :1], draws.group_sums[:, 1:]
    squares = statistic.squared_weight_totals[:1]
    (size,) = effective_size(draws.bootstrap, (trials / 2 + excess, trials), (squares / 2, squares), tail)
    reach = critical(tail) * 0.5 / np.sqrt(size)
    low, high = statistic.quantile(np.array([0.5 - reach, 0.5 + reach]))
    return Ends(float(low), float(high), "order statistics")


def _own_ends(draws: Draws, tail: float) -> Ends:
    statistic = draws.statistic
    if isinstance(statistic, MedianError):
        return order_statistics(draws, statistic, tail)
    assert isinstance(statistic, Auc | AveragePrecision)
    return rank_score(draws, statistic, tail)


def from_both_sides(draws: Draws, tail: float) -> Ends:
    """A paired interval from each side's own (Zou and Donner 2008), shortened by the pairing."""
    one, other = draws.sides
    first, second = _own_ends(one, tail), _own_ends(other, tail)
    apart = one.ordered.var() + other.ordered.var() if len(draws.ordered) else 0
    measured = draws.ordered.var() / apart if apart > 0 else 1.0
    trust = float(trust_in(draws.informative_units, 1))
    if measured == 0 and one.informative_units >= _HALF_TRUST:
        trust = 1  # the two agree on every resample though each varies: they rank the rows alike
    share = math.sqrt(max(measured, measured**trust * 0.5 ** (1 - trust)))
    down = share * math.hypot(one.value - first.low, second.high - other.value)
    up = share * math.hypot(first.high - one.value, other.value - second.low)
    return Ends(draws.value - down, draws.value + up, "mover")
