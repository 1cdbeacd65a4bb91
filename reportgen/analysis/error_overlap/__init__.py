"""How far do the errors of the models side by side, or of an ensemble's members, coincide?"""

import numpy as np

from reportgen.analysis.error_overlap.outputs import MemberOutputs
from reportgen.analysis.error_overlap.overlap import error_overlap
from reportgen.analysis.refits.sampling import on_rows, some_rows
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.members import members_of
from reportgen.analysis.shared.unseen import Unseen, in_row_order
from reportgen.inputs.dataset import take_rows
from reportgen.result.error_overlap import DiversityDecomposition, ErrorOverlap, ErrorOverlapPart
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.tasks import task_of

IS_ABOUT_TRAINING = True

_MOST_MEMBER_OUTPUTS = 1 << 24


def applies(context: Context) -> bool:
    """Returns whether there are several models, or a fitted one that may be an ensemble."""
    return context.is_labelled and (len(context.dataset.models) > 1 or bool(context.fitted_models))


def measure(context: Context) -> ErrorOverlapPart:
    """Returns the overlap of the models side by side (its `model` is None), and within each ensemble."""
    overlaps = [_of_models(context)]
    for unseen in context.fitted_models:
        if not unseen.has_failed:
            with unseen.unless_it_fails():
                overlaps.append(_of_members(unseen, context.bootstrap))
    return ErrorOverlapPart(
        error_overlap=[overlap for overlap in overlaps if overlap],
        diversity_decompositions=_decompositions(context),
    )


def _of_models(context: Context) -> ErrorOverlap | None:
    """Returns the overlap of the audit's models, or None unless two of them give labels or numbers."""
    if len(context.dataset.models) < 2:
        return None
    rows, predictions = context.rows, dict(context.rows.predictions)
    for unseen in context.fitted_models:
        with unseen.unless_it_fails():
            predictions[unseen.model] = unseen.predictions
    comparable = {name: context.task.to_compare(model) for name, model in predictions.items()}
    models = {name: model for name, model in comparable.items() if model is not None}
    if len(models) < 2:
        return None
    first = next(iter(models.values()))
    outputs = [np.asarray(model.pred) for model in models.values()]
    ensemble = MemberOutputs(task_of(first), list(models), outputs, first.truth, rows.weight)
    cross_fitted = any(name not in rows.predictions for name in models)
    return error_overlap(ensemble, first.n_classes, context.bootstrap, cross_fitted=cross_fitted)


def _of_members(unseen: Unseen, bootstrap: Bootstrap) -> ErrorOverlap | None:
    """Returns the overlap of a model's members, or None if it is not an ensemble."""
    target, scored = unseen.target, unseen.split.scored
    members = members_of(unseen.estimator, target, on_codes=unseen.on_codes)
    if members is None:
        return None
    rows = some_rows(len(scored), _MOST_MEMBER_OUTPUTS // len(members.names), unseen.seed)
    folds, labels_by_fold = unseen.folds(rows), []
    for fold in folds:
        fitted = members_of(fold.estimator, target, on_codes=unseen.on_codes)
        if fitted is None:
            return None
        labels_by_fold.append(fitted.labels(fold.features))
    # Fits that stopped early have fewer members; those that all have are compared.
    outputs = [in_row_order(folds, pieces) for pieces in zip(*labels_by_fold, strict=False)]
    names = members.names[: len(outputs)]
    weight = take_rows(scored.weight, rows)
    return error_overlap(
        MemberOutputs(target.task, names, outputs[: len(names)], scored.truth[rows], weight),
        len(target.classes),
        on_rows(bootstrap, rows),
        take_rows(unseen.predictions.pred, rows),
        model=unseen.model,
        vote_is_hypothetical=members.vote_is_hypothetical,
        cross_fitted=unseen.is_cross_fitted,
    )


def _decompositions(context: Context) -> list[DiversityDecomposition]:
    """Returns the bias, variance and diversity of each refitted ensemble that averages its members."""
    if context.refits is None:
        return []
    decompositions = [
        recipe.main.members.decomposition(
            name, recipe.main.side.weight, is_number=context.task.predicts_numbers
        )
        for name, recipe in context.refits.recipes.items()
        if recipe.main.members
    ]
    return [decomposition for decomposition in decompositions if decomposition]
