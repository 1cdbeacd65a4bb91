"""Metrics of how scores rank the rows: ROC AUC, Gini, KS and average precision."""

from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.metrics.average_precision import AveragePrecision
from reportgen.metrics.baselines import Truths
from reportgen.metrics.definition import CLASSES, TWO_CLASSES, Definition
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.rank_metric import RankMetric
from reportgen.metrics.sorted_rows import Ranking, weight_of_first, weights_of
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.intervals.quantiles import Ends
from reportgen.stats.intervals.unseen_classes import with_unseen_classes
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.statistic import ratio
from reportgen.wording import N_

BEST_CUT_ALLOWANCE = 0.4
"""KS is the best of many cuts. Without any skill its 97.5% point lies this much further than one cut's."""


class Auc(RankMetric):
    """The chance that a positive outranks a negative; for several classes the mean of each against the rest.

    The linearisation is by DeLong's placement values.
    """

    def own_ends(self, draws: Draws, tail: float) -> Ends:
        """Returns the score interval by Hanley and McNeil's variance, in Newcombe's (2006) symmetric form."""
        (positives, negatives), classes = self.class_sizes, len(self.rankings)
        pairs = positives * negatives
        by_pairs = (1 / pairs).sum()
        by_rows = (((positives + negatives) / 2 - 1) / pairs).sum()

        def variance(auc: Floats) -> Floats:
            shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
            # With several classes, each one's errors are also the others' errors.
            return np.asarray(
                auc * (1 - auc) * (by_pairs + by_rows * shape) / max(classes * (classes - 1), 1)
            )

        return replace(self._score_ends(draws, tail, variance, pairs.mean()), method="newcombe")

    def with_unseen(self, ends: Ends, draws: Draws, level: float) -> Ends:
        rows = np.array([self.count(ranking.positives) for ranking in self.rankings], dtype=float)
        return with_unseen_classes(ends, draws, level, rows, ignorant=0.5)

    def exact(self, weights: Array) -> Floats:
        misranked = np.zeros(len(weights))
        for ranking in self.rankings:
            above, negative_weight = ranking.outranked_by(weights)
            positive = weights_of(weights, ranking.positives)
            misranked += ratio(np.einsum("ij,ij->i", positive, above), positive.sum(axis=1) * negative_weight)
        return 1 - misranked / len(self.rankings)

    def _credit(self, ranking: Ranking, influence: Floats) -> Floats:
        """Returns the share of the negatives that each positive outranks, which is its placement value.

        Each negative's own placement, about their mean, goes into `influence`. Ties count half.
        """
        above, negative_weight = ranking.outranked_by(self.row_weights[None])
        (positive,) = weights_of(self.row_weights[None], ranking.positives)
        share, misranked = positive / positive.sum(), above[0] / negative_weight
        places = np.concatenate([ranking.negatives_above, ranking.negatives_at_or_above])
        outranks = ranking.reaching(places, np.tile(share / 2, 2), len(ranking.negatives))
        np.add.at(influence, ranking.negatives, (share @ misranked - outranks) / negative_weight)
        return np.asarray(1 - misranked)

    def combine(self, sums: Floats) -> Floats:
        if len(self.rankings) > 1:
            return super().combine(sums)
        # Dividing by the negatives' own weight makes leaving one row out exact.
        positive, negative = self.class_weights(sums).T
        _, all_negative = self.class_weights(self.totals[None])[0]
        credit, influence, total_weight = sums[:, 0], sums[:, -1], self.totals[-2]
        return ratio(credit, positive) + ratio(influence * all_negative / total_weight, negative)


class Gini(Auc):
    """2 AUC − 1."""

    bounds = (-1.0, 1.0)

    def __init__(self, predictions: Predictions, weight: Floats | None) -> None:
        super().__init__(predictions, weight)
        self._auc = Auc(predictions, weight)

    def exact(self, weights: Array) -> Floats:
        return 2 * super().exact(weights) - 1

    def combine(self, sums: Floats) -> Floats:
        return 2 * super().combine(sums) - 1

    def own_ends(self, draws: Draws, tail: float) -> Ends:
        """Returns the ends of the AUC, mapped to 2 AUC − 1, which doubles their distances from 1."""
        (auc_draws,) = draws.bootstrap.run([self._auc])
        return self._auc.own_ends(auc_draws, tail).stretched(centre=1, factor=2)


class Ks(RankMetric):
    """The most by which, at one cut, the share of positives flagged exceeds that of the negatives."""

    def _leads(self, weights: Array) -> Floats:
        """Returns the true positive rate less the false positive rate, at a cut at each positive's score."""
        (ranking,) = self.rankings

        def flagged(rows: Ints, count: Ints) -> Floats:
            first = weight_of_first(weights, rows)
            return ratio(first(count), first(len(rows))[:, None])

        true = flagged(ranking.positives, ranking.positives_at_or_above)
        return true - flagged(ranking.negatives, ranking.negatives_at_or_above)

    def exact(self, weights: Array) -> Floats:
        if not len(self.rankings[0].positives):
            return np.full(len(weights), np.nan)
        return np.asarray(self._leads(weights).max(axis=1))

    def _credit(self, ranking: Ranking, influence: Floats) -> Floats:
        """Returns whether each positive is flagged, less the false positive rate, at the best cut.

        The cut is held fixed. Each negative's effect on that rate goes into `influence`.
        """
        best_cut, weights = self._leads(self.row_weights[None]).argmax(), self.row_weights[ranking.negatives]
        is_alarm = np.arange(len(weights)) < ranking.negatives_at_or_above[best_cut]
        false_positive_rate = np.average(is_alarm, weights=weights)
        influence[ranking.negatives] += (false_positive_rate - is_alarm) / weights.sum()
        is_flagged = np.arange(len(ranking.positives)) < ranking.positives_at_or_above[best_cut]
        return np.asarray(is_flagged - false_positive_rate)

    def own_ends(self, draws: Draws, tail: float) -> Ends:
        """Returns the score interval, with its lower end lowered because KS is the best of many cuts."""
        (positives,), (negatives,) = self.class_sizes
        ends = self._score_ends(
            draws,
            tail,
            lambda ks: (1 - ks**2) / 4 * (1 / positives + 1 / negatives),
            min(positives, negatives),
        )
        allowance = 1 + BEST_CUT_ALLOWANCE * (1 - draws.value) ** 2
        return replace(ends, low=ends.stretched(draws.value, allowance).low)

    at_any_size = own_ends


ROC_AUC = Definition(
    name="roc_auc",
    label=N_("ROC AUC"),
    plain=N_("How often it ranks {events} above other {cases}; a tie counts half"),
    better="higher",
    limits=(0, 1),
    tasks=CLASSES,
    needs="scores",
    formula=Auc,
    baseline=lambda truths: truths.at_random(0.5),
    no_information=lambda fit, share: 0.5,
    from_classes=lambda classes: float(np.mean([Auc(rows, share).value for rows, share in classes])),
    other_names=("auc", "auroc", "roc"),
    is_mean_over_pairs=True,
    gains_from_pooling=True,
)
AVERAGE_PRECISION = Definition(
    name="average_precision",
    label=N_("Average precision"),
    plain=N_("Share of {events} among its top picks, over all thresholds"),
    better="higher",
    limits=(0, 1),
    tasks=TWO_CLASSES,
    needs="scores",
    formula=AveragePrecision,
    baseline=Truths.base_rate,
    no_information=lambda fit, share: float(share @ fit.truth),
    other_names=("ap", "pr_auc", "auprc"),
)
_of_scorecards = partial(
    Definition,
    better="higher",
    tasks=TWO_CLASSES,
    default_tasks=(),
    needs="scores",
    baseline=lambda truths: truths.at_random(0.0),
    no_information=lambda fit, share: 0.0,
    gains_from_pooling=True,
)
GINI = _of_scorecards(
    name="gini",
    label=N_("Gini"),
    plain=N_("Discrimination, from 0 (random) to 1"),
    limits=(-1, 1),
    formula=Gini,
    other_names=("accuracy_ratio", "somers_d"),
)
KS = _of_scorecards(
    name="ks",
    label=N_("KS"),
    plain=N_("Widest gap between {events} flagged and others flagged"),
    limits=(0, 1),
    formula=Ks,
    other_names=("kolmogorov_smirnov",),
)

METRICS = (ROC_AUC, AVERAGE_PRECISION, GINI, KS)
