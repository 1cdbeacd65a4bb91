"""How much does a model depend on the luck of its training rows, and what would make it better?"""

from reportgen.analysis.shared.context import Context
from reportgen.analysis.stability.repeated_folds import models_to_decompose, study_repeated_folds
from reportgen.analysis.stability.runs import groups_to_decompose, study_runs
from reportgen.result.stability import StabilityPart

IS_ABOUT_TRAINING = True


def applies(context: Context) -> bool:
    """Returns whether there is a recipe to refit, or runs or repeated folds that have done so already.

    The loss is split row by row, so no row may be censored.
    """
    if context.rows.is_censored:
        return False
    return bool(context.split.recipes or groups_to_decompose(context) or models_to_decompose(context))


def measure(context: Context) -> StabilityPart:
    """Returns each model's bias and variance; for a recipe also its refits' scores, and the remedies."""
    if groups_to_decompose(context):
        return study_runs(context)
    if context.refits is None:
        return study_repeated_folds(context)
    # Imported late, because an audit of prediction columns needs neither scikit-learn nor joblib.
    from reportgen.analysis.stability.recipes import study_recipes

    return study_recipes(context, context.refits)
