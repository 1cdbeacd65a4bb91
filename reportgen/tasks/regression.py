"""The task of predicting a number."""

import numpy as np

from reportgen.metrics.definition import Definition
from reportgen.metrics.errors import MAE, MEAN_ERROR, RMSE, residuals
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import TaskName
from reportgen.result.data import DataSummary
from reportgen.result.stability import Loss
from reportgen.result.subject import is_unnamed, predicts
from reportgen.stats.arrays import Array, Floats
from reportgen.tasks.base import Task
from reportgen.wording import N_, _, quoted


class Regression(Task):
    name: TaskName = "regression"
    predicts_numbers = True
    supporting_metrics: tuple[str, ...] = ("rmse", "mae", "r2", "mean_error")
    bias_metric: Definition | None = MEAN_ERROR
    kind = N_("regression")
    output = N_("Prediction"), N_("Predictions")
    member_error = N_("Average member's MSE")
    vote_error = N_("MSE of their mean")
    ensemble_error = N_("Ensemble's own MSE")
    instability = N_("Deviation of the prediction")

    def headline(self, *, has_scores: bool) -> Definition:
        return RMSE

    def subject(self, data: DataSummary, model: str | None) -> str:
        if is_unnamed(data.truth):
            return predicts(model, _("a number"))
        if model is None:
            return _("The model predicts {truth}, a number.", truth=quoted(data.truth))
        return _(
            "The model under review, {model}, predicts {truth}, a number.",
            model=quoted(model),
            truth=quoted(data.truth),
        )

    def errors(self, model: Predictions) -> list[Floats]:
        signed = residuals(model)
        return [np.abs(signed), signed]

    def truth_series(self, truth: Array) -> Array:
        return truth

    def stated(self, model: Predictions) -> Floats | None:
        return model.pred

    def row_metrics(self) -> tuple[Definition, ...]:
        return (MAE,)

    def decomposed_losses(self, model: Predictions) -> tuple[Loss, ...]:
        return ("squared",)
