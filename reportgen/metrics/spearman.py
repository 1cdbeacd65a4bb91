"""Spearman's correlation between the true and the predicted numbers."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.metrics.definition import NUMBERS, Definition
from reportgen.metrics.predictions import Predictions
from reportgen.stats.arrays import Array, Floats
from reportgen.stats.intervals.auto import PLENTY
from reportgen.stats.intervals.dependence import guessed_effect
from reportgen.stats.intervals.means import jackknife_t
from reportgen.stats.intervals.quantiles import Ends, bca, critical, student
from reportgen.stats.intervals.route import Route
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.statistic import ROW_WEIGHT, Statistic, Tally, kish, ratio
from reportgen.stats.threads import cached_property
from reportgen.wording import N_

_RICH_ROWS = 5000
"""Near 1 the value rests on the few rows that are far out of place, and on fewer rows BCa runs short."""
_FEWEST_ROWS = 4
"""The variance of Fisher's z is divided by the rows less three."""


class _Order:
    """The rows in the order of one column, with each run of equal values as one step."""

    def __init__(self, values: Array) -> None:
        self._steps = np.unique(values, return_inverse=True)[1]
        self._rows = np.argsort(self._steps, kind="stable")
        self._starts = np.flatnonzero(np.diff(self._steps[self._rows], prepend=-1))

    def below(self, amounts: Floats) -> Floats:
        """Returns, for each row, the amounts of the rows with a lower value and half those of its equals."""
        by_step = np.add.reduceat(amounts.take(self._rows, axis=-1), self._starts, axis=-1)
        return np.asarray((by_step.cumsum(axis=-1) - by_step / 2).take(self._steps, axis=-1))


class Spearman(Statistic, Route):
    """Pearson's correlation of the midranks. A row of weight w is ranked as w equal rows would be."""

    bounds = (-1.0, 1.0)
    is_linearised = True
    undefined = N_("all the true values or all the predictions are equal")

    def __init__(self, model: Predictions, weight: Floats | None) -> None:
        assert model.pred is not None
        super().__init__(len(model), weight)
        self._true, self._predicted = _Order(model.truth), _Order(model.pred)

    def exact(self, weights: Array) -> Floats:
        shares = ratio(weights.astype(float), weights.sum(axis=1, keepdims=True, dtype=float))
        true, predicted = self._true.below(shares) - 0.5, self._predicted.below(shares) - 0.5
        covariance, *variances = (
            np.einsum("ij,ij,ij->i", shares, first, second)
            for first, second in ((true, predicted), (true, true), (predicted, predicted))
        )
        varies = np.minimum(*variances) > 1e-20  # equal values leave only rounding errors
        return ratio(covariance, np.sqrt(variances[0] * variances[1]) * varies).clip(-1, 1)

    @cached_property
    def tallies(self) -> Sequence[Tally]:
        """The estimate plus each row's influence: by its own ranks, and by lifting the ranks above it."""
        if math.isnan(self.value):
            return ROW_WEIGHT, Tally(np.zeros(self.rows))
        share = self.row_weights / self.row_weights.sum()
        true, predicted = self._true.below(share) - 0.5, self._predicted.below(share) - 0.5
        # The ranks sum to zero, so the sum of those above a row is minus the sum of those below it.
        on_covariance = (
            true * predicted - self._true.below(share * predicted) - self._predicted.below(share * true)
        )
        on_true = true**2 - 2 * self._true.below(share * true)
        on_predicted = predicted**2 - 2 * self._predicted.below(share * predicted)
        of_true, of_predicted = share @ true**2, share @ predicted**2
        influence = on_covariance / math.sqrt(of_true * of_predicted)
        influence -= self.value / 2 * (on_true / of_true + on_predicted / of_predicted)
        return ROW_WEIGHT, Tally(self.value + influence - share @ influence)

    def combine(self, sums: Floats) -> Floats:
        return ratio(sums[:, 1], sums[:, 0]) + 0 * self.value  # undefined where the estimate is

    def is_rich(self) -> bool:
        return bool(kish(self.row_weights) >= _RICH_ROWS)

    def on_a_thin_sample(self, draws: Draws, tail: float) -> Ends | None:
        """Returns an interval that also holds BCa's, and the value with a few more rows ranked at random."""
        bootstrap = draws.bootstrap
        rows = bootstrap.effective_rows / float(guessed_effect(bootstrap))
        if rows < _FEWEST_ROWS or bootstrap.effective_units < 2:
            return None
        ends = jackknife_t(draws, tail) if draws.parts else self._fisher_z(draws, tail, rows)
        misses = critical(tail) ** 2
        fall = misses / (rows + misses) * max((side.value for side in draws.sides), key=abs)
        # A difference moves the other way if the misses are the second model's.
        reached = draws.value - fall, draws.value + fall * bool(draws.parts)
        ends = ends.holding(Ends(min(reached), max(reached), ends.method))
        return ends.holding(bca(draws, tail) or ends)

    def _fisher_z(self, draws: Draws, tail: float, rows: float) -> Ends:
        """Returns Fisher's z interval, by the jackknife's variance or by Bonett and Wright's (2000).

        The first knows of clusters and ties. The second holds for normal data, and is steady on few rows.
        """
        nearest_to_perfect = 1 - 12 / (rows**3 - rows)  # with two neighbours swapped
        r = float(np.clip(self.value, -nearest_to_perfect, nearest_to_perfect))
        margin = (
            float(student(tail, draws.bootstrap.effective_units - 1)) * math.sqrt(draws.variance) / (1 - r**2)
        )
        if rows < PLENTY:
            margin = max(margin, critical(tail) * math.sqrt((1 + r**2 / 2) / (rows - 3)))
        low, high = math.tanh(math.atanh(r) - margin), math.tanh(math.atanh(r) + margin)
        return Ends(min(low, self.value), max(high, self.value), "fisher z")


SPEARMAN = Definition(
    name="spearman",
    label=N_("Spearman correlation"),
    plain=N_("How well it puts {cases} in the right order"),
    better="higher",
    limits=(-1, 1),
    tasks=NUMBERS,
    default_tasks=(),
    needs="numbers",
    formula=Spearman,
    baseline=lambda truths: truths.at_random(0.0),
    no_information=lambda _fit, _share: 0.0,
    other_names=("spearmanr", "rank_correlation"),
    gains_from_pooling=True,
)

METRICS = (SPEARMAN,)
