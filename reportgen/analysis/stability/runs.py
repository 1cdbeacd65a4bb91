"""Bias and variance from the user's training runs, which share their rows and differ in their seed."""

from reportgen.analysis.refits.bias_variance import decomposition_of, instability
from reportgen.analysis.refits.moments import Moments, losses_for
from reportgen.analysis.refits.savings import saving_by_averaging
from reportgen.analysis.shared.context import Context
from reportgen.result.stability import RecipeStudy, Stability, StabilityPart
from reportgen.wording import _


def groups_to_decompose(context: Context) -> list[str]:
    """Returns the groups whose runs predict one label or number, the reviewed one first."""
    if not (context.has_runs and context.is_labelled and context.task.is_of_one_value):
        return []
    models = context.rows.predictions
    reviewed_first = dict.fromkeys([context.reviewed, *models])
    return [name for name in reviewed_first if models[name].runs and models[name].pred is not None]


def study_runs(context: Context) -> StabilityPart:
    """Returns what the seed costs each group, and what averaging many runs would save."""
    decompositions, studies = [], []
    for name in groups_to_decompose(context):
        group = context.rows.predictions[name]
        moments = Moments(group.truth, group, weight=context.bootstrap.design.weight)
        for run in group.runs:
            moments.add(slice(None), run)
        decompositions += [
            decomposition_of(name, moments, loss, "training runs") for loss in losses_for(group)
        ]
        studies.append(
            RecipeStudy(
                model=name,
                requested=len(group.runs),
                made=len(group.runs),
                scheme=_("These are your own training runs."),
                in_bag_share=1,
                in_bag_theory=1,
                instability=instability(moments) if context.rows.times is None else None,
                copies_rows=False,
                from_runs=True,
                savings_on="training runs",
                bagging=saving_by_averaging(moments, context.bootstrap),
            )
        )
    return StabilityPart(decompositions=decompositions, stability=Stability(recipes=studies))
