"""Which model is best, and would a few of them together do better?"""

from reportgen.analysis.comparison.on_rows import ModelsOnRows
from reportgen.analysis.comparison.recipes import recipes_ranked
from reportgen.analysis.shared.context import Context
from reportgen.result.comparison import ComparisonPart


def applies(context: Context) -> bool:
    """Returns whether there are several models, and outcomes to judge them by."""
    return context.is_labelled and len(context.dataset.models) > 1


def measure(context: Context) -> ComparisonPart:
    """Returns the rivals' scores, the reviewed model's difference from each, and the ranking of all."""
    part = ModelsOnRows(context).compared()
    refits = context.refits
    are_all_recipes = refits is not None and len(refits.recipes) == len(context.dataset.models)
    if refits is None or not are_all_recipes or context.split.which == "test":
        return part
    # Unless a test set says which rows matter, recipes are ranked by their refits and not by single fits.
    by_refits = recipes_ranked(refits)
    if by_refits is None:
        return part
    ranking, leader = by_refits
    return part.model_copy(update={"ranking": ranking, "leader": leader})
