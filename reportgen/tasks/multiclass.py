"""The task of choosing one of three or more classes."""

import numpy as np

from reportgen.metrics.predictions import Predictions
from reportgen.result.data import DataSummary
from reportgen.result.digits import percent
from reportgen.result.subject import is_unnamed, predicts
from reportgen.stats.arrays import Bools, Floats
from reportgen.tasks.classes import ClassTask
from reportgen.wording import N_, _, n_, quoted


class Multiclass(ClassTask):
    name = "multiclass"
    supporting_metrics = ("accuracy", "balanced_accuracy", "f1_macro", "roc_auc")
    kind = N_("multiclass")
    output = N_("Top score"), N_("Top scores")
    outcomes = N_("wrong answers"), N_("right answers")
    reliability_axes = N_("Predicted probability of the top class"), N_("Observed share of right answers")

    def subject(self, data: DataSummary, model: str | None) -> str:
        classes, truth = n_("{n} class", "{n} classes", len(data.real_classes)), quoted(data.truth)
        if is_unnamed(data.truth):
            return predicts(model, _("one of {classes}", classes=classes))
        if model is None:
            return _("The model predicts {truth}, one of {classes}.", truth=truth, classes=classes)
        return _(
            "The model under review, {model}, predicts {truth}, one of {classes}.",
            model=quoted(model),
            truth=truth,
            classes=classes,
        )

    def stated(self, model: Predictions) -> Floats | None:
        return None if model.score is None else model.score.max(axis=1)

    def came_true(self, model: Predictions) -> Bools:
        assert model.score is not None
        return np.asarray(model.score.argmax(axis=1) == model.truth)

    def ranking_errors(self, model: Predictions) -> Floats:
        return (~self.came_true(model)).astype(float)

    def off_on_average(self, said: float, seen: float) -> str:
        return _(
            "On average the model is {said} sure of its answer, but it is right in {seen} of {cases}.",
            said=percent(said),
            seen=percent(seen),
        )
