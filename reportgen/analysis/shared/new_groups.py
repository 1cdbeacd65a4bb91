"""Groups whose errors go together, though nobody has said whether new rows will bring new groups.

Resampling rows is right for the hospitals or customers at hand, and too sure about new ones. Only the user
knows which is meant, so until they say, the audit is read both ways.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reportgen.analysis.shared.dependence import centred, design_effect
from reportgen.analysis.shared.evidence import Evidence
from reportgen.analysis.shared.repeats import column_evidence, marks_repeats, truth_instead_of_errors
from reportgen.analysis.shared.scoring import MainMetric, bootstrap_for, rows_of_each
from reportgen.inputs.columns.sampling import joint_codes
from reportgen.inputs.dataset import Dataset, Rows
from reportgen.result.data import DESIGN_EFFECT_THAT_MATTERS, RepeatedId
from reportgen.stats.arrays import Array, Ints
from reportgen.stats.resampling.design import coarse_ranks
from reportgen.tasks import errors_of, task_of

SUSPICION_RATE = 0.2
"""The chance of reading an audit of independent rows twice. It can be high, since groups that stand out by
chance widen an interval little, and so withhold only the narrowest passes."""
LEFT_WITHIN_GRADES = 0.25
"""A column is a band of the score if less than this share of the ranks' variance is within its groups."""
MOST_READINGS = 3
_MOST_LISTED = 3
_MOST_SLICES = 20

Marks = Literal["repeats", "sites", "groups"]


@dataclass(frozen=True, eq=False)
class OpenColumn:
    """A column that the rows may have to be resampled by."""

    name: str
    clusters: Ints
    has_gaps: bool
    hidden_effect: float
    """The factor on the variance that its blank cells hide, if their rows are in groups like the others."""


def open_columns(dataset: Dataset, rows: Rows) -> list[OpenColumn]:
    """Returns the columns under whose groups a pass must hold too, the largest design effect first."""
    is_settled = dataset.sampling.cluster_choice in ("given", "refused")
    if is_settled or dataset.is_unlabelled or dataset.reviewed not in rows.predictions:
        return []
    suspects = []
    for evidence in column_evidence(rows, _series_judged(dataset, rows)):
        if evidence.name == dataset.sampling.cluster_name and not evidence.grouping.gaps:
            continue
        signs = [part for part in _whole_and_slices(evidence) if _is_suspect(part)]
        if signs and not _is_a_predictor(evidence, dataset) and _adds_to_clusters(evidence, dataset):
            suspects.append((max(signs, key=lambda part: part.effect_without_gaps), evidence))
    suspects.sort(key=lambda pair: -pair[0].effect_without_gaps)
    return [
        OpenColumn(whole.column, whole.clusters, bool(whole.grouping.gaps), sign.hidden_effect)
        for sign, whole in suspects[:MOST_READINGS]
    ]


def with_clusters(dataset: Dataset, rows: Rows, column: OpenColumn) -> tuple[Dataset, Rows]:
    """Returns the dataset and its scored rows as if the column had been given to --cluster."""
    everyone = dataset.everyone
    if everyone is not None and column.name in everyone.groupings:
        everyone = replace(everyone, cluster=everyone.groupings[column.name].codes)
    return (
        replace(dataset.clustered_by(column.name, "given"), everyone=everyone),
        replace(rows, cluster=column.clusters),
    )


def _series_judged(dataset: Dataset, rows: Rows) -> list[Array]:
    """Returns the series on whose means the requirements rest, each with one number a row."""
    model = rows.predictions[dataset.reviewed]
    series = errors_of(model)
    size = series[0].astype(float)
    series += [size - errors_of(rival)[0] for rival in rows.predictions.values() if rival is not model]
    if task_of(model).has_positive_class:
        # Calibration moves with the sign of the errors, and fairness with the decisions.
        decisions = [run.pred for run in model.each_run if run.pred is not None]
        chances = [run.score for run in model.each_run if run.is_probability and run.score is not None]
        if stated := chances or decisions:
            series.append(model.truth - np.mean(stated, axis=0))
        if dataset.protected.references and decisions:
            series.append(np.mean(decisions, axis=0))
    return series


def _whole_and_slices(evidence: Evidence) -> Iterator[Evidence]:
    """Yields the evidence in all rows, and in each slice: the others would dilute one that goes together."""
    yield evidence
    slicings = [
        slicing
        for name, slicing in evidence.rows.by.items()
        if name != evidence.name and len(slicing.labels) <= _MOST_SLICES
    ]
    tests = evidence.columns * sum(len(slicing.labels) for slicing in slicings)
    for slicing in slicings:
        for members in rows_of_each(slicing.codes, len(slicing.labels)):
            part = replace(evidence.within(members), columns=tests)
            if part.has_repeats:
                yield part


def _is_suspect(evidence: Evidence) -> bool:
    """Returns whether the groups may go together enough to matter, and new rows may bring new ones."""
    return (
        evidence.p_value * evidence.columns < SUSPICION_RATE
        and evidence.effect_without_gaps >= DESIGN_EFFECT_THAT_MATTERS
        and evidence.may_be_a_sample
    )


def _is_a_predictor(evidence: Evidence, dataset: Dataset) -> bool:
    """Returns whether the column describes the rows, and is no sample of groups.

    That is a feature whose rows err alike only because the model predicts alike for them. With under 30
    groups, it is also any feature, a protected column or a band of the score.
    """
    of_truth = truth_instead_of_errors(evidence, dataset)
    if of_truth is not None and not _is_suspect(of_truth):
        return True
    if evidence.are_many:
        return False
    if evidence.name in dataset.protected.references or any(
        evidence.name in model.features for model in dataset.models
    ):
        return True
    model = evidence.rows.predictions[dataset.reviewed]
    stated = task_of(model).stated(model)
    if stated is None:
        return False
    codes, ranks = evidence.grouping.codes, coarse_ranks(stated).astype(float)
    sizes, sums = np.bincount(codes), np.bincount(codes, ranks)
    is_filled = codes < evidence.grouping.first_gap
    within_groups = (ranks - sums[codes] / sizes[codes])[is_filled]
    return bool(within_groups.var() < LEFT_WITHIN_GRADES * ranks[is_filled].var())


def _adds_to_clusters(evidence: Evidence, dataset: Dataset) -> bool:
    """Returns whether the groups go together beyond the repeats that are resampled together already.

    A patient's month of birth shares the errors of the patient's visits, and adds nothing to them.
    """
    rows, codes = evidence.rows, evidence.grouping.codes
    if rows.cluster is None or evidence.name == dataset.sampling.cluster_name:
        return True
    # Each cluster's rows in one group count as a single row, so only links between clusters are tested.
    cells = joint_codes(rows.cluster, codes)
    group = np.empty(cells.max() + 1, dtype=np.intp)
    group[cells] = codes
    sums = (np.bincount(cells, centred(values, rows.weight)).astype(float) for values in evidence.series)
    tests = [design_effect(influence, group) for influence in sums]
    return any(
        test.p_value * len(tests) * evidence.columns < SUSPICION_RATE
        and test.effect >= DESIGN_EFFECT_THAT_MATTERS
        for test in tests
    )


def other_groupings(dataset: Dataset, rows: Rows, main: MainMetric) -> list[RepeatedId]:
    """Returns the columns that are not resampled by, though they go together or look like ids."""
    marked = []
    for evidence in column_evidence(rows, errors_of(main.scored.predictions)):
        if evidence.name == dataset.sampling.cluster_name:
            continue
        marks = _marks(evidence, dataset)
        if marks or (rows.cluster is None and _looks_like_ids(evidence)):
            marked.append((marks, evidence))
    gravest_first = ["repeats", "sites", "groups", None]
    marked.sort(key=lambda pair: (gravest_first.index(pair[0]), -pair[1].effect))
    return [_repeated_id(evidence, marks, main) for marks, evidence in marked[:_MOST_LISTED]]


def _repeated_id(evidence: Evidence, marks: Marks | None, main: MainMetric) -> RepeatedId:
    """Returns a column's record; if its rows go together, with the main metric's interval for new groups."""
    plan, rows, interval = main.scored.bootstrap.plan, evidence.rows, None
    if marks:
        bootstrap = bootstrap_for(replace(rows, cluster=evidence.clusters), plan)
        interval = main.on_rows(np.arange(len(rows)), bootstrap, family=1)
    return RepeatedId(
        column=evidence.column,
        groups=evidence.groups,
        design_effect=evidence.effect,
        p_value=evidence.p_value,
        highest_effect=evidence.highest_effect(plan.confidence),
        marks=marks,
        metric=main.metric.name,
        for_new_groups=interval,
    )


def _marks(evidence: Evidence, dataset: Dataset) -> Marks | None:
    """Returns what the column's groups are, or None unless their rows clearly go together."""
    if marks_repeats(evidence, dataset):
        return "repeats"
    if not evidence.goes_together or evidence.is_smooth:
        return None
    if evidence.may_be_a_sample and evidence.is_strong and not _is_a_predictor(evidence, dataset):
        return "sites"
    return "groups" if evidence.groups <= evidence.sizes.sum() / 2 else None


def _looks_like_ids(evidence: Evidence) -> bool:
    """Returns whether the column's values repeat as the ids of cases would."""
    return not evidence.grouping.is_like_an_amount and evidence.are_like_cases
