"""What the tasks with classes share."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from reportgen.metrics.confusion import ACCURACY, BALANCED_ACCURACY, mistakes
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.probabilities import BRIER, true_class_probability
from reportgen.result.stability import Loss
from reportgen.stats.arrays import Array, Bools, Floats, Ints
from reportgen.tasks.base import Task
from reportgen.wording import N_


class ClassTask(Task):
    """A task in which each row belongs to one class."""

    has_classes = True
    member_error = N_("Average member's error")
    vote_error = N_("Error of their vote")
    ensemble_error = N_("Ensemble's own error")
    instability = N_("Share of refits that flip the label")
    reliability_axes: tuple[str, str]
    """The labels of the calibration chart's axes: what the model stated, and what happened."""
    outcomes: tuple[str, str]
    """The names of the rows where what the model stated did not come true, and of those where it did."""

    def headline(self, *, has_scores: bool) -> Definition:
        return BALANCED_ACCURACY

    def errors(self, model: Predictions) -> list[Floats]:
        """Returns each row's error, from probabilities if there are any, else from labels, else scores."""
        if model.is_probability:
            return [1 - true_class_probability(model)]
        return [self.ranking_errors(model) if model.pred is None else mistakes(model).astype(float)]

    def truth_series(self, truth: Array) -> Array:
        """Returns whether each row belongs to the commonest class."""
        return np.asarray(truth == np.bincount(truth).argmax())

    def strata(self, truth: Array) -> Ints:
        return truth

    def row_metrics(self) -> tuple[Definition, ...]:
        return BRIER, ACCURACY

    def misses(self, model: Predictions) -> Bools:
        return super().misses(model) if model.pred is None else mistakes(model)

    def confidence_in_error(self, model: Predictions) -> Floats:
        """Returns by how much the best other class outscores the true one, or a single score's error."""
        if model.score is None:
            return np.zeros(len(model))
        if model.score.ndim == 1:
            return self.ranking_errors(model)
        is_true = model.truth[:, None] == np.arange(model.score.shape[1])
        return np.asarray(np.where(is_true, -np.inf, model.score).max(axis=1) - model.score[is_true])

    def beside_truth(self, model: Predictions, classes: Sequence[Any]) -> dict[str, Array]:
        """Returns the classes, and the score: of the positive class, or of the predicted and the true one."""
        labels, score, every = np.asarray(classes), model.score, np.arange(len(model))
        columns = {"truth": labels[model.truth]}
        if model.pred is not None:
            columns["prediction"] = labels[model.pred]
        if score is None or score.ndim == 1:
            return columns if score is None else columns | {"score": score}
        return columns | {"score": score[every, model.pred], "truth_score": score[every, model.truth]}

    def decomposed_losses(self, model: Predictions) -> tuple[Loss, ...]:
        return ("zero_one", "brier", "log") if model.is_probability else ("zero_one",)

    @abstractmethod
    def ranking_errors(self, model: Predictions) -> Floats:
        """Returns each row's error, for a model that gives scores but neither labels nor probabilities."""

    @abstractmethod
    def came_true(self, model: Predictions) -> Bools:
        """Returns, for each row, whether the outcome that `stated` gives the probability of happened."""

    @abstractmethod
    def off_on_average(self, said: float, seen: float) -> str:
        """Returns a sentence that the mean probability, `said`, is not the share that came true, `seen`."""
