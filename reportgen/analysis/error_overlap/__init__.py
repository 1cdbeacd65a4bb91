"""How far do the errors of the models side by side, or of an ensemble's members, coincide?"""

import numpy as np

from reportgen.analysis.error_overlap.outputs import MemberOutputs
from reportgen.analysis.error_overlap.overlap import MOST_IN_MATRIX, error_overlap, evenly_spread
from reportgen.analysis.error_overlap.scores import (
    MemberScores,
    combined_loss,
    score_correlations,
    with_curves,
)
from reportgen.analysis.refits.sampling import on_rows, some_rows
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.members import members_of
from reportgen.analysis.shared.unseen import Unseen, in_row_order
from reportgen.inputs.dataset import take_rows
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.error_overlap import DiversityDecomposition, ErrorOverlap, ErrorOverlapPart, ScoreLoss
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.tasks import task_of

IS_ABOUT_TRAINING = True

_MOST_MEMBER_OUTPUTS, _MOST_MEMBER_SCORES = 1 << 24, 1 << 21
_ROWS_THAT_TELL_MEMBERS_APART = 500


def applies(context: Context) -> bool:
    """Returns whether there are several models, or a fitted one that may be an ensemble.

    Mistakes are counted row by row, so no row may be censored. With rates, a row's error is nearly all luck,
    which any two models share.
    """
    if context.rows.is_censored or context.task.has_exposure:
        return False
    has_several = len(context.dataset.models) > 1 or context.has_runs
    return context.is_labelled and (has_several or bool(context.fitted_models))


def measure(context: Context) -> ErrorOverlapPart:
    """Returns the overlap of the models side by side (its `model` is None), and within each ensemble."""
    groups = {name: model for name, model in context.rows.predictions.items() if model.runs}
    overlaps = [_of_models(context), *(_of_runs(name, group, context) for name, group in groups.items())]
    for unseen in context.fitted_models:
        if not unseen.has_failed and unseen.model not in groups:
            with unseen.unless_it_fails():
                overlap = _of_members(unseen, context.bootstrap)
                if overlap and unseen.predictions.score is not None:
                    overlap = _with_scores(overlap, unseen, context)
                overlaps.append(overlap)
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
    singles = {name: model for name, model in predictions.items() if not model.runs}
    return _side_by_side(singles, context, cross_fitted=any(name not in rows.predictions for name in singles))


def _of_runs(name: str, group: Predictions, context: Context) -> ErrorOverlap | None:
    """Returns the overlap of one group's training runs, or None unless they give labels or numbers."""
    names = next(info.runs for info in context.dataset.models if info.name == name)
    overlap = _side_by_side(dict(zip(names, group.runs, strict=True)), context, cross_fitted=False)
    return overlap and overlap.model_copy(update={"model": name, "vote_is_hypothetical": True})


def _side_by_side(
    predictions: dict[str, Predictions], context: Context, *, cross_fitted: bool
) -> ErrorOverlap | None:
    """Returns the overlap of those of the predictions that are labels or numbers, if two are."""
    comparable = {name: context.task.to_compare(model) for name, model in predictions.items()}
    models = {name: model for name, model in comparable.items() if model is not None}
    if len(models) < 2:
        return None
    first = next(iter(models.values()))
    outputs = [np.asarray(model.pred) for model in models.values()]
    ensemble = MemberOutputs(task_of(first), list(models), outputs, first.truth, context.rows.weight)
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


def _with_scores(overlap: ErrorOverlap, unseen: Unseen, context: Context) -> ErrorOverlap:
    """Returns the overlap with what the ensemble gains in the losses of its scores."""
    count = len(overlap.members)
    columns = 1 if context.task.has_positive_class else len(unseen.target.classes)
    # Rare events need every row, so members are left out before rows are.
    most_rows = _MOST_MEMBER_SCORES // (min(count, MOST_IN_MATRIX) * columns)
    rows = some_rows(len(unseen.split.scored), most_rows, unseen.seed)
    chosen = evenly_spread(count, _MOST_MEMBER_SCORES // (len(rows) * columns))
    members = MemberScores(
        [overlap.members[place] for place in chosen],
        _scores_of(unseen, rows, chosen),
        unseen.predictions.take(rows),
        on_rows(context.bootstrap, rows),
    )
    judged_by = _loss_for(context.metrics[0], members.losses)
    losses = []
    for loss in members.losses:
        combined = combined_loss(members, loss)
        losses.append(with_curves(combined, members, loss) if loss == judged_by else combined)
    a_few_rows = _scores_of(unseen, rows[:_ROWS_THAT_TELL_MEMBERS_APART], np.arange(count))
    distinct_scores = len({scores.tobytes() for scores in a_few_rows})
    return overlap.model_copy(
        update={
            "score_losses": losses,
            "judged_by": judged_by,
            "score_matrix": score_correlations(members) if judged_by else None,
            "distinct_members": max(overlap.distinct_members, distinct_scores),
        }
    )


def _scores_of(unseen: Unseen, rows: Ints, chosen: Ints) -> Floats:
    """Returns the chosen members' probabilities for these rows, from fits that have not seen them."""
    folds, by_fold = unseen.folds(rows), []
    for fold in folds:
        members = members_of(fold.estimator, unseen.target, on_codes=unseen.on_codes)
        assert members is not None
        by_fold.append(members.scores(fold.features, chosen))
    return np.stack([in_row_order(folds, pieces) for pieces in zip(*by_fold, strict=True)])


def _loss_for(headline: Definition, losses: list[ScoreLoss]) -> ScoreLoss | None:
    """Returns the loss that stands for the headline metric, or None if that is a metric of labels."""
    if headline.needs == "scores" and "ranking" in losses:
        return "ranking"
    return "brier" if headline.needs in ("scores", "probabilities") and "brier" in losses else None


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
