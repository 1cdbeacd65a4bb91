"""Average precision as a statistic, with its interval. Its definition is in ranking.py."""

import math
from dataclasses import replace

import numpy as np

from reportgen.metrics.rank_metric import RankMetric
from reportgen.metrics.sorted_rows import Ranking, weight_of_first, weights_of
from reportgen.stats.arrays import Array, Floats
from reportgen.stats.intervals.dependence import guessed_effect
from reportgen.stats.intervals.quantiles import Ends, critical
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.statistic import Smooth, Statistic, Tally, ratio

_FEW_POSITIVES = 150
"""Up to this many cuts at positives, the metric is computed exactly from sums."""
PAIRS_PER_POSITIVE = 10
"""For average precision, a positive counts as this many pairs when its sample variance is weighed."""
EDGE_WIDTH, EDGE_POWER = 7, 1.5
"""Near 0 and 1, average precision varies less than a share of the positives: by (7p(1 − p))^1.5."""
POSITIVES_TO_TRUST_AN_EDGE = 16
"""With fewer, an estimate near the edge may be luck, and that factor stays 1."""
TOP_NEGATIVES = 0.45
"""The lower end allows for this many times z negatives that outrank all rows. Average precision is biased
upward, most when no negative in the sample scores very high."""


def _mean_precision(positive: Array, true: Array, flagged: Array) -> Floats:
    """Returns average precision, from each positive's weight and the true and flagged weight at its cut."""
    precision = true / np.maximum(flagged, np.finfo(float).tiny)
    return ratio(np.vecdot(positive, precision), positive.sum(axis=1))


class AveragePrecision(RankMetric):
    """The mean, over positives, of the precision among rows that score at least as high."""

    @property
    def _edge_factor(self) -> float:
        """The factor, at most 1, by which the variance is less than a share's near 0 and 1."""
        positives = self.class_sizes[0][0]
        # Laplace's rule, one more success and one more failure, keeps the share off 0 and 1.
        smoothed = (min(max(self.value, 0), 1) * positives + 1) / (positives + 2)
        fitted = float(EDGE_WIDTH * smoothed * (1 - smoothed)) ** EDGE_POWER
        return min(1.0, max(fitted, float(POSITIVES_TO_TRUST_AN_EDGE / positives) ** 2))

    def own_ends(self, draws: Draws, tail: float) -> Ends:
        """Returns the score interval by the variance of a share of positives (Boyd, Eng and Page 2013)."""
        positives, factor = self.class_sizes[0][0], self._edge_factor
        return self._score_ends(
            draws, tail, lambda p: factor * p * (1 - p) / positives, PAIRS_PER_POSITIVE * positives
        )

    def on_a_thin_sample(self, draws: Draws, tail: float) -> Ends:
        """Returns the ends, with one model's lower end lowered for high-scoring negatives not yet seen."""
        ends = super().on_a_thin_sample(draws, tail)
        if draws.parts:
            return ends
        fall = TOP_NEGATIVES * critical(tail) * self.cost_of_a_top_negative()
        fall *= math.sqrt(self._edge_factor * guessed_effect(draws.bootstrap))
        return replace(ends, low=self.value - math.hypot(self.value - ends.low, fall))

    def _flagged(self, weights: Array) -> tuple[Array, Array, Array]:
        """Returns each positive's weight, and the weight of positives and of all rows at or above it."""
        (ranking,) = self.rankings
        true = weight_of_first(weights, ranking.positives)(ranking.positives_at_or_above)
        false = weight_of_first(weights, ranking.negatives)(ranking.negatives_at_or_above)
        return weights_of(weights, ranking.positives), true, true + false

    def exact(self, weights: Array) -> Floats:
        if not self.with_weight(self.rankings[0].negatives):
            return np.full(len(weights), np.nan)
        return _mean_precision(*self._flagged(weights))

    def for_groups(self) -> Statistic:
        """Returns the metric as an exact function of a few sums if positives are few, and else itself.

        With few positives it is far from linear.
        """
        (ranking,) = self.rankings
        if np.count_nonzero(np.diff(ranking.positives_at_or_above, prepend=0)) > _FEW_POSITIVES:
            return self
        cuts, cut_of_positive = np.unique(ranking.positives_at_or_above, return_inverse=True)
        steps = len(cuts)
        negatives_flagged = ranking.negatives_at_or_above[cuts - 1]
        # A cell for the positives at each cut, one for the negatives that each cut adds, one for the rest.
        cells = np.empty(self.rows, dtype=np.intp)
        cells[ranking.positives] = cut_of_positive
        between_cuts = np.diff(negatives_flagged, prepend=0, append=len(ranking.negatives))
        cells[ranking.negatives] = steps + np.arange(steps + 1).repeat(between_cuts)

        def combine(sums: Floats) -> Floats:
            sums = np.maximum(sums, 0)  # what censored rows hand on can take a thin cell below zero
            positive, negative = sums[:, :steps], sums[:, steps:-1]
            true = positive.cumsum(axis=1)
            return _mean_precision(positive, true, true + negative.cumsum(axis=1))

        return Smooth(self.rows, self.weight, [Tally(None, cells, 2 * steps + 1)], combine)

    def cost_of_a_top_negative(self) -> float:
        """Returns how far the metric would fall if one more negative of typical weight outranked all."""
        positive, true, flagged = (part[0] for part in self._flagged(self.row_weights[None]))
        negatives = self.rankings[0].negatives
        extra = self.row_weights[negatives].sum() / self.count(negatives)
        return float(np.average(true / flagged - true / (flagged + extra), weights=positive))

    def _credit(self, ranking: Ranking, influence: Floats) -> Floats:
        """Returns the precision at each positive, and adds to `influence` each row's effect on their mean.

        A flagged positive raises the precision at a cut by (1 − precision) / flagged, and a flagged negative
        lowers it by precision / flagged.
        """
        positive, true, flagged = (part[0] for part in self._flagged(self.row_weights[None]))
        precision = ratio(true, flagged)
        sensitivity = positive / positive.sum() / flagged
        for rows, places, amounts in (
            (ranking.positives, ranking.positives_at_or_above, sensitivity * (1 - precision)),
            (ranking.negatives, ranking.negatives_at_or_above, -sensitivity * precision),
        ):
            np.add.at(influence, rows, ranking.reaching(places, amounts, len(rows)))
        return precision
