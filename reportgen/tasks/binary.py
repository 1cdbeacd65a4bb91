"""The task of telling two classes apart, one of which is the positive one."""

import numpy as np

from reportgen.metrics.calibration import OE_RATIO
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.ranking import ROC_AUC
from reportgen.result.data import DataSummary
from reportgen.result.digits import percent
from reportgen.result.subject import is_unnamed, positive_outcome, predicts
from reportgen.stats.arrays import Bools, Floats
from reportgen.tasks.classes import ClassTask
from reportgen.wording import N_, _, quoted


class Binary(ClassTask):
    name = "binary"
    has_positive_class = True
    supporting_metrics = ("recall", "precision", "accuracy", "average_precision")
    bias_metric = OE_RATIO
    kind = N_("binary")
    output = N_("Model score"), N_("Model scores")
    outcomes = N_("other rows"), N_("{events}")
    reliability_axes = N_("Predicted probability"), N_("Observed share of {events}")

    def headline(self, *, has_scores: bool) -> Definition:
        return ROC_AUC if has_scores else super().headline(has_scores=False)

    def subject(self, data: DataSummary, model: str | None) -> str:
        if data.positive is None:
            return predicts(model, _("a class") if is_unnamed(data.truth) else quoted(data.truth))
        if is_unnamed(data.truth):
            return predicts(model, positive_outcome(data))
        return predicts(model, _("the outcome {condition}", condition=positive_outcome(data)))

    def stated(self, model: Predictions) -> Floats | None:
        return model.score

    def came_true(self, model: Predictions) -> Bools:
        return np.asarray(model.truth == 1)

    def ranking_errors(self, model: Predictions) -> Floats:
        """Returns how far each row's rank, from 0 to 1, lies from its truth."""
        assert model.score is not None
        rank = np.searchsorted(np.sort(model.score), model.score) / len(model)
        return np.asarray(np.abs(model.truth - rank))

    def off_on_average(self, said: float, seen: float) -> str:
        message = (
            N_(
                "The model's probabilities are too high: it expects {events} in {said} of {cases}, and "
                "they make up {seen}."
            )
            if said > seen
            else N_(
                "The model's probabilities are too low: it expects {events} in {said} of {cases}, and "
                "they make up {seen}."
            )
        )
        return _(message, said=percent(said), seen=percent(seen))
