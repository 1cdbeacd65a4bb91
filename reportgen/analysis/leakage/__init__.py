"""Did the truth, or the scored rows, reach a model in training?"""

from reportgen.analysis.leakage.shared_rows import shared_rows
from reportgen.analysis.leakage.single_columns import strongest_columns
from reportgen.analysis.shared.context import Context
from reportgen.inputs.dataset import Learner
from reportgen.result.leakage import Leakage, LeakagePart

IS_ABOUT_TRAINING = True


def applies(context: Context) -> bool:
    """Returns whether there is a fitted model or a recipe, whose features can be looked at."""
    return context.is_labelled and bool(_readers(context))


def measure(context: Context) -> LeakagePart:
    """Returns the rows that are on both sides of the split, and the columns that say most on their own."""
    split, plan = context.split, context.plan
    rows = split.train if split.train is not None and split.recipes else split.scored
    readers = _readers(context)
    checked, telling = strongest_columns(rows, context.target, readers, plan)
    shared = shared_rows(
        split, [learner for runs in readers.values() for learner in runs], context.task, plan
    )
    return LeakagePart(leakage=Leakage(shared_rows=shared, columns_checked=checked, telling_features=telling))


def _readers(context: Context) -> dict[str, list[Learner]]:
    """Returns each fitted model by name. A group reads every column that any of its training runs does."""
    readers = {name: [learner] for name, learner in context.split.fitted.items()}
    for name, runs in context.dataset.fitted_runs.items():
        if fitted := [learner for learner in runs.values() if learner]:
            readers[name] = fitted
    return readers
