"""What was audited, and how much information do the rows hold?"""

from collections import Counter
from typing import Any, Literal

import numpy as np

from reportgen.analysis.data.unpredicted import unpredicted_groups, weighted_share
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.dependence import effective_rows
from reportgen.analysis.shared.histograms import histogram, quantiles
from reportgen.analysis.shared.new_groups import other_groupings
from reportgen.analysis.shared.repeats import without_id
from reportgen.inputs.readers.table import Dropped
from reportgen.inputs.table_names import for_readers, is_only_a_kind
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import Interval
from reportgen.result.data import ClassCount, DataPart, DataSummary, DropReason, Sampling
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.wilson import proportions
from reportgen.tasks import task_of
from reportgen.wording import _


def applies(context: Context) -> bool:
    """Returns True: every result describes its data."""
    return True


def measure(context: Context) -> DataPart:
    """Returns the summary of the rows."""
    return DataPart(data=_summary(context) if context.is_labelled else _summary_without_truth(context))


def _summary(context: Context) -> DataSummary:
    """Returns the summary of rows that have outcomes."""
    dataset, split, rows, target = context.dataset, context.split, context.rows, context.target
    labelled, main = dataset.left_out.labelled, context.main_metric
    across = _("their group also has rows on the other side of the cut in time")
    dropped = [*dataset.left_out.dropped, Dropped("across the cut", across, split.unused_rows)]
    counted_share = 0 if dataset.origin.is_weighted_sample else dataset.left_out.unpredicted_share
    has_plain_numbers = target.task.predicts_numbers and not target.task.has_exposure
    has_named_test_set = len(set(dataset.origin.table_names)) > 1
    return DataSummary(
        source=dataset.origin.source,
        is_source_named=not is_only_a_kind(dataset.origin.source),
        training_source=for_readers(dataset.origin.table_names[0]) if has_named_test_set else None,
        test_source=for_readers(dataset.origin.table_names[-1]) if has_named_test_set else None,
        truth=target.name,
        scored=split.which,
        rows_read=dataset.origin.rows_read,
        training_rows=None if split.train is None else len(split.train),
        dropped=sum((Counter({part.words: part.rows}) for part in dropped), Counter[str]()),
        where=list(dataset.left_out.where),
        rows_not_chosen=dataset.left_out.rows_not_chosen,
        reduction=dataset.origin.reduction,
        count=dataset.sampling.count_name,
        drop_reasons=sum((Counter({part.reason: part.rows}) for part in dropped), Counter[DropReason]()),
        drop_shares=_drop_shares(dropped),
        unpredicted_share=max(counted_share, weighted_share(labelled) if labelled else 0),
        unpredicted=unpredicted_groups(labelled) if labelled else [],
        classes=_class_counts(context),
        class_codes=list(target.class_codes),
        labels=_form(context, "labels"),
        levels=_form(context, "levels"),
        positive=target.positive,
        prevalence=_prevalence(context),
        truth_histogram=histogram(rows.truth, rows.times) if has_plain_numbers else None,
        prediction_quantiles=_percentiles(context.predictions, rows.times) if context.has_predictions else [],
        cluster=dataset.sampling.cluster_name,
        cluster_choice=dataset.sampling.cluster_choice,
        time=dataset.sampling.time_name,
        weight=dataset.sampling.weight_name,
        exposure=dataset.sampling.exposure_name,
        horizon=context.settings.horizon,
        competing=[str(label) for label in context.settings.competing],
        censored=0 if rows.follow_up is None else rows.follow_up.count(rows.follow_up.is_censored),
        sampling=_sampling(context),
        repeated_ids=other_groupings(dataset, rows, main) if main else [],
        without_id=without_id(dataset, rows, main) if main else None,
        undeclared_folds=list(dataset.sampling.undeclared_folds),
        notes=[*dataset.notes, *(note for pooling in context.poolings for note in pooling.notes())],
    )


def _summary_without_truth(context: Context) -> DataSummary:
    """Returns what can be said of predictions for which no outcome has come yet."""
    dataset, target, outputs = context.dataset, context.target, context.outputs
    return DataSummary(
        source=dataset.origin.source,
        is_source_named=not is_only_a_kind(dataset.origin.source),
        truth=target.name,
        scored="unlabelled",
        rows_read=dataset.origin.rows_read,
        dropped={part.words: part.rows for part in dataset.left_out.dropped},
        drop_reasons={part.reason: part.rows for part in dataset.left_out.dropped},
        drop_shares=_drop_shares(dataset.left_out.dropped),
        where=list(dataset.left_out.where),
        rows_not_chosen=dataset.left_out.rows_not_chosen,
        reduction=dataset.origin.reduction,
        unpredicted_share=dataset.left_out.unpredicted_share,
        classes=[ClassCount(label=label, n=0) for label in target.classes],
        class_codes=list(target.class_codes),
        labels=_form(context, "labels"),
        levels=_form(context, "levels"),
        positive=target.positive,
        prediction_quantiles=_percentiles(outputs.predictions, outputs.rows.times),
        weight=dataset.sampling.weight_name,
        exposure=dataset.sampling.exposure_name,
        horizon=context.settings.horizon,
        competing=[str(label) for label in context.settings.competing],
        notes=list(dataset.notes),
    )


def _drop_shares(dropped: list[Dropped]) -> dict[DropReason, float]:
    """Returns the share of the whole table for each reason, if the rows are a sample with weights."""
    shares: dict[DropReason, float] = {}
    for part in dropped:
        if part.share:  # rows of no weight are still rows, so their count is the better guide
            shares[part.reason] = shares.get(part.reason, 0) + part.share
    return shares


def _class_counts(context: Context) -> list[ClassCount]:
    """Returns each class with its rows."""
    classes, truth, design = context.target.classes, context.rows.truth, context.bootstrap.design
    if not classes:
        return []
    counts, shares = design.known_counts(truth, len(classes)).tolist(), [None] * len(classes)
    if context.dataset.origin.is_weighted_sample:
        weights = np.bincount(truth, design.weight, len(classes))
        shares = (weights / weights.sum()).tolist()
    return [
        ClassCount(label=label, n=n, share=share)
        for label, n, share in zip(classes, counts, shares, strict=True)
    ]


def _form(context: Context, kind: Literal["labels", "levels"]) -> list[Any]:
    """Returns what a row's several values stand for, if they are of this kind: labels, or quantile levels."""
    if context.has_predictions and context.task.form_field == kind:
        return list(context.predictions.form)
    return []


def _prevalence(context: Context) -> Interval | None:
    """Returns the share of rows in the positive class, if there is such a class."""
    if not context.task.has_positive_class:
        return None
    one_group = np.zeros(len(context.rows), dtype=np.intp)
    return proportions(context.bootstrap, context.rows.truth == 1, one_group, 1)[0]


def _sampling(context: Context) -> Sampling:
    """Returns what the bootstrap draws, and how many independent rows that is worth."""
    design = context.bootstrap.design
    is_exposure_alone = context.task.has_exposure and context.dataset.sampling.weight_name is None
    return Sampling(
        unit=design.unit,
        units=design.independent_units,
        block_length=design.block_length,
        weighted=not design.is_unweighted and not is_exposure_alone,
        effective_rows=effective_rows(context.bootstrap, context.main_metric),
    )


def _percentiles(predictions: Predictions, times: Floats | None) -> list[float]:
    """Returns the percentiles of the score, the top score or the predicted number; none for bare labels."""
    values = task_of(predictions).stated(predictions)
    return [] if values is None else quantiles(values, np.linspace(0, 1, 101), times).tolist()
