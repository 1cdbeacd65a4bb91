"""What refits and ensembles' members say about the models."""

from collections.abc import Sequence
from typing import Any

from reportgen.analysis.ensembles.overlap import error_overlap
from reportgen.analysis.ensembles.panel import Panel
from reportgen.analysis.scoring import bootstrap_for
from reportgen.analysis.split import Split
from reportgen.inputs.dataset import Dataset
from reportgen.settings import Settings
from reportgen.stats.metrics import Metric
from reportgen.stats.plan import Plan


def assess_training(
    dataset: Dataset, split: Split, metrics: Sequence[Metric], plan: Plan, settings: Settings
) -> dict[str, Any]:
    rows, target = split.scored, dataset.target
    outputs = {name: given.pred for name, given in rows.predictions.items() if given.pred is not None}
    if len(outputs) < 2:
        return {}
    panel = Panel(target.task, list(outputs), list(outputs.values()), rows.truth, rows.weight)
    return {"error_overlap": [error_overlap(panel, len(target.classes), bootstrap_for(rows, plan))]}
