"""Recipes side by side on their expected scores, which rest on all the rows and not on one fit."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.analysis.comparison.ranking import beaten_in, ranked
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.refitted import Refits, side_by_side
from reportgen.metrics.definition import Definition
from reportgen.result.comparison import Comparison, ComparisonPart, Leader, Ranked
from reportgen.stats.intervals.compare import outcome_of
from reportgen.stats.intervals.retraining import p_value_from_margin


def recipes_compared(context: Context, refits: Refits, of_fits: ComparisonPart) -> ComparisonPart:
    """Returns the part with its scores, differences and ranking replaced by those of the recipes.

    What `of_fits` says of combining the single fits is kept, and so are their scores, under another name.
    """
    rivals = [name for name, recipe in refits.recipes.items() if recipe is not refits.first]
    comparisons = [comparison for name in rivals for comparison in _comparisons(context, refits, name)]
    ranking, leader = _ranking(refits, comparisons) or ([], None)
    return ComparisonPart(
        estimates=[estimate for name in rivals for estimate in refits.estimates(name, context.metrics)],
        fit_estimates=of_fits.estimates,
        comparisons=comparisons,
        ranking=ranking,
        leader=leader,
        combination=of_fits.combination,
        agreement=of_fits.agreement,
    )


def _comparisons(context: Context, refits: Refits, against: str) -> Iterator[Comparison]:
    """Yields the reviewed recipe minus a rival on each metric."""
    ours, theirs = refits.first, refits.recipes[against]
    for metric in (metric for metric in ours.metrics if metric in theirs.metrics):
        family = context.comparisons_with(against, metric)
        gap = ours.difference(theirs, metric, family)
        outcome = outcome_of(gap, metric.better)
        yield Comparison(
            **dict(gap),
            model=ours.model,
            against=against,
            metric=metric.name,
            outcome=outcome,
            family=family,
            p_value=p_value_from_margin(gap, ours.plan.confidence, family),
            largest_possible=max(map(abs, gap.ends)) if outcome == "indistinguishable" and gap.ends else None,
        )


def _ranking(refits: Refits, comparisons: Sequence[Comparison]) -> tuple[list[Ranked], Leader] | None:
    """Returns the ranking and its leader, or None unless two recipes have an expected score in one metric."""
    expected = {name: recipe.expected_scores for name, recipe in refits.recipes.items()}
    for metric in (metric for metric in refits.first.metrics if metric.better):
        scores = {name: recipe.expected(metric) for name, recipe in refits.recipes.items()}
        scores = {name: score for name, score in scores.items() if score.value is not None}
        if refits.first.model in scores and len(scores) > 1:
            break
    else:
        return None
    best = max(scores, key=lambda name: metric.info.sign * (scores[name].value or 0))

    # The folds' deviations are scaled to the corrected variance of their mean (Nadeau and Bengio 2003).
    by_fold = side_by_side([expected[name].by_fold(metric) for name in scores])
    by_fold = by_fold[np.isfinite(by_fold).all(axis=1)]
    noise = by_fold
    if len(by_fold):
        noise = (by_fold - by_fold.mean(axis=0)) * math.sqrt(1 / len(by_fold) + refits.first.test_to_train)
    beaten = beaten_in(comparisons, metric, refits.first.plan.confidence)
    beaten |= _behind(refits, best, list(scores), metric)
    return ranked(metric, scores, np.vstack([noise, -noise]), beaten, from_refits=True)


def _behind(refits: Refits, best: str, names: Sequence[str], metric: Definition) -> set[str]:
    """Returns the rivals that are clearly worse than the best recipe, if that is a rival too."""
    rivals = [name for name in names if name != refits.first.model]
    if best not in rivals:
        return set()
    leader, family = refits.recipes[best], len(refits.recipes) - 1
    gaps = {name: refits.recipes[name].difference(leader, metric, family) for name in rivals if name != best}
    return {name for name, gap in gaps.items() if outcome_of(gap, metric.better) == "worse"}
