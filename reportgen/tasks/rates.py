"""The task of predicting a rate, such as claims a year.

The truth is held as each row's count over its exposure, and the exposure is part of the row's weight. Sums
over rows are then the same whether a row is a policy, a month of one, or a cell of many.
"""

import numpy as np

from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.rates import GINI_OF_RATES, OE_OF_RATES, POISSON_DEVIANCE, deviances
from reportgen.result.data import DataSummary
from reportgen.stats.arrays import Floats
from reportgen.tasks.regression import Regression
from reportgen.wording import N_, _, quoted

_OWN_METRICS = {metric.name: metric for metric in (GINI_OF_RATES, OE_OF_RATES, POISSON_DEVIANCE)}


class Rates(Regression):
    name = "rates"
    has_exposure = True
    supporting_metrics = tuple(_OWN_METRICS)
    bias_metric = OE_OF_RATES
    kind = N_("rates")
    output = N_("Predicted rate"), N_("Predicted rates")

    def headline(self, *, has_scores: bool) -> Definition:
        return GINI_OF_RATES  # the deviance changes with how the table is cut into rows

    def default_metrics(self) -> list[Definition]:
        return list(_OWN_METRICS.values())

    def version_of(self, metric: Definition, model: Predictions) -> Definition:
        return metric if metric.is_users else _OWN_METRICS.get(metric.name, metric)

    def subject(self, data: DataSummary, model: str | None) -> str:
        words = {"truth": quoted(data.truth), "exposure": quoted(data.exposure or "")}
        if model is None:
            return _("The model predicts a rate: {truth} for each unit of {exposure}.", **words)
        return _(
            "The model under review, {model}, predicts a rate: {truth} for each unit of {exposure}.",
            model=quoted(model),
            **words,
        )

    def row_metrics(self) -> tuple[()]:
        return ()

    def row_losses(self, model: Predictions) -> Floats:
        """Returns the deviance for each unit of exposure: infinite for an event at a rate of zero."""
        return np.nan_to_num(deviances(model), nan=np.inf)
