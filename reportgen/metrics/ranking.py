"""Metrics of how scores rank the rows: ROC AUC, Gini, KS and average precision."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.metrics.baselines import Truths
from reportgen.metrics.definition import CLASSES, TWO_CLASSES, Definition
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.sorted_rows import Ranking, weight_of_first, weights_of
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.intervals.auto import PLENTY
from reportgen.stats.intervals.dependence import guessed_effect
from reportgen.stats.intervals.quantiles import Ends, critical
from reportgen.stats.intervals.ranks import from_both_sides, rank_score
from reportgen.stats.intervals.route import Route
from reportgen.stats.intervals.unseen_classes import with_unseen_classes
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.statistic import ROW_WEIGHT, Smooth, Statistic, Tally, kish, ratio
from reportgen.stats.threads import cached_property
from reportgen.wording import N_, _

_FEW_POSITIVES = 150
FEWEST_OF_A_CLASS = 5
"""Below this no interval for a ranking covers."""
PAIRS_PER_POSITIVE = 10
"""For average precision, a positive counts as this many pairs when its sample variance is weighed."""
EDGE_WIDTH, EDGE_POWER = 7, 1.5
"""Near 0 and 1, average precision varies less than a share of the positives: by (7p(1 − p))^1.5."""
POSITIVES_TO_TRUST_AN_EDGE = 16
"""With fewer, an estimate near the edge may be luck, and that factor stays 1."""
TOP_NEGATIVES = 0.45
"""Times z: average precision is biased upward, most when no negative in the sample scores very high."""


BEST_CUT_ALLOWANCE = 0.4
"""KS is the best of many cuts. Without any skill its 97.5% point lies this much further than one cut's."""


class _RankMetric(Statistic, Route):
    """A metric of how scores rank the rows.

    `exact` computes it from the sorted rows. For the jackknife and for large samples it is linearised: the
    mean, over classes, of the mean credit of that class's rows, plus each row's influence on the credit of
    others.
    """

    bounds = (0.0, 1.0)
    is_linearised = True
    undefined = N_("the rows hold only one class")

    def __init__(self, predictions: Predictions, weight: Floats | None) -> None:
        super().__init__(len(predictions), weight)
        self._sorted = predictions.sorted_rows
        self.rankings = self._sorted.rankings

    @abstractmethod
    def _credit(self, ranking: Ranking, influence: Floats) -> Floats:
        """Returns each positive's part in the metric, and adds to `influence` each row's effect on those."""

    @abstractmethod
    def own_ends(self, draws: Draws, tail: float) -> Ends:
        """Returns one model's interval on a thin sample. That of a difference is built from two of these."""

    @cached_property
    def class_sizes(self) -> tuple[Floats, Floats]:
        """The effective number of rows in each ranked class, and outside it."""
        weights, squares = self.class_weights(np.array([self.totals, self.squared_weight_totals]))
        others = 1 - np.eye(len(weights))[:-1]  # summed, since a difference would lose a very light class
        return weights[:-1] ** 2 / squares[:-1], (others @ weights) ** 2 / (others @ squares)

    def _score_ends(
        self, draws: Draws, tail: float, variance: Callable[[Floats], Floats], pairs: float
    ) -> Ends:
        """Returns the score interval for this model of the variance, on the rows of the smallest class."""
        rows = min(map(min, self.class_sizes))
        units = min(rows, np.nanmin(kish(self.class_weights(draws.group_sums))))
        return rank_score(
            draws, tail, variance, pairs=pairs, rows=rows, units=units, classes=len(self.rankings)
        )

    def is_rich(self) -> bool:
        return bool(min(map(min, self.class_sizes)) >= PLENTY)

    def on_a_thin_sample(self, draws: Draws, tail: float) -> Ends:
        return from_both_sides(draws, tail) if draws.parts else self.own_ends(draws, tail)

    def doubt(self) -> str | None:
        rarer = min(len(self.rankings[0].positives), len(self.rankings[0].negatives))
        is_rare = len(self.rankings) == 1 and rarer < FEWEST_OF_A_CLASS
        return _("the rarer class has only {n} of the rows", n=rarer) if is_rare else None

    @cached_property
    def tallies(self) -> Sequence[Tally]:
        by_class, credit, influence = self._sorted.by_class, np.zeros(self.rows), np.zeros(self.rows)
        for ranking in self.rankings:
            credit[ranking.positives] = self._credit(ranking, influence)
        influence *= self.row_weights.sum() / len(self.rankings)
        return replace(by_class, values=credit), by_class, ROW_WEIGHT, Tally(influence)

    def class_weights(self, sums: Floats) -> Floats:
        """Returns, from the sums, the weight of each ranked class and then that of the other rows."""
        width = len(self.rankings) + 1
        return sums[:, width : 2 * width]

    def combine(self, sums: Floats) -> Floats:
        classes = len(self.rankings)
        own = ratio(sums[:, :classes], self.class_weights(sums)[:, :classes]).mean(axis=1)
        return np.asarray(own + ratio(sums[:, -1], sums[:, -2]))


class Auc(_RankMetric):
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
        return with_unseen_classes(ends, draws, level, rows, 0.5)

    def exact(self, weights: Array) -> Floats:
        misranked = np.zeros(len(weights))
        for ranking in self.rankings:
            above, negative_weight = ranking.outranked_by(weights)
            positive = weights_of(weights, ranking.positives)
            misranked += ratio(np.einsum("ij,ij->i", positive, above), positive.sum(axis=1) * negative_weight)
        return 1 - misranked / len(self.rankings)

    def _credit(self, ranking: Ranking, influence: Floats) -> Floats:
        above, negative_weight = ranking.outranked_by(self.row_weights[None])
        (positive,) = weights_of(self.row_weights[None], ranking.positives)
        share, misranked = positive / positive.sum(), above[0] / negative_weight
        places = np.concatenate([ranking.negatives_above, ranking.negatives_at_or_above])
        outranks = ranking.reaching(places, np.tile(share / 2, 2), len(ranking.negatives))
        influence[ranking.negatives] += (share @ misranked - outranks) / negative_weight
        return np.asarray(1 - misranked)

    def combine(self, sums: Floats) -> Floats:
        if len(self.rankings) > 1:
            return super().combine(sums)
        # Dividing by the negatives' own weight makes leaving one row out exact.
        positive, negative = self.class_weights(sums).T
        _, all_negative = self.class_weights(self.totals[None])[0]
        return ratio(sums[:, 0], positive) + ratio(sums[:, -1] * all_negative / self.totals[-2], negative)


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
        return self._auc.own_ends(draws.bootstrap.run([self._auc])[0], tail).stretched(1, 2)


class Ks(_RankMetric):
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
        best, weights = self._leads(self.row_weights[None]).argmax(), self.row_weights[ranking.negatives]
        is_alarm = np.arange(len(weights)) < ranking.negatives_at_or_above[best]
        alarms = np.average(is_alarm, weights=weights)
        influence[ranking.negatives] += (alarms - is_alarm) / weights.sum()
        is_found = np.arange(len(ranking.positives)) < ranking.positives_at_or_above[best]
        return np.asarray(is_found - alarms)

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


def _mean_precision(positive: Array, true: Array, flagged: Array) -> Floats:
    """Returns average precision, from each positive's weight and the true and flagged weight at its cut."""
    precision = true / np.maximum(flagged, np.finfo(float).tiny)
    return ratio(np.vecdot(positive, precision), positive.sum(axis=1))


class AveragePrecision(_RankMetric):
    """The mean, over positives, of the precision among rows that score at least as high."""

    @property
    def _edge_factor(self) -> float:
        """The factor, at most 1, by which the variance is less than a share's near 0 and 1."""
        positives = self.class_sizes[0][0]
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
        if not len(self.rankings[0].negatives):
            return np.full(len(weights), np.nan)
        return _mean_precision(*self._flagged(weights))

    def for_groups(self) -> Statistic:
        """Returns the metric as an exact function of a few sums if positives are few, and else itself.

        With few positives it is far from linear.
        """
        (ranking,) = self.rankings
        cuts, cut_of_positive = np.unique(ranking.positives_at_or_above, return_inverse=True)
        if len(cuts) > _FEW_POSITIVES:
            return self
        steps = len(cuts)
        negatives_flagged = ranking.negatives_at_or_above[cuts - 1]
        cells = np.empty(self.rows, dtype=np.intp)
        cells[ranking.positives] = cut_of_positive
        between_cuts = np.diff(negatives_flagged, prepend=0, append=len(ranking.negatives))
        cells[ranking.negatives] = steps + np.arange(steps + 1).repeat(between_cuts)

        def combine(sums: Floats) -> Floats:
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
        positive, true, flagged = (part[0] for part in self._flagged(self.row_weights[None]))
        precision = ratio(true, flagged)
        sensitivity = positive / positive.sum() / flagged
        for rows, places, amounts in (
            (ranking.positives, ranking.positives_at_or_above, sensitivity * (1 - precision)),
            (ranking.negatives, ranking.negatives_at_or_above, -sensitivity * precision),
        ):
            influence[rows] += ranking.reaching(places, amounts, len(rows))
        return precision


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
    plain=N_("Ranking power, from 0 for a guess to 1"),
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
