"""What was audited, and how much information do the rows hold?"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from reportgen.analysis.groups.dependence import effective_rows
from reportgen.analysis.groups.new_groups import other_groupings
from reportgen.analysis.groups.pooling import Pooling
from reportgen.analysis.groups.repeats import without_id
from reportgen.analysis.groups.unpredicted import unpredicted_groups, weighted_share
from reportgen.analysis.histograms import histogram, quantiles
from reportgen.analysis.scoring import MainMetric
from reportgen.analysis.split import Split
from reportgen.inputs.dataset import Dataset, Rows
from reportgen.inputs.readers.table import Dropped
from reportgen.metrics.predictions import Predictions
from reportgen.result.data import ClassCount, DataSummary, DropReason, Sampling
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.wilson import proportions
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.tasks import task_of
from reportgen.wording import _


def data_summary(
    dataset: Dataset,
    split: Split,
    rows: Rows,
    bootstrap: Bootstrap,
    main: MainMetric | None,
    poolings: Sequence[Pooling],
) -> DataSummary:
    target, labelled, design = dataset.target, dataset.labelled, bootstrap.design
    reviewed = rows.predictions.get(dataset.reviewed)
    counts = design.counts(rows.truth, len(target.classes)).tolist() if target.classes else []
    prevalence = None
    if target.task.has_positive_class:
        (prevalence,) = proportions(bootstrap, rows.truth == 1, np.zeros(len(rows), dtype=np.intp), 1)
    across = _("their group also has rows on the other side of the cut in time")
    dropped = [*dataset.dropped, Dropped("across the cut", across, split.unused_rows)]
    has_named_test_set = len(set(dataset.table_names)) > 1
    return DataSummary(
        source=dataset.source,
        training_source=dataset.table_names[0] if has_named_test_set else None,
        test_source=dataset.table_names[-1] if has_named_test_set else None,
        truth=target.name,
        scored=split.which,
        rows_read=dataset.rows_read,
        training_rows=None if split.train is None else len(split.train),
        dropped=sum((Counter({part.words: part.rows}) for part in dropped), Counter[str]()),
        where=list(dataset.where),
        rows_not_chosen=dataset.rows_not_chosen,
        count=dataset.count_name,
        drop_reasons=sum((Counter({part.reason: part.rows}) for part in dropped), Counter[DropReason]()),
        unpredicted_share=max(dataset.unpredicted_share, weighted_share(labelled) if labelled else 0),
        unpredicted=unpredicted_groups(labelled) if labelled else [],
        classes=[ClassCount(label=label, n=n) for label, n in zip(target.classes, counts, strict=True)],
        **named_parts(reviewed),
        positive=target.positive,
        prevalence=prevalence,
        truth_histogram=histogram(rows.truth, rows.times) if target.task.predicts_numbers else None,
        prediction_quantiles=[] if reviewed is None else output_quantiles(reviewed, rows.times),
        cluster=dataset.cluster_name,
        cluster_choice=dataset.cluster_choice,
        time=dataset.time_name,
        weight=dataset.weight_name,
        sampling=Sampling(
            unit=design.unit,
            units=design.independent_units,
            block_length=design.block_length,
            weighted=not design.is_unweighted,
            effective_rows=effective_rows(bootstrap, main),
        ),
        repeated_ids=other_groupings(dataset, rows, main) if main else [],
        without_id=without_id(dataset, rows, main) if main else None,
        undeclared_folds=list(dataset.undeclared_folds),
        notes=[*dataset.notes, *(note for pooling in poolings for note in pooling.notes())],
    )


def named_parts(model: Predictions | None) -> dict[str, Any]:
    """The labels or the levels, as fields of the summary."""
    field = model and task_of(model).form_field
    return {field: list(model.form)} if model and field else {}


def output_quantiles(predictions: Predictions, times: Floats | None) -> list[float]:
    """Of the score, the top score of several, or the predicted number."""
    values = task_of(predictions).stated(predictions)
    return [] if values is None else quantiles(values, np.linspace(0, 1, 101), times).tolist()
