"""The ranking of recipes by their expected scores, which rests on all the refits and not on one fit."""

import math
from itertools import permutations

import numpy as np

from reportgen.analysis.comparison.ranking import ranked
from reportgen.analysis.shared.refitted import Refits, side_by_side
from reportgen.metrics.definition import Definition
from reportgen.result.comparison import Leader, Ranked
from reportgen.stats.intervals.compare import outcome_of


def recipes_ranked(refits: Refits) -> tuple[list[Ranked], Leader] | None:
    """Returns the ranking and its leader, or None unless every recipe has an expected score in one metric."""
    recipes = refits.recipes
    shared_metrics = (
        metric
        for metric in refits.first.metrics
        if metric.better and all(metric in recipe.metrics for recipe in recipes.values())
    )
    metric = next(shared_metrics, None)
    if metric is None:
        return None
    scores = {}
    for name, recipe in recipes.items():
        expected = recipe.records[recipe.metrics.index(metric)].expected
        if expected is None or expected.value is None:
            return None
        scores[name] = expected
    best = max(scores, key=lambda name: metric.info.sign * (scores[name].value or 0))

    # The splits' deviations are scaled to the corrected variance of their mean (Nadeau and Bengio 2003).
    by_split = side_by_side([recipe.by_round(metric, recipe.splits) for recipe in recipes.values()])
    scale = math.sqrt(1 / len(by_split) + refits.first.test_to_train)
    noise = (by_split - np.nanmean(by_split, axis=0)) * scale
    return ranked(metric, scores, np.vstack([noise, -noise]), _beaten(refits, metric, best), from_refits=True)


def _beaten(refits: Refits, metric: Definition, best: str) -> set[str]:
    """Returns the recipes that clearly lose in some pair with the reviewed recipe or the best one."""
    beaten, family = set(), len(refits.recipes) - 1
    for recipe, other in permutations(refits.recipes.values(), 2):
        is_tested = refits.first in (recipe, other) or other.model == best
        if is_tested and outcome_of(recipe.difference(other, metric, family), metric.better) == "worse":
            beaten.add(recipe.model)
    return beaten
