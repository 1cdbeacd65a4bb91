"""Finds each model's ROC AUC, which the rules on performance consult whatever the headline is."""

from reportgen.metrics.ranking import ROC_AUC
from reportgen.result.audit import Result
from reportgen.result.base import Interval


def aucs_by_model(result: Result) -> dict[str, Interval]:
    """Returns the ROC AUC on all scored rows of each model that has one."""
    estimates = result.fit_estimates if result.judges_recipes else result.estimates
    aucs: dict[str, Interval] = {e.model: e for e in estimates if e.metric == ROC_AUC.name and not e.slice}
    if result.classification and result.classification.auc:
        aucs[result.reviewed] = result.classification.auc
    return {model: auc for model, auc in aucs.items() if auc.value is not None}
