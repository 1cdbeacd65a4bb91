"""The metrics that have a name, in the order in which reports list them."""

from reportgen.metrics import (
    agreement,
    calibration,
    confusion,
    decisions,
    errors,
    follow_up,
    label_sets,
    marks,
    probabilities,
    quantiles,
    ranking,
    rates,
    spearman,
)
from reportgen.metrics.definition import Definition
from reportgen.metrics.top_classes import top_accuracy_named
from reportgen.metrics.users import users_metric
from reportgen.result.audit import Result
from reportgen.result.scores import MetricInfo

METRICS: dict[str, Definition] = {
    metric.name: metric
    for family in (
        ranking,
        follow_up,
        confusion,
        agreement,
        decisions,
        probabilities,
        calibration,
        errors,
        spearman,
        rates,
        marks,
        label_sets,
        quantiles,
    )
    for metric in family.METRICS
}


_UNKNOWN = users_metric(len, "", "labels", None)


def traits_of(info: MetricInfo) -> Definition:
    """Returns the definition of a result's metric. For a user's own it is one that claims nothing."""
    if info.is_measure:  # its name, such as recall, may also be that of one of ours
        return marks.MEAN_SCORE
    return (
        _UNKNOWN
        if info.given
        else METRICS.get(info.name) or top_accuracy_named(info.name) or SCIKIT_LEARNS.get(info.name, _UNKNOWN)
    )


SCIKIT_LEARNS = {
    **{
        f"{name}_score": METRICS[name]
        for name in ("accuracy", "balanced_accuracy", "precision", "recall", "f1")
    },
    **{f"{name}_score": METRICS[name] for name in ("roc_auc", "average_precision", "r2")},
    **{name: METRICS[name] for name in ("log_loss", "median_absolute_error")},
    "brier_score_loss": probabilities.BRIER,
    "matthews_corrcoef": agreement.MCC,
    "cohen_kappa_score": agreement.KAPPA,
    "root_mean_squared_error": errors.RMSE,
    "mean_absolute_error": errors.MAE,
    "mean_absolute_percentage_error": errors.MAPE,
}
"""Our metrics, by the name of the function in scikit-learn that gives the same value."""


def info_in(result: Result, metric: str) -> MetricInfo:
    """Returns the description of a metric in this result, or of one that an analysis used unasked."""
    return next((info for info in result.metrics if info.name == metric), None) or METRICS[metric].info
