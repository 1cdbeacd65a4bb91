"""Which recipe is best, and what would help each: from the splits, and from the savings."""

from typing import Any

import numpy as np

from reportgen.analysis.refits.more_data import more_data_of, projected_gain
from reportgen.analysis.refits.recipe_scores import RecipeScores
from reportgen.analysis.shared.refitted import side_by_side
from reportgen.result.base import Interval
from reportgen.result.stability import MoreData, RecipeStudy, Remedy
from reportgen.wording import _

LEAST_SAVED, SURELY_SAVED = 0.08, 0.02
"""Shares of the loss: by the estimate, and by the interval."""


def more_data_for(recipe: RecipeScores) -> MoreData | None:
    metric = next((metric for metric in recipe.metrics if metric.better), None)
    smaller, splits = recipe.schedule.results[recipe.model].smaller, recipe.splits
    if metric is None:
        return None
    if not smaller or splits is None:
        reason = _("in a time order, more rows are older or newer rows, which may differ from these")
        return MoreData(
            model=recipe.model,
            metric=metric.name,
            outcome="unclear",
            gain=Interval(value=None, reason=reason),
        )
    scores = side_by_side(
        [*(one.side.scores[: one.tried, 0] for one in smaller), recipe.by_round(metric, splits)]
    )
    sizes = [one.series.rows or 0 for one in (*smaller, splits)]
    return more_data_of(recipe.model, metric, sizes, scores, recipe.test_to_train, recipe.tail)


def remedies_for(recipe: RecipeScores, study: RecipeStudy, more: MoreData | None) -> list[Remedy]:
    """Those that clearly help, by the share of the finest loss that they take off one fit on all the rows."""
    saves: dict[Any, float] = {}
    main, splits = recipe.main.out_of_bag, recipe.splits and recipe.splits.out_of_bag
    whole = 1.0
    if main and splits and np.isfinite(splits.round_losses).any() and np.nanmean(main.round_losses) > 0:
        # A resample holds only 63% of the rows, so its fits leave more to save than the real one does.
        whole = min(np.nanmean(splits.round_losses) / np.nanmean(main.round_losses), 1)
    if splits and more and more.outcome == "helps":
        smaller = recipe.schedule.results[recipe.model].smaller
        losses = side_by_side([*(one.side.round_losses for one in smaller), splits.round_losses])
        saves["more data"] = projected_gain(losses, recipe.test_to_train).value or 0.0
    savings = {
        "bagging": study.bagging[-1] if study.bagging and not study.is_bagged else None,
        "a flexible model": study.reference.over_total if study.reference else None,
    }
    for change, saving in savings.items():
        if saving and saving.saved.low is not None and (before := whole * saving.before) > 0:
            share, least = 1 - saving.after / before, 1 - (saving.before - saving.saved.low) / before
            if share >= LEAST_SAVED and least >= SURELY_SAVED:
                saves[change] = share
    over_bias = study.reference.over_bias if study.reference else []
    if "bagging" in saves and not any((one.saved.low or 0) > 0 for one in over_bias):
        saves.pop("a flexible model", None)  # its gain is that of bagging, which keeps the recipe
    return [
        Remedy(model=recipe.model, change=change, saves=saves[change])
        for change in sorted(saves, key=lambda c: -saves[c])
    ]
