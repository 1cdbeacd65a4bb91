"""What a task states about itself. The defaults claim nothing, so a new task gets no neighbour's answer."""

from abc import ABC, abstractmethod

from reportgen.metrics.catalogue import METRICS
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import TaskName
from reportgen.result.data import DataSummary
from reportgen.result.stability import Loss
from reportgen.stats.arrays import Array, Floats, Ints


class Task(ABC):
    name: TaskName
    has_truth = True
    is_of_one_value = True
    """One label or number a row, which can be refitted, averaged or given to a user's metric."""
    form_field: str | None = None
    """Of the data summary, which lists what the rows' several values stand for."""
    has_classes = False
    has_positive_class = False
    predicts_numbers = False
    supporting_metrics: tuple[str, ...] = ()
    """Beside the headline on page one."""

    bias_metric: Definition | None = None
    """Sets what happened against what was predicted, over a group of rows."""

    # Words, marked with `N_`.
    kind: str
    output: tuple[str, str]
    """What the model gives for a row, and for many."""
    member_error: str
    vote_error: str
    ensemble_error: str
    """How the error of an average member, of their vote or mean, and of their ensemble is headed."""
    instability: str
    """The axis of how much a row's prediction varies across refits."""

    def default_metrics(self) -> list[Definition]:
        return [metric for metric in METRICS.values() if metric.is_default_for(self.name)]

    @abstractmethod
    def headline(self, *, has_scores: bool) -> Definition: ...

    @abstractmethod
    def subject(self, data: DataSummary, model: str | None) -> str:
        """Says what is predicted. `model` is the name of the one under review, where there are several."""

    @abstractmethod
    def errors(self, model: Predictions) -> list[Floats]:
        """Robust series of a number a row, the error's size first, for asking whether errors go together."""

    @abstractmethod
    def truth_series(self, truth: Array) -> Array:
        """The truth as one number a row."""

    @abstractmethod
    def stated(self, model: Predictions) -> Floats | None:
        """The model's output as one number a row, if it has such."""

    def row_metrics(self) -> tuple[Definition, ...]:
        """Means of a loss a row, in which weak slices are searched for: the first that a model can give."""
        return ()

    def version_of(self, metric: Definition, model: Predictions) -> Definition:
        """A metric of that name, as it is for these predictions."""
        return metric

    def to_compare(self, model: Predictions) -> Predictions | None:
        """As labels or numbers, for asking whether models err on the same rows."""
        return None if model.pred is None else model

    def strata(self, truth: Array) -> Ints | None:
        """Training sets keep these in proportion."""
        return None

    def decomposed_losses(self, model: Predictions) -> tuple[Loss, ...]:
        """Those that can be split into bias and variance, the plainest first."""
        return ()
