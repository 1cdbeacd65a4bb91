"""What bagging, or a more flexible model, would take off a recipe's loss."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.refits.moments import Moments, finest_loss, losses_for
from reportgen.analysis.refits.sampling import on_rows
from reportgen.metrics.ranking import ROC_AUC
from reportgen.result.stability import Loss, ReferenceModel, Saving
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import Bootstrap, difference
from reportgen.stats.resampling.statistic import Mean
from reportgen.tasks import task_of
from reportgen.wording import N_, _

DESCRIPTION = N_("an average of extremely randomised trees")

FEWEST_PREDICTIONS = 7
"""How many refits must predict a row, on average. With fewer, its most frequent label is too noisy to stand
for the average model."""


@dataclass(frozen=True, eq=False)
class OneFit:
    """One fit's finest loss on each of `rows`, which are places among the rows that findings use."""

    rows: Ints
    losses: Floats


def saving_by_averaging(recipe: Moments, bootstrap: Bootstrap) -> list[Saving]:
    """Returns, for each loss, how much of it averaging the refits would save.

    An average has no variance, so the bias is what it keeps. Log loss is left out: its bias is that of a
    geometric mean, and bagging takes the plain one.
    """
    if not len(recipe.rows):
        return []
    rows = recipe.rows
    bootstrap = on_rows(bootstrap, rows)
    savings = []
    for loss in losses_for(recipe.like):
        if loss == "log" or (loss == "zero_one" and not _has_enough(recipe)):
            continue
        if parts := recipe.parts(loss):
            savings.append(_saving(loss, parts.total, parts.bias, recipe, rows, bootstrap))
    return savings


def saving_over_one_fit(
    recipe: Moments, fit: OneFit | None, averaged: Moments, bootstrap: Bootstrap
) -> Saving | None:
    """Returns what the average of the fits in `averaged` takes off the finest loss of the recipe's one fit.

    Returns None if either side has predicted too little.
    """
    if fit is None or not _has_enough(averaged):
        return None
    rows, fit_places, places = np.intersect1d(
        fit.rows, averaged.rows, assume_unique=True, return_indices=True
    )
    loss = finest_loss(recipe.like)
    parts = averaged.parts(loss)
    if parts is None or not len(rows):
        return None
    return _saving(loss, fit.losses[fit_places], parts.bias[places], recipe, rows, on_rows(bootstrap, rows))


def against_reference(
    recipe: Moments, fit: OneFit | None, reference: Moments | None, bootstrap: Bootstrap
) -> ReferenceModel:
    """Returns how much the reference model saves over the recipe's bias, and over one fit of it."""
    if reference is None:
        return ReferenceModel(description=_(DESCRIPTION), reason=_("it cannot read columns of free text"))
    if not (_has_enough(recipe) and _has_enough(reference)):
        return ReferenceModel(description=_(DESCRIPTION), reason=_("too few refits predicted each row"))
    rows, recipe_places, reference_places = np.intersect1d(
        recipe.rows, reference.rows, assume_unique=True, return_indices=True
    )
    on_shared_rows, loss = on_rows(bootstrap, rows), losses_for(recipe.like)[0]
    before, after = recipe.parts(loss), reference.parts(loss)
    assert before is not None and after is not None
    over_bias = [
        _saving(loss, before.bias[recipe_places], after.bias[reference_places], recipe, rows, on_shared_rows)
    ]
    in_ranking = _ranking_saving(recipe, reference, rows, on_shared_rows)
    if in_ranking:
        over_bias.append(in_ranking)
    over_total = saving_over_one_fit(recipe, fit, reference, bootstrap)
    return ReferenceModel(description=_(DESCRIPTION), over_bias=over_bias, over_total=over_total)


def _has_enough(recipe: Moments) -> bool:
    """Returns whether the rows were predicted often enough for their average to be trusted."""
    return bool(recipe.count.mean() >= FEWEST_PREDICTIONS)


def _saving(
    loss: Loss, before: Floats, after: Floats, recipe: Moments, rows: Ints, bootstrap: Bootstrap
) -> Saving:
    """Returns the mean of the rows' losses before and after a change, with an interval for the difference."""
    (saved,) = bootstrap.run([Mean(before - after, bootstrap.design.weight)])
    return Saving(
        loss=loss,
        before=recipe.over_rows(before, rows),
        after=recipe.over_rows(after, rows),
        saved=interval_of(saved),
        trivial=_trivial_loss(loss, recipe, rows),
    )


def _trivial_loss(loss: Loss, recipe: Moments, rows: Ints) -> float:
    """Returns the loss of the best constant prediction."""
    truth = recipe.truth[rows]
    if loss == "squared":
        return recipe.over_rows((truth - recipe.over_rows(truth, rows)) ** 2, rows)
    totals = np.bincount(truth, None if recipe.weight is None else recipe.weight[rows])
    shares = totals / totals.sum()
    if loss == "zero_one":
        return float(1 - shares.max())
    # The Brier score of predicting the classes' shares. A binary one counts only one of the two classes.
    return float(1 - shares @ shares) / (2 if task_of(recipe.like).has_positive_class else 1)


def _ranking_saving(recipe: Moments, reference: Moments, rows: Ints, bootstrap: Bootstrap) -> Saving | None:
    """Returns the reference's gain in AUC, or None if the recipe gives no scores.

    With a rare class every model has much the same error rate, and only the ranking tells them apart.
    """
    if recipe.like.score is None:
        return None
    aucs = [ROC_AUC.formula(model.averaged(rows), bootstrap.design.weight) for model in (recipe, reference)]
    recipe_auc, reference_auc = bootstrap.run(aucs)
    if not np.isfinite(recipe_auc.value - reference_auc.value):
        return None
    # The loss is 1 − AUC, which is 0.5 for a constant prediction.
    saved = interval_of(difference(reference_auc, recipe_auc))
    return Saving(
        loss="ranking", before=1 - recipe_auc.value, after=1 - reference_auc.value, saved=saved, trivial=0.5
    )
