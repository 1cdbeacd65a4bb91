"""Which model is best, and would a few of them together do better?"""

from reportgen.analysis.comparison.on_rows import ModelsOnRows
from reportgen.analysis.comparison.recipes import recipes_compared
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.judged import judged_recipes
from reportgen.result.comparison import ComparisonPart


def applies(context: Context) -> bool:
    """Returns whether there are several models, and outcomes to judge them by."""
    return context.is_labelled and len(context.dataset.models) > 1


def measure(context: Context) -> ComparisonPart:
    """Returns the rivals' scores, the reviewed model's difference from each, and the ranking of all."""
    recipes = judged_recipes(context)
    of_fits = ModelsOnRows(context).compared()
    return recipes_compared(context, recipes, of_fits) if recipes else of_fits
