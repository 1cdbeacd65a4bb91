"""What was audited, and how much information do the rows hold?"""

import numpy as np

from reportgen.analysis.dependence import effective_rows, repeated_ids
from reportgen.analysis.histograms import histogram
from reportgen.analysis.scoring import Focus
from reportgen.analysis.split import Split
from reportgen.inputs.dataset import Dataset, Rows
from reportgen.result.data import ACROSS_THE_CUT, ClassCount, DataSummary, Sampling
from reportgen.stats.bootstrap import Bootstrap
from reportgen.stats.predictions import Predictions
from reportgen.stats.wilson import proportions


def data_summary(
    dataset: Dataset, split: Split, rows: Rows, bootstrap: Bootstrap, focus: Focus | None
) -> DataSummary:
    target, design = dataset.target, bootstrap.design
    reviewed = rows.predictions.get(dataset.reviewed)
    counts = np.bincount(rows.truth, minlength=len(target.classes)).tolist() if target.classes else []
    prevalence = None
    if target.task == "binary":
        (prevalence,) = proportions(bootstrap, rows.truth == 1, np.zeros(len(rows), dtype=np.intp), 1)
    return DataSummary(
        source=dataset.source,
        truth=target.name,
        scored=split.which,
        rows_read=dataset.rows_read,
        training_rows=None if split.train is None else len(split.train),
        dropped=dataset.dropped | ({ACROSS_THE_CUT: split.unused_rows} if split.unused_rows else {}),
        unpredicted_share=dataset.unpredicted_share,
        classes=[ClassCount(label=label, n=n) for label, n in zip(target.classes, counts, strict=True)],
        positive=target.classes[1] if target.task == "binary" else None,
        prevalence=prevalence,
        truth_histogram=histogram(rows.truth) if target.task == "regression" else None,
        prediction_quantiles=[] if reviewed is None else _quantiles(reviewed),
        cluster=dataset.cluster_name,
        time=dataset.time_name,
        weight=dataset.weight_name,
        sampling=Sampling(
            unit=design.unit,
            units=design.units,
            block_length=design.block_length,
            weighted=design.weight is not None,
            effective_rows=effective_rows(bootstrap, focus),
        ),
        repeated_ids=[] if reviewed is None else repeated_ids(reviewed, rows.id_like, design.weight),
        notes=list(dataset.notes),
    )


def _quantiles(predictions: Predictions) -> list[float]:
    """Of the score, the top score of several, or the predicted number."""
    values = predictions.pred if predictions.task == "regression" else predictions.score
    if values is None:
        return []
    ordered = np.sort(values if values.ndim == 1 else values.max(axis=1))
    places = np.linspace(0, len(ordered) - 1, 101).round().astype(np.intp)
    return [float(value) for value in ordered[places]]
