"""One model's predictions beside the truth: what a metric is computed from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from reportgen.metrics.sorted_rows import SortedRows
from reportgen.result.base import TaskName
from reportgen.stats.arrays import Array, Floats
from reportgen.stats.censoring import FollowUp
from reportgen.stats.resampling.statistic import Tally
from reportgen.stats.threads import cached_property


@dataclass(frozen=True, eq=False)
class Predictions:
    """The truth and one model's outputs. Classes are codes from 0; of two, 1 is the positive class.

    What several metrics need, such as the order of the scores, is computed once and kept on this object.
    """

    task: TaskName
    truth: Array
    pred: Array | None = None
    """Class codes, or numbers for regression. None for a ranking without a threshold."""
    score: Floats | None = None
    """Binary: (rows,), for the positive class. Multiclass: (rows, n_classes)."""
    n_classes: int = 0
    is_probability: bool = False
    threshold: float | None = None
    """The cut that made `pred` from `score`, if one did."""
    parts: Mapping[str, Array] = field(default_factory=dict)
    """Further values for each row, in a task that has several."""
    form: Any = None
    """What all of those rows share: the kind of marks, the labels or the levels."""
    follow_up: FollowUp | None = None
    """With it, `truth` is the outcome at the horizon, and 0 for a censored row."""

    runs: tuple["Predictions", ...] = field(default=(), init=False)
    """For a group of training runs, each run's predictions; the other fields are then the first run's.
    `replace` leaves this out, since altered predictions are no longer the group's."""

    @staticmethod
    def of_runs(runs: Sequence["Predictions"]) -> "Predictions":
        """Returns the runs as one model, whose score is the mean of theirs."""
        group = replace(runs[0])
        object.__setattr__(group, "runs", tuple(runs))
        return group

    @property
    def each_run(self) -> tuple["Predictions", ...]:
        """The runs of a group, or else this model alone."""
        return self.runs or (self,)

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, rows: Array) -> "Predictions":
        """Returns the predictions for these rows."""
        if self.runs:
            return self.of_runs([run.take(rows) for run in self.runs])
        return replace(
            self,
            truth=self.truth[rows],
            pred=None if self.pred is None else self.pred[rows],
            score=None if self.score is None else self.score[rows],
            parts={name: values[rows] for name, values in self.parts.items()},
            follow_up=None if self.follow_up is None else self.follow_up.take(rows),
        )

    def for_scoring(self) -> "Predictions":
        """Returns a copy that shares the arrays, so that what metrics keep on it is freed along with it.

        That takes several times the memory of the scores, which adds up where many models are held at once.
        """
        return self.of_runs([run.for_scoring() for run in self.runs]) if self.runs else replace(self)

    @cached_property
    def sorted_rows(self) -> SortedRows:
        """The rows in the order of their scores, for the rank metrics."""
        assert self.score is not None
        return SortedRows.of(self.truth, self.score)

    @cached_property
    def confusion_tallies(self) -> tuple[Tally, Tally, Tally]:
        """For each class, the rows that are predicted rightly, that belong to it, and that are put in it."""
        truth, pred, classes = self.truth, self.pred, self.n_classes
        return Tally(truth == pred, truth, classes), Tally(None, truth, classes), Tally(None, pred, classes)

    def confusion_table(self, weight: Floats | None, rival: "Predictions | None" = None) -> Array:
        """Returns the rows' weight by true class, by predicted class, and by the rival's if there is one."""
        if rival is None:
            return _cross_table([self], weight)
        # Each metric of a pair asks for the same table, and so does each step towards its p-value.
        kept = self._tables_with_rivals.get(rival)
        if kept is None or kept[0] is not weight:
            kept = self._tables_with_rivals[rival] = weight, _cross_table([self, rival], weight)
        return kept[1]

    @cached_property
    def _tables_with_rivals(self) -> "WeakKeyDictionary[Predictions, tuple[Floats | None, Array]]":
        """The last joint table with each rival, beside the weights that it was made with."""
        return WeakKeyDictionary()


def _cross_table(models: list[Predictions], weight: Floats | None) -> Array:
    """Returns the rows' weight in a table with an axis for the truth and one for each model's prediction."""
    classes, cell = models[0].n_classes, models[0].truth
    for model in models:
        cell = cell * classes + model.pred
    shape = (classes,) * (1 + len(models))
    return np.bincount(cell, weight, np.prod(shape)).reshape(shape)
