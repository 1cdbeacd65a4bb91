"""How the truth went with the predictions in one run."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.analysis.shared.design_effects import correlation_at, rows_for_means
from reportgen.analysis.shared.histograms import equal_count_bins, risk_groups
from reportgen.metrics.errors import residuals
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.recalibration import log_odds
from reportgen.result.changes import Relation
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.counted import at_ranks
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.design import Design
from reportgen.tasks import task_of

MOST_CLASSES = 30
_SCORE_GROUPS, _NUMBER_GROUPS, _CONFIDENCE_GROUPS = 40, 12, 4
_ROWS_PER_CLASS_IN_A_GROUP = 40
"""A group by confidence needs this many rows for each class, on average."""


def has_curve(model: Predictions) -> bool:
    """Returns whether the model has a binary score, along which the event's chance is a curve."""
    return model.score is not None and model.score.ndim == 1


def level_of(model: Predictions) -> Floats:
    """Returns each row's output on the scale of the relation: log odds for a binary probability."""
    stated = task_of(model).stated(model)
    assert stated is not None
    return log_odds(stated).clip(-15, 15) if model.is_probability and has_curve(model) else stated


def label_cells(model: Predictions, cuts: Sequence[float]) -> Ints:
    """Returns each row's group: by its predicted class, and within that by how sure the model is."""
    assert model.pred is not None
    return np.asarray(
        model.pred.astype(np.intp) * (len(cuts) + 1)
        + (np.searchsorted(cuts, level_of(model)) if len(cuts) else 0)
    )


def groups_of(
    model: Predictions, design: Design, like: Relation | None = None, score_groups: int = _SCORE_GROUPS
) -> tuple[Ints, list[float] | None]:
    """Returns each row's group of like predictions, and for labels the cuts, which are those of `like`."""
    if not model.n_classes or has_curve(model):
        return _level_cells(model, design.known_times, score_groups), None
    cuts = like.levels if like else _confidence_cuts(model, design)
    return label_cells(model, cuts), cuts


def surprises(model: Predictions, group: Ints, weight: Floats) -> list[Floats]:
    """Returns standardised series of how each row's outcome differs from those in its group.

    For numbers they are of the error, its slope and its size; for a score, of the event and its slope; and
    for labels, of being right.
    """

    def centred(values: Array) -> Floats:
        means = np.bincount(group, weight * values) / np.maximum(np.bincount(group, weight), 1e-300)
        return np.asarray(values - means[group])

    def with_slope(values: Floats) -> list[Floats]:
        return [values, values * (group - np.average(group, weights=weight * values**2 + 1e-300))]

    if not model.n_classes:
        errors = residuals(model)
        series = [*with_slope(centred(errors)), centred(np.abs(errors))]
    elif has_curve(model):
        series = with_slope(centred(model.truth))
    else:
        series = [centred(model.truth == model.pred)]
    return [values / (np.sqrt(np.average(values**2, weights=weight)) or 1) for values in series]


def relation_of(
    model: Predictions,
    bootstrap: Bootstrap,
    *,
    like: Relation | None = None,
    score_groups: int = _SCORE_GROUPS,
) -> Relation | None:
    """Returns the outcomes in groups of rows with like predictions, or None if there are no such.

    For classes, a group's outcomes are the share of each class. For numbers they are the mean error, the mean
    absolute error and the mean squared error.
    """
    classes, design = model.n_classes, bootstrap.design
    if model.runs or not task_of(model).is_of_one_value or classes > MOST_CLASSES:
        return None
    cell, cuts = groups_of(model, design, like, score_groups)
    width = 0 if cuts is None else classes * (len(cuts) + 1)
    weight = np.ones(len(model)) if design.weight is None else design.weight
    cell_weight = np.bincount(cell, weight, width).astype(float)

    def means(values: Array) -> Floats:
        return np.asarray(np.bincount(cell, weight * values, width) / np.maximum(cell_weight, 1e-300))

    if classes:
        outcomes = [means(model.truth == code) for code in range(classes)]
    else:
        errors = residuals(model)
        outcomes = [means(errors), means(np.abs(errors)), means(errors**2)]
    rows = rows_for_means(bootstrap, surprises(model, cell, weight) if design.unit == "clusters" else [])
    return Relation(
        levels=means(level_of(model)).tolist() if cuts is None else cuts,
        rows=(cell_weight * rows / cell_weight.sum()).tolist(),
        outcomes=np.transpose(outcomes).tolist(),
        is_probability=model.is_probability,
        correlation=correlation_at(bootstrap, rows),
        of_classes=[
            relation
            for one in against_the_rest(model)
            if (relation := relation_of(one, bootstrap, score_groups=score_groups))
        ],
    )


def against_the_rest(model: Predictions) -> Iterator[Predictions]:
    """Yields each class against the rest, if the model has a score for each of several."""
    if model.n_classes and model.score is not None and not has_curve(model):
        for code, score in enumerate(model.score.T):
            truth = (model.truth == code).astype(np.int8)
            yield Predictions("binary", truth, None, score.copy(), 2, model.is_probability)


def _level_cells(model: Predictions, times: Floats | None, score_groups: int) -> Ints:
    """Returns each row's group by the size of its predicted number or binary score."""
    stated = task_of(model).stated(model)
    assert stated is not None
    if model.is_probability:
        return risk_groups(stated, score_groups, times)
    return equal_count_bins(stated, score_groups if model.n_classes else _NUMBER_GROUPS, times)


def _confidence_cuts(model: Predictions, design: Design) -> list[float]:
    """Returns cuts of the top probability into a few equal groups; none for bare labels or few rows."""
    rows = design.count()
    groups = min(rows // (_ROWS_PER_CLASS_IN_A_GROUP * model.n_classes), _CONFIDENCE_GROUPS)
    if not model.is_probability or groups < 2:
        return []
    ranks = np.arange(1, groups) * rows // groups
    cuts = at_ranks(level_of(model), ranks, design.times)
    return list(np.unique(cuts.round(2)).tolist())
