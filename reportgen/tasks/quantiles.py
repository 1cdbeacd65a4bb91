"""The task of predicting quantiles. `pred` is the median, or without one the middle of the outer two."""

from collections.abc import Sequence
from typing import Any

from reportgen.metrics.definition import Definition
from reportgen.metrics.errors import MAE, MEAN_ERROR, RMSE
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.quantiles import COVERAGE, INTERVAL_WIDTH, PINBALL, coverage_of, holds
from reportgen.result.data import DataSummary
from reportgen.result.digits import percent
from reportgen.result.subject import is_unnamed, predicts
from reportgen.stats.arrays import Array, Bools
from reportgen.tasks.regression import Regression
from reportgen.wording import N_, _, listed, quoted


class Quantiles(Regression):
    name = "quantiles"
    is_of_one_value = False
    form_field = "levels"
    supporting_metrics = (COVERAGE.name, INTERVAL_WIDTH.name, MAE.name)
    bias_metric = None  # a median is rightly below the mean of skewed amounts
    kind = N_("quantiles")
    output = N_("Middle of the prediction"), N_("Middles of the predictions")

    def headline(self, *, has_scores: bool) -> Definition:
        return PINBALL

    def default_metrics(self) -> list[Definition]:
        return [PINBALL, COVERAGE, INTERVAL_WIDTH, MAE, RMSE, MEAN_ERROR]

    def version_of(self, metric: Definition, model: Predictions) -> Definition:
        return coverage_of(model.form) if metric is COVERAGE else metric

    def subject(self, data: DataSummary, model: str | None) -> str:
        words = {
            "truth": quoted(data.truth),
            "levels": listed((percent(level, exact=True) for level in data.levels), 5),
        }
        if is_unnamed(data.truth):
            return predicts(model, _("the quantiles {levels}", levels=words["levels"]))
        if model is None:
            return _("The model predicts quantiles of {truth}: {levels}.", **words)
        return _(
            "The model under review, {model}, predicts quantiles of {truth}: {levels}.",
            model=quoted(model),
            **words,
        )

    def row_metrics(self) -> tuple[Definition, ...]:
        return (PINBALL,)

    def misses(self, model: Predictions) -> Bools:
        """Returns which truths lie outside the outer quantiles, if there are two."""
        return ~holds(model, 0, -1) if len(model.form) > 1 else super().misses(model)

    def beside_truth(self, model: Predictions, classes: Sequence[Any]) -> dict[str, Array]:
        quantiles = zip(model.form, model.parts["values"].T, strict=True)
        each = {f"quantile_{level:g}": values for level, values in quantiles}
        return super().beside_truth(model, classes) | each

    def to_compare(self, model: Predictions) -> Predictions | None:
        """Returns the predictions if they include the median, which then serves as the predicted number."""
        return None if MAE.lack(model) else model

    def decomposed_losses(self, model: Predictions) -> tuple[()]:
        return ()
