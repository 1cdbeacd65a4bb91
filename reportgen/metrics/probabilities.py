"""Metrics of the probability that each row's true class was given."""

import math
from dataclasses import replace

import numpy as np

from reportgen.metrics.baselines import Truths
from reportgen.metrics.definition import CLASSES, Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.digits import percent
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.dependence import guessed_effect
from reportgen.stats.intervals.means import mean_interval
from reportgen.stats.intervals.quantiles import Ends, critical
from reportgen.stats.intervals.reliability import share_of_three
from reportgen.stats.intervals.route import Route
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.statistic import Mean
from reportgen.wording import N_, _

CLIP = float(np.finfo(float).eps)
"""Log loss keeps probabilities this far from 0 and 1, as scikit-learn does."""
UNSEEN_MISSES = 0.8
"""A sample without a confident miss still allows this many times z² of them: about three, at 95%."""
BRIER_MISS, LOG_MISS = 0.25, 0.1
"""The probability that such a miss gives to the true class."""


def by_class(score: Floats) -> Floats:
    """Returns probabilities as (rows, classes), also where a binary model gives only one column."""
    return np.column_stack([1 - score, score]) if score.ndim == 1 else score


def true_class_probability(predictions: Predictions) -> Floats:
    """Returns the probability that each row's true class was given."""
    score = predictions.score
    assert score is not None
    if score.ndim == 1:
        # This is the score for a positive row, and 1 − score for a negative one.
        return np.asarray(np.abs(score - (predictions.truth != 1)))
    return score[np.arange(len(score)), predictions.truth]


def brier_losses(predictions: Predictions) -> Floats:
    """Returns each row's squared error: of one probability for two classes, or else summed over them all."""
    score, right = predictions.score, true_class_probability(predictions)
    assert score is not None
    return (1 - right) ** 2 if score.ndim == 1 else np.maximum(np.vecdot(score, score) - 2 * right + 1, 0)


def log_losses(predictions: Predictions) -> Floats:
    """Returns minus the log of the probability of each row's true class, clipped by `CLIP`."""
    return np.asarray(-np.log(np.clip(true_class_probability(predictions), CLIP, 1 - CLIP)))


class ProbabilityLoss(Mean, Route):
    """A mean loss of probabilities. `of_a_miss` is the loss where the true class was thought unlikely."""

    def __init__(self, losses: Floats, weight: Floats | None, highest: float, of_a_miss: float) -> None:
        super().__init__(losses, weight, (0.0, highest))
        self.losses, self.of_a_miss = losses, of_a_miss

    def on_a_thin_sample(self, draws: Draws, tail: float) -> Ends:
        """Returns the interval of a mean, raised to allow for a few confident misses that were not seen."""
        ends = mean_interval(draws, tail, is_bounded=math.isfinite(self.bounds[1]))
        if draws.parts:
            return ends
        rows = draws.bootstrap.effective_rows / float(guessed_effect(draws.bootstrap))
        misses = UNSEEN_MISSES * critical(tail) ** 2
        with_misses = draws.value + (self.of_a_miss - draws.value) * misses / (rows + misses)
        return replace(ends, high=max(ends.high, with_misses))

    def doubt_when_thin(self) -> str | None:
        """Returns a doubt if some loss is too large for an honest model, and three rows carry too much."""
        # An honest model gives the truth a probability under 1/(100 n) in about one sample in a hundred.
        if self.losses.max() <= np.log(100 * self.count()):
            return None
        share, ordinary = share_of_three(self.losses, self.times)
        return (
            _("three rows carry {share} of the loss", share=percent(share)) if share > ordinary / 2 else None
        )


def _brier(predictions: Predictions, weight: Floats | None) -> ProbabilityLoss:
    """Returns the Brier score, which is at most 1 for one probability and 2 when summed over classes."""
    highest = 1.0 if predictions.task == "binary" else 2.0
    return ProbabilityLoss(brier_losses(predictions), weight, highest, highest * (1 - BRIER_MISS) ** 2)


def _brier_by_chance(fit: Predictions, share: Floats) -> float:
    """Returns the Brier score over all pairings of a truth with a row's probabilities."""
    assert fit.score is not None
    stated, class_shares = by_class(fit.score), np.bincount(fit.truth, share, fit.n_classes)
    over_all_classes = float(share @ (np.vecdot(stated, stated) - 2 * stated @ class_shares + 1))
    return over_all_classes / 2 if fit.score.ndim == 1 else over_all_classes


def _log_loss_by_chance(fit: Predictions, share: Floats) -> float:
    """Returns the log loss over all pairings of a truth with a row's probabilities."""
    assert fit.score is not None
    logs = np.log(by_class(fit.score).clip(CLIP, 1 - CLIP))
    return float(-share @ logs @ np.bincount(fit.truth, share, fit.n_classes))


BRIER = Definition(
    name="brier",
    label=N_("Brier score"),
    plain=N_("Mean squared error of its probabilities"),
    better="lower",
    limits=(0, None),
    tasks=CLASSES,
    needs="probabilities",
    formula=_brier,
    baseline=Truths.base_rate,
    no_information=_brier_by_chance,
    row_loss=brier_losses,
    from_classes=lambda classes: sum(float(share @ brier_losses(rows)) for rows, share in classes),
    percent_from=1,
    other_names=("brier_score_loss",),
)
LOG_LOSS = replace(
    BRIER,
    name="log_loss",
    label=N_("Log loss"),
    plain=N_("Penalty for confident mistakes"),
    formula=lambda model, weight: ProbabilityLoss(log_losses(model), weight, np.inf, -np.log(LOG_MISS)),
    no_information=_log_loss_by_chance,
    row_loss=log_losses,
    from_classes=lambda classes: sum(float(share * rows.truth @ log_losses(rows)) for rows, share in classes),
    percent_from=10,
    other_names=("cross_entropy",),
    is_clipped=True,
)
METRICS = (BRIER, LOG_LOSS)
