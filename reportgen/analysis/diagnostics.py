"""Every analysis of the scored predictions."""

from collections.abc import Callable, Sequence
from typing import Any

from reportgen.analysis.data import data_summary
from reportgen.analysis.groups.fairness import decisions_by_group
from reportgen.analysis.groups.pooling import Pooling
from reportgen.analysis.groups.slices import slice_column, slices_of
from reportgen.analysis.groups.timeline import timeline_of
from reportgen.analysis.monitoring.profile import pending_of, profile_of, today_of
from reportgen.analysis.predictions.baselines import baselines_of
from reportgen.analysis.predictions.calibration import calibration_of
from reportgen.analysis.predictions.classification import classification_of
from reportgen.analysis.predictions.comparison import Contest, TrainingNoise
from reportgen.analysis.predictions.influence import influence_of
from reportgen.analysis.predictions.items import items_of
from reportgen.analysis.predictions.labels import labels_of
from reportgen.analysis.predictions.last_value import last_value_of
from reportgen.analysis.predictions.operating_points import OperatingPoints
from reportgen.analysis.predictions.performance import certain_misses
from reportgen.analysis.predictions.ranges import ranges_of
from reportgen.analysis.predictions.residuals import residuals_of
from reportgen.analysis.predictions.thresholds import thresholds_of
from reportgen.analysis.predictions.tuned_threshold import tuned_threshold
from reportgen.analysis.scoring import MainMetric, ScoredModel, bootstrap_for
from reportgen.analysis.search.study import search_of
from reportgen.analysis.split import Split
from reportgen.inputs.dataset import Dataset, Rows, Target
from reportgen.metrics.confusion import RECALL
from reportgen.metrics.definition import Definition
from reportgen.metrics.errors import MAE
from reportgen.metrics.predictions import Predictions
from reportgen.result.data import ModelInfo
from reportgen.stats.resampling.plan import Plan
from reportgen.tasks import task_of
from reportgen.tasks.base import Analysis

_MOST_RIVALS_DRAWN = 4


def assess_predictions(
    dataset: Dataset,
    split: Split,
    metrics: Sequence[Definition],
    plan: Plan,
    is_required_in: Callable[[str, str], bool],
    with_training: TrainingNoise,
) -> dict[str, Any]:
    """Fields of the Result. A recipe without a holdout has no predictions, and so few of them.

    `is_required_in` says whether a metric must be judged on every value of a column.
    """
    rows = split.scored if len(split.scored) else dataset.rows
    target, reviewed, bootstrap = dataset.target, dataset.reviewed, bootstrap_for(rows, plan)
    ours = (
        ScoredModel(rows.predictions[reviewed], bootstrap, metrics) if reviewed in rows.predictions else None
    )
    main = MainMetric.of(ours) if ours else None
    scored = Contest(rows, bootstrap, metrics, with_training).fields(reviewed, ours, main)
    labelled = dataset.labelled.by if dataset.labelled and split.which != "holdout" else rows.by
    clusters = dataset.cluster_name if dataset.cluster_choice == "given" else None
    poolings = [Pooling(name, slicing, labelled[name], name == clusters) for name, slicing in rows.by.items()]
    truth = Predictions(target.task.name, rows.truth, n_classes=len(target.classes))
    if ours and ours.predictions.parts:
        truth = ours.predictions
    fields: dict[str, Any] = {
        "models": [_with_skipped_metrics(model, split, metrics) for model in dataset.models],
        "data": data_summary(dataset, split, rows, bootstrap, main, poolings),
        **scored,
        "baselines": baselines_of(truth, target.classes, bootstrap.design.weight, metrics, ours),
        "certain_misses": certain_misses(rows),
    }
    if ours:
        fields |= slices_of(rows, poolings, reviewed, ours, target.classes, _judged_in_slices(main, target))
        fields["estimates"] = scored["estimates"] + fields["estimates"]
        fields["slice_columns"] = [
            slice_column(
                pooling, rows, reviewed, ours, [m for m in metrics if is_required_in(m.name, pooling.column)]
            )
            for pooling in poolings
        ]
        fields["tuned_threshold"] = tuned_threshold(ours) if target.task.is_of_one_value else None
        fields["last_value"] = last_value_of(rows, ours, dataset.cluster_name)
        if rows.searched or dataset.not_searched:
            fields["search"], fields["found_slices"] = search_of(rows, ours, dataset.not_searched)
        today = today_of(dataset, rows, plan)
        fields |= {
            "profile": profile_of(today, ours, rows),
            "pending": pending_of(today),
        } | decisions_by_group(dataset, today)
    if main:
        fields["influence"] = influence_of(main, rows)
        fields["timeline"] = timeline_of(rows, main, dataset.time_is_date)
    return fields | (_kinds_of_error(ours, rows, target, poolings) if ours else {})


def _judged_in_slices(main: MainMetric | None, target: Target) -> list[Definition]:
    """The main metric; and recall, if the decisions are the user's own and not those of a default cut."""
    if main is None:
        return []
    model = main.card.predictions
    is_chosen = target.threshold is not None or model.threshold is None
    first = (
        main.metric
        if main.metric.better or main.metric.is_users
        else target.task.headline(has_scores=model.score is not None)
    )
    return list(dict.fromkeys([first, *([RECALL] if is_chosen and not RECALL.lack(model) else [])]))


def _kinds_of_error(
    card: ScoredModel, rows: Rows, target: Target, poolings: Sequence[Pooling]
) -> dict[str, Any]:
    predictions, bootstrap = card.predictions, card.bootstrap
    points = None
    if target.task.has_classes:
        points = OperatingPoints.of(predictions, bootstrap, is_fine=target.costs is not None)
    others = [(name, p) for name, p in rows.predictions.items() if p is not predictions]
    rivals = dict([(name, p) for name, p in others if p.is_probability][:_MOST_RIVALS_DRAWN])
    ranking_rivals = dict([(name, p) for name, p in others if p.score is not None][:_MOST_RIVALS_DRAWN])
    analyses: dict[Analysis, Callable[[], Any]] = {
        "residuals": lambda: None if MAE.lack(predictions) else residuals_of(rows, predictions, bootstrap),
        "items": lambda: items_of(rows, predictions, bootstrap),
        "per_label": lambda: labels_of(predictions, bootstrap),
        "ranges": lambda: ranges_of(rows, predictions, bootstrap, poolings),
        "classification": lambda: classification_of(card, target.classes, points, ranking_rivals),
        "thresholds": lambda: points and thresholds_of(card, points, rivals, target.costs),
        "calibration": lambda: calibration_of(rows, predictions, rivals, bootstrap, target.classes),
    }
    return {name: analyses[name]() for name in task_of(predictions).analyses}


def _with_skipped_metrics(model: ModelInfo, split: Split, metrics: Sequence[Definition]) -> ModelInfo:
    output = split.sample.get(model.name)
    reasons = {} if output is None else {metric.name: metric.why_not(output) for metric in metrics}
    skipped = {name: reason for name, reason in reasons.items() if reason}
    return model.model_copy(update={"skipped_metrics": {**model.skipped_metrics, **skipped}})
