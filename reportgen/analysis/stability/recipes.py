"""From one pass of refits to the result's records."""

import logging
from collections.abc import Sequence

from reportgen.analysis.refits.bias_variance import instability
from reportgen.analysis.refits.curves import curve, decompose
from reportgen.analysis.refits.moments import losses_for
from reportgen.analysis.refits.one_fit import one_fit
from reportgen.analysis.refits.recipe import inner_validation
from reportgen.analysis.refits.recipe_scores import RecipeScores
from reportgen.analysis.refits.redaction import outline, without_values
from reportgen.analysis.refits.results import SeriesResults
from reportgen.analysis.refits.savings import (
    FEWEST_PREDICTIONS,
    against_reference,
    saving_by_averaging,
    saving_over_one_fit,
)
from reportgen.analysis.refits.schedule import Schedule
from reportgen.analysis.refits.training_rows import influential_training_rows
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.members import is_bagged
from reportgen.analysis.shared.refitted import Refits
from reportgen.analysis.shared.scoring import bootstrap_for
from reportgen.analysis.stability.advice import more_data_for, remedies_for
from reportgen.result.data import units_in_words
from reportgen.result.stability import RecipeStudy, Stability, StabilityPart
from reportgen.wording import _, sentences

_MOST_WARNINGS = 5

log = logging.getLogger("reportgen")


def study_recipes(context: Context, refits: Refits) -> StabilityPart:
    """Returns every recipe's scores, decompositions and remedies, and the first one against the others."""
    scores, decompositions, studies, more_data, remedies = [], [], [], [], []
    for name, recipe in refits.recipes.items():
        study, gain_from_data = _study(context, refits.schedule, recipe), more_data_for(recipe)
        scores += recipe.records
        decompositions += [decompose(name, recipe.main, loss) for loss in losses_for(recipe.main.like)]
        studies.append(study)
        if gain_from_data:
            more_data.append(gain_from_data)
        remedies += remedies_for(recipe, study, gain_from_data)
    others = [recipe for recipe in refits.recipes.values() if recipe is not refits.first]
    comparisons = [pair for other in others for pair in refits.first.against(other, context.comparisons_with)]
    return StabilityPart(
        refits=scores,
        decompositions=decompositions,
        stability=Stability(recipes=studies, comparisons=comparisons),
        more_data=more_data,
        remedies=remedies,
    )


def _study(context: Context, schedule: Schedule, recipe: RecipeScores) -> RecipeStudy:
    """Returns how one recipe's refits went, and what they show beyond the scores."""
    name, results, sampler = recipe.model, schedule.results[recipe.model], schedule.sampler
    main = results.main
    if schedule.evidence_is_held_out or main.out_of_bag is None:
        evidence, bootstrap = main.side, context.bootstrap
    else:
        evidence, bootstrap = main.out_of_bag, bootstrap_for(schedule.train, context.plan)
    if main.first_error:
        log.warning(
            "%s failed in %d of %d refits. %s", name, main.tried - main.made, main.tried, main.first_error
        )
    features = schedule.train.features
    warnings = _warnings_once(name, schedule.split.warnings[name], list(results.of_recipe()))
    curves = [curve(over, points) for over, points in results.curves.items()]
    fit = one_fit(schedule, name, on_held_out=evidence is main.held_out)
    can_average = evidence.moments.count.mean() >= FEWEST_PREDICTIONS
    return RecipeStudy(
        model=name,
        requested=main.series.rounds,
        made=main.made,
        failed=main.tried - main.made,
        first_error=without_values(main.first_error, features) if main.first_error else None,
        warnings=[without_values(message, features) for message in warnings],
        scheme=_scheme(schedule, main),
        in_bag_share=main.in_bag_share,
        in_bag_theory=sampler.in_bag_theory if main.series.rows is None else main.series.rows / sampler.rows,
        instability=instability(main.side.moments),
        training_rows=influential_training_rows(
            main, sampler, schedule.train.numbers, context.plan.confidence
        ),
        training_rows_loss=main.side.loss,
        curves=[drawn for drawn in curves if drawn],
        stopped_early=main.tried < main.series.rounds or schedule.has_hung,
        fit_hung=schedule.has_hung,
        copies_rows=main.series.rows is None and main.series.copies_rows,
        is_bagged=is_bagged(schedule.split.fitted[name].estimator),
        savings_on="held-out rows" if evidence is main.held_out else "out-of-bag rows",
        inner_validation=inner_validation(schedule.split.fitted[name].estimator),
        bagging=saving_by_averaging(evidence.moments, bootstrap) if can_average else [],
        bagging_over_one_fit=saving_over_one_fit(evidence.moments, fit, evidence.moments, bootstrap),
        reference=against_reference(
            evidence.moments, fit, results.reference.side.moments if results.reference else None, bootstrap
        ),
        overfit=recipe.overfit(),
    )


def _warnings_once(model: str, of_first_fit: list[str], results: Sequence[SeriesResults]) -> list[str]:
    """Returns and logs the first few warnings. Messages that differ only in their values are one."""
    distinct: dict[str, str] = {}
    for message in [*of_first_fit, *(message for result in results for message in result.warnings)]:
        distinct.setdefault(outline(message), message)
    shown = list(distinct.values())[:_MOST_WARNINGS]
    for message in shown:
        log.warning("%s: %s", model, message)
    return shown


def _scheme(schedule: Schedule, main: SeriesResults) -> str:
    """Returns the sentences that say how the training sets were drawn."""
    sampler, rows = schedule.sampler, main.series.rows
    source = units_in_words(sampler.units, sampler.unit)
    if rows is None and not main.series.copies_rows:
        drawn = _(
            "About 63% of the {source} drawn without replacement, since the recipe validates itself.",
            source=source,
        )
    elif rows is None:
        drawn = _("{source} drawn with replacement.", source=source)
    elif sampler.units == sampler.rows:
        drawn = _("{rows:,} rows drawn without replacement from {source}.", rows=round(rows), source=source)
    else:
        drawn = _(
            "About {rows:,} rows drawn without replacement from {source}.", rows=round(rows), source=source
        )
    return sentences(
        drawn,
        _("They are drawn class by class.") if sampler.is_stratified else None,
        _on_the_seed(main),
    )


def _on_the_seed(main: SeriesResults) -> str | None:
    """Returns what is known of the model's seed. It is called fixed only if a fit was seen to repeat."""
    if main.series.reseed == "all":
        return _("The model's seed varies.")
    if main.is_repeatable is None:
        return None
    if main.is_repeatable:
        return _("The model's seed is fixed.")
    return _(
        "Two fits on the same rows with the same seed differed, so the variance includes the randomness of "
        "training."
    )
