"""A run without any truth: what can be said of the predictions alone."""

from typing import Any

from reportgen.analysis.data import named_parts, output_quantiles
from reportgen.analysis.monitoring.profile import Today, profile_of
from reportgen.inputs.dataset import Dataset
from reportgen.result.data import ClassCount, DataSummary
from reportgen.result.drift import Pending


def assess_unlabelled(dataset: Dataset, today: Today) -> dict[str, Any]:
    """Fields of the Result. The dataset's truth is a stand-in, and is never looked at."""
    target, rows = dataset.target, today.rows
    data = DataSummary(
        source=dataset.source,
        truth=target.name,
        scored="unlabelled",
        rows_read=dataset.rows_read,
        dropped={part.words: part.rows for part in dataset.dropped},
        drop_reasons={part.reason: part.rows for part in dataset.dropped},
        where=list(dataset.where),
        rows_not_chosen=dataset.rows_not_chosen,
        unpredicted_share=dataset.unpredicted_share,
        classes=[ClassCount(label=label, n=0) for label in target.classes],
        **named_parts(today.model),
        positive=target.positive,
        prediction_quantiles=output_quantiles(today.model, rows.times),
        weight=dataset.weight_name,
        notes=list(dataset.notes),
    )
    pending = Pending(rows=rows.cases, share=1.0)
    return {
        "models": list(dataset.models),
        "data": data,
        "pending": pending,
        "profile": profile_of(today, None, rows),
    }
