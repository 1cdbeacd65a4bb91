"""Which column marks repeats of one case? Its rows are resampled together, and never split up."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.analysis.shared.evidence import Evidence
from reportgen.analysis.shared.scoring import MainMetric
from reportgen.analysis.shared.split import Split, split_and_fit
from reportgen.inputs.columns.sampling import FEWEST_GROUPS, joint_codes
from reportgen.inputs.dataset import Dataset, Grouping, Rows
from reportgen.metrics.predictions import Predictions
from reportgen.result.data import WithoutId
from reportgen.settings import Settings
from reportgen.stats.arrays import Array
from reportgen.tasks import errors_of, task_of

_MOST_DISTINCT_OUTPUTS = 0.9
"""With more different outputs than this for each row, too few rows repeat to be copies."""


def column_evidence(rows: Rows, series: Sequence[Array]) -> Iterator[Evidence]:
    """Yields the evidence on each column whose values repeat in these rows."""
    for name, grouping in rows.groupings.items():
        evidence = Evidence(name, grouping, rows, series, len(rows.groupings))
        if evidence.has_repeats:
            yield evidence


def truth_instead_of_errors(evidence: Evidence, dataset: Dataset) -> Evidence | None:
    """Returns the column's evidence from the truth alone, if the model explains alike errors; else None.

    A model that reads a column may predict alike for the rows that share a value, as a tree does for each
    age. Those rows then err alike although they are independent, so only their truths can show a link.
    """
    model = evidence.rows.predictions.get(dataset.reviewed)
    is_read = any(evidence.name in info.features for info in dataset.models if info.name == dataset.reviewed)
    if model is None or not is_read:
        return None
    task = task_of(model)
    labels = None if model.pred is None else task.truth_series(model.pred)
    predicted = [values.astype(float) for values in (task.stated(model), labels) if values is not None]
    # The errors have singled this column out, so these tests need not allow for the other columns.
    if not predicted or not replace(evidence, series=predicted, columns=1).goes_together:
        return None
    return replace(evidence, series=[task.truth_series(model.truth).astype(float)], columns=1)


def marks_repeats(evidence: Evidence, dataset: Dataset) -> bool:
    """Returns whether the column's groups are repeats of a case, beyond any other reading."""
    if evidence.holds_one_truth:
        return True
    # Each value of a --by column is asked about as it is, which takes its rows for independent.
    if evidence.name in evidence.rows.by or not (evidence.goes_together and evidence.are_like_cases):
        return False
    of_truth = truth_instead_of_errors(evidence, dataset)
    return of_truth is None or (of_truth.goes_together and of_truth.are_like_cases)


def _copies(rows: Rows, model: Predictions) -> Evidence | None:
    """Returns the evidence that a join has copied the rows, which leaves no id to tell by."""
    output, columns = task_of(model).stated(model), len(rows.groupings) + 1
    if output is not None:
        codes, distinct = pd.factorize(output)
        if not FEWEST_GROUPS <= len(distinct) <= _MOST_DISTINCT_OUTPUTS * len(codes):
            return None
        # Each output's code is its rank, so that neighbouring codes are neighbouring numbers.
        scores = Grouping(np.argsort(np.argsort(distinct))[codes], is_ordered=True)
        evidence = Evidence(None, scores, rows, errors_of(model), columns)
        return evidence if evidence.holds_one_truth or evidence.is_copied else None
    if model.pred is None or not rows.groupings:  # labels alone say too little
        return None
    codes = model.pred
    for grouping in rows.groupings.values():
        codes = joint_codes(codes, grouping.codes)
    evidence = Evidence(None, Grouping(codes), rows, errors_of(model), columns)
    return evidence if evidence.is_copied else None


def _must_not_be_split(evidence: Evidence, dataset: Dataset, is_feature: bool) -> bool:
    """Returns whether the truth shows groups that a model could learn by heart.

    A model that has done so errs little on them, so its errors would not show the groups afterwards.
    """
    if not is_feature:
        is_learnable = evidence.are_many and evidence.is_strong and evidence.may_be_a_sample
        return marks_repeats(evidence, dataset) or (is_learnable and evidence.goes_together)
    # A feature such as a postcode goes with the truth, and the model is meant to learn that.
    if evidence.holds_one_truth:
        return True
    return dataset.test is None and evidence.is_strong and marks_repeats(evidence, dataset)


def _with_repeats(
    dataset: Dataset, rows: Rows, features: Collection[str] | None = None
) -> tuple[Dataset, Rows]:
    """Returns the dataset and rows, clustered by the repeats that matter most, unless the user has chosen.

    `features` are given before the split, when the rows are still to be shared between training and test.
    """
    if dataset.sampling.cluster_choice:
        return dataset, rows
    model = rows.predictions.get(dataset.reviewed)
    series = (
        [dataset.target.task.truth_series(rows.truth).astype(float)] if model is None else errors_of(model)
    )
    columns = column_evidence(rows, series)
    if features is None:
        candidates = [evidence for evidence in columns if marks_repeats(evidence, dataset)]
    else:
        candidates = [
            evidence
            for evidence in columns
            if _must_not_be_split(evidence, dataset, evidence.name in features)
        ]
    if model is not None and not dataset.sampling.count_name:  # counted rows are copies on purpose
        copies = _copies(rows, model)
        if copies:
            candidates.append(copies)
    if not candidates:
        return dataset, rows
    best = max(candidates, key=_importance)
    dataset = dataset.clustered_by(best.name, "copies" if best.is_of_predictions else "repeats")
    return dataset, replace(rows, cluster=best.clusters)


def _importance(evidence: Evidence) -> tuple[bool, float]:
    """Returns a key for choosing among groupings: one that looks like an id first, then by design effect."""
    is_like_an_id = not (evidence.is_of_predictions or evidence.grouping.is_like_an_amount)
    effect_of_shared_truth = (
        evidence.typical_size * evidence.filled_share**2 if evidence.holds_one_truth else 0
    )
    return is_like_an_id, max(evidence.effect, effect_of_shared_truth)


def _before_split(dataset: Dataset) -> Dataset:
    """Returns the dataset clustered by any repeats that the truth alone shows.

    Then no case is both trained on and scored; or, with a test set, such cases can be counted.
    """
    features = {name for model in dataset.models for name in model.features}
    train, test = dataset.rows, dataset.test
    if test is None:
        if not dataset.recipes:
            return dataset
        dataset, rows = _with_repeats(dataset, train, features)
        return replace(dataset, rows=rows)
    # Under a time order, it is fair to score later rows of known cases.
    if train.time is not None or not (dataset.recipes or dataset.fitted):
        return dataset
    groupings = {
        name: replace(grouping, codes=np.r_[grouping.codes, test.groupings[name].codes])
        for name, grouping in train.groupings.items()
    }
    both = Rows(
        np.r_[train.truth, test.truth], np.r_[train.numbers, test.numbers], by=test.by, groupings=groupings
    )
    dataset, both = _with_repeats(dataset, both, features)
    if both.cluster is None:
        return dataset
    trained, scored = np.split(both.cluster, [len(train)])
    return replace(dataset, rows=replace(train, cluster=trained), test=replace(test, cluster=scored))


def without_id(dataset: Dataset, rows: Rows, main: MainMetric) -> WithoutId | None:
    """Returns how many rows have a gap in the column that was found to mark repeats, and what that hides."""
    name = dataset.sampling.cluster_name
    if dataset.sampling.cluster_choice != "repeats" or name is None:
        return None
    grouping = rows.groupings.get(name)
    if grouping is None or not grouping.gaps:
        return None
    evidence = Evidence(name, grouping, rows, errors_of(main.scored.predictions), columns=1)
    if not evidence.has_repeats:
        return None
    return WithoutId(
        rows=round(rows.cases * (1 - evidence.filled_share)),
        design_effect=evidence.hidden_effect if evidence.goes_together else 1,
    )


def split_with_repeats(dataset: Dataset, settings: Settings) -> tuple[Dataset, Split]:
    """Returns the dataset with any repeats of a case clustered, and a split that keeps them on one side.

    Repeats that show only in the errors are found after the split, which is then made again.
    """
    if dataset.is_unlabelled:
        return dataset, split_and_fit(dataset, settings)
    dataset = _before_split(dataset)
    split = split_and_fit(dataset, settings)
    if dataset.recipes and not split.has_holdout:
        return dataset, split
    was_clustered, train = dataset.sampling.cluster_choice is not None, split.train
    dataset, scored = _with_repeats(dataset, split.scored)
    column = dataset.sampling.cluster_name
    if (
        was_clustered
        or column is None
        or train is None
        or train.time is not None
        or column not in train.groupings
    ):
        return dataset, replace(split, scored=scored)
    if dataset.test is not None:
        return dataset, replace(split, train=_clustered(train, column), scored=_clustered(scored, column))
    dataset = replace(dataset, rows=_clustered(dataset.rows, column))
    return dataset, split_and_fit(dataset, settings)


def _clustered(rows: Rows, column: str) -> Rows:
    """Returns the rows with the column's groups as their clusters."""
    return replace(rows, cluster=rows.groupings[column].codes)
