"""What does a model rely on? It is run again on the scored rows, with one input changed at a time."""

from collections.abc import Collection, Sequence

from reportgen.analysis.importance.directions import declared_directions, direction_checks
from reportgen.analysis.importance.effects import effect_of
from reportgen.analysis.importance.reliance import reliance_of
from reportgen.analysis.importance.runner import Clock, NoAnswer, Runner
from reportgen.analysis.importance.workload import Sample
from reportgen.analysis.shared.context import Context
from reportgen.inputs.models.input_table import InputTable
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.importance import Effect, Importance, ImportancePart, Reliance
from reportgen.wording import _, quoted

IS_ABOUT_TRAINING = True

SECONDS, SECONDS_FOR_A_RIVAL = 30.0, 10.0
"""The time in which the first model, and each other one, should have made all its predictions.
A time budget is shared out in the same proportions."""
_MOST_MODELS = 5
_MOST_ROWS_IN_A_CURVE = 5000


def applies(context: Context) -> bool:
    """Returns whether some model can be run again, or a direction was declared that needs such a model."""
    settings = context.settings
    return context.is_labelled and bool(settings.monotone or (settings.explain and context.fitted_models))


def measure(context: Context) -> ImportancePart:
    """Returns the importance of each model's inputs, the leading inputs' effects, and the directions."""
    runners = _runners(context)
    declared = declared_directions(context, runners)
    directions = [check for runner in runners for check in direction_checks(context, runner, declared)]
    if not context.settings.explain or not runners or context.rows.cases < SMALLEST_GROUP:
        return ImportancePart(directions=directions)

    studied = runners[:_MOST_MODELS]
    timed = zip(studied, _seconds_for(len(studied), studied[0].clock), strict=True)
    (first, leading), *others = (reliance_of(runner, context, seconds) for runner, seconds in timed)
    effects, left_out = _effects(context, studied, first, _to_draw(context, leading, declared, studied[0]))
    reason = _("Its inputs were not measured, because only the first {n} models' are.", n=_MOST_MODELS)
    return ImportancePart(
        importance=[*leading, *(one for _reliance, importances in others for one in importances)],
        reliance=[
            first.model_copy(update={"left_out": first.left_out + left_out}),
            *(reliance for reliance, _importances in others),
            *(
                Reliance(model=r.model, inputs=r.table.width, left_out=[reason])
                for r in runners[len(studied) :]
            ),
        ],
        effects=effects,
        directions=directions,
    )


def _runners(context: Context) -> list[Runner]:
    """Returns each model that reads a table and can be run again, with the one under review first."""
    runners, clock = [], Clock(context.settings.time_budget)
    for unseen in sorted(context.fitted_models, key=lambda unseen: unseen.model != context.reviewed):
        if table := InputTable.of(context.split.fitted[unseen.model], context.split.scored.features):
            runners.append(Runner(unseen, table, clock))
    return runners


def _seconds_for(models: int, clock: Clock) -> list[float]:
    """Returns the time that is planned for each model. Half of a budget is kept for those that run over."""
    usual = [SECONDS, *[SECONDS_FOR_A_RIVAL] * (models - 1)]
    return usual if clock.budget is None else [seconds / sum(usual) * clock.left / 2 for seconds in usual]


def _to_draw(
    context: Context, ranked: Sequence[Importance], declared: Collection[str], lead: Runner
) -> list[list[str]]:
    """Returns the leading inputs, and then any other with a declared direction.

    Unless the user said how many to draw, an input without a proven loss is not among the leading ones.
    """
    settings = context.settings
    wanted = [one.features for one in ranked if "explain" in settings.given or not one.is_spare]
    leading = [
        [name for name in names if name in declared][:1] or names for names in wanted[: settings.explain]
    ]
    return leading + [[name] for name in declared if name in lead.table.names and [name] not in leading]


def _effects(
    context: Context, runners: Sequence[Runner], reliance: Reliance, inputs: Sequence[list[str]]
) -> tuple[list[Effect], list[str]]:
    """Returns the effect of each of the inputs that has one, and a sentence for each that has none."""
    if not reliance.rows:
        return [], []
    sample = Sample.of(context, min(reliance.rows, _MOST_ROWS_IN_A_CURVE))
    effects, left_out = [], []
    for features in inputs:
        try:
            effects.append(effect_of(features, runners, sample, context.target.classes))
        except NoAnswer as refusal:
            left_out.append(
                _("{input} has no curve, because {reason}.", input=quoted(features[0]), reason=refusal)
            )
    return effects, left_out
