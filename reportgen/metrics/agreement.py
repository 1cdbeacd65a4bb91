"""Metrics of how far labels agree with the truth beyond chance: Matthews correlation and the kappas."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from reportgen.metrics.confusion import ConfusionMetric
from reportgen.metrics.definition import CLASSES, Definition
from reportgen.metrics.predictions import Predictions
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.dependence import guessed_effect
from reportgen.stats.intervals.means import mean_interval
from reportgen.stats.intervals.quantiles import Ends, critical
from reportgen.stats.intervals.route import Route
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.statistic import ROW_WEIGHT, Smooth, Statistic, Tally, ratio
from reportgen.wording import N_


class Mcc(ConfusionMetric):
    """Matthews correlation, in Gorodkin's form for any number of classes."""

    bounds = (-1.0, 1.0)
    undefined = N_("the truth or the prediction has only one class")

    def combine(self, sums: Floats) -> Floats:
        right, true, predicted = self.split(sums)
        true_share, predicted_share = (part / part.sum(axis=1, keepdims=True) for part in (true, predicted))
        agreement = right.sum(axis=1) / true.sum(axis=1) - (true_share * predicted_share).sum(axis=1)
        return ratio(agreement, self._scale(true_share, predicted_share))

    def _scale(self, true: Floats, predicted: Floats) -> Floats:
        """Returns the divisor of the agreement beyond chance, from the true and predicted class shares."""
        true_variance, predicted_variance = (1 - (shares**2).sum(axis=1) for shares in (true, predicted))
        return np.asarray(np.sqrt(np.maximum(true_variance * predicted_variance, 0)))


class Kappa(Mcc):
    """Cohen's (1960) kappa: the agreement beyond chance, as a share of the most that it could be."""

    undefined = N_("the truth and the prediction have only one class")

    def _scale(self, true: Floats, predicted: Floats) -> Floats:
        """Returns 1 less the agreement that chance would give."""
        return np.asarray(1 - (true * predicted).sum(axis=1))


class QuadraticKappa(Smooth, Route):
    """Cohen's (1968) weighted kappa, in which a mistake counts by its squared distance.

    It is 1 − the mean squared distance over that expected by chance. `places` holds where each class lies on
    the scale. Without it the classes are evenly spaced.
    """

    undefined = Kappa.undefined

    def __init__(self, predictions: Predictions, weight: Floats | None, places: Sequence[float] = ()) -> None:
        assert predictions.pred is not None
        scale = np.array(places or range(predictions.n_classes), dtype=float)
        scale = (scale - scale.min()) / np.diff(np.unique(scale)).min()  # the unit changes nothing
        truth, pred = scale[predictions.truth], scale[predictions.pred]
        tallies = [ROW_WEIGHT, *map(Tally, (truth, pred, truth**2 + pred**2, (truth - pred) ** 2))]

        def combine(sums: Floats) -> Floats:
            true, predicted, squares, squared_distance = ratio(sums[:, 1:], sums[:, :1]).T
            by_chance = squares - 2 * true * predicted
            return 1 - ratio(squared_distance, np.where(by_chance > 1e-9, by_chance, 0))

        super().__init__(len(predictions), weight, tallies, combine, (-1.0, 1.0))

    def on_a_thin_sample(self, draws: Draws, tail: float) -> Ends:
        """Returns the interval of a mean, widened for a few unseen far misses, each as bad as a guess."""
        ends = mean_interval(draws, tail)
        misses = critical(tail) ** 2
        rows = draws.bootstrap.effective_rows / float(guessed_effect(draws.bootstrap))
        fall = misses / (rows + misses) * max(side.value for side in draws.sides)
        rise = fall * bool(draws.parts)  # a difference rises if the misses are the second model's
        return ends.holding(Ends(draws.value - fall, draws.value + rise, ends.method))


def _quadratic_kappa(model: Predictions, weight: Floats | None, places: Sequence[float] = ()) -> Statistic:
    """Returns quadratic kappa. With two classes that is plain kappa, whose interval is the better."""
    return Kappa(model, weight) if model.n_classes == 2 else QuadraticKappa(model, weight, places)


MCC = Definition(
    name="mcc",
    label=N_("Matthews correlation"),
    plain=N_("Agreement with the truth beyond chance"),
    better="higher",
    limits=(-1, 1),
    needs="labels",
    tasks=CLASSES,
    formula=Mcc,
    baseline=lambda truths: truths.at_random(0.0),
    other_names=("matthews_corrcoef",),
    gains_from_pooling=True,
    treats_classes_alike=True,
)
KAPPA = replace(
    MCC,
    name="kappa",
    label=N_("Cohen's kappa"),
    plain=N_("Right answers beyond chance"),
    formula=Kappa,
    default_tasks=(),
    other_names=("cohen_kappa",),
)
QUADRATIC_KAPPA = replace(
    KAPPA,
    name="quadratic_kappa",
    label=N_("Quadratic kappa"),
    plain=N_("Agreement on an ordered scale, far misses counting more"),
    formula=_quadratic_kappa,
    needs_ordered_classes=True,
    other_names=("qwk", "weighted_kappa"),
)


@cache
def quadratic_kappa_on(places: tuple[float, ...]) -> Definition:
    """Returns quadratic kappa for classes that lie at these places on their scale."""
    return replace(QUADRATIC_KAPPA, formula=partial(_quadratic_kappa, places=places))


METRICS = (MCC, KAPPA, QUADRATIC_KAPPA)
