"""How well does the reviewed model do, and is it ahead of a model that ignores its input?"""

from reportgen.analysis.performance.baselines import baselines_of
from reportgen.analysis.performance.classification import classification_of
from reportgen.analysis.performance.last_value import last_value_of
from reportgen.analysis.performance.recipe import recipe_baselines
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.judged import judged_recipes
from reportgen.analysis.shared.scoring import estimates_of
from reportgen.metrics.predictions import Predictions
from reportgen.result.performance import LastValue, PerformancePart


def applies(context: Context) -> bool:
    """Returns whether there are outcomes."""
    return context.is_labelled


def measure(context: Context) -> PerformancePart:
    """Returns the scores of what is judged, which is a fit or a recipe, and the baselines."""
    of_fit, recipes = _of_the_fit(context), judged_recipes(context)
    if recipes is None:
        return of_fit
    return PerformancePart(
        judged="recipe",
        estimates=recipes.estimates(context.reviewed, context.metrics),
        fit_estimates=of_fit.estimates,
        baselines=recipe_baselines(recipes, context.target.classes, context.metrics),
        classification=of_fit.classification,
    )


def _of_the_fit(context: Context) -> PerformancePart:
    """Returns the figures of the scored rows; for a recipe without a holdout, only the baselines."""
    target, weight = context.target, context.bootstrap.design.weight
    truth = Predictions(context.task.name, context.rows.truth, n_classes=len(target.classes))
    if not context.is_scored:
        return PerformancePart(baselines=baselines_of(truth, target.classes, weight, context.metrics, None))
    scored = context.scored
    if scored.predictions.parts:  # where a row has several values, their form is needed too
        truth = scored.predictions
    classification = None
    if context.task.has_classes:
        rivals = context.rivals_to_draw(need_probabilities=False)
        classification = classification_of(scored, target.classes, context.operating_points, rivals)
    return PerformancePart(
        estimates=estimates_of(context.reviewed, scored, context.metrics, with_histograms=True),
        baselines=baselines_of(truth, target.classes, weight, context.metrics, scored),
        classification=classification,
        last_value=_last_value(context),
    )


def _last_value(context: Context) -> LastValue | None:
    """Returns the contest with the previous value, unless an engine's sample has left gaps in the series."""
    cluster, reduction = context.dataset.sampling.cluster_name, context.dataset.origin.reduction
    record = last_value_of(context.rows, context.scored, cluster)
    if record is None or reduction is None:
        return record
    return record if reduction.method == "clusters" and record.series == cluster else None
