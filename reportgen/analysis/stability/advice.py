"""What would help a recipe: more data, bagging or a more flexible model."""

from typing import Literal

from reportgen.analysis.refits.more_data import more_data_of, projected_gain
from reportgen.analysis.refits.recipe_scores import RecipeScores
from reportgen.analysis.shared.refitted import side_by_side
from reportgen.result.base import Interval
from reportgen.result.stability import MoreData, RecipeStudy, Remedy, Saving
from reportgen.wording import _

LEAST_SAVED, SURELY_SAVED = 0.08, 0.02
"""The shares of the loss that a remedy must save: by its estimate, and by the low end of its interval."""


RemedyName = Literal["more data", "bagging", "more members", "a flexible model"]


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

    reference, bagging = study.reference, _share_saved(study.bagging_over_one_fit)
    if bagging is not None:
        saves["more members" if study.is_bagged else "bagging"] = bagging
    if reference:
        flexible = _share_saved(reference.over_total)
        has_less_bias = any((saving.saved.low or 0) > 0 for saving in reference.over_bias)
        # Without less bias its gain is that of averaging, which keeps the recipe.
        if flexible is not None and (bagging is None or has_less_bias):
            saves["a flexible model"] = flexible
    remedies = [Remedy(model=recipe.model, change=change, saves=share) for change, share in saves.items()]
    return sorted(remedies, key=lambda remedy: -remedy.saves)


def _share_saved(saving: Saving | None) -> float | None:
    """Returns the share of the loss that is saved, or None unless that is large and clear."""
    if saving is None or saving.saved.low is None or saving.before <= 0:
        return None
    share = 1 - saving.after / saving.before
    return share if share >= LEAST_SAVED and saving.saved.low >= SURELY_SAVED * saving.before else None
