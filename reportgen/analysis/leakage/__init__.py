"""Did the truth, or the scored rows, reach a model in training?"""

from reportgen.analysis.leakage.shared_rows import shared_rows
from reportgen.analysis.leakage.single_columns import strongest_columns
from reportgen.analysis.shared.context import Context
from reportgen.result.leakage import Leakage, LeakagePart

IS_ABOUT_TRAINING = True


def applies(context: Context) -> bool:
    """Returns whether there is a fitted model or a recipe, whose features can be looked at."""
    return bool(context.fitted_models)


def measure(context: Context) -> LeakagePart:
    """Returns the rows that are on both sides of the split, and the columns that say most on their own."""
    split, plan = context.split, context.plan
    rows = split.train if split.train is not None and split.recipes else split.scored
    checked, telling = strongest_columns(rows, context.target, split.fitted, plan)
    shared = shared_rows(split, context.task, plan)
    return LeakagePart(leakage=Leakage(shared_rows=shared, columns_checked=checked, telling_features=telling))
