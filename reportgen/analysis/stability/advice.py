"""What would help a recipe: more data, bagging or a more flexible model."""

from typing import Literal

import numpy as np

from reportgen.analysis.refits.more_data import more_data_of, projected_gain
from reportgen.analysis.refits.recipe_scores import RecipeScores
from reportgen.analysis.shared.refitted import side_by_side
from reportgen.result.base import Interval
from reportgen.result.stability import MoreData, RecipeStudy, Remedy, Saving
from reportgen.wording import _

LEAST_SAVED, SURELY_SAVED = 0.08, 0.02
"""Shares of the loss: by the estimate, and by the interval."""


RemedyName = Literal["more data", "bagging", "a flexible model"]


def more_data_for(recipe: RecipeScores) -> MoreData | None:
    """Returns what more training rows would gain, or None if no metric has a better side."""
    metric = next((metric for metric in recipe.metrics if metric.better), None)
    if metric is None:
        return None
    smaller, splits = recipe.schedule.results[recipe.model].smaller, recipe.splits
    if not smaller or splits is None:
        reason = _("in a time order, more rows are older or newer rows, which may differ from these")
        gain = Interval(value=None, reason=reason)
        return MoreData(model=recipe.model, metric=metric.name, outcome="unclear", gain=gain)
    by_size = [results.side.scores[: results.tried, 0] for results in smaller]
    scores = side_by_side([*by_size, recipe.by_round(metric, splits)])
    sizes = [results.series.rows or 0 for results in (*smaller, splits)]
    return more_data_of(recipe.model, metric, sizes, scores, recipe.test_to_train, recipe.tail)


def remedies_for(recipe: RecipeScores, study: RecipeStudy, more_data: MoreData | None) -> list[Remedy]:
    """Returns the changes that clearly help, by the share of one fit's loss that they save."""
    saves: dict[RemedyName, float] = {}
    splits = recipe.splits.out_of_bag if recipe.splits else None
    if splits and more_data and more_data.outcome == "helps":
        smaller = recipe.schedule.results[recipe.model].smaller
        losses = side_by_side([*(results.side.round_losses for results in smaller), splits.round_losses])
        saves["more data"] = projected_gain(losses, recipe.test_to_train).value or 0.0

    scale, reference = _loss_of_one_fit_over_refits(recipe), study.reference
    bagging = _share_saved(study.bagging[-1], scale) if study.bagging and not study.is_bagged else None
    if bagging is not None:
        saves["bagging"] = bagging
    if reference and reference.over_total:
        flexible = _share_saved(reference.over_total, scale)
        has_less_bias = any((saving.saved.low or 0) > 0 for saving in reference.over_bias)
        # Without less bias its gain is that of bagging, which keeps the recipe.
        if flexible is not None and (bagging is None or has_less_bias):
            saves["a flexible model"] = flexible
    remedies = [Remedy(model=recipe.model, change=change, saves=share) for change, share in saves.items()]
    return sorted(remedies, key=lambda remedy: -remedy.saves)


def _loss_of_one_fit_over_refits(recipe: RecipeScores) -> float:
    """Returns the loss of a fit on nearly all the rows over that of the refits, and at most 1.

    A resample holds only 63% of the rows, so its fits leave more to save than the real one does.
    """
    resampled = recipe.main.out_of_bag
    splits = recipe.splits.out_of_bag if recipe.splits else None
    if (
        resampled
        and splits
        and np.isfinite(splits.round_losses).any()
        and np.nanmean(resampled.round_losses) > 0
    ):
        return float(min(np.nanmean(splits.round_losses) / np.nanmean(resampled.round_losses), 1))
    return 1.0


def _share_saved(saving: Saving, scale: float) -> float | None:
    """Returns the share that is saved of `scale` times the loss, or None unless that is large and clear."""
    before = scale * saving.before
    if saving.saved.low is None or before <= 0:
        return None
    share = 1 - saving.after / before
    least_share = 1 - (saving.before - saving.saved.low) / before
    return share if share >= LEAST_SAVED and least_share >= SURELY_SAVED else None
