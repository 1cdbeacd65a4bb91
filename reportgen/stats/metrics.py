"""The catalogue of metrics. A new metric is one entry here."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from reportgen.result.base import Task
from reportgen.result.performance import MetricInfo
from reportgen.stats import confusion, losses, ranking
from reportgen.stats.arrays import Floats
from reportgen.stats.custom import Custom
from reportgen.stats.predictions import Predictions
from reportgen.stats.statistic import Statistic

Needs = Literal["labels", "scores", "probabilities", "numbers"]

_BINARY: tuple[Task, ...] = ("binary",)
_CLASSES: tuple[Task, ...] = ("binary", "multiclass")
_NUMBERS: tuple[Task, ...] = ("regression",)


@dataclass(frozen=True, eq=False)
class Metric:
    info: MetricInfo
    tasks: tuple[Task, ...]
    needs: Needs
    prepare: Callable[[Predictions, Floats | None], Statistic]
    """Takes the predictions and the rows' sampling weights."""
    percent_from: float = math.inf
    """No usable model comes near this, so a bound or a margin that large was meant as a percentage."""
    is_users: bool = False

    @property
    def name(self) -> str:
        return self.info.name

    def why_not(self, predictions: Predictions) -> str | None:
        """Why this kind of prediction cannot give the metric, or None if it can."""
        if predictions.task not in self.tasks:
            return f"it is not a metric for a {predictions.task} task"
        if self.needs in ("labels", "numbers") and predictions.pred is None:
            return "it needs predicted labels, and these scores have no threshold"
        if self.needs in ("scores", "probabilities") and predictions.score is None:
            return "it needs scores, and only labels were given"
        if self.needs == "probabilities" and not predictions.is_probability:
            return "it needs probabilities, and these scores are only a ranking"
        if self.name == "mape" and not predictions.truth.all():
            return "a true value is zero"
        return None

    def value(self, predictions: Predictions, weight: Floats | None = None) -> float | None:
        """The estimate alone; None where it is undefined."""
        value = self.prepare(predictions, weight).value if len(predictions) else math.nan
        return value if math.isfinite(value) else None


def _metric(
    name: str,
    label: str,
    plain: str,
    best: Literal["higher", "lower"] | None,
    limits: tuple[float | None, float | None],
    tasks: tuple[Task, ...],
    needs: Needs,
    prepare: Callable[[Predictions, Floats | None], Statistic],
    percent_from: float = math.inf,
) -> tuple[str, Metric]:
    info = MetricInfo(
        name=name, label=label, plain=plain, direction=best, lowest=limits[0], highest=limits[1]
    )
    return name, Metric(info, tasks, needs, prepare, percent_from)


# fmt: off
METRICS: dict[str, Metric] = dict([
    _metric("roc_auc", "ROC AUC", "Ranks a true case above another row",
            "higher", (0, 1), _CLASSES, "scores", ranking.Auc),
    _metric("average_precision", "Average precision", "True cases among its top picks",
            "higher", (0, 1), _BINARY, "scores", ranking.AveragePrecision),
    _metric("accuracy", "Accuracy", "Answers that are right",
            "higher", (0, 1), _CLASSES, "labels", confusion.accuracy),
    _metric("balanced_accuracy", "Balanced accuracy", "Right answers, each class counting equally",
            "higher", (0, 1), _CLASSES, "labels", confusion.BalancedAccuracy),
    _metric("precision", "Precision", "Alarms that are true",
            "higher", (0, 1), _BINARY, "labels", partial(confusion.precision_of, 1)),
    _metric("recall", "Recall", "True cases found",
            "higher", (0, 1), _BINARY, "labels", partial(confusion.recall_of, 1)),
    _metric("specificity", "Specificity", "Other cases rightly cleared",
            "higher", (0, 1), _BINARY, "labels", partial(confusion.recall_of, 0)),
    _metric("npv", "Negative predictive value", "All-clears that are right",
            "higher", (0, 1), _BINARY, "labels", partial(confusion.precision_of, 0)),
    _metric("f1", "F1", "Balance of cases found and alarms that are true",
            "higher", (0, 1), _BINARY, "labels", confusion.F1),
    _metric("f1_macro", "Macro F1", "Balance of finding and naming each class",
            "higher", (0, 1), ("multiclass",), "labels", confusion.MacroF1),
    _metric("mcc", "Matthews correlation", "Agreement with the truth beyond chance",
            "higher", (-1, 1), _CLASSES, "labels", confusion.Mcc),
    _metric("brier", "Brier score", "Error of its probabilities",
            "lower", (0, None), _CLASSES, "probabilities", losses.brier, 1),
    _metric("log_loss", "Log loss", "Penalty for being sure and wrong",
            "lower", (0, None), _CLASSES, "probabilities", losses.log_loss, 10),
    _metric("rmse", "RMSE", "Size of errors, large ones counting more",
            "lower", (0, None), _NUMBERS, "numbers", losses.Rmse),
    _metric("mae", "MAE", "Average size of an error",
            "lower", (0, None), _NUMBERS, "numbers", losses.ErrorLoss),
    _metric("r2", "R²", "Share of the variation explained",
            "higher", (None, 1), _NUMBERS, "numbers", losses.R2),
    _metric("mean_error", "Mean error", "Average amount it predicts too high",
            None, (None, None), _NUMBERS, "numbers", losses.MeanError),
    _metric("median_absolute_error", "Median absolute error", "Size of the typical error",
            "lower", (0, None), _NUMBERS, "numbers", losses.MedianError),
    _metric("mape", "MAPE", "Average error as a share of the true value",
            "lower", (0, None), _NUMBERS, "numbers", losses.Mape, 1),
])
# fmt: on


def custom_metric(
    function: Callable[..., Any],
    name: str,
    needs: Literal["labels", "scores", "numbers"],
    better: Literal["higher", "lower"] | None = None,
) -> Metric:
    """`function(truth, output)` as a metric. Classes arrive as codes, 1 for the positive one."""

    def prepare(predictions: Predictions, weight: Floats | None) -> Statistic:
        output = predictions.score if needs == "scores" else predictions.pred
        return Custom(function, [predictions.truth, np.asarray(output)], weight)

    info = MetricInfo(name=name, label=name, plain=name, direction=better, given=needs)
    return Metric(info, _NUMBERS if needs == "numbers" else _CLASSES, needs, prepare, is_users=True)
