"""The task of giving each row several labels. `truth` and `pred` are codes of whole sets; a wrong set is
-1."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reportgen.metrics.confusion import mistakes
from reportgen.metrics.definition import Definition
from reportgen.metrics.known_labels import given_where_known, wrong_cells
from reportgen.metrics.label_sets import AUC_OF_SETS, MACRO_F1_OF_SETS, MICRO_F1, SUBSET_ACCURACY
from reportgen.metrics.marks import as_answers
from reportgen.metrics.predictions import Predictions
from reportgen.result.data import DataSummary
from reportgen.stats.arrays import Array, Bools, Floats
from reportgen.tasks.base import Task
from reportgen.wording import N_, _, n_, quoted

_METRICS = (MICRO_F1, MACRO_F1_OF_SETS, SUBSET_ACCURACY, AUC_OF_SETS)


class Multilabel(Task):
    name = "multilabel"
    is_of_one_value = False
    form_field = "labels"
    supporting_metrics = tuple(metric.name for metric in _METRICS)
    kind = N_("several labels a row")
    output = N_("Labels given"), N_("Labels given to a row")
    member_error = N_("Average model's rows with a mistake")
    vote_error = N_("Rows where most of them make one")

    def headline(self, *, has_scores: bool) -> Definition:
        return MICRO_F1

    def default_metrics(self) -> list[Definition]:
        return list(_METRICS)

    def version_of(self, metric: Definition, model: Predictions) -> Definition:
        return next((version for version in _METRICS if version.name == metric.name), metric)

    def subject(self, data: DataSummary, model: str | None) -> str:
        labels = n_("{n} label", "{n} labels", len(data.real_labels))
        if model is None:
            return _("The model gives each row any of {labels}.", labels=labels)
        return _(
            "The model under review, {model}, gives each row any of {labels}.",
            model=quoted(model),
            labels=labels,
        )

    def errors(self, model: Predictions) -> list[Floats]:
        return [wrong_cells(model).sum(axis=1, dtype=float)]

    def truth_series(self, truth: Array) -> Array:
        """Returns whether each row has the commonest set of labels."""
        return np.asarray(truth == np.bincount(truth).argmax())

    def stated(self, model: Predictions) -> Floats | None:
        """Returns how many labels each row was given."""
        return np.asarray(model.parts["given"].sum(axis=1, dtype=float))

    def row_metrics(self) -> tuple[Definition, ...]:
        return (SUBSET_ACCURACY,)

    def row_losses(self, model: Predictions) -> Floats:
        """Returns how many of each row's labels are missed or wrongly given."""
        return self.errors(model)[0]

    def misses(self, model: Predictions) -> Bools:
        return mistakes(model)

    def confidence_in_error(self, model: Predictions) -> Floats:
        """Returns how far the scores of the wrong labels lie from the threshold, if there is one."""
        if model.score is None or model.threshold is None:
            return self.errors(model)[0]
        return np.asarray(np.abs(model.score - model.threshold).sum(axis=1, where=wrong_cells(model)))

    def beside_truth(self, model: Predictions, classes: Sequence[Any]) -> dict[str, Array]:
        """Returns each row's true and given labels, and those that were missed or wrongly given."""
        has, labels = model.parts["has"], np.array(model.form, dtype=object)
        cells = {
            "truth": has,
            "prediction": model.parts["given"],
            "missed_labels": has & ~model.parts["given"],
            "wrong_labels": given_where_known(model) & ~has,
        }
        return {name: np.array(["; ".join(labels[row]) for row in rows]) for name, rows in cells.items()}

    def to_compare(self, model: Predictions) -> Predictions | None:
        return as_answers(~mistakes(model))
