"""What refits, ensembles' members and the training rows say about the models."""

from collections.abc import Sequence
from typing import Any

from reportgen.analysis.ensembles.study import study_ensembles
from reportgen.analysis.folds import CrossValidation
from reportgen.analysis.leakage.shared_rows import shared_rows
from reportgen.analysis.leakage.single_columns import strongest_columns
from reportgen.analysis.predictions.comparison import TrainingNoise
from reportgen.analysis.refits.options import refuse_unused_options
from reportgen.analysis.split import Split
from reportgen.inputs.dataset import Dataset, Target
from reportgen.metrics.definition import Definition
from reportgen.result.base import Interval
from reportgen.result.leakage import Leakage
from reportgen.settings import Settings
from reportgen.stats.resampling.plan import Plan


def assess_training(
    dataset: Dataset, split: Split, metrics: Sequence[Definition], plan: Plan, settings: Settings
) -> tuple[dict[str, Any], TrainingNoise]:
    """The result's fields on refits, folds, leakage and ensembles; and what they add to a comparison."""
    fields: dict[str, Any] = {}
    with_training: TrainingNoise = _nothing_added
    if split.scored.fold is not None:
        folds = CrossValidation(dataset, split.scored)
        fields, with_training = folds.fields(list(metrics), plan), folds.with_training
    if split.recipes:
        # Late, because an audit of prediction columns needs neither scikit-learn nor joblib.
        from reportgen.analysis.refits.schedule import Schedule
        from reportgen.analysis.refits.study import study_refits

        schedule = Schedule(dataset, split, metrics, settings)
        schedule.run()
        fields, with_training = study_refits(schedule, plan)
    else:
        refuse_unused_options(settings)
    fields["leakage"] = _leakage(split, dataset.target, plan) if split.fitted else None
    return fields | study_ensembles(split, dataset.target, metrics, plan, settings.time_budget), with_training


def _nothing_added(of_rows: Interval, *_others: Any) -> Interval:
    return of_rows


def _leakage(split: Split, target: Target, plan: Plan) -> Leakage:
    rows = split.train if split.train is not None and split.recipes else split.scored
    checked, telling = strongest_columns(rows, target, split.fitted, plan)
    return Leakage(
        shared_rows=shared_rows(split, target.task, plan), columns_checked=checked, telling_features=telling
    )
