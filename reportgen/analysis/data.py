"""What was audited, and how much information do the rows hold?"""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.dependence import effective_rows
from reportgen.analysis.histograms import histogram, quantiles
from reportgen.analysis.pooling import Pooling
from reportgen.analysis.repeats import other_groupings
from reportgen.analysis.scoring import Focus
from reportgen.analysis.split import Split
from reportgen.analysis.unpredicted import unpredicted_groups, weighted_share
from reportgen.inputs.dataset import Dataset, Rows
from reportgen.result.data import ACROSS_THE_CUT, ClassCount, DataSummary, Sampling
from reportgen.stats.bootstrap import Bootstrap
from reportgen.stats.predictions import Predictions
from reportgen.stats.wilson import proportions


def data_summary(
    dataset: Dataset,
    split: Split,
    rows: Rows,
    bootstrap: Bootstrap,
    focus: Focus | None,
    poolings: Sequence[Pooling],
) -> DataSummary:
    target, labelled, design = dataset.target, dataset.labelled, bootstrap.design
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
        unpredicted_share=max(dataset.unpredicted_share, weighted_share(labelled) if labelled else 0),
        unpredicted=unpredicted_groups(labelled) if labelled else [],
        classes=[ClassCount(label=label, n=n) for label, n in zip(target.classes, counts, strict=True)],
        positive=target.classes[1] if target.task == "binary" else None,
        prevalence=prevalence,
        truth_histogram=histogram(rows.truth) if target.task == "regression" else None,
        prediction_quantiles=[] if reviewed is None else _quantiles(reviewed),
        cluster=dataset.cluster_name,
        cluster_choice=dataset.cluster_choice,
        time=dataset.time_name,
        weight=dataset.weight_name,
        sampling=Sampling(
            unit=design.unit,
            units=design.units,
            block_length=design.block_length,
            weighted=design.weight is not None,
            effective_rows=effective_rows(bootstrap, focus),
        ),
        repeated_ids=other_groupings(dataset, rows, focus) if focus else [],
        notes=[*dataset.notes, *(note for pooling in poolings for note in pooling.notes())],
    )


def _quantiles(predictions: Predictions) -> list[float]:
    """Of the score, the top score of several, or the predicted number."""
    values = predictions.pred if predictions.task == "regression" else predictions.score
    if values is None:
        return []
    tops = values if values.ndim == 1 else values.max(axis=1)
    return [float(value) for value in quantiles(tops, np.linspace(0, 1, 101))]
