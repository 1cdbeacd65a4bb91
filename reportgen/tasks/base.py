"""What a task states about itself. The defaults claim nothing, so a new task gets no neighbour's answer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from reportgen.metrics.catalogue import METRICS
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import TaskName
from reportgen.result.data import DataSummary
from reportgen.result.stability import Loss
from reportgen.stats.arrays import Array, Bools, Floats, Ints

_SHARE_MISSED = 0.1
"""Where no answer is plainly wrong, a model misses this share of the rows: those of its largest losses."""


class Task(ABC):
    """A kind of prediction, with its traits, its default metrics and its words for readers."""

    name: TaskName
    has_truth = True
    """The rows have true outcomes, and not only marks."""
    is_of_one_value = True
    """A row has one label or number, which can be refitted, averaged or given to a user's metric."""
    form_field: str | None = None
    """If a row has several values, this field of `DataSummary` lists what they stand for."""
    has_classes = False
    has_positive_class = False
    predicts_numbers = False
    has_exposure = False
    """The truth is a count over an exposure, so a row's own error is mostly luck."""
    supporting_metrics: tuple[str, ...] = ()
    """Page one shows these beside the headline."""

    bias_metric: Definition | None = None
    """This metric sets what happened against what was predicted, over a group of rows."""

    # Words, marked with `N_`.
    kind: str
    """The task's name for readers."""
    output: tuple[str, str]
    """The name of what the model gives for a row, in the singular and the plural."""
    member_error: str
    """The heading for the error of an ensemble's average member."""
    vote_error: str
    """The heading for the error of the members' vote or mean."""
    ensemble_error: str
    """The heading for the error of the ensemble itself."""
    instability: str
    """The label of the axis that shows how much a row's prediction varies across refits."""

    def default_metrics(self) -> list[Definition]:
        """Returns the metrics to report when the user names none."""
        return [metric for metric in METRICS.values() if metric.is_default_for(self.name)]

    @abstractmethod
    def headline(self, *, has_scores: bool) -> Definition:
        """Returns the metric that leads the report when the user names none."""

    @abstractmethod
    def subject(self, data: DataSummary, model: str | None) -> str:
        """Returns a sentence on what is predicted.

        `model` names the one under review, where there are several.
        """

    @abstractmethod
    def errors(self, model: Predictions) -> list[Floats]:
        """Returns series of one number a row, in which to see whether the rows' errors go together.

        The first series is the size of the error.
        """

    @abstractmethod
    def truth_series(self, truth: Array) -> Array:
        """Returns the truth as one number a row."""

    @abstractmethod
    def stated(self, model: Predictions) -> Floats | None:
        """Returns the model's output as one number a row, or None if it has no such output."""

    def row_metrics(self) -> tuple[Definition, ...]:
        """Returns the metrics that are means of a loss for each row.

        The search for weak slices uses the first that a model can give.
        """
        return ()

    def row_losses(self, model: Predictions) -> Floats:
        """Returns how wrong each row is: by the first of `row_metrics` that applies, or else by its error."""
        losses = (metric.row_loss for metric in self.row_metrics() if not metric.lack(model))
        row_loss = next(losses, None)
        return np.asarray(row_loss(model) if row_loss else self.errors(model)[0], dtype=float)

    def misses(self, model: Predictions) -> Bools:
        """Returns which rows the model gets wrong. By default they are its worst tenth."""
        losses = self.row_losses(model)
        place = len(losses) - 1 - int(_SHARE_MISSED * len(losses))
        return np.asarray(losses > np.partition(losses, place)[place])

    def confidence_in_error(self, model: Predictions) -> Floats:
        """Returns a number that orders rows of equal loss, and is higher for the worse row."""
        return self.errors(model)[0]

    def beside_truth(self, model: Predictions, classes: Sequence[Any]) -> dict[str, Array]:
        """Returns the truth and the model's output as a person reads them, by the name of each column."""
        return {"truth": model.truth, "prediction": np.asarray(model.pred)}

    def own_metrics(self, model: Predictions) -> list[Definition]:
        """Returns the metrics that these predictions bring with them, the headline first."""
        return []

    def version_of(self, metric: Definition, model: Predictions) -> Definition:
        """Returns the metric of the same name in the form that suits these predictions."""
        return metric

    def to_compare(self, model: Predictions) -> Predictions | None:
        """Returns the predictions as labels or numbers, or None if they have no such form.

        They serve to ask whether models err on the same rows.
        """
        return None if model.pred is None else model

    def strata(self, truth: Array) -> Ints | None:
        """Returns the groups that training sets keep in proportion, or None if there are none."""
        return None

    def decomposed_losses(self, model: Predictions) -> tuple[Loss, ...]:
        """Returns the losses that can be split into bias and variance, the plainest first."""
        return ()
