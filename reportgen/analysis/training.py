"""What refits, ensembles' members and the training rows say about the models."""

import math
import time
from collections.abc import Sequence
from typing import Any

from reportgen.analysis.ensembles.study import study_ensembles
from reportgen.analysis.leakage.shared_rows import shared_rows
from reportgen.analysis.leakage.single_columns import strongest_columns
from reportgen.analysis.refits.options import refuse_unused_options
from reportgen.analysis.split import Split
from reportgen.inputs.dataset import Dataset, Target
from reportgen.metrics.definition import Definition
from reportgen.result.stability import Leakage
from reportgen.settings import Settings
from reportgen.stats.resampling.plan import Plan


def assess_training(
    dataset: Dataset, split: Split, metrics: Sequence[Definition], plan: Plan, settings: Settings
) -> dict[str, Any]:
    """The result's fields on refits, leakage and ensembles."""
    fields = {}
    if split.recipes:
        # Late, because an audit of prediction columns needs neither scikit-learn nor joblib.
        from reportgen.analysis.refits.schedule import Schedule
        from reportgen.analysis.refits.study import study_refits

        schedule = Schedule(dataset, split, metrics, settings)
        schedule.run(deadline=time.monotonic() + (settings.time_budget or math.inf) - split.fit_seconds)
        fields = study_refits(schedule, plan)
    else:
        refuse_unused_options(settings)
    fields["leakage"] = _leakage(split, dataset.target, plan) if split.fitted else None
    return fields | study_ensembles(split, dataset.target, metrics, plan)


def _leakage(split: Split, target: Target, plan: Plan) -> Leakage:
    rows = split.train if split.train is not None and split.recipes else split.scored
    checked, telling = strongest_columns(rows, target, split.fitted, plan)
    return Leakage(
        shared_rows=shared_rows(split, target.task, plan), columns_checked=checked, telling_features=telling
    )
