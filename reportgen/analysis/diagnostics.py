"""Every analysis of the scored predictions."""

from collections.abc import Sequence
from typing import Any

from reportgen.analysis.baselines import baselines_of
from reportgen.analysis.calibration import calibration_of
from reportgen.analysis.classification import classification_of
from reportgen.analysis.comparison import comparisons_of
from reportgen.analysis.data import data_summary
from reportgen.analysis.influence import influence_of
from reportgen.analysis.operating_points import OperatingPoints
from reportgen.analysis.performance import certain_misses, estimates_of
from reportgen.analysis.pooling import Pooling
from reportgen.analysis.residuals import residuals_of
from reportgen.analysis.scoring import Focus, Scorecard, bootstrap_for
from reportgen.analysis.slices import slice_column, slices_of
from reportgen.analysis.split import Split
from reportgen.analysis.thresholds import thresholds_of
from reportgen.analysis.timeline import timeline_of
from reportgen.analysis.tuned_threshold import tuned_threshold
from reportgen.inputs.dataset import Dataset, Rows
from reportgen.inputs.requirements import Bound, Criterion
from reportgen.result.data import ModelInfo
from reportgen.result.performance import Comparison, Estimate
from reportgen.stats.bootstrap import Bootstrap
from reportgen.stats.metrics import Metric
from reportgen.stats.plan import Plan
from reportgen.stats.predictions import Predictions


def assess_predictions(
    dataset: Dataset, split: Split, metrics: Sequence[Metric], plan: Plan, criteria: Sequence[Criterion]
) -> dict[str, Any]:
    """Fields of the Result. A recipe without a holdout has no predictions, and so few of them."""
    rows = split.scored if len(split.scored) else dataset.rows
    target, reviewed, bootstrap = dataset.target, dataset.reviewed, bootstrap_for(rows, plan)
    ours = Scorecard(rows.predictions[reviewed], bootstrap, metrics) if reviewed in rows.predictions else None
    focus = Focus.of(ours) if ours else None
    estimates, comparisons = _all_models(rows, reviewed, ours, bootstrap, metrics)
    labelled = dataset.labelled.by if dataset.labelled and split.which != "holdout" else rows.by
    poolings = [Pooling(column, slicing, labelled[column]) for column, slicing in rows.by.items()]
    slice_estimates, slice_gaps = slices_of(rows, poolings, reviewed, metrics, bootstrap, focus)
    truth = Predictions(target.task, rows.truth, n_classes=len(target.classes))
    fields: dict[str, Any] = {
        "models": [_with_skipped_metrics(model, split, metrics) for model in dataset.models],
        "data": data_summary(dataset, split, rows, bootstrap, focus, poolings),
        "estimates": estimates + slice_estimates,
        "slice_gaps": slice_gaps,
        "comparisons": comparisons,
        "baselines": baselines_of(truth, target.classes, bootstrap.design.weight, metrics, ours),
        "certain_misses": certain_misses(rows),
    }
    if ours:
        fields["slice_columns"] = [
            slice_column(pooling, rows, reviewed, ours, _required_in(pooling.column, criteria, metrics))
            for pooling in poolings
        ]
        fields["tuned_threshold"] = tuned_threshold(ours)
    if focus:
        fields["influence"] = influence_of(focus, rows.numbers)
        fields["timeline"] = timeline_of(rows, focus, dataset.time_is_date)
    return fields | (_kinds_of_error(ours, target.classes) if ours else {})


def _required_in(column: str, criteria: Sequence[Criterion], metrics: Sequence[Metric]) -> list[Metric]:
    names = {c.metric.lower() for c in criteria if isinstance(c, Bound) and c.is_about(column)}
    return [metric for metric in metrics if metric.name.lower() in names]


def _kinds_of_error(card: Scorecard, classes: Sequence[str]) -> dict[str, Any]:
    predictions, bootstrap = card.predictions, card.bootstrap
    if predictions.task == "regression":
        return {"residuals": residuals_of(predictions, bootstrap)}
    points = OperatingPoints.of(predictions, bootstrap)
    return {
        "classification": classification_of(card, classes, points),
        "thresholds": thresholds_of(points) if points else None,
        "calibration": calibration_of(predictions, bootstrap),
    }


def _all_models(
    rows: Rows, reviewed: str, ours: Scorecard | None, bootstrap: Bootstrap, metrics: Sequence[Metric]
) -> tuple[list[Estimate], list[Comparison]]:
    """One model at a time, so that memory does not grow with their number."""
    estimates = estimates_of(reviewed, ours, metrics, with_histograms=True) if ours else []
    comparisons = []
    others = {name: predictions for name, predictions in rows.predictions.items() if name != reviewed}
    for name, predictions in others.items():
        theirs = Scorecard(predictions, bootstrap, metrics)
        estimates += estimates_of(name, theirs, metrics)
        if ours:
            comparisons += comparisons_of(reviewed, ours, name, theirs, family=len(others))
    return estimates, comparisons


def _with_skipped_metrics(model: ModelInfo, split: Split, metrics: Sequence[Metric]) -> ModelInfo:
    output = split.sample.get(model.name)
    reasons = {} if output is None else {metric.name: metric.why_not(output) for metric in metrics}
    skipped = {name: reason for name, reason in reasons.items() if reason}
    return model.model_copy(update={"skipped_metrics": {**model.skipped_metrics, **skipped}})
