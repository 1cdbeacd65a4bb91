"""What the metrics of ranking share: their linear form, and their intervals on thin samples."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from reportgen.metrics.predictions import Predictions
from reportgen.metrics.sorted_rows import Ranking
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.auto import PLENTY
from reportgen.stats.intervals.quantiles import Ends
from reportgen.stats.intervals.ranks import from_both_sides, rank_score
from reportgen.stats.intervals.route import Route
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.statistic import ROW_WEIGHT, Statistic, Tally, kish, ratio
from reportgen.stats.threads import cached_property
from reportgen.wording import N_, _

FEWEST_OF_A_CLASS = 5
"""Below this no interval for a ranking covers."""


class RankMetric(Statistic, Route):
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

    def with_weight(self, rows: Ints) -> int:
        """Returns how many of these rows have weight, as a censored one has not."""
        return round(self.count(rows if self.weight is None else rows[self.weight[rows] > 0]))

    def is_rich(self) -> bool:
        return bool(min(map(min, self.class_sizes)) >= PLENTY)

    def on_a_thin_sample(self, draws: Draws, tail: float) -> Ends:
        return from_both_sides(draws, tail) if draws.parts else self.own_ends(draws, tail)

    def doubt(self) -> str | None:
        """Returns a doubt if there are two classes and the rarer has too few rows."""
        rarer = min(map(self.with_weight, (self.rankings[0].positives, self.rankings[0].negatives)))
        is_rare = len(self.rankings) == 1 and rarer < FEWEST_OF_A_CLASS
        return _("the rarer class has only {n} of the rows", n=rarer) if is_rare else None

    @cached_property
    def tallies(self) -> Sequence[Tally]:
        """The credit of each class, the weight of each class, the total weight, and the total influence."""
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
        mean_credit = ratio(sums[:, :classes], self.class_weights(sums)[:, :classes]).mean(axis=1)
        total_weight, influence = sums[:, -2], sums[:, -1]
        return np.asarray(mean_credit + ratio(influence, total_weight))
